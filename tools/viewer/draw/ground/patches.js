// The plane's terrain as it is now: the map's shapes, less what has changed in them.

/** @import { ChangedCell, Obstacle, Point } from "../../match/protocol.js" */

/**
 * @param {Obstacle[]} obstacles The map's.
 * @param {ChangedCell[]} changes
 * @returns {Obstacle[]} From the lowest up.
 */
export function patchesOf(obstacles, changes) {
  const squares = changes.filter(({ obstacle }) => typeof obstacle !== "number");
  const renamed = new Map(changes.map(({ obstacle, terrain }) => [obstacle, terrain]));
  const places = squares.map(({ at }) => at);
  return [
    ...squares.map(({ at: [x, y], terrain }) =>
      rectangle(terrain, [x - 0.5, y - 0.5], [x + 0.5, y + 0.5]),
    ),
    ...obstacles.flatMap((obstacle, index) =>
      without({ ...obstacle, terrain: renamed.get(index) ?? obstacle.terrain }, places),
    ),
  ];
}

/**
 * Cuts square metres out of one of the map's rectangles. Any other shape stays whole.
 * @param {Obstacle} shape
 * @param {Point[]} middles
 * @returns {Obstacle[]}
 */
function without(shape, middles) {
  const { corners, terrain } = shape;
  if (corners.length !== 4 || middles.length === 0) return [shape];
  const [[left, top], , [right, bottom]] = corners;
  const inside = middles.filter(([x, y]) => x > left && x < right && y > top && y < bottom);
  const upright = rectangle(terrain, [left, top], [right, bottom]).corners.flat();
  const isOfMap = corners.flat().every((it, n) => Number.isInteger(it) && it === upright[n]);
  if (inside.length === 0 || !isOfMap) return [shape];
  const [x, y] = inside[inside.length >> 1];
  return [
    rectangle(terrain, [left, top], [right, y - 0.5]),
    rectangle(terrain, [left, y - 0.5], [x - 0.5, y + 0.5]),
    rectangle(terrain, [x + 0.5, y - 0.5], [right, y + 0.5]),
    rectangle(terrain, [left, y + 0.5], [right, bottom]),
  ]
    .filter(({ corners: [min, , max] }) => min[0] < max[0] && min[1] < max[1])
    .flatMap((part) => without(part, inside));
}

/** @type {(terrain: string, min: Point, max: Point) => Obstacle} */
function rectangle(terrain, min, max) {
  return { terrain, radius: 0, corners: [min, [max[0], min[1]], max, [min[0], max[1]]] };
}
