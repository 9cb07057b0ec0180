// Which part of the picture is on screen.

/** @import { Point } from "../match/protocol.js" */
import { clamp } from "./space.js";

const MARGIN = 22;
const CLOSEST = 160;

export class Camera {
  /** @type {Point} The place in the middle of the screen. */
  centre = [0, 0];
  /** Pixels to a cell, or to a metre. */
  scale = 1;
  width = 1;
  height = 1;
  /** Counts its moves, so that a layer can tell when it is stale. */
  version = 0;
  /** @type {Point} The size of the map. */
  #extent = [1, 1];
  /** @type {[Point, Point] | null} What it keeps in view, until somebody moves it. */
  #framed = null;

  /** @type {(place: Point) => Point} */
  screen(place) {
    return [
      (place[0] - this.centre[0]) * this.scale + this.width / 2,
      (place[1] - this.centre[1]) * this.scale + this.height / 2,
    ];
  }

  /** @type {(pixel: Point) => Point} */
  place([x, y]) {
    return [
      (x - this.width / 2) / this.scale + this.centre[0],
      (y - this.height / 2) / this.scale + this.centre[1],
    ];
  }

  /** @type {(pixel: Point, margin: number) => boolean} */
  shows([x, y], margin) {
    return x > -margin && y > -margin && x < this.width + margin && y < this.height + margin;
  }

  /** @type {(width: number, height: number) => void} */
  resize(width, height) {
    this.width = width;
    this.height = height;
    this.version += 1;
    if (this.#framed) this.frame(this.#extent, ...this.#framed);
  }

  /**
   * @param {Point} extent The size of the map.
   * @param {Point} min The top left of what to show.
   * @param {Point} max Its bottom right.
   */
  frame(extent, min = [0, 0], max = extent) {
    this.#extent = extent;
    this.#framed = [min, max];
    this.centre = [(min[0] + max[0]) / 2, (min[1] + max[1]) / 2];
    this.scale = Math.min(CLOSEST / 2, this.#scaleFor([max[0] - min[0], max[1] - min[1]]));
    this.version += 1;
  }

  /** @param {Point} place */
  lookAt([x, y]) {
    this.centre = [clamp(x, 0, this.#extent[0]), clamp(y, 0, this.#extent[1])];
    this.#framed = null;
    this.version += 1;
  }

  /** @type {(right: number, down: number) => void} Drags the picture by some pixels. */
  pan(right, down) {
    this.lookAt(this.place([this.width / 2 - right, this.height / 2 - down]));
  }

  /**
   * @param {number} factor
   * @param {Point} pixel It stays over the same place.
   */
  zoom(factor, pixel = [this.width / 2, this.height / 2]) {
    const anchor = this.place(pixel);
    const farthest = Math.min(CLOSEST, this.#scaleFor(this.#extent)) / 2;
    this.scale = clamp(this.scale * factor, farthest, CLOSEST);
    const [x, y] = this.screen(anchor);
    this.pan(pixel[0] - x, pixel[1] - y);
  }

  /** @param {Point} size */
  #scaleFor([width, height]) {
    const room = (/** @type {number} */ pixels) => Math.max(1, pixels - 2 * MARGIN);
    return Math.min(room(this.width) / width, room(this.height) / height);
  }
}
