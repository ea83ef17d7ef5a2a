// The coding page: applying codes, correcting passages, undoing, and what was on screen beside them.
import { post } from "../ictalens/csrf.js";
import { complain } from "../ictalens/page.js";
import { closePicker, inPicker, openPicker } from "./picker.js";
import { make, Text } from "./text.js";

const byId = (id) => document.getElementById(id);
const { study, user } = byId("workbench").dataset;
const editable = "editable" in byId("workbench").dataset;
const [container, audio, dialog] = [byId("sources"), document.querySelector("audio"), byId("correction")];
const correctButton = make("button", { className: "quiet", onclick: () => correct(current) }, "Correct");
let text = null;
let current = null;
let shown = "";
let queue = Promise.resolve();

async function load() {
  const response = await fetch(location.pathname, { headers: { Accept: "application/json" } });
  const data = await response.json();
  const top = scrollY;
  text?.observer.disconnect();
  text = new Text(container, data, chip);
  scrollTo(0, top);
  container.dataset.ready = "";
}

// In order, so that an undo never overtakes what it undoes. Resolves to the response if all went well.
function send(path, values) {
  const attempt = async () => {
    const response = await post(study + path, values).catch(() => null);
    if (response?.ok || response?.status === 409) return response;
    const explained = response?.headers.get("Content-Type")?.startsWith("text/plain");
    complain(explained ? await response.text() : "That was not saved. Check the connection and try again.");
    if (explained) await load().catch(() => {});
  };
  return (queue = queue.then(attempt, attempt));
}

function chip(coding, code) {
  const own = coding.user === Number(user);
  const label = `${code.name}${coding.negative ? " (negative case)" : ""}${own ? "" : ` · ${coding.coder}`}`;
  const element = make("span", { className: coding.verdict === 2 ? "code dropped" : "code" }, make("a", { href: `${study}quotations/${coding.quotation}/` }, label));
  element.style.setProperty("--colour", code.colour);
  if (coding.was) element.append(make("span", { className: "tag", title: `It read: ${coding.was}` }, "edited"));
  const remove = async () => (await send(`codings/${coding.id}/`, {})) && load();
  if (editable && (own || coding.user === null)) element.append(make("button", { ariaLabel: `Remove the code ${code.name}`, onclick: remove }, "×"));
  return element;
}

function offer() {
  const chosen = editable && !dialog.open && text?.selection();
  if (!chosen) return closePicker();
  openPicker(chosen.range, [...text.codes.values()], text.data.recent, async (choice) => {
    const response = await send(`sources/${chosen.source}/codings/`, { ...chosen.values, ...choice });
    if (!response) return;
    const { code, coding } = await response.json();
    text.codes.set(code.id, code);
    text.data.recent = [...new Set([code.id, ...text.data.recent])];
    text.add(coding);
    byId("problem").hidden = true;
  });
}

async function undo() {
  const response = await send("undo/", {});
  if (!response) return;
  byId("said").textContent = (await response.json()).message;
  await load();
}

function focus(passage) {
  container.querySelector(".current")?.classList.remove("current");
  (current = passage).element.classList.add("current");
  if (editable) passage.element.firstChild.append(correctButton);
  const url = passage.step ? `${study}steps/${passage.step}/on-screen/?${new URLSearchParams({ view: JSON.stringify(passage.view ?? {}) })}` : "";
  if (url && url !== shown) htmx.ajax("GET", url, "#on-screen");
  if (!url) byId("on-screen").replaceChildren(make("p", { className: "hint" }, "Nothing is known of what was on screen."));
  shown = url;
  const recording = passage.clock == null ? null : text.data.recordings.findLast((each) => each.clock <= passage.clock + 1);
  audio.hidden = !recording;
  if (!recording) return;
  if (!audio.src.endsWith(recording.url)) audio.src = recording.url;
  if (audio.paused) audio.currentTime = Math.max(passage.clock - recording.clock, 0);
}

function correct(passage) {
  const form = dialog.firstElementChild;
  const problem = form.querySelector(".problem");
  const number = passage.source.passages.indexOf(passage);
  [form.words.value, form.speaker.value, problem.hidden] = [passage.node.data, passage.speaker ?? "", true];
  form.speaker.parentElement.hidden = passage.speaker === undefined;
  form.onsubmit = async (event) => {
    event.preventDefault();
    const { start, end, source } = passage;
    const response = await send(`sources/${source.id}/correct/`, { start, end, revision: source.revision, words: form.words.value, speaker: form.speaker.value });
    if (!response) return;
    await load();
    if (response.ok) return dialog.close();
    passage = text.data.sources.find((each) => each.id === source.id)?.passages[number] ?? passage;
    problem.textContent = `Someone changed this text meanwhile, so yours was not saved. The passage now reads: “${passage.node.data}” Save again to replace it.`;
    problem.hidden = false;
  };
  dialog.showModal();
}

container.addEventListener("click", ({ target }) => {
  const passage = !target.closest("a, button") && text.passageAt(target);
  if (passage) focus(passage);
});
document.addEventListener("pointerup", ({ target }) => inPicker(target) || setTimeout(offer));
document.addEventListener("keyup", ({ key, target }) => key === "Shift" && !inPicker(target) && offer());
document.addEventListener("keydown", (event) => {
  if (!editable || event.key !== "z" || !(event.ctrlKey || event.metaKey) || event.target.matches("input, textarea")) return;
  event.preventDefault();
  undo();
});
byId("undo")?.addEventListener("click", undo);
addEventListener("resize", () => text?.data.sources.forEach((source) => source.passages.forEach((passage) => passage.ranges.length && (text.observer.unobserve(passage.element), text.observer.observe(passage.element)))));

await load();
const wanted = text.find(...location.hash.slice(1).split("-").map(Number));
if (wanted) {
  focus(wanted);
  wanted.element.scrollIntoView({ block: "center" });
}
