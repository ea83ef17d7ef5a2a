// Saves answers as they are typed. Unsaved text also waits in this tab's session storage, so that
// a reload while the server is away loses nothing; it is removed as soon as the server has it.
import { post, randomKey } from "../ictalens/csrf.js";

const PAUSE_MS = 300;
const RETRY_MS = 2000;

export class AnswerField {
  constructor(field) {
    this.url = field.dataset.answer;
    this.box = field.querySelector("textarea");
    this.status = field.querySelector("[role=status]");
    this.conflict = field.querySelector(".conflict");
    this.base = this.revision = Number(field.dataset.revision);
    this.editor = randomKey();
    this.dirty = false;
    this.timer = this.sending = this.theirs = null;

    const draft = JSON.parse(sessionStorage.getItem(this.url));
    if (draft && draft.text !== this.box.value) {
      ({ base: this.base, editor: this.editor, revision: this.revision, text: this.box.value } = draft);
      this.changed();
    } else {
      sessionStorage.removeItem(this.url);
    }
    this.box.addEventListener("input", () => this.changed());
    this.conflict.addEventListener("click", (event) => this.settle(event.target.dataset.keep));
  }

  get state() {
    return { text: this.box.value, base: this.base, revision: this.revision, editor: this.editor };
  }

  show(message, unsaved = false) {
    this.status.textContent = message;
    this.status.classList.toggle("unsaved", unsaved);
  }

  changed() {
    this.revision = Math.max(this.revision, this.base) + 1;
    this.dirty = true;
    if (!this.status.classList.contains("unsaved")) this.show("Saving…");
    this.later(PAUSE_MS);
    sessionStorage.setItem(this.url, JSON.stringify(this.state));
  }

  later(delay) {
    this.timer ??= setTimeout(() => {
      this.timer = null;
      this.save();
    }, delay);
  }

  // Resolves to whether everything typed so far is on the server.
  async save() {
    while (this.dirty && !this.theirs) {
      this.sending ??= this.send().finally(() => (this.sending = null));
      if (!(await this.sending)) break;
    }
    return !this.dirty;
  }

  post(options) {
    return post(this.url, this.state, options);
  }

  async send() {
    const sent = this.revision;
    let reason = "The server cannot be reached.";
    try {
      const response = await this.post();
      if (response.ok) return this.saved(sent, (await response.json()).revision);
      if (response.status === 409) return this.clash(await response.json());
      const explained = response.headers.get("Content-Type")?.startsWith("text/plain");
      reason = explained ? await response.text() : `The server refused it (error ${response.status}).`;
    } catch {
      // The reason above stands.
    }
    this.show(`Not saved. ${reason} Keep this tab open; it keeps trying.`, true);
    this.later(RETRY_MS);
    return false;
  }

  saved(sent, revision) {
    this.base = revision;
    this.dirty = this.revision !== sent;
    if (this.dirty) {
      this.changed();
    } else {
      sessionStorage.removeItem(this.url);
      this.show("Saved");
    }
    return true;
  }

  clash(theirs) {
    this.theirs = theirs;
    this.conflict.querySelector("blockquote").textContent = theirs.text;
    this.conflict.hidden = false;
    this.show("Not saved. Choose what to keep.", true);
    return false;
  }

  settle(keep) {
    if (!keep) return;
    if (keep === "both") this.box.value = `${this.theirs.text}\n\n${this.box.value}`;
    this.base = this.theirs.revision;
    this.theirs = null;
    this.conflict.hidden = true;
    this.changed();
  }
}
