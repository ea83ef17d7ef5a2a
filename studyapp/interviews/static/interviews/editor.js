// The step editor: more questions, and a picture that is uploaded only once.
const form = document.getElementById("editor");

document.getElementById("add-question").addEventListener("click", () => {
  const [list, total] = [document.getElementById("question-forms"), form.elements["form-TOTAL_FORMS"]];
  list.insertAdjacentHTML("beforeend", document.getElementById("new-question").innerHTML.replaceAll("__prefix__", total.value++));
  list.lastElementChild.querySelector("input").focus();
});

document.addEventListener("htmx:afterSwap", () => {
  const uploaded = document.querySelector("#preview [data-uploaded]");
  if (!uploaded) return;
  form.picture.add(new Option(form.upload.files[0]?.name ?? "New picture", uploaded.dataset.uploaded, true, true));
  form.upload.value = "";
  uploaded.remove();
});
