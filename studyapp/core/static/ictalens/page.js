// Gives every page its confirmations, its progress bars for uploads, and a visible message when a request fails.
import { byId } from "./dom.js";
import { csrfToken } from "./requests.js";

const problemBox = byId("problem");

/** Shows a message at the foot of the window. */
export function showProblem(message) {
  problemBox.textContent = message;
  problemBox.hidden = false;
}

export function hideProblem() {
  problemBox.hidden = true;
}

function reportHtmxResult(event) {
  const { successful, xhr } = event.detail;
  if (successful) {
    hideProblem();
  } else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) {
    showProblem(xhr.responseText);
  } else if (xhr.status) {
    showProblem("That did not work. Reload the page and try again.");
  }
}

/** Asks the question in a button's `data-confirm`, and cancels the click unless the user agrees. */
function confirmClick(event) {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
}

/** Sends a form that is marked `data-upload` in the background, with a progress bar, because recordings are large. */
function uploadWithProgress(event) {
  const form = event.target.closest("[data-upload]");
  if (!form) return;
  event.preventDefault();
  const progressBar = form.querySelector("progress");
  const button = event.submitter;
  progressBar.hidden = false;
  button.disabled = true;

  const request = new XMLHttpRequest();
  request.upload.onprogress = ({ loaded, total }) => {
    progressBar.value = loaded / total;
  };
  request.onloadend = () => {
    progressBar.hidden = true;
    button.disabled = false;
    reportUpload(request);
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(new FormData(form));
}

/** Reloads the page after a good upload. After a refused one, the form keeps its files and the reasons are shown. */
function reportUpload(request) {
  const refusals = [...(request.response?.querySelectorAll("main .problem[role=alert], main > .problem") ?? [])];
  if (refusals.length) {
    showProblem(refusals.map((refusal) => refusal.textContent).join(" "));
  } else if (request.status === 200) {
    location.reload();
  } else {
    showProblem("The upload did not arrive. The server cannot be reached, or it is over 20 GB or 2,000 files.");
  }
}

/** Ticks or unticks every box in a card, when one of its `data-tick` buttons is clicked. */
function tickBoxes({ target }) {
  if (!target.dataset.tick) return;
  for (const box of target.closest(".card").querySelectorAll("[type=checkbox]")) {
    box.checked = target.dataset.tick === "all";
  }
}

function markLinksToThisPage() {
  for (const link of document.querySelectorAll("header nav a, .heading nav a")) {
    if (link.pathname === location.pathname) link.ariaCurrent = "page";
  }
}

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:afterRequest", reportHtmxResult);
document.addEventListener("htmx:sendError", () => showProblem("The server cannot be reached. Nothing was changed."));
document.addEventListener("click", confirmClick);
document.addEventListener("click", tickBoxes);
document.addEventListener("submit", uploadWithProgress);
markLinksToThisPage();
