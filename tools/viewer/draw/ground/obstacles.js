// The terrain of the plane that is not floor: walls, water, high ground and costly ground.

/** @import { Catalogue } from "../../match/catalogue.js" */
/** @import { Obstacle, Point } from "../../match/protocol.js" */
/** @import { Brush } from "../brush.js" */
/** @import { Surface } from "./terrain.js" */
import { INK, shade } from "../colour.js";
import { fillWithSprite } from "../sprites/ground.js";

/** How high a raised terrain stands, in grains. */
const LIFT = 0.2;
const HATCH_PIXELS = 9;

/**
 * The shapes of one terrain are painted as one, so that no seam shows between them.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Obstacle[]} obstacles
 * @param {(terrain: string) => Surface} surfaceOf
 */
export function paintObstacles(brush, catalogue, obstacles, surfaceOf) {
  const names = new Set(obstacles.map(({ terrain }) => terrain).filter((name) => name !== "floor"));
  const surfaces = [...names].map(surfaceOf).sort((a, b) => Number(a.raised) - Number(b.raised));
  for (const surface of surfaces) {
    const shapes = obstacles.filter(({ terrain }) => terrain === surface.name);
    (surface.raised ? paintRaised : paintFlat)(brush, catalogue, shapes, surface);
  }
}

/** @typedef {(brush: Brush, catalogue: Catalogue, shapes: Obstacle[], surface: Surface) => void} Painter */

/** @type {Painter} */
function paintRaised(brush, catalogue, shapes, { name, colour }) {
  const lift = LIFT * brush.space.grain;
  for (const reach of [0.7, 1.5]) trace(brush, shapes, reach * lift, reach * lift).fill(INK, 0.22);
  for (const down of [0.5, 0]) trace(brush, shapes, 0, down * lift).fill(shade(colour, -0.5));
  trace(brush, shapes, 0, -0.6 * lift)
    .stroke(shade(colour, 0.3), 2.5)
    .fill(colour);
  fillWithSprite(brush, catalogue, name, colour);
}

/** @type {Painter} Higher or lower ground has a ledge, and costly ground is hatched. */
function paintFlat(brush, catalogue, shapes, { name, colour, height }) {
  trace(brush, shapes, 0, 0);
  if (height !== 0) brush.stroke(INK, 7, 0.45);
  brush.stroke(shade(colour, 0.3), 2.5);
  const { cost } = catalogue.get("terrain", name);
  const isCostly = Object.values(typeof cost === "object" ? cost : { cost }).some(
    (it) => Number(it) > 1,
  );
  if (fillWithSprite(brush.fill(colour), catalogue, name, colour) || !isCostly) return;
  const { ctx, camera } = brush;
  const [left, top] = camera.screen([0, 0]);
  ctx.save();
  ctx.clip();
  ctx.beginPath();
  for (let x = (left + top) % HATCH_PIXELS; x < camera.width + camera.height; x += HATCH_PIXELS) {
    ctx.moveTo(x, 0);
    ctx.lineTo(x - camera.height, camera.height);
  }
  brush.stroke(INK, 1.5, 0.22);
  ctx.restore();
}

/** @type {(brush: Brush, shapes: Obstacle[], right: number, down: number) => Brush} */
function trace(brush, shapes, right, down) {
  brush.begin();
  for (const { corners, radius } of shapes) {
    /** @type {Point[]} */
    const moved = corners.map(([x, y]) => [x + right, y + down]);
    if (radius > 0) brush.arc(moved[0], radius);
    else brush.polygon(isClockwise(moved) ? moved : moved.reverse());
  }
  return brush;
}

/** @param {Point[]} corners Two shapes that wind opposite ways would leave a hole where they overlap. */
function isClockwise(corners) {
  const cross = (/** @type {Point} */ [x, y], /** @type {number} */ index) => {
    const [nextX, nextY] = corners[(index + 1) % corners.length];
    return x * nextY - y * nextX;
  };
  return corners.map(cross).reduce((sum, own) => sum + own, 0) > 0;
}
