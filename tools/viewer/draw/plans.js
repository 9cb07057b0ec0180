// What the person at the page has selected, ordered, and is about to order.

/** @import { Orders } from "../input/orders.js" */
/** @import { Previews } from "../input/previews.js" */
/** @import { Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Scene } from "./scene.js" */
import { plainValue } from "../match/catalogue.js";
import { GOLD, INK, WHITE, shade } from "./colour.js";
import { angleTo, polar } from "./space.js";
import { radiusOf } from "./units.js";

/** @type {Colour} The part of a way that the unit cannot pay for now. */
const TOO_FAR = [255, 110, 100];

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Session} session
 * @param {Orders} orders
 * @param {Previews["reach"]} reach
 */
export function paintPlans(brush, scene, session, orders, reach) {
  const { catalogue, bodies } = scene;
  const { space } = brush;
  const selected = bodies.get(session.selected ?? "");
  const paths = new Map(session.frame?.past ? [] : orders.paths);
  for (const { path, target } of session.inspected?.standing ?? []) {
    if (!selected) break;
    if (path?.length && !paths.has(selected.unit.name)) paths.set(selected.unit.name, path);
    const quarry = typeof target === "string" ? bodies.get(target) : undefined;
    if (quarry) paintBrackets(brush, quarry.place, 0.6 * space.grain, [255, 110, 100]);
  }
  for (const [name, path] of paths) {
    const body = bodies.get(name);
    if (!body) continue;
    paintPath(brush, body.place, path, shade(catalogue.teamColour(body.unit.team), 0.4), []);
  }
  if (!selected) return;
  const radius = radiusOf(catalogue, selected.unit, brush.scale);
  paintBrackets(brush, selected.place, Math.max(radius * 1.55, 7 / brush.scale), GOLD);

  const { armed, hover, preview } = orders;
  if (!orders.unit) return;
  if (armed?.range != null) paintReach(brush, scene, selected.unit.at, armed.name, armed.range);
  if (preview) {
    const beyond = reach ? preview.findIndex((cell) => !reach.has(String(cell))) : -1;
    if (beyond >= 0) paintPath(brush, selected.place, preview, TOO_FAR, [1, 7]);
    paintPath(
      brush,
      selected.place,
      beyond < 0 ? preview : preview.slice(0, beyond),
      WHITE,
      [1, 7],
    );
  }
  if (!hover || !space.contains(hover)) return;
  const place = space.place(hover);
  if (space.isPlane) brush.begin().arc(place, 6 / brush.scale);
  else brush.begin().cell(place, 0.94);
  const { footprint } = selected.unit;
  if (footprint && preview) brush.begin().outline(space.covered(hover, footprint));
  brush.fill(WHITE, 0.08).stroke(armed ? GOLD : WHITE, 1.5, 0.8);
  if (armed?.aim === "place" || (armed?.aim === "unit" && orders.hovered)) {
    const {
      radius,
      arc,
      metric = catalogue.content.rules.metric,
    } = catalogue.areaOf(armed.name) ?? {};
    const [length, degrees] = [radius, arc].map((value) => plainValue(value, selected.unit));
    if (length && degrees) traceCone(brush, selected.place, place, length, degrees);
    else if (length) traceRange(brush, place, length, metric);
    if (length) brush.fill(GOLD, 0.14).stroke(GOLD, 1.5, 0.8);
  }
  if (armed && !preview) brush.begin().line([selected.place, place]).stroke(GOLD, 1.5, 0.7, [5, 6]);
}

/** @type {(brush: Brush, place: Point, radius: number, colour: Colour) => void} */
function paintBrackets(brush, place, radius, colour) {
  brush.begin();
  for (const quarter of [0, 1, 2, 3]) brush.arc(place, radius, 0.44 + (quarter * Math.PI) / 2, 0.7);
  brush.stroke(INK, 4, 0.45).stroke(colour, 2);
}

/** @type {(brush: Brush, from: Point, path: Point[], colour: Colour, dashes: number[]) => void} */
function paintPath(brush, from, path, colour, dashes) {
  const places = [from, ...path.map((cell) => brush.space.place(cell))];
  if (places.length < 2) return;
  const [before, end] = places.slice(-2);
  brush.begin().line(places).stroke(INK, 6, 0.4, dashes).stroke(colour, 3, 0.9, dashes);
  const corners = [0, 2.3, -2.3].map((turn) =>
    polar(end, angleTo(before, end) + turn, 8 / brush.scale),
  );
  brush.begin().polygon(corners).stroke(INK, 3, 0.4).fill(colour);
}

/**
 * Outlines an ability's range. It is a guide: walls and sight are the server's to judge.
 * @type {(brush: Brush, scene: Scene, at: Point, ability: string, range: number) => void}
 */
function paintReach(brush, { catalogue }, at, ability, range) {
  const { space } = brush;
  const metric = catalogue.get("ability", ability).reach?.metric ?? catalogue.content.rules.metric;
  brush.ctx.save();
  brush.begin().rect([0, 0], [space.width, space.height]);
  brush.ctx.clip();
  traceRange(brush, space.place(at), range, metric);
  brush.fill(GOLD, 0.06).stroke(GOLD, 1.5, 0.55, [6, 6]);
  brush.ctx.restore();
}

/** @type {(brush: Brush, centre: Point, range: number, metric: string | undefined) => void} */
function traceRange(brush, centre, range, metric) {
  const { space } = brush;
  /** @type {(corners: number, radius: number) => Point[]} */
  const regular = (corners, radius) =>
    Array.from({ length: corners }, (_, i) => polar(centre, (2 * Math.PI * i) / corners, radius));
  brush.begin();
  if (space.isPlane) brush.arc(centre, range);
  else if (space.isHex) brush.polygon(regular(6, range + 0.58));
  else if (metric === "euclidean") brush.arc(centre, range + 0.5);
  else if (metric === "manhattan") brush.polygon(regular(4, range + 0.7));
  else brush.cell(centre, 2 * range + 1);
}

/** @type {(brush: Brush, user: Point, aim: Point, radius: number, degrees: number) => void} */
function traceCone(brush, user, aim, radius, degrees) {
  const length = radius + (brush.space.isPlane ? 0 : 0.5);
  const rim = Array.from({ length: 25 }, (_, step) =>
    polar(user, angleTo(user, aim) + ((step / 24 - 0.5) * degrees * Math.PI) / 180, length),
  );
  brush.begin().polygon([user, ...rim]);
}
