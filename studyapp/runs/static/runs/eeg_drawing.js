// Draws one page of EEG on a canvas. Times are wall-clock text, which is treated as UTC only to do sums.

const PIXELS_PER_MM = 96 / 25.4;
const MARGIN = { left: 86, right: 10, top: 20, bottom: 22 };
const CONTROLS_HEIGHT = 165;
const LEAST_ROW_HEIGHT = 22;
const TIME_LABELS = 10;
const SCALE_BAR_MM = 10;
const INK = "#1b1f24";
const GRID_COLOUR = "#dde1e6";
const MARK_COLOUR = "#aa3377";
const POSITIVE_RGB = "0 114 178";
const NEGATIVE_RGB = "138 146 156";
const STRONGEST_OPACITY = 0.6;

function toSeconds(time) {
  return Date.parse(`${time}Z`) / 1000;
}

/** Adds seconds to an ISO time that has no zone. */
export function addSeconds(time, seconds) {
  return new Date((toSeconds(time) + seconds) * 1000).toISOString().slice(0, 19);
}

/** Draws a page, with LIME's patches if there are any, at a `sensitivity` in µV/mm. No page clears the canvas. */
export function drawPage(canvas, page, patches, sensitivity) {
  const channelCount = page?.traces.length ?? 0;
  canvas.style.height = `${Math.max(innerHeight - CONTROLS_HEIGHT, LEAST_ROW_HEIGHT * channelCount)}px`;
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  if (!page) return;

  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const drawing = new PageDrawing(pen, page, width, height);
  if (patches) {
    drawing.drawPatches(patches);
    canvas.dataset.painted = "";
  }
  drawing.drawGrid();
  drawing.drawTraces(sensitivity);
  drawing.drawMarks();
  drawing.drawScaleBar(sensitivity);
  canvas.dataset.start = page.start;
}

/** A PageDrawing draws the layers of a page, with one row for each channel. All sizes are in CSS pixels. */
class PageDrawing {
  constructor(pen, page, width, height) {
    this.pen = pen;
    this.page = page;
    this.width = width;
    this.height = height;
    this.rowHeight = (height - MARGIN.top - MARGIN.bottom) / page.traces.length;
  }

  xOf(second) {
    return MARGIN.left + (second / this.page.seconds) * (this.width - MARGIN.left - MARGIN.right);
  }

  middleOf(row) {
    return MARGIN.top + (row + 0.5) * this.rowHeight;
  }

  /** Draws a vertical line from `top` down to the foot of the traces. */
  verticalLine(x, top, colour, lineWidth) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth });
    this.pen.beginPath();
    this.pen.moveTo(x, top);
    this.pen.lineTo(x, this.height - MARGIN.bottom);
    this.pen.stroke();
  }

  write(text, x, y, textAlign = "center", fillStyle = INK) {
    Object.assign(this.pen, { font: "13px system-ui, sans-serif", textBaseline: "middle", textAlign, fillStyle });
    this.pen.fillText(text, x, y);
  }

  drawGrid() {
    const secondsPerLabel = Math.ceil(this.page.seconds / TIME_LABELS);
    for (let second = 0; second < this.page.seconds; second++) {
      this.verticalLine(this.xOf(second), MARGIN.top, GRID_COLOUR, 1);
      if (second % secondsPerLabel !== 0) continue;
      const clockTime = addSeconds(this.page.start, second).split("T")[1];
      this.write(clockTime, this.xOf(second), this.height - 10);
    }
  }

  /** Draws each channel with negative up. A null sample is a gap in the recording, and breaks the line. */
  drawTraces(sensitivity) {
    const { pen } = this;
    const pixelsPerMicrovolt = PIXELS_PER_MM / sensitivity;
    for (const [row, trace] of this.page.traces.entries()) {
      const baseline = this.middleOf(row);
      this.write(trace.name, MARGIN.left - 8, baseline, "right");
      Object.assign(pen, { strokeStyle: INK, lineWidth: 0.8, lineJoin: "bevel" });
      pen.beginPath();
      trace.values.forEach((microvolts, sample) => {
        if (microvolts === null) return;
        const x = this.xOf(sample / trace.rate);
        const y = baseline + microvolts * pixelsPerMicrovolt;
        if (sample === 0 || trace.values[sample - 1] === null) pen.moveTo(x, y);
        else pen.lineTo(x, y);
      });
      pen.stroke();
    }
  }

  drawMarks() {
    for (const [second, label] of this.page.marks) {
      this.verticalLine(this.xOf(second), MARGIN.top, MARK_COLOUR, 1.5);
      this.write(label, this.xOf(second), 10, "center", MARK_COLOUR);
    }
  }

  drawScaleBar(sensitivity) {
    const top = this.height - MARGIN.bottom - SCALE_BAR_MM * PIXELS_PER_MM;
    this.verticalLine(this.width - 14, top, INK, 2);
    this.write(`${SCALE_BAR_MM * sensitivity} µV`, this.width - 2, this.height - 10, "right");
  }

  /** Shades LIME's patches by their weight. They belong to the recorded channels, so other montages have none. */
  drawPatches(patches) {
    const offsetSeconds = toSeconds(patches.page.start) - toSeconds(this.page.start);
    const largestWeight = Math.max(...patches.weights.flat().map(Math.abs));
    for (const [channel, weights] of patches.weights.entries()) {
      const row = this.page.traces.findIndex((trace) => trace.name === patches.page.traces[channel].name);
      if (row < 0) continue;
      const top = this.middleOf(row) - this.rowHeight / 2;
      const patchSeconds = patches.page.seconds / weights.length;
      const leftOf = (patch) => this.xOf(Math.max(offsetSeconds + patch * patchSeconds, 0));
      for (const [patch, weight] of weights.entries()) {
        const colour = weight > 0 ? POSITIVE_RGB : NEGATIVE_RGB;
        const opacity = (STRONGEST_OPACITY * Math.abs(weight)) / largestWeight;
        this.pen.fillStyle = `rgb(${colour} / ${opacity})`;
        this.pen.fillRect(leftOf(patch), top, leftOf(patch + 1) - leftOf(patch), this.rowHeight);
      }
    }
  }
}
