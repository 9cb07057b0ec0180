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
export class Refusal extends Error {
  /**
   * @param {string} code As the protocol has them.
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** The server did not answer. */
export class Silence extends Error {
  message = "The server does not answer. It may have stopped, or be restarting.";
}

/** @type {string | null} The last token that the server has accepted. */
let acceptedToken = null;

/** @param {string} token A server draws new ones as it starts, unless it is given its own. */
const whyRefused = (token) =>
  (token === acceptedToken
    ? "The server has restarted, so this address no longer works."
    : "The server does not know this address’s token, and may have restarted.") +
  "\nOpen the new address that it printed as it started, or ask its admin for yours.";

/**
 * @param {string} method
 * @param {string[]} route The parts of the path after `api`.
 * @param {Blob | object} [body]
 * @param {URLSearchParams} [query]
 * @returns {Promise<Response>}
 */
export async function request(method, route, body, query) {
  const { token } = address();
  const headers = new Headers(token ? { Authorization: `Bearer ${token}` } : {});
  const isJson = body && !(body instanceof Blob);
  if (isJson) headers.set("Content-Type", "application/json");
  const path = `api/${route.map(encodeURIComponent).join("/")}${query ? `?${query}` : ""}`;
  const sent = fetch(path, { method, headers, body: isJson ? JSON.stringify(body) : body });
  const response = await sent.catch(() => Promise.reject(new Silence()));
  if (response.ok) {
    acceptedToken = token;
    return response;
  }
  // A proxy answers so for a server that is down.
  if (response.status === 502 || response.status === 504) throw new Silence();
  if (response.status === 401 && token) throw new Refusal("token_needed", whyRefused(token));
  const { code, message } = await response.json().catch(() => ({}));
  const fallback = response.status === 413 ? "too_large" : "refused";
  throw new Refusal(code ?? fallback, message ?? `${response.status} ${response.statusText}`);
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

let isOpening = false;

/**
 * Posts to a route that starts a match, and goes to that match. Until then, it starts no other.
 * @param {string[]} route
 * @param {Blob | object} body
 */
export async function openNew(route, body) {
  if (isOpening) return;
  isOpening = true;
  try {
    location.hash = linkTo((await ask("POST", route, body)).match);
  } finally {
    isOpening = false;
  }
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
