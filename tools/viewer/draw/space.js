// Where positions lie in the picture. A cell is 1 wide there, and so is a metre.

/** @import { Ground, Point } from "../match/protocol.js" */

const HEX_RADIUS = 1 / Math.sqrt(3);
const HEX_ROW = 1.5 * HEX_RADIUS;
const COMPASS = ["E", "SE", "S", "SW", "W", "NW", "N", "NE"];
const HEX_COMPASS = ["E", "SE", "SW", "W", "NW", "NE"];

export class Space {
  /** @param {Ground} map */
  constructor({ space, size }) {
    this.isHex = space === "hex";
    this.isPlane = space === "plane";
    this.columns = size[0];
    this.rows = size[1];
    this.rowHeight = this.isHex ? HEX_ROW : 1;
    this.width = this.columns + (this.isHex ? 0.5 : 0);
    this.height = this.rows * this.rowHeight + (this.isHex ? HEX_RADIUS / 2 : 0);
    /** The length that sparks, rings and the like are measured in. */
    this.grain = this.isPlane ? Math.max(1, this.width / 40) : 1;
    this.compass = this.isHex ? HEX_COMPASS : COMPASS;
    const [sides, radius] = this.isHex ? [6, HEX_RADIUS] : [4, Math.SQRT1_2];
    /** A cell's corners around its centre. The side that starts at the first faces east. */
    this.corners = Array.from({ length: sides }, (_, index) =>
      polar([0, 0], ((2 * index - 1) * Math.PI) / sides, radius),
    );
  }

  /**
   * @param {Point} position As the server gives it. It need not be whole.
   * @returns {Point}
   */
  place([x, y]) {
    if (this.isPlane) return [x, y];
    if (!this.isHex) return [x + 0.5, y + 0.5];
    const oddness = 1 - Math.abs((Math.abs(y) % 2) - 1);
    return [x + 0.5 + oddness / 2, y * HEX_ROW + HEX_RADIUS];
  }

  /**
   * @param {Point} place
   * @returns {Point} The position there, as an order gives it.
   */
  position([x, y]) {
    if (this.isPlane) return [Math.round(x * 100) / 100, Math.round(y * 100) / 100];
    if (!this.isHex) return [Math.floor(x), Math.floor(y)];
    const above = Math.floor((y - HEX_RADIUS) / HEX_ROW);
    const inRow = (/** @type {number} */ row) =>
      /** @type {Point} */ ([Math.floor(x - (row & 1) / 2), row]);
    const [a, b] = [inRow(above), inRow(above + 1)];
    return distance(this.place(a), [x, y]) < distance(this.place(b), [x, y]) ? a : b;
  }

  /**
   * @param {Point} at A large unit's top left cell.
   * @param {Point} footprint Its columns and rows.
   * @returns {Point[]} Its cells. On hexes, they keep the shape that they have at the origin.
   */
  covered([x, y], [columns, rows]) {
    return Array.from({ length: columns * rows }, (_, index) => {
      const down = Math.floor(index / columns);
      return [x + (index % columns) + (this.isHex ? y & down & 1 : 0), y + down];
    });
  }

  /** @type {(unit: {at: Point, footprint?: Point | null}) => Point} The place of its middle. */
  middle({ at, footprint }) {
    if (!footprint || this.isPlane) return this.place(at);
    const places = this.covered(at, footprint).map((cell) => this.place(cell));
    return places.reduce((mean, place, index) => between(mean, place, 1 / (index + 1)));
  }

  /** @param {Point} position */
  contains([x, y]) {
    return x >= 0 && y >= 0 && x < this.columns && y < this.rows;
  }

  /**
   * @param {number} angle
   * @returns {string} The nearest direction that this space has.
   */
  direction(angle) {
    const { length } = this.compass;
    return this.compass[(Math.round((angle / (2 * Math.PI)) * length) + length) % length];
  }

  /**
   * @param {Point} cell
   * @param {string} direction
   */
  neighbour(cell, direction) {
    const angle = (2 * Math.PI * this.compass.indexOf(direction)) / this.compass.length;
    return this.position(polar(this.place(cell), angle, 1));
  }

  /**
   * @param {Point} cell
   * @param {(other: Point) => boolean} isOutside
   * @returns {[Point, Point][]} The sides of the cell that face outside.
   */
  edges(cell, isOutside) {
    const [x, y] = this.place(cell);
    return this.corners.flatMap(([ax, ay], index) => {
      const [bx, by] = this.corners[(index + 1) % this.corners.length];
      /** @type {[Point, Point]} */
      const side = [
        [x + ax, y + ay],
        [x + bx, y + by],
      ];
      return isOutside(this.position([x + ax + bx, y + ay + by])) ? [side] : [];
    });
  }
}

/** @type {(from: Point, angle: number, length: number) => Point} */
export const polar = ([x, y], angle, length) => [
  x + Math.cos(angle) * length,
  y + Math.sin(angle) * length,
];

/** @type {(a: Point, b: Point) => number} */
export const distance = (a, b) => Math.hypot(b[0] - a[0], b[1] - a[1]);

/** @type {(from: Point, to: Point) => number} */
export const angleTo = (from, to) => Math.atan2(to[1] - from[1], to[0] - from[0]);

/** @type {(a: Point, b: Point, part: number) => Point} */
export const between = (a, b, part) => [a[0] + (b[0] - a[0]) * part, a[1] + (b[1] - a[1]) * part];

/** @type {(a: Point, b: Point) => boolean} */
export const same = (a, b) => a[0] === b[0] && a[1] === b[1];

/** @type {(bearing: number) => number} The canvas's angle for compass degrees. */
export const angleOf = (bearing) => ((bearing - 90) * Math.PI) / 180;

/** @type {(value: number, least?: number, most?: number) => number} */
export const clamp = (value, least = 0, most = 1) => Math.min(most, Math.max(least, value));

/** @type {(x: number, y: number, salt?: number) => number} From 0 to 1, and the same each time. */
export const scatter = (x, y, salt = 0) => {
  const mixed = Math.imul(x * 374761 + y * 668265 + salt * 2147483 + 1013, 1274126177);
  return (Math.imul(mixed ^ (mixed >>> 15), 2246822519) >>> 8) / 2 ** 24;
};
