// Saves answers as they are typed. Unsaved text also waits in this tab's session storage, so that a reload while
// the server is away loses nothing. It is removed from there as soon as the server has it.
import { isExplained, post, randomKey } from "../ictalens/requests.js";

const PAUSE_MS = 300;
const RETRY_MS = 2000;
const CONFLICT = 409;

async function reasonForRefusal(response) {
  if (isExplained(response)) return response.text();
  return `The server refused it (error ${response.status}).`;
}

/** An AnswerField keeps one text box saved, and asks what to keep if another window has changed the same text. */
export class AnswerField {
  constructor(field) {
    this.url = field.dataset.answer;
    this.box = field.querySelector("textarea");
    this.status = field.querySelector("[role=status]");
    this.conflictBox = field.querySelector(".conflict");
    // `base` is the last revision that the server confirmed, and `revision` counts on from it with each edit.
    this.base = Number(field.dataset.revision);
    this.revision = this.base;
    // `editor` lets the server tell this field's own repeated posts from those of another window.
    this.editor = randomKey();
    this.isUnsaved = false;
    this.timer = null;
    this.sending = null;
    this.otherVersion = null;

    this.restoreDraft();
    this.box.addEventListener("input", () => this.markChanged());
    this.conflictBox.addEventListener("click", (event) => this.settleConflict(event.target.dataset.keep));
  }

  get draft() {
    return { text: this.box.value, base: this.base, revision: this.revision, editor: this.editor };
  }

  /** Puts back any text that had not reached the server before the page was reloaded. */
  restoreDraft() {
    const draft = JSON.parse(sessionStorage.getItem(this.url));
    if (!draft || draft.text === this.box.value) {
      sessionStorage.removeItem(this.url);
      return;
    }
    this.base = draft.base;
    this.editor = draft.editor;
    this.revision = draft.revision;
    this.box.value = draft.text;
    this.markChanged();
  }

  showStatus(message, { isFailure = false } = {}) {
    this.status.textContent = message;
    this.status.classList.toggle("unsaved", isFailure);
  }

  markChanged() {
    this.revision = Math.max(this.revision, this.base) + 1;
    this.isUnsaved = true;
    if (!this.status.classList.contains("unsaved")) this.showStatus("Saving…");
    this.saveAfter(PAUSE_MS);
    sessionStorage.setItem(this.url, JSON.stringify(this.draft));
  }

  /** Plans a save, unless one is planned already. */
  saveAfter(milliseconds) {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      this.save();
    }, milliseconds);
  }

  /** Resolves to whether everything typed so far is on the server. Only one request is under way at a time. */
  async save() {
    while (this.isUnsaved && !this.otherVersion) {
      this.sending ??= this.send().finally(() => {
        this.sending = null;
      });
      const wasSaved = await this.sending;
      if (!wasSaved) break;
    }
    return !this.isUnsaved;
  }

  /** Sends the text in a request that outlives the page. */
  sendWhileLeaving() {
    post(this.url, this.draft, { keepalive: true }).catch(() => {});
  }

  /** Posts the text once, and resolves to whether it was saved. */
  async send() {
    const sentRevision = this.revision;
    let reason;
    try {
      const response = await post(this.url, this.draft);
      if (response.ok) {
        const { revision } = await response.json();
        this.markSaved(sentRevision, revision);
        return true;
      }
      if (response.status === CONFLICT) {
        this.showConflict(await response.json());
        return false;
      }
      reason = await reasonForRefusal(response);
    } catch {
      reason = "The server cannot be reached.";
    }
    this.showStatus(`Not saved. ${reason} Keep this tab open; it keeps trying.`, { isFailure: true });
    this.saveAfter(RETRY_MS);
    return false;
  }

  /** Notes that the server has a revision. Whatever was typed while it travelled is still unsaved. */
  markSaved(sentRevision, storedRevision) {
    this.base = storedRevision;
    this.isUnsaved = this.revision !== sentRevision;
    if (this.isUnsaved) {
      this.markChanged();
    } else {
      sessionStorage.removeItem(this.url);
      this.showStatus("Saved");
    }
  }

  showConflict(otherVersion) {
    this.otherVersion = otherVersion;
    this.conflictBox.querySelector(".words").textContent = otherVersion.text;
    this.conflictBox.hidden = false;
    this.showStatus("Not saved. Choose what to keep.", { isFailure: true });
  }

  /** Ends a conflict by keeping "both" texts or only "mine". A click that missed the buttons does nothing. */
  settleConflict(keep) {
    if (!keep) return;
    if (keep === "both") this.box.value = `${this.otherVersion.text}\n\n${this.box.value}`;
    this.base = this.otherVersion.revision;
    this.otherVersion = null;
    this.conflictBox.hidden = true;
    this.markChanged();
  }
}
