// What every page needs: confirmations, and a visible message when a request fails.
import { csrfToken } from "./csrf.js";

const problem = document.getElementById("problem");

export function complain(message) {
  problem.textContent = message;
  problem.hidden = false;
}

document.addEventListener("htmx:configRequest", (event) => {
  event.detail.headers["X-CSRFToken"] = csrfToken();
});
document.addEventListener("htmx:afterRequest", ({ detail: { successful, xhr } }) => {
  if (successful) problem.hidden = true;
  else if (xhr.getResponseHeader("Content-Type")?.startsWith("text/plain")) complain(xhr.responseText);
  else if (xhr.status) complain("That did not work. Reload the page and try again.");
});
document.addEventListener("htmx:sendError", () => complain("The server cannot be reached. Nothing was changed."));

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirm]")?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});

// Recordings are large, so a form that uploads them shows how far it has come.
document.addEventListener("submit", (event) => {
  const form = event.target.closest("[data-upload]");
  if (!form) return;
  event.preventDefault();
  const [bar, button, request] = [form.querySelector("progress"), event.submitter, new XMLHttpRequest()];
  [bar.hidden, button.disabled] = [false, true];
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onloadend = () => {
    [bar.hidden, button.disabled] = [true, false];
    const refusals = [...(request.response?.querySelectorAll("main .problem[role=alert], main > .problem") ?? [])];
    if (refusals.length) complain(refusals.map((refusal) => refusal.textContent).join(" "));
    else if (request.status === 200) location.reload();
    else complain("The upload did not arrive. The server cannot be reached, or it is over 20 GB or 2,000 files.");
  };
  request.open("POST", form.action);
  request.responseType = "document";
  request.send(new FormData(form));
});

for (const link of document.querySelectorAll("header nav a, .heading nav a")) {
  if (link.pathname === location.pathname) link.ariaCurrent = "page";
}

// The buttons that tick or untick every box of their card.
document.addEventListener("click", ({ target }) => {
  if (!target.dataset.tick) return;
  for (const box of target.closest(".card").querySelectorAll("[type=checkbox]")) {
    box.checked = target.dataset.tick === "all";
  }
});
