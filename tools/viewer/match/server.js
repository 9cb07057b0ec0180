// The page's address, and the server's HTTP routes.

/** A match with more units than this is sent only as far as it is in view. */
export const MOST_UNITS = 5000;

/** What the address's fragment names. With neither a match nor the lobby, the server chooses. */
export function address() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  return {
    token: fragment.get("token"),
    match: fragment.get("match"),
    isLobby: fragment.has("lobby"),
  };
}

/**
 * @param {string | null} match Null is the lobby.
 * @returns {string} The fragment that opens it with this page's token.
 */
export function linkTo(match) {
  const { token } = address();
  const where = match === null ? "lobby" : new URLSearchParams({ match });
  return token ? `#${new URLSearchParams({ token })}&${where}` : `#${where}`;
}

/** The server answered, and said no. */
export class Refusal extends Error {}

/**
 * @param {string} method
 * @param {string[]} route The parts of the path after `api`.
 * @param {Blob | object} [body]
 * @returns {Promise<Response>}
 */
export async function request(method, route, body) {
  const { token } = address();
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const isJson = body && !(body instanceof Blob);
  if (isJson) headers.set("Content-Type", "application/json");
  const response = await fetch(`api/${route.map(encodeURIComponent).join("/")}`, {
    method,
    headers,
    body: isJson ? JSON.stringify(body) : body,
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Refusal(problem.message ?? `${response.status} ${response.statusText}`);
}

/**
 * As `request`, for a route that answers with JSON.
 * @param {string} method
 * @param {string[]} route
 * @param {Blob | object} [body]
 * @returns {Promise<any>}
 */
export async function ask(method, route, body) {
  return (await request(method, route, body)).json();
}

/**
 * Posts to a route that starts a match, and goes to that match.
 * @param {string[]} route
 * @param {Blob | object} body
 */
export async function openNew(route, body) {
  location.hash = linkTo((await ask("POST", route, body)).match);
}

/**
 * @param {string | null} match
 * @returns {URL} Where its WebSocket is.
 */
export function socketAddress(match) {
  const url = new URL(`ws?protocol=1&dialect=native&most_units=${MOST_UNITS}`, location.href);
  url.protocol = url.protocol.replace("http", "ws");
  const { token } = address();
  if (token) url.searchParams.set("token", token);
  if (match) url.searchParams.set("match", match);
  return url;
}
