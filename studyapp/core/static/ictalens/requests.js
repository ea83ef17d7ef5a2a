// Sends requests to the server in the form that its views expect.

const POST_TIMEOUT_MS = 15000;

/** Reads the CSRF token. It is read afresh each time, because logging in again in another tab replaces it. */
export function csrfToken() {
  return document.cookie.match(/(?:^|; )ictalens_csrf=([^;]*)/)?.[1] ?? "";
}

export function randomKey() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

/** Asks for an address as JSON, and resolves to the response. */
export function get(url, options = {}) {
  return fetch(url, { headers: { Accept: "application/json" }, ...options });
}

/** Resolves to the JSON at an address, or throws an error whose message can be shown to the user. */
export async function getJson(url) {
  const response = await get(url);
  if (response.ok) return response.json();
  // The server explains the refusals from 400 to 403 in a sentence.
  if (response.status < 404) throw new Error(await response.text());
  throw new Error(`Error ${response.status}.`);
}

/**
 * Posts values, and resolves to the response.
 *
 * Values with a file among them go as multipart. Others go as a plain form, which keeps their line ends.
 * The server acts only once on two posts that have the same `key` and values.
 */
export function post(url, values, { key, ...options } = {}) {
  const hasFile = Object.values(values).some((value) => value instanceof Blob);
  const body = hasFile ? new FormData() : new URLSearchParams();
  for (const [name, value] of Object.entries(values)) body.append(name, value);
  const headers = { "X-CSRFToken": csrfToken(), Accept: "application/json" };
  if (key) headers["Idempotency-Key"] = key;
  return fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(POST_TIMEOUT_MS), ...options });
}

/** Posts as `post` does, but resolves to null if the server cannot be reached. */
export function tryPost(url, values, options) {
  return post(url, values, options).catch(() => null);
}

/** Tells whether a response is a sentence for the user, which is how the server explains a refusal. */
export function isExplained(response) {
  return Boolean(response?.headers.get("Content-Type")?.startsWith("text/plain"));
}
