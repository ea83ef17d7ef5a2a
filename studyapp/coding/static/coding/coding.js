// Runs the coding page: applying codes, correcting passages, undoing, and showing what was on screen beside them.
import { byId, makeElement } from "../ictalens/dom.js";
import { hideProblem, showProblem } from "../ictalens/page.js";
import { get, isExplained, tryPost } from "../ictalens/requests.js";
import { closePicker, isInPicker, openPicker } from "./picker.js";
import { CodedText, isDropped } from "./text.js";

const CONFLICT = 409;

const workbench = byId("workbench");
const studyUrl = workbench.dataset.study;
const userId = Number(workbench.dataset.user);
const mayCode = "editable" in workbench.dataset;
const container = byId("sources");
const audio = document.querySelector("audio");
const dialog = byId("correction");
const correctButton = makeElement("button", { className: "quiet" }, "Correct");
let text = null;
let currentPassage = null;
let onScreenUrl = "";
let lastChange = Promise.resolve();

/** Fetches the interview's text and codings, and draws them without moving the page. */
async function loadText() {
  const response = await get(location.pathname);
  const data = await response.json();
  const scrolled = scrollY;
  text?.observer.disconnect();
  text = new CodedText(container, data, makeChip);
  scrollTo(0, scrolled);
  container.dataset.ready = "";
}

/**
 * Posts a change after all earlier ones, so that an undo never overtakes what it undoes.
 *
 * It resolves to the response if the change was saved or met a conflict. Otherwise it shows why, and resolves to null.
 */
function sendChange(path, values = {}) {
  async function send() {
    const response = await tryPost(studyUrl + path, values);
    if (response?.ok || response?.status === CONFLICT) return response;
    if (isExplained(response)) {
      showProblem(await response.text());
      await loadText().catch(() => {});
    } else {
      showProblem("That was not saved. Check the connection and try again.");
    }
    return null;
  }
  lastChange = lastChange.then(send, send);
  return lastChange;
}

/** Makes the label of a coding in the margin, with a button to remove it if the user may. */
function makeChip(coding, code) {
  const isMine = coding.user === userId;
  let label = code.name;
  if (coding.negative) label += " (negative case)";
  if (!isMine) label += ` · ${coding.coder}`;
  const link = makeElement("a", { href: `${studyUrl}quotations/${coding.quotation}/` }, label);
  const chip = makeElement("span", { className: isDropped(coding) ? "code dropped" : "code" }, link);
  chip.style.setProperty("--colour", code.colour);
  if (coding.was) chip.append(makeElement("span", { className: "tag", title: `It read: ${coding.was}` }, "edited"));
  if (mayCode && (isMine || coding.user === null)) {
    const onclick = () => removeCoding(coding);
    chip.append(makeElement("button", { ariaLabel: `Remove the code ${code.name}`, onclick }, "×"));
  }
  return chip;
}

async function removeCoding(coding) {
  if (await sendChange(`codings/${coding.id}/`)) await loadText();
}

/** Opens the picker if some words are selected, and closes it otherwise. */
function offerCodes() {
  const selected = mayCode && !dialog.open ? text?.selectedWords() : null;
  if (selected) {
    openPicker(selected.range, [...text.codes.values()], text.data.recent, (choice) => applyCode(selected, choice));
  } else {
    closePicker();
  }
}

async function applyCode(selected, choice) {
  const response = await sendChange(`sources/${selected.sourceId}/codings/`, { ...selected.values, ...choice });
  if (!response) return;
  const { code, coding } = await response.json();
  text.codes.set(code.id, code);
  text.data.recent = [...new Set([code.id, ...text.data.recent])];
  text.add(coding);
  hideProblem();
}

async function undo() {
  const response = await sendChange("undo/");
  if (!response) return;
  const { message } = await response.json();
  byId("said").textContent = message;
  await loadText();
}

