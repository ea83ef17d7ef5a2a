// Runs the editor of a step: it adds questions, and sees that a picture is uploaded only once.
import { byId } from "../ictalens/dom.js";

const form = byId("editor");

/** Adds an empty form to Django's formset of questions. */
function addQuestion() {
  const questions = byId("question-forms");
  const total = form.elements["form-TOTAL_FORMS"];
  questions.insertAdjacentHTML("beforeend", byId("new-question").innerHTML.replaceAll("__prefix__", total.value));
  total.value = Number(total.value) + 1;
  questions.lastElementChild.querySelector("input").focus();
}

/** Chooses the picture that the preview has just stored, and empties the file field so that it is not sent again. */
function chooseUploadedPicture() {
  const uploaded = document.querySelector("#preview [data-uploaded]");
  if (!uploaded) return;
  const name = form.upload.files[0]?.name ?? "New picture";
  form.picture.add(new Option(name, uploaded.dataset.uploaded, true, true));
  form.upload.value = "";
  uploaded.remove();
}

byId("add-question").addEventListener("click", addQuestion);
document.addEventListener("htmx:afterSwap", chooseUploadedPicture);
