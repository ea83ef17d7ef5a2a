// Records audio in pieces. Each waits in IndexedDB until the server has it, so no reload or outage loses it.
import { tryPost } from "../ictalens/requests.js";

const PIECE_MS = 1000;
const RETRY_MS = 2000;
const BITS_PER_SECOND = 48000;
// The server answers with one of these if there is no consent, or if the recording has been deleted.
const REFUSALS = [400, 404];

/** Turns a request to IndexedDB into a promise of its result. */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = reject;
  });
}

function openDatabase() {
  const request = indexedDB.open("ictalens-audio");
  request.onupgradeneeded = () => request.result.createObjectStore("pieces", { keyPath: "id", autoIncrement: true });
  return resultOf(request);
}

const databaseOpened = openDatabase();

/** Makes one request of the store of unsent pieces, and resolves to its result. */
async function askStore(makeRequest) {
  const database = await databaseOpened;
  return resultOf(makeRequest(database.transaction("pieces", "readwrite").objectStore("pieces")));
}

async function oldestPiece() {
  const pieces = await askStore((store) => store.getAll(null, 1));
  return pieces[0];
}

/** A Recorder starts and stops with its button, whose `data-url` receives the pieces. */
export class Recorder {
  constructor(button, status) {
    this.button = button;
    this.status = status;
    this.url = button.dataset.url;
    this.mediaRecorder = null;
    this.storing = Promise.resolve();
    this.sending = Promise.resolve();

    button.addEventListener("click", () => (this.isRecording ? this.stop() : this.start()));
    const wasRecordingBeforeReload = sessionStorage.getItem(this.url);
    if (wasRecordingBeforeReload) this.start();
    this.queueSending();
  }

  get isRecording() {
    return this.mediaRecorder?.state === "recording";
  }

  async start() {
    let stream;
    try {
      stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    } catch {
      this.status.textContent = "The microphone is not available. Allow it in the browser.";
      return;
    }
    const recording = { url: this.url, key: crypto.randomUUID(), began: Date.now() };
    let number = 0;
    this.mediaRecorder = new MediaRecorder(stream, { audioBitsPerSecond: BITS_PER_SECOND });
    this.mediaRecorder.ondataavailable = ({ data }) => {
      if (!data.size) return;
      this.storePiece({ ...recording, number, file: data });
      number += 1;
    };
    this.mediaRecorder.onstop = () => {
      for (const track of stream.getTracks()) track.stop();
      this.button.textContent = "Record";
      this.button.ariaPressed = "false";
    };
    this.mediaRecorder.start(PIECE_MS);
    sessionStorage.setItem(this.url, "recording");
    this.button.textContent = "● Stop recording";
    this.button.ariaPressed = "true";
  }

  /** Stops recording, and resolves once it has tried to send the last piece. */
  async stop() {
    sessionStorage.removeItem(this.url);
    if (!this.isRecording) return;
    await new Promise((resolve) => {
      this.mediaRecorder.addEventListener("stop", resolve);
      this.mediaRecorder.stop();
    });
    await this.storing;
    await this.sending;
  }

  /** Stores a piece after all earlier ones, and has it sent. */
  storePiece(piece) {
    this.storing = this.storing.then(async () => {
      await askStore((store) => store.add(piece));
      this.queueSending();
    });
  }

  queueSending() {
    this.sending = this.sending.then(() => this.sendStoredPieces());
  }

  /** Sends the stored pieces, oldest first, including any that an earlier interview left in this browser. */
  async sendStoredPieces() {
    for (let piece = await oldestPiece(); piece; piece = await oldestPiece()) {
      const { key, number, file } = piece;
      const ageSeconds = (Date.now() - piece.began) / 1000;
      const response = await tryPost(piece.url, { key, number, file, age: ageSeconds });
      const isRefused = REFUSALS.includes(response?.status);
      const mustRetry = !response?.ok && !isRefused;
      this.status.classList.toggle("unsaved", mustRetry);
      if (mustRetry) {
        this.status.textContent = "Audio not sent yet. It is kept in this browser.";
        setTimeout(() => this.queueSending(), RETRY_MS);
        return;
      }
      this.status.textContent = isRefused ? "The server refused the audio." : "Audio saved";
      if (isRefused && piece.url === this.url) this.stop();
      // A refusal is final, and refused audio must not stay in the browser either.
      await askStore((store) => store.delete(piece.id));
    }
  }
}
