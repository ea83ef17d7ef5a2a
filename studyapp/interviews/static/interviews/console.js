// Runs what only the interviewer has: the timer, the audio, quick codes and conjectures, and their keys.
import { byId } from "../ictalens/dom.js";
import { showProblem } from "../ictalens/page.js";
import { randomKey, tryPost } from "../ictalens/requests.js";
import { Recorder } from "./recorder.js";
import { goTo, saveAnswers, sendEvent, state } from "./stage.js";

const TICK_MS = 250;
// These keys work with Alt.
const SHORTCUTS = {
  KeyQ: focusNextQuestion,
  KeyN: () => document.querySelector(".notes textarea").focus(),
  KeyC: () => byId("code").showModal(),
  KeyR: () => byId("conjecture").showModal(),
  KeyA: () => byId("record")?.click(),
};

const stepSelect = byId("steps");
// There is no Record button without the participant's consent.
const recorder = byId("record") ? new Recorder(byId("record"), byId("recording")) : null;
let clockStartMs = null;
let lastAnswerBox = null;

/** Returns to the interview's page, but only once every answer is saved. */
async function leave() {
  await recorder?.stop();
  if (await saveAnswers()) location.assign(byId("leave").href);
}

/** Brings the list of steps and the clock up to date with the interview's state. */
function followState() {
  if (state.titles && stepSelect.length !== state.titles.length) {
    stepSelect.replaceChildren(...state.titles.map((title, index) => new Option(`${index + 1}. ${title}`)));
  }
  stepSelect.selectedIndex = state.position;
  byId("begin").hidden = state.begun;
  clockStartMs = state.begun ? Date.now() - 1000 * state.elapsed : null;
  if (state.finished) leave();
}

/** Shows the time since the start as H:MM:SS, which is cut from an ISO time. */
function showTimer() {
  byId("timer").textContent = clockStartMs ? new Date(Date.now() - clockStartMs).toISOString().slice(12, 19) : "";
}

function focusNextQuestion() {
  const questions = [...document.querySelectorAll(".asked")];
  const focused = questions.findIndex((question) => question.contains(document.activeElement));
  const next = questions[(focused + 1) % questions.length];
  next?.querySelector("textarea, input, select").focus();
}

function handleShortcut(event) {
  const action = SHORTCUTS[event.code];
  if (!action || !event.altKey || event.ctrlKey) return;
  event.preventDefault();
  action();
}

/** Says which words of the last answer a code or conjecture is about, counted in code points. */
function selectedWords() {
  if (!lastAnswerBox?.isConnected) return {};
  const { id, value, selectionStart, selectionEnd } = lastAnswerBox;
  const codePointsBefore = (offset) => [...value.slice(0, offset)].length;
  return { field: id, start: codePointsBefore(selectionStart), end: codePointsBefore(selectionEnd) };
}

/** Posts a quick code or conjecture. The answers are saved first, since it may quote them. */
async function submitDialog(form, key) {
  const values = { ...Object.fromEntries(new FormData(form)), ...selectedWords() };
  const answersAreSaved = await saveAnswers();
  const response = answersAreSaved ? await tryPost(form.dataset.url, values, { key }) : null;
  form.closest("dialog").close();
  if (response?.ok) {
    byId("done").innerHTML = await response.text();
    form.reset();
  } else if (response?.status === 400) {
    showProblem(await response.text());
  } else {
    showProblem("That was not saved. Try again.");
  }
}

function setUpDialog(form) {
  // The key changes only with what is typed, so that sending the same words twice makes one code or conjecture.
  let key = randomKey();
  form.addEventListener("input", () => {
    key = randomKey();
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    submitDialog(form, key);
  });
}

document.addEventListener("staged", followState);
setInterval(showTimer, TICK_MS);
byId("begin").addEventListener("click", () => sendEvent("step", state.position));
stepSelect.addEventListener("change", () => goTo(stepSelect.selectedIndex));
byId("leave").addEventListener("click", (event) => {
  event.preventDefault();
  leave();
});
document.addEventListener("focusin", ({ target }) => {
  if (target.matches("#questions textarea")) lastAnswerBox = target;
});
document.addEventListener("click", ({ target }) => {
  if (target.dataset.dialog) byId(target.dataset.dialog).showModal();
});
document.addEventListener("keydown", handleShortcut);
for (const form of document.querySelectorAll("dialog form")) setUpDialog(form);
