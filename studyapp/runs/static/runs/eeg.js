// The EEG viewer. Times are wall-clock text; they are treated as UTC only to do sums.
const form = document.getElementById("viewer");
const canvas = document.getElementById("traces");
const status = document.getElementById("viewer-status");
const PIXELS_PER_MM = 96 / 25.4;
const [LEFT, TOP, BOTTOM] = [86, 20, 22];
let page = null;
let patches = null;
let latest = 0;

const toSeconds = (time) => Date.parse(`${time}Z`) / 1000;
const toTime = (seconds) => new Date(seconds * 1000).toISOString().slice(0, 19);

async function load() {
  if (!form.checkValidity()) return;
  const request = ++latest;
  const query = new URLSearchParams({ start: form.start.value, seconds: form.seconds.value, montage: form.montage.value });
  try {
    const response = await fetch(`page.json?${query}`, { headers: { Accept: "application/json" } });
    if (!response.ok) throw new Error(response.status < 404 ? await response.text() : `Error ${response.status}.`);
    const fresh = await response.json();
    if (request !== latest) return;
    page = fresh;
    const empty = page.traces.every((trace) => trace.values.every((value) => value === null));
    status.textContent = empty ? "Nothing was recorded here." : `${page.montage}.`;
    const address = new URL(location);
    address.searchParams.set("start", page.start);
    history.replaceState(null, "", address);
  } catch (error) {
    page = null;
    status.textContent = `The page could not be loaded. ${error.message}`;
  }
  draw();
}

function draw() {
  const pen = canvas.getContext("2d");
  canvas.style.height = `${Math.max(innerHeight - 165, 22 * (page?.traces.length ?? 0))}px`;
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  if (!page) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  const row = (height - TOP - BOTTOM) / page.traces.length;
  const x = (second) => LEFT + (second / page.seconds) * (width - LEFT - 10);
  const y = (number) => TOP + (number + 0.5) * row;
  const gain = PIXELS_PER_MM / form.sensitivity.value;
  const stroke = (colour, lineWidth, ...points) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth });
    pen.beginPath();
    points.forEach((point) => pen.lineTo(...point));
    pen.stroke();
  };
  const write = (text, left, top, textAlign = "center", fillStyle = "#1b1f24") => {
    Object.assign(pen, { font: "13px system-ui, sans-serif", textBaseline: "middle", textAlign, fillStyle });
    pen.fillText(text, left, top);
  };
  paintPatches(pen, x, y, row);
  for (let second = 0; second < page.seconds; second++) {
    stroke("#dde1e6", 1, [x(second), TOP], [x(second), height - BOTTOM]);
    if (second % Math.ceil(page.seconds / 10) === 0) write(toTime(toSeconds(page.start) + second).slice(11), x(second), height - 10);
  }
  page.traces.forEach((trace, number) => {
    write(trace.name, LEFT - 8, y(number), "right");
    Object.assign(pen, { strokeStyle: "#1b1f24", lineWidth: 0.8, lineJoin: "bevel" });
    pen.beginPath();
    trace.values.forEach((value, i) => {
      if (value !== null) pen[trace.values[i - 1] == null ? "moveTo" : "lineTo"](x(i / trace.rate), y(number) + value * gain);
    });
    pen.stroke();
  });
  for (const [second, label] of page.marks) {
    stroke("#aa3377", 1.5, [x(second), TOP], [x(second), height - BOTTOM]);
    write(label, x(second), 10, "center", "#aa3377");
  }
  stroke("#1b1f24", 2, [width - 14, height - BOTTOM - 10 * PIXELS_PER_MM], [width - 14, height - BOTTOM]);
  write(`${10 * form.sensitivity.value} µV`, width - 2, height - 10, "right");
  canvas.dataset.start = page.start;
}

// LIME's patches belong to the recorded channels, so other montages have none.
function paintPatches(pen, x, y, row) {
  if (!patches) return;
  const offset = toSeconds(patches.page.start) - toSeconds(page.start);
  const largest = Math.max(...patches.weights.flat().map(Math.abs));
  patches.weights.forEach((weights, channel) => {
    const number = page.traces.findIndex((trace) => trace.name === patches.page.traces[channel].name);
    const length = patches.page.seconds / weights.length;
    weights.forEach((weight, slice) => {
      const [from, to] = [slice, slice + 1].map((edge) => x(Math.max(offset + edge * length, 0)));
      pen.fillStyle = `rgb(${weight > 0 ? "0 114 178" : "138 146 156"} / ${(0.6 * Math.abs(weight)) / largest})`;
      if (number >= 0) pen.fillRect(from, y(number) - row / 2, to - from, row);
    });
  });
  canvas.dataset.painted = "";
}

function move(seconds) {
  if (!form.checkValidity()) return;
  form.start.value = toTime(toSeconds(form.start.value) + seconds);
  load();
}

function step(select, by) {
  select.selectedIndex = Math.min(Math.max(select.selectedIndex + by, 0), select.length - 1);
}

document.addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const distance = event.shiftKey ? 1 : Number(form.seconds.value);
  const action = {
    arrowleft: () => move(-distance),
    arrowright: () => move(distance),
    arrowup: () => (step(form.sensitivity, -1), draw()),
    arrowdown: () => (step(form.sensitivity, 1), draw()),
    m: () => ((form.montage.selectedIndex = (form.montage.selectedIndex + 1) % form.montage.length), load()),
  }[event.key.toLowerCase()];
  if (action) event.preventDefault();
  action?.();
});
form.addEventListener("click", ({ target }) => target.dataset.turn && move(target.dataset.turn * form.seconds.value));
form.addEventListener("change", load);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("resize", draw);

async function loadPatches() {
  const response = form.dataset.patches && !patches && (await fetch(form.dataset.patches));
  if (response?.status !== 200) return;
  patches = await response.json();
  draw();
}
document.addEventListener("htmx:afterSettle", loadPatches);
loadPatches();
load();
