// Records in pieces. Each waits in IndexedDB until the server has it, so neither a reload nor an outage loses it.
import { post } from "../ictalens/csrf.js";

const PIECE_MS = 1000;
const result = (request) => new Promise((resolve, reject) => Object.assign(request, { onsuccess: () => resolve(request.result), onerror: reject }));
const opening = indexedDB.open("ictalens-audio");
opening.onupgradeneeded = () => opening.result.createObjectStore("pieces", { keyPath: "id", autoIncrement: true });
const database = result(opening);
const pieces = async () => (await database).transaction("pieces", "readwrite").objectStore("pieces");

export function setUpRecording(button, status) {
  const { url } = button.dataset;
  let recorder = null;
  let sending = null;
  let storing = Promise.resolve();

  async function send() {
    for (let piece; (piece = (await result((await pieces()).getAll(null, 1)))[0]); ) {
      const { key, number, file } = piece;
      const response = await post(piece.url, { key, number, file, age: (Date.now() - piece.began) / 1000 }).catch(() => null);
      // A refusal (no consent, or deleted) is final, and such audio must not stay in the browser either.
      const refused = [400, 404].includes(response?.status);
      status.classList.toggle("unsaved", !response?.ok && !refused);
      if (!response?.ok && !refused) {
        status.textContent = "Audio not sent yet. It is kept in this browser.";
        return setTimeout(flush, 2000);
      }
      status.textContent = refused ? "The server refused the audio." : "Audio saved";
      if (refused && piece.url === url) stop();
      await result((await pieces()).delete(piece.id));
    }
  }
  const flush = () => (sending = Promise.resolve(sending).then(send));

  async function start() {
    let stream;
    try {
      stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    } catch {
      status.textContent = "The microphone is not available. Allow it in the browser.";
      return;
    }
    const recording = { url, key: crypto.randomUUID(), began: Date.now(), number: 0 };
    recorder = new MediaRecorder(stream, { audioBitsPerSecond: 48000 });
    recorder.ondataavailable = ({ data }) => {
      if (!data.size) return;
      const piece = { ...recording, number: recording.number++, file: data };
      storing = storing.then(async () => result((await pieces()).add(piece))).then(() => void flush());
    };
    recorder.onstop = () => {
      stream.getTracks().forEach((track) => track.stop());
      Object.assign(button, { textContent: "Record", ariaPressed: "false" });
    };
    recorder.start(PIECE_MS);
    sessionStorage.setItem(url, "recording");
    Object.assign(button, { textContent: "● Stop recording", ariaPressed: "true" });
  }

  // Resolves when the last piece has been tried.
  async function stop() {
    sessionStorage.removeItem(url);
    if (recorder?.state !== "recording") return;
    await new Promise((resolve) => (recorder.addEventListener("stop", resolve), recorder.stop()));
    await storing;
    await sending;
  }

  button.addEventListener("click", () => (recorder?.state === "recording" ? stop() : start()));
  if (sessionStorage.getItem(url)) start(); // It was running before a reload.
  flush();
  return stop;
}
