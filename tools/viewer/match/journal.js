// The events that this page has seen, by tick, in whatever order the ticks were visited.

/** @import { GameEvent } from "./protocol.js" */
/** @import { Session } from "./session.js" */
import { fieldOf } from "./events.js";

const MOST_EVENTS = 30_000;

export class Journal {
  /** @type {Map<number, GameEvent[]>} In the order of arrival. */
  #ticks = new Map();
  #count = 0;

  /** @param {Session} session */
  constructor(session) {
    session.on("reset", () => this.clear());
    session.on("frame", ({ tick, events }) => this.#add(tick, events));
  }

  clear() {
    this.#ticks.clear();
    this.#count = 0;
  }

  /**
   * @param {number} until The last tick to include.
   * @returns {[number, GameEvent[]][]} Each tick that it has, with its events, the newest first.
   */
  ticks(until) {
    return [...this.#ticks].filter(([tick]) => tick <= until).sort(([a], [b]) => b - a);
  }

  /**
   * @param {GameEvent} event
   * @param {GameEvent[]} others Another list of its tick's events.
   * @param {GameEvent[]} [own] The list that it is from, unless that is a frame's.
   * @returns {GameEvent | undefined} The same event in the other list.
   */
  twin(event, others, own = this.#ticks.get(event.tick)) {
    const keys = ["tick", "event", "source", "target", "unit", "ability", "amount", "hp", "reason"];
    const alike = (/** @type {GameEvent} */ other) =>
      keys.every((k) => fieldOf(other, k) === fieldOf(event, k));
    return others.filter(alike)[Math.max(0, own?.filter(alike).indexOf(event) ?? 0)];
  }

  /**
   * @param {number} tick
   * @param {GameEvent[]} events
   */
  #add(tick, events) {
    // The present is also sent without its events, to a page that has just come or fallen behind.
    const isUnknown = events.length === 0 && !this.#ticks.has(tick - 1) && tick > 0;
    if (isUnknown || this.#ticks.get(tick)?.length) return;
    this.#count += events.length + Number(!this.#ticks.has(tick));
    this.#ticks.set(tick, events);
    for (const [oldest, { length }] of this.#ticks) {
      if (this.#count <= MOST_EVENTS || oldest === tick) break;
      this.#ticks.delete(oldest);
      this.#count -= length + 1;
    }
  }
}
