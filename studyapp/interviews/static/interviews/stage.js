// What the console and the participant's screen share: each polls one state, and tells the server what it does.
import { AnswerField } from "./answers.js";
import { showChart } from "../runs/chart.js";
import { post } from "../ictalens/csrf.js";
import { Item } from "./items.js";
import { complain } from "../ictalens/page.js";

const stage = document.getElementById("stage");
const [waiting, offline] = ["waiting", "offline"].map((id) => document.getElementById(id));
const { base } = stage.dataset;
const has = { version: "", figure: "", questions: "" };
const pointer = Object.assign(document.createElement("div"), { className: "pointer" });
const ZOOM = 2.2;
let fields = [];
let chart = null;
let pending = 0;
let turn = Promise.resolve();
export let state = {};

// One request at a time, so that an old answer never follows a new one.
const inTurn = (work) => (turn = turn.then(work, work));

async function refresh() {
  const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(10000) };
  const response = await fetch(`${base}state?${new URLSearchParams(has)}`, options);
  if (response.status === 404 || response.status === 410) return close();
  if (!response.ok) throw new Error(response.status === 401 ? "You are logged out. Log in again in another tab." : "");
  if (response.status === 200) show(await response.json());
}

// The link has ended, the participant has withdrawn, or the interview was removed.
// Their words leave the screen and this tab's storage, and the server's own page says why.
function close() {
  fields = [];
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(base)) sessionStorage.removeItem(key);
  }
  document.querySelectorAll(".unsaved").forEach((status) => status.classList.remove("unsaved"));
  stage.replaceChildren();
  location.reload();
}

async function poll() {
  try {
    if (!pending) await inTurn(refresh);
    offline.hidden = true;
  } catch (error) {
    const known = error.message.startsWith("You are");
    offline.textContent = known ? error.message : "The server cannot be reached. Keep this tab open; it carries on by itself.";
    offline.hidden = false;
  }
  setTimeout(poll, offline.hidden ? Number(stage.dataset.poll) : 500);
}

// `value` may be a function, to be read once earlier events have been answered.
export function happen(kind, value = null) {
  pending++;
  return inTurn(async () => {
    try {
      const response = await post(`${base}event`, { kind, value: JSON.stringify(value instanceof Function ? value() : value) });
      if (response.status === 400) complain(await response.text());
      pending--;
      await refresh().catch(() => {});
    } catch {
      pending--;
      offline.hidden = false;
    }
  });
}

function show(fresh) {
  state = fresh;
  has.version = fresh.version;
  [stage.hidden, waiting.hidden] = [Boolean(fresh.waiting), !fresh.waiting];
  waiting.textContent = fresh.finished ? "That was all. Thank you." : "The interview will begin shortly.";
  document.querySelector("[data-leading]")?.toggleAttribute("hidden", !fresh.leads);
  if (fresh.waiting) return;
  for (const part of ["figure", "questions"].filter((name) => fresh[name])) {
    has[part] = fresh[part].key;
    document.getElementById(part).innerHTML = fresh[part].html;
  }
  if (fresh.figure) startFigure();
  if (fresh.questions) {
    const found = (selector, Kind) => [...stage.querySelectorAll(selector)].map((field) => new Kind(field));
    fields = [...fields.filter((field) => field.dirty), ...found("[data-answer]", AnswerField), ...found("[data-item]", Item)];
    scrollTo(0, 0);
  }
  for (const item of fields.filter((field) => field instanceof Item && !field.dirty)) {
    item.value = fresh.responses[item.url.split("/").pop()] ?? [];
  }
  const last = fresh.position === fresh.steps - 1;
  const button = (name) => document.querySelector(`[data-go=${name}]`);
  [button("back").disabled, button("next").hidden, button("finish").hidden] = [!fresh.position, last, !last];
  document.getElementById("place")?.replaceChildren(`Step ${fresh.position + 1} of ${fresh.steps}`);
  showView();
  document.dispatchEvent(new CustomEvent("staged"));
}

async function startFigure() {
  const container = stage.querySelector("[data-stage-chart]");
  chart = null;
  if (!container) return;
  container.dataset.chart = container.dataset.stageChart;
  const drawn = await showChart(container, (range) => happen("range", range));
  if (container.isConnected) chart = drawn;
  showView();
}

// Places are shares of the plotting area or the picture, so that they hold on screens of any size.
const surface = () => stage.querySelector(".nsewdrag, .zoomed img");

function showView() {
  const { range, zoom, pointer: place, question } = state.view ?? {};
  stage.querySelectorAll(".asked").forEach((each) => each.classList.toggle("current", Number(each.dataset.question) === question));
  if (!pending) chart?.showRange(range);
  const zoomed = stage.querySelector(".zoomed");
  if (zoomed) Object.assign(zoomed.style, { scale: zoom ? ZOOM : 1, transformOrigin: zoom?.map((share) => `${100 * share}%`).join(" ") ?? "" });
  const box = surface()?.getBoundingClientRect();
  if (!place || !box) return pointer.remove();
  Object.assign(pointer.style, { left: `${scrollX + box.left + place[0] * box.width}px`, top: `${scrollY + box.top + place[1] * box.height}px` });
  document.body.append(pointer);
}

function placeOf(event) {
  const box = surface()?.getBoundingClientRect();
  const place = box && [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  return place?.every((share) => share >= 0 && share <= 1) ? place : null;
}

// Plotly covers the page during a press, so a click is a press and a release in one place.
let pressed = null;
stage.addEventListener("pointerdown", (event) => (pressed = event));
document.addEventListener("pointerup", (event) => {
  const still = pressed && Math.hypot(event.clientX - pressed.clientX, event.clientY - pressed.clientY) < 4;
  if (still && placeOf(event)) happen("pointer", placeOf(event));
  pressed = null;
});
stage.addEventListener("dblclick", (event) => event.target.matches(".zoomed img") && happen("zoom", state.view.zoom ? null : placeOf(event)));
stage.addEventListener("change", ({ target }) => target.matches("[data-moments]") && happen("moment", target.value || null));
stage.addEventListener("focusin", ({ target }) => {
  const question = Number(target.closest(".asked")?.dataset.question);
  if (state.leads && !state.finished && question && question !== state.view.question) happen("question", question);
});
stage.addEventListener("load", showView, true);
addEventListener("resize", showView);

export async function saved() {
  return (await Promise.all(fields.map((field) => field.save()))).every(Boolean);
}

export async function go(where) {
  if (!state.leads || !(await saved())) return;
  if (where === "finish") return happen("finish");
  const by = { next: 1, back: -1 }[where];
  return happen("step", () => (by ? Math.min(Math.max(state.position + by, 0), state.steps - 1) : where));
}

document.addEventListener("click", ({ target }) => target.dataset.go && go(target.dataset.go));
document.addEventListener("keydown", (event) => {
  const where = { PageDown: "next", PageUp: "back" }[event.key];
  if (!where || !state.leads || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  go(where);
});
// Leaving sends the last keystrokes. The browser asks first only if saving has been failing.
addEventListener("pagehide", () => fields.forEach((field) => field.dirty && field.post?.({ keepalive: true }).catch(() => {})));
addEventListener("beforeunload", (event) => document.querySelector(".unsaved") && event.preventDefault());
poll();
