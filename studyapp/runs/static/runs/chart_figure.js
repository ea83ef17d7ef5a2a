// Turns the JSON of a TimeChart into Plotly's traces and layout.

const GRID_COLOUR = "#eef0f2";
const MINUTE_MS = 60000;
const LEGEND_RANK = { line: 1, mark: 2, band: 3 };

/** Escapes a label, because Plotly reads labels as a subset of HTML. */
function escapeLabel(label) {
  return label.replace(/[&<>]/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Draws all the spans of a band as one trace: a closed rectangle for each, with a null between them. */
function bandTrace(band) {
  return {
    name: escapeLabel(band.label),
    x: band.starts.flatMap((start, index) => [start, start, band.ends[index], band.ends[index], start, null]),
    y: band.starts.flatMap(() => [band.low, band.high, band.high, band.low, band.low, null]),
    mode: "none",
    fill: "toself",
    fillcolor: band.colour,
    hoverinfo: "skip",
    legendrank: LEGEND_RANK.band,
  };
}

function lineTrace(line) {
  // A line of the right axis is rescaled to the left one, so its heights are not its values.
  const hoverValue = line.on_right ? "" : ": %{y:.2f}";
  return {
    name: escapeLabel(line.label),
    x: line.times,
    y: line.values,
    mode: "lines",
    line: { color: line.colour, width: line.width, dash: line.dashed ? "dash" : "solid" },
    hovertemplate: `%{x}<br>%{fullData.name}${hoverValue}<extra></extra>`,
    legendrank: LEGEND_RANK.line,
  };
}

function markTrace(mark) {
  return {
    name: escapeLabel(mark.label),
    x: mark.times,
    y: mark.times.map(() => mark.height),
    mode: "markers",
    marker: { color: mark.colour, symbol: mark.symbol, size: 12 },
    text: mark.times.map((_, index) => escapeLabel(mark.texts[index] ?? mark.label)),
    hovertemplate: "%{x}<br>%{text}<extra></extra>",
    legendrank: LEGEND_RANK.mark,
  };
}

/** Lists the chart's traces from back to front, leaving out the empty ones. */
export function tracesOf(chart) {
  const traces = [...chart.bands.map(bandTrace), ...chart.lines.map(lineTrace), ...chart.marks.map(markTrace)];
  // Plotly draws an axis only if a trace uses it, so the right axis gets an invisible one.
  if (chart.right) traces.push({ x: [chart.start], y: [null], yaxis: "y2", showlegend: false });
  return traces.filter((trace) => trace.x.length);
}

function timeAxis(chart) {
  return {
    showgrid: false,
    type: "date",
    range: [chart.start, chart.end],
    title: { text: "Clock time", standoff: 4 },
    tickformatstops: [
      { dtickrange: [null, MINUTE_MS - 1], value: "%H:%M:%S\n%e %b %Y" },
      { dtickrange: [MINUTE_MS, null], value: "%H:%M\n%e %b %Y" },
    ],
    hoverformat: "%e %b %Y, %H:%M:%S",
    automargin: true,
    gridcolor: GRID_COLOUR,
  };
}

/** Describes a vertical axis, whose `ticks` are pairs of a height and its text. */
function verticalAxis(range, label, ticks) {
  return {
    range,
    fixedrange: true,
    title: { text: escapeLabel(label), standoff: 6, font: { size: 14 } },
    tickvals: ticks.map(([height]) => height),
    ticktext: ticks.map(([, text]) => escapeLabel(text)),
    zeroline: false,
    automargin: true,
    gridcolor: GRID_COLOUR,
  };
}

/** Describes the chart's axes and legend. A container with the class `bare` has no room for a legend. */
export function layoutOf(chart, container) {
  const rightAxis = verticalAxis(chart.y_range, chart.right?.label ?? "", chart.right?.ticks ?? []);
  return {
    font: { family: "system-ui, sans-serif", size: 14, color: "#1b1f24" },
    margin: { l: 60, r: 12, t: 8, b: 60 },
    legend: { orientation: "h", x: 0, y: 1.01, yanchor: "bottom", traceorder: "normal", font: { size: 13 } },
    showlegend: !container.matches(".bare"),
    hovermode: "closest",
    selectdirection: "h",
    uirevision: "kept",
    xaxis: timeAxis(chart),
    yaxis: verticalAxis(chart.y_range, chart.y_label, chart.y_ticks),
    yaxis2: { ...rightAxis, overlaying: "y", side: "right", showgrid: false },
  };
}
