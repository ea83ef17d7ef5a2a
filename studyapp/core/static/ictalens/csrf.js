// Read each time, because logging in again in another tab replaces the token.
export function csrfToken() {
  return document.cookie.match(/(?:^|; )ictalens_csrf=([^;]*)/)?.[1] ?? "";
}
