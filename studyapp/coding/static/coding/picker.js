// Runs the list of codes that opens under selected words. Recent codes come first, and typing narrows the list.
import { byId, makeElement } from "../ictalens/dom.js";

const MOST_CODES_SHOWN = 8;
const GAP_PIXELS = 6;
// A code's rank is the sum of how well its name matches and how long ago it was used. The lowest comes first.
const RANK = { exact: 0, prefix: 100, elsewhere: 200, notRecent: 99 };
// A choice with neither a code nor a name makes a code from the selected words themselves.
const IN_VIVO = {};

const box = byId("picker");
const input = box.querySelector("input");
const list = box.querySelector("ul");
let offer = null;
let choices = [];
let highlighted = 0;

export function closePicker() {
  box.hidden = true;
  offer = null;
  input.value = "";
  CSS.highlights.delete("chosen");
}

/**
 * Opens the picker beside a range of text.
 *
 * `recentIds` are the ids of the codes last used, latest first. `onChoose` is called with `{code}` for an existing
 * code, `{name}` for a new one, or `{}` for a code in the words themselves.
 */
export function openPicker(range, codes, recentIds, onChoose) {
  offer = { codes, recentIds, onChoose };
  CSS.highlights.set("chosen", new Highlight(range));
  const words = range.getBoundingClientRect();
  box.hidden = false;
  listChoices();
  placeBeside(words);
}

export function isInPicker(element) {
  return box.contains(element);
}

/** Puts the picker under the words' rectangle, or above it if the window has no room there. */
function placeBeside(words) {
  const below = words.bottom + GAP_PIXELS;
  const above = Math.max(words.top - GAP_PIXELS - box.offsetHeight, 0);
  const fitsBelow = below + box.offsetHeight < innerHeight;
  box.style.top = `${scrollY + (fitsBelow ? below : above)}px`;
  const rightmost = innerWidth - box.offsetWidth - 24;
  box.style.left = `${Math.max(8, Math.min(words.left + scrollX, rightmost))}px`;
}

/** Removes case and accents, so that matching ignores them. */
function fold(text) {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
}

function rankOf(code, typed) {
  const name = fold(code.name);
  const age = offer.recentIds.indexOf(code.id);
  const recency = age < 0 ? RANK.notRecent : age;
  if (name === typed) return RANK.exact + recency;
  if (name.startsWith(typed)) return RANK.prefix + recency;
  return RANK.elsewhere + recency;
}

/** Lists the codes whose names hold every typed word, followed by the choice of making a code. */
function listChoices() {
  const typed = fold(input.value);
  const typedWords = typed.split(" ");
  const matches = offer.codes.filter((code) => typedWords.every((word) => fold(code.name).includes(word)));
  choices = matches
    .map((code) => ({ label: code.name, title: code.description, value: { code: code.id }, rank: rankOf(code, typed) }))
    .sort((first, second) => first.rank - second.rank)
    .slice(0, MOST_CODES_SHOWN);
  if (!typed) {
    choices.push({ label: "In vivo: use these words", value: IN_VIVO });
  } else if (!matches.some((code) => fold(code.name) === typed)) {
    choices.push({ label: `New code “${input.value.trim()}”`, value: { name: input.value } });
  }
  highlight(0);
}

/** Draws the list with one choice highlighted. An index past either end wraps round. */
function highlight(index) {
  highlighted = (index + choices.length) % choices.length;
  list.replaceChildren(...choices.map(makeOption));
  input.setAttribute("aria-activedescendant", `match-${highlighted}`);
}

function makeOption(choice, index) {
  const properties = {
    id: `match-${index}`,
    role: "option",
    ariaSelected: String(index === highlighted),
    title: choice.title ?? "",
    onclick: () => choose(choice.value),
  };
  return makeElement("li", properties, choice.label);
}

function choose(value) {
  const { onChoose } = offer;
  closePicker();
  getSelection().removeAllRanges();
  onChoose(value);
}

/** Returns the function that a key press stands for, or null. Shift with an arrow is left to extend the selection. */
function actionFor({ key, code, altKey, shiftKey }) {
  if (altKey && code === "KeyV") return () => choose(IN_VIVO);
  if (key === "Escape") return closePicker;
  if (key === "Enter" && shiftKey && input.value.trim()) return () => choose({ name: input.value });
  if (key === "Enter") return () => choose(choices[highlighted].value);
  if (key === "ArrowDown" && !shiftKey) return () => highlight(highlighted + 1);
  if (key === "ArrowUp" && !shiftKey) return () => highlight(highlighted - 1);
  return null;
}

function handleKey(event) {
  if (!offer || event.isComposing || event.ctrlKey || event.metaKey) return;
  const action = actionFor(event);
  if (action) {
    event.preventDefault();
    action();
  } else if (event.key.length === 1 || event.key === "Dead") {
    // The input takes the focus only at the first letter. Until then, the selection can be copied or extended.
    input.focus({ preventScroll: true });
  }
}

input.addEventListener("input", listChoices);
document.addEventListener("keydown", handleKey);
