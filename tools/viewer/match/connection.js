// A WebSocket that comes back by itself, and never sends faster than the server allows.

/** @import { ClientMessage, Message, Status } from "./protocol.js" */
import { Refusal, ask, socketAddress } from "./server.js";

// The server cuts off a client that sends 100 messages in a second.
const BURST = 8;
const BURST_MS = 100;
const LONGEST_QUEUE = 64;
/** In characters. */
const LONGEST_BACKLOG = 1 << 20;
const LONGEST_WAIT_MS = 4000;
// Coming back after one of these would only be refused again, or take the seat from its new holder.
const FINAL = ["replaced", "unavailable"];
/** A page that falls too far behind twice in this time would only do so again. */
const RELAPSE_MS = 60_000;

/**
 * @typedef {object} Listener
 * @property {(message: Message) => void} message
 * @property {() => void} lost The connection has dropped, and is being tried again.
 * @property {(reason: string | null) => void} gone There is no match to connect to.
 */

export class Connection {
  /** @type {Worker | null} */
  #reader = null;
  #isOpen = false;
  /** @type {ClientMessage[]} */
  #queue = [];
  /** @type {string[]} */
  #inbox = [];
  #sent = 0;
  #failures = 0;
  #closed = false;
  #fellBehindAt = -Infinity;
  #match;
  #listener;

  /**
   * @param {string | null} match Null leaves the choice to the server.
   * @param {Listener} listener
   */
  constructor(match, listener) {
    this.#match = match;
    this.#listener = listener;
    this.#open();
  }

  /** @param {ClientMessage} message Is dropped if there is no connection. */
  send(message) {
    if (this.#queue.length < LONGEST_QUEUE) this.#queue.push(message);
    this.#flush();
  }

  close() {
    this.#closed = true;
    this.#hangUp();
  }

  #hangUp() {
    this.#isOpen = false;
    this.#reader?.terminate();
  }

  #flush() {
    if (!this.#isOpen) {
      this.#queue = [];
      return;
    }
    for (const message of this.#queue.splice(0, BURST - this.#sent)) {
      this.#reader?.postMessage(JSON.stringify(message));
      this.#sent += 1;
      setTimeout(() => {
        this.#sent -= 1;
        this.#flush();
      }, BURST_MS);
    }
  }

  async #open() {
    // A refused WebSocket does not tell a page why, and HTTP does.
    /** @type {Status[]} */
    let matches;
    try {
      matches = await ask("GET", ["matches"]);
    } catch (error) {
      return error instanceof Refusal ? this.#giveUp(error.message) : this.#retry();
    }
    if (this.#closed) return;
    if (!matches.some(({ match }) => this.#match === null || match === this.#match)) {
      const why = "It has been ended, or the server has restarted.";
      return this.#giveUp(this.#match && `No match named “${this.#match}” is running. ${why}`);
    }
    const drop = () => {
      this.#hangUp();
      this.#drain();
      this.#retry();
    };
    this.#reader = new Worker(new URL("reader.js", import.meta.url), { type: "module" });
    this.#reader.postMessage(socketAddress(this.#match).href);
    this.#reader.onerror = drop;
    this.#reader.onmessage = ({ data }) => {
      if (data === null) return drop();
      this.#isOpen = true;
      if (this.#inbox.push(data) === 1) setTimeout(() => this.#drain());
    };
  }

  /** A page that cannot keep up skips to the newest frame, rather than fall ever further behind. */
  #drain() {
    const texts = this.#inbox.splice(0);
    const isFrame = (/** @type {string} */ text) => text.startsWith('{"type":"frame"');
    const isBehind = texts.reduce((sum, { length }) => sum + length, 0) > LONGEST_BACKLOG;
    const newest = texts.findLastIndex(isFrame);
    texts.forEach((text, index) => {
      if (!isBehind || index === newest || !isFrame(text)) this.#receive(JSON.parse(text));
    });
  }

  /** @param {Message} message */
  #receive(message) {
    if (this.#closed) return;
    if (message.type === "hello") {
      this.#failures = 0;
      this.#match = String(message.match);
    }
    const code = message.type === "error" ? String(message.code) : "";
    if (FINAL.includes(code)) {
      this.#giveUp(String(message.message));
    } else if (code === "too_slow") {
      const isRelapse = performance.now() - this.#fellBehindAt < RELAPSE_MS;
      this.#fellBehindAt = performance.now();
      if (isRelapse) this.#giveUp("That match is too large or too fast for this page to follow.");
    } else {
      this.#listener.message(message);
    }
  }

  #retry() {
    if (this.#closed) return;
    this.#listener.lost();
    setTimeout(() => this.#open(), Math.min(LONGEST_WAIT_MS, 250 * 2 ** this.#failures++));
  }

  /** @param {string | null} reason */
  #giveUp(reason) {
    if (this.#closed) return;
    this.close();
    this.#listener.gone(reason);
  }
}
