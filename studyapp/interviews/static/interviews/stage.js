// Runs the stage, which is the figure and questions that the console and the participant's screen share.
// Each of the two polls the interview's state, and tells the server what its user does.
import { byId } from "../ictalens/dom.js";
import { showProblem } from "../ictalens/page.js";
import { get, post } from "../ictalens/requests.js";
import { showChart } from "../runs/chart.js";
import { AnswerField } from "./answers.js";
import { ItemField } from "./items.js";
import { onFigureClick, placeOf, showPointer, showZoom } from "./pointing.js";

const POLL_TIMEOUT_MS = 10000;
const OFFLINE_POLL_MS = 500;
const LOGGED_OUT = "You are logged out. Log in again in another tab.";
const UNREACHABLE = "The server cannot be reached. Keep this tab open; it carries on by itself.";

const stage = byId("stage");
const waitingNotice = byId("waiting");
const offlineNotice = byId("offline");
const baseUrl = stage.dataset.base;
// Each poll says which versions are on screen, so that the server sends only what has changed.
const shownVersions = { version: "", figure: "", questions: "" };
let fields = [];
let chart = null;
let unansweredEvents = 0;
let lastRequest = Promise.resolve();

/** This is the interview's state, as the server last sent it. The event "staged" announces that it is on show. */
export let state = {};

/** Runs a request after all earlier ones, so that an old state never follows a new one. */
function enqueue(request) {
  lastRequest = lastRequest.then(request, request);
  return lastRequest;
}

/** Fetches the state, and shows it if it has changed. */
async function refresh() {
  const url = `${baseUrl}state?${new URLSearchParams(shownVersions)}`;
  const response = await get(url, { signal: AbortSignal.timeout(POLL_TIMEOUT_MS) });
  if (response.status === 404 || response.status === 410) closeStage();
  else if (response.status === 401) throw new Error(LOGGED_OUT);
  else if (!response.ok) throw new Error(UNREACHABLE);
  else if (response.status === 200) showState(await response.json());
}

/**
 * Clears the stage once the link has ended, the participant has withdrawn, or the interview has been removed.
 *
 * Their words leave the screen and this tab's storage, and the reloaded page says why.
 */
function closeStage() {
  fields = [];
  for (const key of Object.keys(sessionStorage)) {
    if (key.startsWith(baseUrl)) sessionStorage.removeItem(key);
  }
  for (const status of document.querySelectorAll(".unsaved")) status.classList.remove("unsaved");
  stage.replaceChildren();
  location.reload();
}

async function poll() {
  try {
    if (!unansweredEvents) await enqueue(refresh);
    offlineNotice.hidden = true;
  } catch (error) {
    offlineNotice.textContent = error.message === LOGGED_OUT ? LOGGED_OUT : UNREACHABLE;
    offlineNotice.hidden = false;
  }
  setTimeout(poll, offlineNotice.hidden ? Number(stage.dataset.poll) : OFFLINE_POLL_MS);
}

/**
 * Tells the server of an event, such as a new step or a zoom, and shows the state that follows.
 *
 * `value` may be a function, which is called only once the earlier events have been answered.
 */
export function sendEvent(kind, value = null) {
  unansweredEvents += 1;
  return enqueue(async () => {
    try {
      const currentValue = value instanceof Function ? value() : value;
      const response = await post(`${baseUrl}event`, { kind, value: JSON.stringify(currentValue) });
      if (response.status === 400) showProblem(await response.text());
    } catch {
      offlineNotice.hidden = false;
      return;
    } finally {
      unansweredEvents -= 1;
    }
    // If this fails, the next poll says so.
    await refresh().catch(() => {});
  });
}

function showState(newState) {
  state = newState;
  shownVersions.version = state.version;
  stage.hidden = Boolean(state.waiting);
  waitingNotice.hidden = !state.waiting;
  waitingNotice.textContent = state.finished ? "That was all. Thank you." : "The interview will begin shortly.";
  document.querySelector("[data-leading]")?.toggleAttribute("hidden", !state.leads);
  if (state.waiting) return;
  if (state.figure) showFigure();
  if (state.questions) showQuestions();
  showResponses();
  showPosition();
  showView();
  document.dispatchEvent(new CustomEvent("staged"));
}

