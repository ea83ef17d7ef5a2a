// Runs the EEG viewer: it fetches the page that the controls ask for, and handles the keys.
import { byId } from "../ictalens/dom.js";
import { getJson } from "../ictalens/requests.js";
import { addSeconds, drawPage } from "./eeg_drawing.js";

const form = byId("viewer");
const canvas = byId("traces");
const statusLine = byId("viewer-status");
let page = null;
let patches = null;
let latestRequest = 0;

function draw() {
  drawPage(canvas, page, patches, Number(form.sensitivity.value));
}

/** Fetches and draws the chosen page, unless another has been asked for by the time that it arrives. */
async function loadPage() {
  if (!form.checkValidity()) return;
  latestRequest += 1;
  const request = latestRequest;
  const query = { start: form.start.value, seconds: form.seconds.value, montage: form.montage.value };
  try {
    const fetchedPage = await getJson(`page.json?${new URLSearchParams(query)}`);
    if (request !== latestRequest) return;
    page = fetchedPage;
    const isEmpty = page.traces.every((trace) => trace.values.every((value) => value === null));
    statusLine.textContent = isEmpty ? "Nothing was recorded here." : `${page.montage}.`;
    keepStartInAddress();
  } catch (error) {
    page = null;
    statusLine.textContent = `The page could not be loaded. ${error.message}`;
  }
  draw();
}

function keepStartInAddress() {
  const address = new URL(location);
  address.searchParams.set("start", page.start);
  history.replaceState(null, "", address);
}

/** Fetches LIME's patches for a network's run. A job makes them, so this is tried again whenever htmx has polled. */
async function loadPatches() {
  if (!form.dataset.patches || patches) return;
  const response = await fetch(form.dataset.patches);
  if (response.status !== 200) return;
  patches = await response.json();
  draw();
}

function moveBy(seconds) {
  if (!form.checkValidity()) return;
  form.start.value = addSeconds(form.start.value, seconds);
  loadPage();
}

function stepSensitivity(steps) {
  const select = form.sensitivity;
  select.selectedIndex = Math.min(Math.max(select.selectedIndex + steps, 0), select.length - 1);
  draw();
}

function nextMontage() {
  form.montage.selectedIndex = (form.montage.selectedIndex + 1) % form.montage.length;
  loadPage();
}

function handleKey(event) {
  if (event.target.matches("input, select")) return;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const seconds = event.shiftKey ? 1 : Number(form.seconds.value);
  const actions = {
    arrowleft: () => moveBy(-seconds),
    arrowright: () => moveBy(seconds),
    arrowup: () => stepSensitivity(-1),
    arrowdown: () => stepSensitivity(1),
    m: nextMontage,
  };
  const action = actions[event.key.toLowerCase()];
  if (!action) return;
  event.preventDefault();
  action();
}

document.addEventListener("keydown", handleKey);
form.addEventListener("click", ({ target }) => {
  if (target.dataset.turn) moveBy(Number(target.dataset.turn) * Number(form.seconds.value));
});
form.addEventListener("change", loadPage);
form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("resize", draw);
document.addEventListener("htmx:afterSettle", loadPatches);
loadPatches();
loadPage();
