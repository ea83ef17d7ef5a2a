// Read each time, because logging in again in another tab replaces the token.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )ictalens_csrf=([^;]*)/)?.[1] ?? "";
}

// Values with a file among them go as multipart, and others as a plain form, which keeps their line ends.
export function post(url, values, options = {}) {
  const body = Object.values(values).some((value) => value instanceof Blob) ? new FormData() : new URLSearchParams();
  Object.entries(values).forEach(([name, value]) => body.append(name, value));
  const headers = { "X-CSRFToken": csrfToken(), Accept: "application/json" };
  return fetch(url, { method: "POST", headers, body, signal: AbortSignal.timeout(15000), ...options });
}