/** Makes a passage the current one, with its figure and its audio beside it. */
function focusPassage(passage) {
  container.querySelector(".current")?.classList.remove("current");
  currentPassage = passage;
  passage.element.classList.add("current");
  if (mayCode) passage.who.append(correctButton);
  showWhatWasOnScreen(passage);
  cueAudio(passage);
}

function showWhatWasOnScreen(passage) {
  if (!passage.step) {
    const hint = makeElement("p", { className: "hint" }, "Nothing is known of what was on screen.");
    byId("on-screen").replaceChildren(hint);
    onScreenUrl = "";
    return;
  }
  const query = new URLSearchParams({ view: JSON.stringify(passage.view ?? {}) });
  const url = `${studyUrl}steps/${passage.step}/on-screen/?${query}`;
  if (url !== onScreenUrl) htmx.ajax("GET", url, "#on-screen");
  onScreenUrl = url;
}

/** Finds the last recording that had begun when a passage was spoken, with a second to spare. */
function recordingOf(passage) {
  if (passage.clock == null) return null;
  return text.data.recordings.findLast((recording) => recording.clock <= passage.clock + 1);
}

/** Moves the player to the start of a passage, unless it is playing. */
function cueAudio(passage) {
  const recording = recordingOf(passage);
  audio.hidden = !recording;
  if (!recording) return;
  if (!audio.src.endsWith(recording.url)) audio.src = recording.url;
  if (audio.paused) audio.currentTime = Math.max(passage.clock - recording.clock, 0);
}

/** Opens the dialog in which the words and the speaker of the current passage are corrected. */
function openCorrection() {
  let passage = currentPassage;
  const position = passage.source.passages.indexOf(passage);
  const form = dialog.querySelector("form");
  const problem = form.querySelector(".problem");
  problem.hidden = true;
  form.words.value = passage.node.data;
  form.speaker.value = passage.speaker ?? "";
  form.speaker.parentElement.hidden = passage.speaker === undefined;

  form.onsubmit = async (event) => {
    event.preventDefault();
    const { start, end, source } = passage;
    const values = { start, end, revision: source.revision, words: form.words.value, speaker: form.speaker.value };
    const response = await sendChange(`sources/${source.id}/correct/`, values);
    if (!response) return;
    await loadText();
    if (response.ok) {
      dialog.close();
      return;
    }
    // Someone else changed the text first, so the next save replaces their version of the passage.
    passage = text.passagesOf(source.id)[position] ?? passage;
    problem.textContent =
      "Someone changed this text meanwhile, so yours was not saved. " +
      `The passage now reads: “${passage.node.data}” Save again to replace it.`;
    problem.hidden = false;
  };
  dialog.showModal();
}

function undoByKey(event) {
  const isUndoKey = event.key === "z" && (event.ctrlKey || event.metaKey);
  if (!mayCode || !isUndoKey || event.target.matches("input, textarea")) return;
  event.preventDefault();
  undo();
}

/** Goes to the passage that the address names, as in `#12-340` for offset 340 of source 12. */
function focusLinkedPassage() {
  const [sourceId, offset] = location.hash.slice(1).split("-").map(Number);
  const passage = text.passageNear(sourceId, offset);
  if (!passage) return;
  focusPassage(passage);
  passage.element.scrollIntoView({ block: "center" });
}

container.addEventListener("click", ({ target }) => {
  if (target.closest("a, button")) return;
  const passage = text.passageAt(target);
  if (passage) focusPassage(passage);
});
document.addEventListener("pointerup", ({ target }) => {
  // The selection is final only after this event.
  if (!isInPicker(target)) setTimeout(offerCodes);
});
document.addEventListener("keyup", ({ key, target }) => {
  if (key === "Shift" && !isInPicker(target)) offerCodes();
});
document.addEventListener("keydown", undoByKey);
byId("undo")?.addEventListener("click", undo);
correctButton.addEventListener("click", openCorrection);
addEventListener("resize", () => text?.refreshStripes());

await loadText();
focusLinkedPassage();
