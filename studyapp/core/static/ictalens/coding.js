// Select words, name a code, press Enter.

const picker = document.getElementById("picker");
let chosen = null;

// JavaScript counts UTF-16 units and quotations count code points. This is the one place that converts.
const codePoints = (text) => [...text].length;

// The part of the selection that lies in an answer, if it touches exactly one.
function selectedWords() {
  const selection = getSelection();
  if (selection.isCollapsed) return null;
  const range = selection.getRangeAt(0).cloneRange();
  const touched = [...document.querySelectorAll(".answer .words")].filter((words) => range.intersectsNode(words));
  if (touched.length !== 1) return null;
  const [words] = touched;
  if (!words.contains(range.startContainer)) range.setStart(words, 0);
  if (!words.contains(range.endContainer)) range.setEnd(words, words.childNodes.length);
  if (!range.toString().trim()) return null;
  const before = new Range();
  before.setStart(words, 0);
  before.setEnd(range.startContainer, range.startOffset);
  const start = codePoints(before.toString());
  const values = { start, end: start + codePoints(range.toString()), words: range.toString() };
  return { answer: words.closest(".answer"), range, values };
}

function close() {
  picker.hidden = true;
  chosen = null;
  CSS.highlights?.delete("chosen");
}

function open() {
  const found = selectedWords();
  if (!found) return close();
  chosen = found;
  CSS.highlights?.set("chosen", new Highlight(found.range));
  const box = found.range.getBoundingClientRect();
  picker.hidden = false;
  picker.style.top = `${box.bottom + scrollY + 6}px`;
  picker.style.left = `${Math.max(8, Math.min(box.left + scrollX, innerWidth - picker.offsetWidth - 24))}px`;
}

document.addEventListener("pointerup", (event) => picker.contains(event.target) || setTimeout(open));
document.addEventListener("keyup", (event) => event.key === "Shift" && !picker.contains(event.target) && open());

// The selection stays, to be copied or extended, until the first letter of a code is typed.
document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") close();
  const typing = event.key.length === 1 && !event.ctrlKey && !event.metaKey;
  if (chosen && typing && !picker.contains(event.target)) picker.code.focus();
});

picker.addEventListener("submit", (event) => {
  event.preventDefault();
  const { answer, values } = chosen;
  htmx.ajax("POST", answer.dataset.apply, { source: picker, target: answer, swap: "outerHTML", values });
});
picker.addEventListener("htmx:afterRequest", (event) => {
  if (!event.detail.successful) return;
  picker.reset();
  close();
});
