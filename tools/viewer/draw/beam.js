// The outline of a beam on the plane, which obstacles cast shadows in.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Point } from "../match/protocol.js" */
import { polar } from "./space.js";

const RAYS = 24;

/**
 * @param {Catalogue} catalogue
 * @param {Point} from
 * @param {number} angle Of its middle.
 * @param {number} width In radians.
 * @param {number} range
 * @returns {Point[]} Its far edge.
 */
export function beamRim(catalogue, from, angle, width, range) {
  const { width: right, height: bottom } = catalogue.space;
  /** @type {Point[]} */
  const border = [
    [0, 0],
    [right, 0],
    [right, bottom],
    [0, bottom],
  ];
  const blockers = catalogue.content.map.obstacles
    .filter(({ terrain }) => catalogue.get("terrain", terrain).blocks_sight)
    .concat({ terrain: "", corners: border, radius: 0 });
  return Array.from({ length: RAYS + 1 }, (_, ray) => {
    const along = angle + width * (ray / RAYS - 0.5);
    const [dx, dy] = polar([0, 0], along, 1);
    /** @type {(place: Point) => Point} How far ahead a place is, and how far to the side. */
    const seen = ([x, y]) => [
      (x - from[0]) * dx + (y - from[1]) * dy,
      (y - from[1]) * dx - (x - from[0]) * dy,
    ];
    let nearest = range;
    for (const { corners, radius } of blockers) {
      const points = corners.map(seen);
      points.forEach(([ahead, aside], index) => {
        const [nextAhead, nextAside] = points[(index + 1) % points.length];
        let met = NaN;
        if (radius > 0) met = ahead - Math.sqrt(radius ** 2 - aside ** 2);
        else if (aside * nextAside <= 0) {
          met = ahead + ((nextAhead - ahead) * aside) / (aside - nextAside);
        }
        if (met >= 0 && met < nearest) nearest = met;
      });
    }
    return polar(from, along, nearest);
  });
}
