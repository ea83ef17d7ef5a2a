// Saves ratings, choices and rankings. Like typed answers, one waits in session storage until the server has it.
import { post } from "../ictalens/csrf.js";

export class Item {
  constructor(field) {
    this.field = field;
    this.url = field.dataset.item;
    this.status = field.querySelector("[role=status]");
    field.addEventListener("change", () => {
      sessionStorage.setItem(this.url, JSON.stringify(this.value));
      this.save();
    });
    if (this.dirty) {
      this.value = JSON.parse(sessionStorage.getItem(this.url));
      this.save();
    }
  }

  get dirty() {
    return sessionStorage.getItem(this.url) !== null;
  }

  get value() {
    return [...this.field.querySelectorAll("select, input:checked")].map(({ value }) => (value ? Number(value) : null));
  }

  set value(value) {
    this.field.querySelectorAll("select").forEach((select, i) => (select.value = value[i] ?? ""));
    this.field.querySelectorAll("input").forEach((input, i) => (input.checked = i === value[0]));
  }

  // Resolves to whether the server has it.
  save() {
    return (this.sending ??= this.send().finally(() => (this.sending = null)));
  }

  async send() {
    while (this.dirty) {
      const value = sessionStorage.getItem(this.url);
      const saved = await post(this.url, { value }).then((response) => response.ok, () => false);
      const given = JSON.parse(value);
      const whole = !given.includes(null) && new Set(given).size === given.length;
      this.status.textContent = saved ? `Saved${whole ? "" : ". Give each a different place."}` : "Not saved. It keeps trying.";
      this.status.classList.toggle("unsaved", !saved);
      if (!saved) return !setTimeout(() => this.save(), 2000);
      if (sessionStorage.getItem(this.url) === value) sessionStorage.removeItem(this.url);
    }
    return true;
  }
}
