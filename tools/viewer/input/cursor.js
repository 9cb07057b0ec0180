// What the pointer is over, and what is being drawn with it.

/** @import { Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */

const REST_MS = 60;

export class Cursor {
  /** @type {Point | null} The position under it. */
  position = null;
  /** @type {Point[] | null} The path that a click there would order. */
  way = null;
  /** @type {Point[] | null} The path that is being drawn by hand. */
  sketch = null;
  /** @type {[Point, Point] | null} The corners, in pixels, of the box that is being dragged round units. */
  box = null;
  /** @type {string | undefined} */
  #unit;
  #timer = 0;
  #session;
  #walker;

  /**
   * @param {Session} session
   * @param {() => string | undefined} walker The unit that a click would send along a path.
   */
  constructor(session, walker) {
    this.#session = session;
    this.#walker = walker;
    session.on("reset", () => (this.way = this.sketch = this.box = null));
    session.on("path", ({ unit, to, path }) => {
      if (unit === walker() && String(to) === String(this.position)) this.way = path;
    });
    session.on("frame", ({ events }) => {
      const unit = walker();
      if (!unit) this.way = null;
      else if (events.some((it) => it.event === "moved" && it.unit === unit)) this.#askWay();
    });
  }

  /** The unit under it. */
  get unit() {
    return this.#session.units.get(this.#unit ?? "");
  }

  /**
   * Asks for the way to a position, if the pointer rests on it.
   * @param {Point | null} position
   * @param {string} [unit] The name of the unit there.
   */
  point(position, unit) {
    if (String(position) === String(this.position) && unit === this.#unit) return;
    [this.position, this.#unit, this.way] = [position, unit, null];
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#askWay(), REST_MS);
    this.#session.changed();
  }

  /** @param {Point[] | null} path */
  draw(path) {
    this.point(null);
    this.sketch = path;
    this.#session.changed();
  }

  #askWay() {
    const [unit, to] = [this.#walker(), this.position];
    if (unit && to && this.#session.catalogue?.space.contains(to)) {
      this.#session.send({ type: "path", unit, to });
    }
  }
}
