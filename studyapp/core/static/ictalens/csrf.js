// Read each time, because logging in again in another tab replaces the token.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )ictalens_csrf=([^;]*)/)?.[1] ?? "";
}

export function randomKey() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

// Values with a file among them go as multipart, and others as a plain form, which keeps their line ends.
// The server answers two posts that have the same `key` and values once.
export function post(url, values, { key, ...options } = {}) {
  const body = Object.values(values).some((value) => value instanceof Blob) ? new FormData() : new URLSearchParams();
  Object.entries(values).forEach(([name, value]) => body.append(name, value));
  const headers = { "X-CSRFToken": csrfToken(), Accept: "application/json" };
  if (key) headers["Idempotency-Key"] = key;
  return fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(15000), ...options });
}
