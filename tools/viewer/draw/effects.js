// The animations and floating words that are under way.

/** @import { GameEvent, Point } from "../match/protocol.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Flourish } from "./flourishes.js" */
import { eased } from "./flourishes.js";
import { clamp, distance } from "./space.js";

const MOST_FLOURISHES = 160;
const MOST_WORDS = 40;
/** How far to the side each word over one place goes, in its own heights. */
const LANES = [0, 1.3, -1.3];
const WORD_MS = 1100;
/** How far through its life a word or a flourish waits while the match is stopped on its tick. */
const HELD_AT = 0.35;

/**
 * @typedef {object} Running
 * @property {Flourish} paint
 * @property {number} start
 * @property {number} duration
 * @property {boolean} onFloor
 * @property {number} tick
 */

/**
 * @typedef {object} Word
 * @property {string} text
 * @property {Point} place
 * @property {Colour} colour
 * @property {number} size Relative to the usual.
 * @property {number} start
 * @property {GameEvent} event What it tells of.
 * @property {number} [lane] It keeps clear of the others over the same place.
 * @property {Point} [pixel] Where it was last painted.
 */

export class Effects {
  /** @type {Running[]} */
  #running = [];
  /** @type {Word[]} */
  #words = [];

  /** Whether anything has still to move. */
  isBusy = false;

  clear() {
    this.#running = [];
    this.#words = [];
  }

  /** @param {Running} flourish */
  add(flourish) {
    if (this.#running.length < MOST_FLOURISHES) this.#running.push(flourish);
  }

  /** @param {Word} word */
  say(word) {
    const near = this.#words.filter(({ place }) => distance(place, word.place) < 1);
    const lane = ((near.at(-1)?.lane ?? -1) + 1) % LANES.length;
    // In a flurry, the newest take the places of the oldest.
    this.#words = this.#words.filter((old) => old.lane !== lane || !near.includes(old));
    if (this.#words.length < MOST_WORDS) this.#words.push({ ...word, lane });
  }

  /**
   * @param {Point} pixel
   * @returns {GameEvent | undefined} The hit or refusal whose words are there.
   */
  eventAt(pixel) {
    const word = this.#words.findLast((word) => word.pixel && distance(word.pixel, pixel) < 14);
    return word && ["damage", "refused"].includes(word.event.event) ? word.event : undefined;
  }

  /**
   * Drops what is over.
   * @param {number} now
   * @param {number | null} heldTick What it did stays, so that it can be studied and clicked.
   */
  advance(now, heldTick) {
    for (const own of this.#running) {
      if (own.tick === heldTick) own.start = Math.max(own.start, now - HELD_AT * own.duration);
    }
    for (const word of this.#words) {
      if (word.event.tick === heldTick) word.start = Math.max(word.start, now - HELD_AT * WORD_MS);
    }
    this.#running = this.#running.filter(({ start, duration }) => now < start + duration);
    this.#words = this.#words.filter(({ start }) => now < start + WORD_MS);
    this.isBusy = this.#running.some(({ tick }) => tick !== heldTick);
  }

  /**
   * @param {Brush} brush
   * @param {number} now
   * @param {boolean} onFloor Which to paint: those under the units, or those over them.
   */
  paint(brush, now, onFloor) {
    for (const { paint, start, duration, onFloor: own } of this.#running) {
      if (own === onFloor && now >= start) paint(brush, (now - start) / duration);
    }
  }

  /**
   * @param {Brush} brush
   * @param {number} now
   */
  paintWords(brush, now) {
    for (const word of this.#words) {
      const part = (now - word.start) / WORD_MS;
      if (part < 0) continue;
      const size = clamp(brush.grain * 0.46, 11, 20) * word.size;
      const [x, y] = brush.camera.screen(word.place);
      const rise = brush.grain * 0.5 + size * (0.3 + 1.5 * eased(part));
      const aside = LANES[word.lane ?? 0] * size;
      word.pixel = [x + aside, y - rise + Math.abs(aside) * 0.3];
      const pop = 1 + 0.5 * Math.max(0, 1 - part * 7);
      brush.text(word.text, word.pixel, size * pop, word.colour, { alpha: clamp(3 - 3 * part) });
    }
  }
}
