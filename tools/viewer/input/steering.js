// The four directions, held by keys or on the screen. They drive a vehicle, step a walker, or pan.

/** @import { Stage } from "../draw/stage.js" */
/** @import { Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Orders } from "./orders.js" */
import { defaultArgs, paramFor } from "./aiming.js";

/** How long a step waits for a second key, which makes it a diagonal. */
const CHORD_MS = 45;
const PAN_PIXELS = 48;

export class Steering {
  /** @type {Map<string, Point>} The way of each key or button that is down. */
  #held = new Map();
  /** @type {{unit: string, use: string, args: Record<string, unknown>} | null} What would stop the vehicle. */
  #halt = null;
  #chord = 0;
  #session;
  #orders;
  #stage;

  /**
   * @param {Session} session
   * @param {Orders} orders
   * @param {Stage} stage
   */
  constructor(session, orders, stage) {
    this.#session = session;
    this.#orders = orders;
    this.#stage = stage;
    session.on("reset", () => (this.#held.clear(), (this.#halt = null)));
    session.on("frame", () => {
      const { unit, mover, details } = orders;
      if (this.#held.size === 0 || !unit) return;
      stage.reveal(unit.name);
      const wait = details?.abilities.find(({ name }) => name === mover?.use)?.ready_in;
      if (!this.drive && !this.#chord && (wait ?? Infinity) <= 1) this.#step();
    });
    addEventListener("blur", () => [...this.#held.keys()].forEach((key) => this.release(key)));
  }

  /** The leader's ability that has an argument for the directions to give. */
  get drive() {
    const { catalogue } = this.#session;
    if (!catalogue || !this.#orders.unit) return undefined;
    return this.#orders.details?.abilities.find(({ name }) =>
      ["forward", "sideways"].some((input) => paramFor(catalogue, name, input)),
    );
  }

  /** Whether the directions move a unit, rather than the picture. */
  get movesUnit() {
    return Boolean(this.drive) || this.#orders.isOnFoot;
  }

  /** @type {(key: string, way: Point) => void} It is called again as a key repeats. */
  hold(key, way) {
    if (!this.movesUnit) {
      this.#stage.camera.pan(-way[0] * PAN_PIXELS, -way[1] * PAN_PIXELS);
      return this.#stage.wake();
    }
    if (this.#held.has(key)) return;
    this.#held.set(key, way);
    if (this.drive) this.#steer();
    else this.#chord ||= setTimeout(() => this.#step(), CHORD_MS);
  }

  /** @param {string} key */
  release(key) {
    if (this.#chord) this.#step();
    if (this.#held.delete(key) && this.#halt) this.#steer();
  }

  /** @returns {number[]} Right and down, each from -1 to 1. */
  get #way() {
    const ways = [...this.#held.values()];
    return [0, 1].map((axis) => Math.sign(ways.reduce((sum, way) => sum + way[axis], 0)));
  }

  #steer() {
    const { catalogue } = this.#session;
    const { unit, book } = this.#orders;
    const use = this.drive?.name;
    // A vehicle that is no longer the leader would otherwise go on for good.
    if (this.#halt && this.#halt.unit !== unit?.name && unit) book.intend([this.#halt]);
    this.#halt = null;
    if (!catalogue || !unit || !use) return;
    const argsFor = (/** @type {number[]} */ [right, down]) => {
      const args = defaultArgs(catalogue, use);
      for (const [input, sign] of Object.entries({ forward: -down, sideways: right })) {
        const name = paramFor(catalogue, use, input);
        if (!name) continue;
        const { min = -1, max = 1 } = catalogue.get("ability", use).params[name];
        args[name] = sign > 0 ? max : sign < 0 ? min : Math.min(max, Math.max(min, 0));
      }
      return args;
    };
    this.#orders.give({ use, args: argsFor(this.#way) });
    this.#halt = { unit: unit.name, use, args: argsFor([0, 0]) };
  }

  /** A path of one cell waits for the unit to be ready, so a tap is never lost. */
  #step() {
    clearTimeout(this.#chord);
    this.#chord = 0;
    const [x, y] = this.#way;
    const { unit, isOnFoot } = this.#orders;
    const space = this.#session.catalogue?.space;
    if (!unit || !isOnFoot || !space || (x === 0 && y === 0)) return;
    const cell = space.neighbour(unit.at, space.direction(Math.atan2(y, x)));
    if (space.contains(cell)) this.#orders.walk([cell]);
  }
}