async function showFigure() {
  shownVersions.figure = state.figure.key;
  byId("figure").innerHTML = state.figure.html;
  chart = null;
  const container = stage.querySelector("[data-stage-chart]");
  if (!container) return;
  container.dataset.chart = container.dataset.stageChart;
  const drawnChart = await showChart(container, (range) => sendEvent("range", range));
  // The step may have changed while the chart was loading.
  if (container.isConnected) chart = drawnChart;
  showView();
}

/** Shows a step's questions. The unsaved fields of earlier steps are kept until the server has them. */
function showQuestions() {
  shownVersions.questions = state.questions.key;
  byId("questions").innerHTML = state.questions.html;
  fields = fields.filter((field) => field.isUnsaved);
  for (const element of stage.querySelectorAll("[data-answer]")) fields.push(new AnswerField(element));
  for (const element of stage.querySelectorAll("[data-item]")) fields.push(new ItemField(element));
  scrollTo(0, 0);
}

/** Shows the saved ratings, choices and rankings, which may have been given on the other screen. */
function showResponses() {
  for (const field of fields) {
    if (field instanceof ItemField && !field.isUnsaved) field.value = state.responses[field.questionId] ?? [];
  }
}

function showPosition() {
  const isLastStep = state.position === state.steps - 1;
  document.querySelector("[data-go=back]").disabled = !state.position;
  document.querySelector("[data-go=next]").hidden = isLastStep;
  document.querySelector("[data-go=finish]").hidden = !isLastStep;
  byId("place")?.replaceChildren(`Step ${state.position + 1} of ${state.steps}`);
}

/** Shows the current question, the zoom and the pointer. */
function showView() {
  const view = state.view ?? {};
  for (const question of stage.querySelectorAll(".asked")) {
    question.classList.toggle("current", Number(question.dataset.question) === view.question);
  }
  // While an event is on its way, the state's range may be older than the one on screen.
  if (!unansweredEvents) chart?.showRange(view.range);
  showZoom(view.zoom);
  showPointer(view.pointer);
}

/** Resolves to whether every answer is on the server. */
export async function saveAnswers() {
  const results = await Promise.all(fields.map((field) => field.save()));
  return results.every(Boolean);
}

/** Goes to "next", "back", "finish" or a step's index, if this screen leads and its answers are saved. */
export async function goTo(destination) {
  if (!state.leads) return;
  if (!(await saveAnswers())) return;
  if (destination === "finish") return sendEvent("finish");
  if (destination === "next") return sendEvent("step", () => positionAfter(1));
  if (destination === "back") return sendEvent("step", () => positionAfter(-1));
  return sendEvent("step", destination);
}

function positionAfter(steps) {
  return Math.min(Math.max(state.position + steps, 0), state.steps - 1);
}

function turnByKey(event) {
  const destination = { PageDown: "next", PageUp: "back" }[event.key];
  if (!destination || !state.leads || document.querySelector("dialog[open]")) return;
  event.preventDefault();
  goTo(destination);
}

function toggleZoom(event) {
  if (!event.target.matches(".zoomed img")) return;
  sendEvent("zoom", state.view.zoom ? null : placeOf(event));
}

/** Makes the question that has the focus the current one. */
function followFocus({ target }) {
  if (!state.leads || state.finished) return;
  const question = Number(target.closest(".asked")?.dataset.question);
  if (question && question !== state.view.question) sendEvent("question", question);
}

function sendLastKeystrokes() {
  for (const field of fields) {
    if (field instanceof AnswerField && field.isUnsaved) field.sendWhileLeaving();
  }
}

onFigureClick((place) => sendEvent("pointer", place));
stage.addEventListener("dblclick", toggleZoom);
stage.addEventListener("change", ({ target }) => {
  if (target.matches("[data-moments]")) sendEvent("moment", target.value || null);
});
stage.addEventListener("focusin", followFocus);
// The pointer is placed again whenever a picture has loaded or the window has changed its size.
stage.addEventListener("load", showView, true);
addEventListener("resize", showView);
document.addEventListener("click", ({ target }) => {
  if (target.dataset.go) goTo(target.dataset.go);
});
document.addEventListener("keydown", turnByKey);
addEventListener("pagehide", sendLastKeystrokes);
addEventListener("beforeunload", (event) => {
  // The browser asks before leaving only if saving has been failing.
  if (document.querySelector(".unsaved")) event.preventDefault();
});
poll();
