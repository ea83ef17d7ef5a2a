// Saves ratings, choices and rankings. Like a typed answer, each waits in session storage until the server has it.
import { tryPost } from "../ictalens/requests.js";

const RETRY_MS = 2000;

/** Words the status after a save. A ranking is saved even while some places are missing or repeated. */
function savedMessage(numbers) {
  const isComplete = !numbers.includes(null) && new Set(numbers).size === numbers.length;
  return isComplete ? "Saved" : "Saved. Give each a different place.";
}

/** An ItemField keeps the answer to one rating, choice or ranking saved. */
export class ItemField {
  constructor(field) {
    this.field = field;
    this.url = field.dataset.item;
    this.questionId = this.url.split("/").pop();
    this.status = field.querySelector("[role=status]");
    this.sending = null;
    field.addEventListener("change", () => {
      sessionStorage.setItem(this.url, JSON.stringify(this.value));
      this.save();
    });
    if (this.isUnsaved) {
      this.value = JSON.parse(sessionStorage.getItem(this.url));
      this.save();
    }
  }

  get isUnsaved() {
    return sessionStorage.getItem(this.url) !== null;
  }

  /** The value lists the number of the chosen option, or for a ranking each option's place, or null if it has none. */
  get value() {
    const controls = [...this.field.querySelectorAll("select, input:checked")];
    return controls.map((control) => (control.value ? Number(control.value) : null));
  }

  set value(numbers) {
    for (const [index, select] of this.field.querySelectorAll("select").entries()) {
      select.value = numbers[index] ?? "";
    }
    for (const [index, radio] of this.field.querySelectorAll("input").entries()) {
      radio.checked = index === numbers[0];
    }
  }

  /** Resolves to whether the server has the answer. Only one request is under way at a time. */
  save() {
    this.sending ??= this.send().finally(() => {
      this.sending = null;
    });
    return this.sending;
  }

  async send() {
    while (this.isUnsaved) {
      const value = sessionStorage.getItem(this.url);
      const response = await tryPost(this.url, { value });
      this.status.classList.toggle("unsaved", !response?.ok);
      if (!response?.ok) {
        this.status.textContent = "Not saved. It keeps trying.";
        setTimeout(() => this.save(), RETRY_MS);
        return false;
      }
      this.status.textContent = savedMessage(JSON.parse(value));
      // An answer that changed while this one travelled stays in storage, and is sent next.
      if (sessionStorage.getItem(this.url) === value) sessionStorage.removeItem(this.url);
    }
    return true;
  }
}
