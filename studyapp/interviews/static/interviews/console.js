// What only the interviewer has: the timer, audio, quick codes and conjectures, all by keyboard.
import { post, randomKey } from "../ictalens/csrf.js";
import { complain } from "../ictalens/page.js";
import { setUpRecording } from "./recorder.js";
import { go, happen, saved, state } from "./stage.js";

const byId = (id) => document.getElementById(id);
const stopRecording = byId("record") ? setUpRecording(byId("record"), byId("recording")) : async () => {};
let zero = null;
let lastAnswer = null;

async function leave() {
  await stopRecording();
  if (await saved()) location = byId("leave").href;
}

document.addEventListener("staged", () => {
  if (state.titles && byId("steps").length !== state.titles.length) byId("steps").replaceChildren(...state.titles.map((title, n) => new Option(`${n + 1}. ${title}`)));
  byId("steps").selectedIndex = state.position;
  byId("begin").hidden = state.begun;
  zero = state.begun ? Date.now() - 1000 * state.elapsed : null;
  if (state.finished) leave();
});
setInterval(() => (byId("timer").textContent = zero ? new Date(Date.now() - zero).toISOString().slice(12, 19) : ""), 250);
byId("begin").addEventListener("click", () => happen("step", state.position));
byId("steps").addEventListener("change", ({ target }) => go(target.selectedIndex));
byId("leave").addEventListener("click", (event) => (event.preventDefault(), leave()));
document.addEventListener("focusin", ({ target }) => target.matches("#questions textarea") && (lastAnswer = target));
document.addEventListener("click", ({ target }) => target.dataset.dialog && byId(target.dataset.dialog).showModal());

function nextQuestion() {
  const asked = [...document.querySelectorAll(".asked")];
  const next = asked[(asked.findIndex((each) => each.contains(document.activeElement)) + 1) % asked.length];
  next?.querySelector("textarea, input, select").focus();
}

document.addEventListener("keydown", (event) => {
  const action = {
    KeyQ: nextQuestion,
    KeyN: () => document.querySelector(".notes textarea").focus(),
    KeyC: () => byId("code").showModal(),
    KeyR: () => byId("conjecture").showModal(),
    KeyA: () => byId("record")?.click(),
  }[event.code];
  if (!action || !event.altKey || event.ctrlKey) return;
  event.preventDefault();
  action();
});

// The words that a code or conjecture is about, counted in code points.
function chosenWords() {
  if (!lastAnswer?.isConnected) return {};
  const { value, selectionStart, selectionEnd } = lastAnswer;
  const [start, end] = [selectionStart, selectionEnd].map((edge) => [...value.slice(0, edge)].length);
  return { field: lastAnswer.id, start, end };
}

for (const form of document.querySelectorAll("dialog form")) {
  let key = randomKey();
  form.addEventListener("input", () => (key = randomKey()));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const values = { ...Object.fromEntries(new FormData(form)), ...chosenWords() };
    const response = (await saved()) && (await post(form.dataset.url, values, { key }).catch(() => null));
    form.closest("dialog").close();
    if (!response?.ok) return complain(response?.status === 400 ? await response.text() : "That was not saved. Try again.");
    byId("done").innerHTML = await response.text();
    form.reset();
  });
}
