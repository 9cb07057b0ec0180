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
   * @param {number} most
   * @param {(event: GameEvent) => boolean} wanted
   * @returns {GameEvent[]} The newest first.
   */
  latest(until, most, wanted) {
    const found = [];
    for (const [tick, events] of [...this.#ticks].sort(([a], [b]) => b - a)) {
      if (tick > until) continue;
      for (let index = events.length - 1; index >= 0; index--) {
        if (wanted(events[index]) && found.push(events[index]) === most) return found;
      }
    }
    return found;
  }

  /**
   * @param {GameEvent} event
   * @param {GameEvent[]} others Another list of its tick's events.
   * @returns {GameEvent | undefined} The same event in that list.
   */
  twin(event, others) {
    const keys = ["event", "source", "target", "unit", "ability", "amount", "hp", "reason"];
    const alike = (/** @type {GameEvent} */ other) =>
      keys.every((k) => fieldOf(other, k) === fieldOf(event, k));
    const earlier = this.#ticks.get(event.tick)?.filter(alike).indexOf(event) ?? 0;
    return others.filter(alike)[Math.max(0, earlier)];
  }

  /**
   * @param {number} tick
   * @param {GameEvent[]} events
   */
  #add(tick, events) {
    if (events.length === 0 || this.#ticks.has(tick)) return;
    this.#ticks.set(tick, events);
    this.#count += events.length;
    for (const [oldest, { length }] of this.#ticks) {
      if (this.#count <= MOST_EVENTS || oldest === tick) break;
      this.#ticks.delete(oldest);
      this.#count -= length;
    }
  }
}
