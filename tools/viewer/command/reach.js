// How far an armed ability reaches, and what its area would cover.

/** @import { Brush } from "../draw/brush.js" */
/** @import { Scene } from "../draw/scene.js" */
/** @import { Point, Unit } from "../match/protocol.js" */
import { GOLD } from "../draw/colour.js";
import { angleTo, polar } from "../draw/space.js";
import { plainValue } from "../match/catalogue.js";
import { boxOf } from "../match/kit.js";

/** @type {(brush: Brush, scene: Scene, user: Unit, ability: string, aim: Point) => void} */
export function paintBlast(brush, { catalogue }, user, ability, aim) {
  const { radius, arc, metric = catalogue.content.rules.metric } = catalogue.areaOf(ability) ?? {};
  const [length, degrees] = [radius, arc].map((value) => plainValue(value, user));
  if (!length) return;
  if (degrees) traceCone(brush, brush.space.middle(user), aim, length, degrees);
  else traceRange(brush, aim, length, metric);
  brush.fill(GOLD, 0.14).stroke(GOLD, 1.5, 0.8);
}

/**
 * Outlines an ability's range. It is a guide: walls and sight are the server's to judge.
 * @type {(brush: Brush, scene: Scene, user: Unit, ability: string, range: number) => void}
 */
export function paintReach(brush, { catalogue }, user, ability, range) {
  const { space } = brush;
  const metric = catalogue.get("ability", ability).reach?.metric ?? catalogue.content.rules.metric;
  brush.ctx.save();
  brush.begin().rect([0, 0], [space.width, space.height]);
  brush.ctx.clip();
  const box = boxOf(catalogue, user.type);
  if (box) traceAround(brush, user.at, box, range);
  else traceRange(brush, space.place(user.at), range, metric);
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

/** @type {(brush: Brush, centre: Point, box: Point, range: number) => void} It counts from a box's edge. */
function traceAround(brush, [x, y], [width, height], range) {
  const [left, top] = brush.camera.screen([x - width / 2 - range, y - height / 2 - range]);
  const [across, down, corner] = [width + 2 * range, height + 2 * range, range].map(
    (metres) => Math.max(0, metres) * brush.scale,
  );
  brush.begin().ctx.roundRect(left, top, across, down, corner);
}
