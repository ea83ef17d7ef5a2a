// Adds the reviewer's own words to the table of names. Its last row is always an empty one.
const rows = document.querySelector("#terms tbody");
const interviewText = document.getElementById("interview-text");
const addButton = document.getElementById("add-words");

function keepAnEmptyRow() {
  const last = rows.lastElementChild;
  if (!last.querySelector("[name=words]").value) return;
  const empty = last.cloneNode(true);
  const placeholder = empty.querySelector("[name=replacement]");
  placeholder.defaultValue = placeholder.defaultValue.replace(/\d+/, (number) => Number(number) + 1);
  placeholder.value = placeholder.defaultValue;
  empty.querySelector("[name=words]").value = "";
  empty.querySelector("[name=chosen]").value = rows.children.length;
  empty.querySelector("[name=chosen]").checked = true;
  rows.append(empty);
}

function selectedWords() {
  const selection = getSelection();
  return interviewText.contains(selection.anchorNode) ? selection.toString().trim().replaceAll(/\s+/g, " ") : "";
}

rows.addEventListener("input", keepAnEmptyRow);
addButton.addEventListener("click", () => {
  const field = rows.lastElementChild.querySelector("[name=words]");
  field.value = selectedWords();
  field.focus();
  keepAnEmptyRow();
});
