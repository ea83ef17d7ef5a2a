// The list that opens under selected words: recent codes first, narrowed by typing.
import { make } from "./text.js";

const box = document.getElementById("picker");
const [input, list] = box.children;
const SHOWN = 8;
const fold = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();
let open = null;
let choices = [];
let marked = 0;

export function closePicker() {
  [box.hidden, open, input.value] = [true, null, ""];
  CSS.highlights.delete("chosen");
}

// `choose` gets {code}, {name}, or {} for a code in the words themselves.
export function openPicker(range, codes, recent, choose) {
  open = { codes, recent, choose };
  CSS.highlights.set("chosen", new Highlight(range));
  const place = range.getBoundingClientRect();
  box.hidden = false;
  fill();
  const below = place.bottom + 6 + box.offsetHeight < innerHeight;
  box.style.top = `${scrollY + (below ? place.bottom + 6 : Math.max(place.top - 6 - box.offsetHeight, 0))}px`;
  box.style.left = `${Math.max(8, Math.min(place.left + scrollX, innerWidth - box.offsetWidth - 24))}px`;
}

function fill() {
  const typed = fold(input.value);
  const rank = (code) => {
    const [name, age] = [fold(code.name), open.recent.indexOf(code.id)];
    return (name === typed ? 0 : name.startsWith(typed) ? 100 : 200) + (age < 0 ? 99 : age);
  };
  const found = open.codes.filter((code) => typed.split(" ").every((part) => fold(code.name).includes(part)));
  choices = found.map((code) => [rank(code), code]).sort((a, b) => a[0] - b[0]).slice(0, SHOWN).map(([, code]) => ({ label: code.name, title: code.description, value: { code: code.id } }));
  if (!typed) choices.push({ label: "In vivo: use these words", value: {} });
  else if (!found.some((code) => fold(code.name) === typed)) choices.push({ label: `New code “${input.value.trim()}”`, value: { name: input.value } });
  mark(0);
}

function mark(number) {
  marked = (number + choices.length) % choices.length;
  const option = (choice, n) => make("li", { id: `match-${n}`, role: "option", ariaSelected: String(n === marked), title: choice.title ?? "", onclick: () => pick(choice.value) }, choice.label);
  list.replaceChildren(...choices.map(option));
  input.setAttribute("aria-activedescendant", `match-${marked}`);
}

function pick(value) {
  const { choose } = open;
  closePicker();
  getSelection().removeAllRanges();
  choose(value);
}

export const inPicker = (target) => box.contains(target);
input.addEventListener("input", fill);
// The selection stays, to be copied or extended, until the first letter of a code is typed.
document.addEventListener("keydown", (event) => {
  if (!open || event.isComposing || event.ctrlKey || event.metaKey) return;
  const action =
    event.altKey && event.code === "KeyV"
      ? () => pick({})
      : {
          Escape: closePicker,
          Enter: () => pick(event.shiftKey && input.value.trim() ? { name: input.value } : choices[marked].value),
          ArrowDown: !event.shiftKey && (() => mark(marked + 1)),
          ArrowUp: !event.shiftKey && (() => mark(marked - 1)),
        }[event.key];
  if (action) {
    event.preventDefault();
    action();
  } else if (event.key.length === 1 || event.key === "Dead") input.focus({ preventScroll: true });
});
