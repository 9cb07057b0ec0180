// A search of the server's recording, from some tick backwards, that goes only as far as it must.

/** @import { GameEvent } from "./protocol.js" */
import { request } from "./server.js";

const FIRST_SPAN = 128;
/** Of one tick, which only a vast battle fills. */
const MOST_PAGES = 10;
const PAGE = 5000;

export class Archive {
  /** @type {GameEvent[]} The newest first. */
  found = [];
  isBusy = false;
  /** @type {string | null} Why it can go no further. */
  problem = null;
  #span = FIRST_SPAN;
  #match;
  #kinds;
  #wanted;

  /**
   * @param {string} match
   * @param {number} tick Where it starts.
   * @param {string[]} kinds The only ones that could be wanted, unless it is empty.
   * @param {(event: GameEvent) => boolean} wanted
   */
  constructor(match, tick, kinds, wanted) {
    this.#match = match;
    this.#kinds = kinds;
    this.#wanted = wanted;
    /** The earliest and the latest tick that it has been through. So far, there is none. */
    this.from = tick + 1;
    this.to = tick;
  }

  /** @param {number} first Goes some way further back, but not past this tick. */
  goBack(first) {
    return this.#work(async () => {
      const from = Math.max(first, this.from - this.#span);
      const events = await this.#read(from, this.from - 1, from === this.from - 1);
      this.#span = events ? this.#span * 2 : Math.ceil(Math.min(this.#span, this.from - from) / 8);
      if (events) [this.found, this.from] = [this.found.concat(events), from];
    });
  }

  /** @param {number} to Catches up with this tick. */
  goOn(to) {
    return this.#work(async () => {
      // What an admin did after the last tick has its number too.
      const events = await this.#read(this.to, to, to <= this.to + 1);
      if (!events) [this.found, this.from] = [[], to + 1];
      else this.found = events.concat(this.found.filter(({ tick }) => tick < this.to));
      this.to = to;
    });
  }

  /** @param {() => Promise<void>} work */
  async #work(work) {
    this.isBusy = true;
    await work().catch((error) => (this.problem = error.message));
    this.isBusy = false;
  }

  /**
   * @param {number} from
   * @param {number} to
   * @param {boolean} isLeast No fewer ticks can be asked for, so it turns the pages.
   * @returns {Promise<GameEvent[] | null>} The newest first, or null if there are too many.
   */
  async #read(from, to, isLeast) {
    /** @type {GameEvent[]} */
    let found = [];
    /** @type {{from: number, skip: number} | null} */
    let place = { from, skip: 0 };
    for (let page = 0; place && page < MOST_PAGES; page++) {
      const query = new URLSearchParams(this.#kinds.map((kind) => ["event", kind]));
      for (const [key, value] of Object.entries({ ...place, to, limit: PAGE }))
        query.set(key, String(value));
      const response = await request("GET", ["matches", this.#match, "events"], undefined, query);
      /** @type {{events: GameEvent[], next: {from: number, skip: number} | null}} */
      const { events, next } = await response.json();
      if (next && !isLeast) return null;
      [found, place] = [found.concat(events.filter(this.#wanted)), next];
    }
    return found.reverse();
  }
}
