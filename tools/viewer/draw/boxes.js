// Bodies that are boxes: the buildings of the plane.

/** @import { Point } from "../match/protocol.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Colour } from "./colour.js" */
import { INK, shade } from "./colour.js";

/** @type {(brush: Brush, centre: Point, box: Point, margin?: number) => Brush} */
export function traceBox(brush, [x, y], box, margin = 0) {
  const [across, down] = box.map((side) => Math.max(0, side / 2 + margin));
  return brush.rect([x - across, y - down], [x + across, y + down]);
}

/** @type {(centre: Point, box: Point, place: Point) => boolean} */
export const isInBox = (centre, box, place) =>
  [0, 1].every((axis) => Math.abs(place[axis] - centre[axis]) <= box[axis] / 2);

/** @type {(brush: Brush, centre: Point, box: Point, colour: Colour) => void} Its look stands on this. */
export function paintBox(brush, [x, y], box, colour) {
  const rim = Math.min(...box) * 0.08;
  traceBox(brush.begin(), [x + rim, y + rim], box).fill(INK, 0.35);
  traceBox(brush.begin(), [x, y], box).fill(shade(colour, -0.6)).stroke(colour, 1.5);
  traceBox(brush.begin(), [x, y], box, -rim).fill(shade(colour, -0.4));
}
