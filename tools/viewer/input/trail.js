// A path that is drawn by hand.

/** @import { Space } from "../draw/space.js" */
/** @import { Point } from "../match/protocol.js" */
import { angleTo, distance, same } from "../draw/space.js";

/** A pointer that only clips a cell's corner does not enter it. */
const WELL_INSIDE = 0.45;

/**
 * Leads a trail on to the cell at a place, a neighbour at a time. Going back over it takes that part off.
 * @param {Space} space
 * @param {Point[]} trail
 * @param {Point} place
 */
export function extend(space, trail, place) {
  const cell = space.position(place);
  if (distance(place, space.place(cell)) >= WELL_INSIDE || !space.contains(cell)) return;
  const crossed = trail.findIndex((own) => same(own, cell));
  if (crossed >= 0) trail.splice(crossed + 1);
  // Each step is toward the cell, so the distance falls and this ends.
  for (let last = trail[trail.length - 1]; !same(last, cell); trail.push(last)) {
    last = space.neighbour(last, space.direction(angleTo(space.place(last), space.place(cell))));
  }
}
