// What the person at the page has selected, ordered, and is about to order.

/** @import { Body } from "../draw/body.js" */
/** @import { Brush } from "../draw/brush.js" */
/** @import { Scene } from "../draw/scene.js" */
/** @import { Orders } from "../input/orders.js" */
/** @import { Previews } from "../input/previews.js" */
/** @import { Task } from "../match/book.js" */
/** @import { Finding, Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { traceBox } from "../draw/boxes.js";
import { GOLD, INK, WHITE } from "../draw/colour.js";
import { same } from "../draw/space.js";
import { radiusOf } from "../draw/units.js";
import { aimOf } from "../input/aiming.js";
import { unitsOf } from "../match/book.js";
import { boxOf, productOf } from "../match/kit.js";
import { GREEN, RED, paintBrackets, paintCross, paintGhost, paintPath } from "./marks.js";
import { paintBlast, paintReach } from "./reach.js";
import { paintRally, paintTasks } from "./waypoints.js";

const DOTS = [1, 7];

/**
 * What lies under the units.
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Session} session
 * @param {Orders} orders
 * @param {Previews["reach"]} reach
 */
export function paintPlans(brush, scene, session, orders, reach) {
  const { book, selection, armed, cursor, unit } = orders;
  const bodiesOf = (/** @type {(string | null)[]} */ names) =>
    [...new Set(names)].flatMap((name) => scene.bodies.get(name ?? "") ?? []);
  const chosen = new Set(selection.units.map(({ name }) => name));
  const marked = bodiesOf([...chosen, session.selected]);
  // Where each unit is given a plan of its own, all of them are on show at once.
  const planned = book.orders
    .filter(({ order, held }) => held || order.path)
    .flatMap(({ order }) => unitsOf(order));
  const tasksOf = (/** @type {Body} */ { unit }) => {
    const watched = !session.owns(unit) && session.inspected?.name === unit.name;
    return [...book.tasksOf(unit), ...(watched ? (session.inspected?.standing ?? []) : [])];
  };
  /** @type {[Body, Task[]][]} */
  const tasks = bodiesOf([...chosen, session.selected, ...planned]).map((it) => [it, tasksOf(it)]);
  paintTasks(brush, scene, tasks);
  for (const body of marked) {
    const { rally } = body.unit;
    if (rally) paintRally(brush, body.place, rally);
  }
  paintSelection(brush, scene, marked, (name) => chosen.size === 0 || chosen.has(name));

  const leader = scene.bodies.get(unit?.name ?? "");
  if (!leader) return;
  if (armed?.range != null) paintReach(brush, scene, leader.unit, armed.name, armed.range);
  const way = cursor.sketch ?? cursor.way;
  if (cursor.sketch?.length && book.answer?.refused) {
    paintImpossible(brush, leader.place, cursor.sketch, book.answer);
  } else if (way) {
    const beyond = reach ? way.findIndex((cell) => !reach.has(String(cell))) : -1;
    if (beyond >= 0) paintPath(brush, leader.place, way, RED, DOTS);
    paintPath(brush, leader.place, beyond < 0 ? way : way.slice(0, beyond), WHITE, DOTS);
  }
}

/**
 * What lies over them: the pointer's aim, what has been refused, and the box that is being dragged.
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Orders} orders
 */
export function paintPointer(brush, scene, orders) {
  const { book, cursor } = orders;
  const leader = scene.bodies.get(orders.unit?.name ?? "");
  if (leader && cursor.position && brush.space.contains(cursor.position)) {
    paintAim(brush, scene, orders, leader, cursor.position);
  }
  const refusal = book.report.find(({ refused }) => refused);
  const { unit = "", path, target } = refusal?.order ?? {};
  const from = scene.bodies.get(unit)?.place;
  if (refusal && from && path) paintImpossible(brush, from, path, refusal);
  else if (Array.isArray(target)) paintCross(brush, brush.space.place(target));
  if (cursor.box) {
    const [a, b] = cursor.box.map((pixel) => brush.camera.place(pixel));
    brush.begin().rect(a, b).fill(GREEN, 0.1).stroke(GREEN, 1.5, 0.9);
  }
}

/** @type {(brush: Brush, scene: Scene, bodies: Body[], isChosen: (name: string) => boolean) => void} */
function paintSelection(brush, { catalogue }, bodies, isChosen) {
  for (const { unit, place } of bodies) {
    const colour = isChosen(unit.name) ? GOLD : WHITE;
    const box = boxOf(catalogue, unit.type);
    const radius = radiusOf(catalogue, unit, brush.scale);
    if (box)
      traceBox(brush.begin(), place, box, 4 / brush.scale)
        .stroke(INK, 4, 0.45)
        .stroke(colour, 2);
    else if (bodies.length > 2)
      brush
        .begin()
        .arc(place, radius * 1.15 + 2 / brush.scale)
        .stroke(colour, 1.5);
    else paintBrackets(brush, place, Math.max(radius * 1.55, 7 / brush.scale), colour);
  }
}

/** @type {(brush: Brush, from: Point, path: Point[], refusal: Finding) => void} */
function paintImpossible(brush, from, path, { why: { at } }) {
  paintPath(brush, from, path, RED, DOTS);
  const stop = path.find((cell) => at && same(cell, at)) ?? path.at(-1);
  if (stop) paintCross(brush, brush.space.place(stop));
}

/** @type {(brush: Brush, scene: Scene, orders: Orders, leader: Body, position: Point) => void} */
function paintAim(brush, scene, { armed, args, book, cursor }, leader, position) {
  const { catalogue } = scene;
  const { space } = brush;
  const place = space.place(position);
  const product = armed && productOf(catalogue, { use: armed.name, args });
  const isRefused = Boolean(armed && book.answer?.refused);
  if (product) {
    const colour = book.answer === undefined ? WHITE : isRefused ? RED : GREEN;
    return paintGhost(brush, catalogue, product, position, colour);
  }
  const colour = isRefused ? RED : armed ? GOLD : WHITE;
  const { footprint } = leader.unit;
  if (space.isPlane) brush.begin().arc(place, 6 / brush.scale);
  else if (footprint && cursor.way) brush.begin().outline(space.covered(position, footprint));
  else brush.begin().cell(place, 0.94);
  brush.fill(WHITE, 0.08).stroke(colour, 1.5, 0.8);
  if (!armed) return;
  const aim = aimOf(catalogue, armed);
  if (aim === "place" || (aim === "unit" && cursor.unit)) {
    paintBlast(brush, scene, leader.unit, armed.name, place);
  }
  if (!cursor.way) brush.begin().line([leader.place, place]).stroke(colour, 1.5, 0.7, [5, 6]);
}
