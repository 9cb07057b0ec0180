// The orders that the server holds, on the map: paths, waypoints, targets, rally points and what is to be placed.

/** @import { Body } from "../draw/body.js" */
/** @import { Brush } from "../draw/brush.js" */
/** @import { Colour } from "../draw/colour.js" */
/** @import { Scene } from "../draw/scene.js" */
/** @import { Task } from "../match/book.js" */
/** @import { Point } from "../match/protocol.js" */
import { GOLD, INK, shade } from "../draw/colour.js";
import { between, distance } from "../draw/space.js";
import { radiusOf } from "../draw/units.js";
import { hasEffect, productOf, roleOf } from "../match/kit.js";
import { GREEN, RED, paintBrackets, paintFlag, paintGhost, paintPath } from "./marks.js";

/** With more units than this, those that go the same way share a line, so that the battle shows through. */
const FEW = 8;

/** @typedef {{from: Point, to: Point, step: number}} Leg `step` is its place among its unit's orders. */

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {[Body, Task[]][]} units
 */
export function paintTasks(brush, scene, units) {
  const { catalogue, bodies } = scene;
  const { space } = brush;
  /** @type {Map<Colour, Leg[]>} An army's are stroked together. */
  const legs = new Map([GREEN, RED, GOLD].map((colour) => [colour, []]));
  /** @type {Map<Body, Colour>} */
  const targets = new Map();
  for (const [{ unit, place }, tasks] of units) {
    const own = shade(catalogue.teamColour(unit.team), 0.4);
    let from = place;
    for (const [step, task] of tasks.entries()) {
      const { use, target, path } = task;
      if (path?.length) {
        paintPath(brush, from, path, own);
        from = space.place(path[path.length - 1]);
      }
      const quarry = typeof target === "string" ? bodies.get(target) : undefined;
      const to = Array.isArray(target) ? space.place(target) : quarry?.place;
      if (!to) continue;
      const role = roleOf(catalogue, use);
      const goes = role === "move" || hasEffect(catalogue, use, "step", "teleport");
      const harms = role.startsWith("attack") || catalogue.harms(use);
      const colour = goes ? GREEN : harms ? RED : GOLD;
      const product = productOf(catalogue, task);
      legs.get(colour)?.push({ from, to, step });
      if (quarry) targets.set(quarry, colour);
      else if (product && Array.isArray(target)) paintGhost(brush, catalogue, product, target, own);
      if (goes || role.startsWith("attack")) from = to;
    }
  }
  for (const [colour, own] of legs) paintLegs(brush, own, colour, own.length > FEW);
  for (const [{ unit, place }, colour] of targets) {
    const radius = Math.max(radiusOf(catalogue, unit, brush.scale) * 1.5, 8 / brush.scale);
    paintBrackets(brush, place, radius, colour);
  }
}

/** @type {(brush: Brush, from: Point, rally: Point) => void} */
export function paintRally(brush, from, rally) {
  const to = brush.space.place(rally);
  paintLegs(brush, [{ from, to, step: 0 }], GOLD, false);
  paintFlag(brush, to, GOLD);
}

/** @type {(brush: Brush, legs: Leg[], colour: Colour, areMany: boolean) => void} */
function paintLegs(brush, legs, colour, areMany) {
  if (legs.length === 0) return;
  brush.begin();
  for (const { from, to } of areMany ? bundled(legs, brush.space.width / 6) : legs)
    brush.line([from, to]);
  brush.stroke(INK, 3.5, 0.35, [4, 5]).stroke(colour, 1.5, 0.9, [4, 5]).begin();
  for (const { to } of legs) brush.arc(to, (areMany ? 1.5 : 3) / brush.scale);
  brush.stroke(INK, 2, 0.5).fill(colour, 0.9);
}

/** @type {(legs: Leg[], near: number) => Leg[]} The mean of each set whose ends are near one another. */
function bundled(legs, near) {
  /** @type {(Leg & {count: number})[]} */
  const bundles = [];
  for (const leg of legs) {
    const own = bundles.find(({ to, step }) => step === leg.step && distance(to, leg.to) < near);
    if (!own) {
      bundles.push({ ...leg, count: 1 });
      continue;
    }
    own.count += 1;
    own.from = between(own.from, leg.from, 1 / own.count);
    own.to = between(own.to, leg.to, 1 / own.count);
  }
  return bundles;
}
