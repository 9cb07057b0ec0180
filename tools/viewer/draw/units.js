// Units: their bodies, what they hold, their statuses, bars and names.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Look, Point, Unit } from "../match/protocol.js" */
/** @import { Body } from "./body.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Scene } from "./scene.js" */
/** @import { Costume, Extra } from "./sprites/costumes.js" */
import { boxOf } from "../match/kit.js";
import { paintBox } from "./boxes.js";
import { GOLD, INK, WHITE, css, shade } from "./colour.js";
import { TURRET, heldNamed, picture, shapeNamed } from "./shapes.js";
import { clamp, polar } from "./space.js";
import { costumeOf, paintCostume, paintExtras, paintTrappings } from "./sprites/costumes.js";

/** A unit with fewer pixels of radius than this is only its shape. */
const DETAIL_FROM = 7;
/** A sprite of fewer pixels than this could not be made out, so its shape is drawn. */
const SPRITE_FROM = 10;
/** Among more, only the selected unit is named. */
const MOST_NAMED = 4;
/** With more units than this, the unhurt have no bar. */
const CROWD = 40;
const FLASH_MS = 160;
const UP = -Math.PI / 2;

/**
 * @param {Catalogue} catalogue
 * @param {Unit} unit
 * @returns {Look} Its type's look, with what its statuses replace.
 */
export function lookOf(catalogue, unit) {
  let look = catalogue.look("unit", unit.type);
  for (const status of unit.statuses ?? []) {
    const own = catalogue.look("status", status);
    if (own.shape ? own.shape !== "ring" : !own.icon && !own.sprite) look = { ...look, ...own };
  }
  return look;
}

/**
 * @param {Catalogue} catalogue
 * @param {Unit} unit
 * @param {number} scale
 * @returns {number} In cells or metres. Among a few on the plane, none is too small to make out.
 */
export function radiusOf(catalogue, unit, scale) {
  const { size } = lookOf(catalogue, unit);
  const { space } = catalogue;
  if (!space.isPlane) return Math.abs(size ?? Math.min(...(unit.footprint ?? [1])) - 0.2) / 2;
  const box = boxOf(catalogue, unit.type);
  if (box && !size) return Math.min(...box) * 0.36;
  const radius = size ? Math.abs(size) / 2 : (catalogue.get("unit", unit.type).body?.radius ?? 0.5);
  return Math.max(radius, Math.min(radius * 1.6, 12 / scale));
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {number} now
 * @param {string | null} selected
 */
export function paintUnits(brush, scene, now, selected) {
  const { catalogue, bodies } = scene;
  /** @type {Map<string, {radius: number, image: ImageBitmap, side: number, costume?: Costume}>} */
  const specks = new Map();
  /** @type {[Body, number][]} */
  const detailed = [];
  /** @type {Extra[]} The sprites of a crowd, which go without the trimmings. */
  const plain = [];
  for (const body of bodies.values()) {
    const { unit, place } = body;
    // A crowd has few sorts of unit, so each sort is looked up once.
    let speck = specks.get(body.sort);
    if (!speck) {
      const look = lookOf(catalogue, unit);
      const radius = radiusOf(catalogue, unit, brush.scale);
      const colour = catalogue.colour(look, unit.team);
      const pixels = Math.max(1, radius * brush.scale);
      const image = picture(shapeNamed(look.shape).parts, colour, pixels);
      speck = {
        radius,
        image,
        side: image.width / devicePixelRatio,
        costume: shownCostume(brush, catalogue, body),
      };
      specks.set(body.sort, speck);
    }
    const pixels = speck.radius * brush.scale;
    const pixel = brush.camera.screen(place);
    const { costume } = speck;
    const spritePixels = costume ? costume.size * costume.sprite.scale * brush.scale : 0;
    if (!brush.camera.shows(pixel, Math.max(pixels * 3, spritePixels))) continue;
    const isPlain = scene.isCrowded && !unit.statuses && !unit.equipped && unit.name !== selected;
    const isBox = boxOf(catalogue, unit.type);
    if (costume && (isPlain || pixels < DETAIL_FROM) && bodies.size > CROWD) {
      plain.push({ body, costume, radius: speck.radius });
    } else if (pixels >= DETAIL_FROM || bodies.size <= CROWD || isBox) {
      detailed.push([body, speck.radius]);
    } else {
      const { image, side } = speck;
      brush.ctx.globalAlpha = 0.4 + 0.6 * (body.health ?? 1);
      const left = Math.round(pixel[0] - side / 2);
      brush.ctx.drawImage(image, left, Math.round(pixel[1] - side / 2), side, side);
    }
  }
  brush.ctx.globalAlpha = 1;
  paintExtras(brush, scene, plain, now);

  if (catalogue.content.art.files.length > 0) {
    const height = (/** @type {Body} */ body) => specks.get(body.sort)?.costume?.height ?? 0;
    detailed.sort(([a], [b]) => height(a) - height(b) || a.place[1] - b.place[1]);
  }
  const isSolid = (/** @type {Body} */ { unit }) => {
    const { solid, body } = catalogue.get("unit", unit.type);
    // What flies over others is no station.
    return solid !== false || Boolean(body?.top_speed);
  };
  const solid = detailed.filter(([body]) => isSolid(body));
  for (const [body, radius] of detailed) {
    if (isSolid(body)) paintEffort(brush, scene, body, radius, now);
    else paintStation(brush, scene, body, radius, now);
  }
  for (const [body, radius] of solid) {
    paintStance(brush, scene, body, radius, now);
    brush.ctx.globalAlpha = body.unit.concealed ? 0.7 : 1;
    paintBody(brush, scene, body, radius, now);
    brush.ctx.globalAlpha = 1;
  }
  for (const [body, radius] of solid) {
    paintLabels(brush, catalogue, body, radius, bodies.size <= CROWD);
    if (body.unit.name === selected || (solid.length <= MOST_NAMED && brush.grain > 16)) {
      const [x, y] = brush.camera.screen(body.place);
      const colour = shade(catalogue.teamColour(body.unit.team), 0.55);
      brush.text(body.unit.name, [x, y + radius * brush.scale * 1.25 + 9], 11, colour);
    }
  }
}

/** @type {(brush: Brush, catalogue: Catalogue, body: Body) => Costume | undefined} */
function shownCostume({ scale }, catalogue, body) {
  const costume = costumeOf(catalogue, body);
  return costume && costume.size * costume.sprite.scale * scale >= SPRITE_FROM
    ? costume
    : undefined;
}

/** @typedef {(brush: Brush, scene: Scene, body: Body, radius: number, now: number) => void} Painter */

/** @type {Painter} What others walk over stands on a plate, and fades while it is not ready. */
function paintStation(brush, scene, body, radius, now) {
  const { unit, place } = body;
  const colour = scene.catalogue.colour(lookOf(scene.catalogue, unit), unit.team);
  const waiting = scene.catalogue.dials(unit).find(({ part }) => part < 1);
  const plate = radius * 1.75;
  brush.begin().arc(place, plate).fill(INK, 0.45).stroke(colour, 1.5, 0.35);
  if (waiting) {
    brush.begin().arc(place, plate, UP, waiting.part * 2 * Math.PI);
    brush.stroke(colour, 2.5, 0.9);
  }
  brush.ctx.globalAlpha = waiting ? 0.3 : 1;
  paintBody(brush, scene, body, radius, now);
  brush.ctx.globalAlpha = 1;
}

/** @type {Painter} The cells that it fills, the way that it faces on a grid, and its concealment. */
function paintStance(brush, { catalogue }, body, radius) {
  const { unit, place, facing } = body;
  const hasSprite = Boolean(shownCostume(brush, catalogue, body));
  const { space } = brush;
  const colour = catalogue.colour(lookOf(catalogue, unit), unit.team);
  if (unit.concealed)
    brush
      .begin()
      .arc(place, radius * 1.2)
      .stroke(WHITE, 1.5, 0.8, [3, 5]);
  const box = boxOf(catalogue, unit.type);
  if (box && !hasSprite) paintBox(brush, place, box, colour);
  if (space.isPlane) return;
  if (!hasSprite && (unit.footprint || unit.blocks_sight)) {
    const cells = space.covered(unit.at, unit.footprint ?? [1, 1]);
    brush
      .begin()
      .cells(cells)
      .fill(shade(colour, -0.3), unit.blocks_sight ? 0.9 : 0.25);
    brush.begin().outline(cells).stroke(colour, 1.5, 0.8);
  }
  if (unit.heading == null || !unit.team) return;
  const base = (/** @type {number} */ side) =>
    polar(polar(place, facing, radius), facing + (side * Math.PI) / 2, 0.13);
  brush.begin().polygon([base(-1), polar(place, facing, radius + 0.17), base(1)]);
  brush.stroke(INK, 2, 0.6).fill(shade(catalogue.teamColour(unit.team), 0.6));
}

/** @type {Painter} */
function paintEffort(brush, scene, { effort, place }, radius, now) {
  if (!effort) return;
  const target = scene.bodies.get(effort.target ?? "");
  if (target) {
    brush.begin().line([place, target.place]);
    if (effort.channel) brush.neon(effort.colour, 2 + Math.sin(now / 60) / 2, 0.9);
    else brush.stroke(effort.colour, 1.5, 0.5, [2, 6]);
  }
  if (effort.until === undefined) return;
  const part = clamp((scene.time(now) - effort.from + 1) / (effort.until - effort.from + 1));
  brush.begin().arc(place, radius * 1.3, UP, part * 2 * Math.PI);
  brush.neon(effort.colour, 1.75);
}

/** @type {Painter} */
function paintBody(brush, scene, body, radius, now) {
  const { catalogue, bodies } = scene;
  const { unit, place } = body;
  const costume = shownCostume(brush, catalogue, body);
  const look = lookOf(catalogue, unit);
  const colour = catalogue.colour(look, unit.team);
  const pixels = radius * brush.scale;
  if (bodies.size <= CROWD) brush.glow(polar(place, 1, radius * 0.3), pixels * 1.9, INK, 0.95);
  if (look.glow) brush.glow(place, pixels * 3.2, colour, look.glow * 1.2);
  if ((costume ? !costume.isTinted : look.colour) && unit.team) {
    const team = catalogue.teamColour(unit.team);
    brush.begin().arc(place, radius * 1.15);
    brush.fill(team, 0.18).stroke(team, 1.5, 0.8);
  }
  // A status that would change a shape's colour makes a sprite glow with it.
  if (costume && colour !== costume.colour) brush.glow(place, pixels * 2.6, colour, 0.7);
  paintRings(brush, catalogue, body, radius, now);
  if (costume) paintCostume(brush, scene, body, costume, now);
  else paintShape(brush, scene, body, radius, now);
  paintTrappings(brush, scene, body, costume?.size ?? 2 * radius, now);
  const flash = 1 - (now - body.struckAt) / FLASH_MS;
  if (flash > 0 && flash <= 1)
    brush.glow(place, pixels * 2.2, WHITE, flash * (costume ? 0.7 : 1.2));
}

/** @type {Painter} */
function paintShape(brush, { catalogue }, body, radius) {
  const { unit, place } = body;
  const look = lookOf(catalogue, unit);
  const shape = shapeNamed(look.shape);
  const colour = catalogue.colour(look, unit.team);
  const pixels = radius * brush.scale;
  const facing = shape.turns || (unit.heading != null && brush.space.isPlane) ? body.facing : 0;
  brush.stamp(picture(shape.parts, colour, pixels), place, pixels, facing);
  for (const item of Object.values(unit.equipped ?? {})) {
    const own = catalogue.look("item", item);
    const held = !catalogue.sprite("item", item) && heldNamed(own.shape);
    if (held) brush.stamp(picture(held, catalogue.colour(own), pixels), place, pixels, body.facing);
  }
  const turret = Object.keys(unit.mounts ?? {}).length > 0 ? TURRET : shape.turret;
  if (turret) brush.stamp(picture(turret, colour, pixels), place, pixels, body.aim);
  if (look.icon && !shape.turns && pixels >= DETAIL_FROM) {
    const [x, y] = brush.camera.screen(place);
    const ink = shade(colour, -0.8);
    brush.text(look.icon, [x, y + pixels * 0.06], pixels * 1.05, ink, { edge: false });
  }
}

/**
 * Rings for its statuses, and for stats that are drawn as one.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Body} body
 * @param {number} radius
 * @param {number} now
 */
function paintRings(brush, catalogue, { unit, place }, radius, now) {
  let reach = radius * 1.3;
  for (const status of new Set(unit.statuses)) {
    const look = catalogue.look("status", status);
    if (look.shape !== "ring") continue;
    const colour = catalogue.colour(look, unit.team);
    if (look.glow) brush.glow(place, reach * brush.scale * 2, colour, look.glow * 0.7);
    brush.begin();
    for (const third of [0, 1, 2]) brush.arc(place, reach, now / 400 + third * 2.094, 1.6);
    brush.neon(colour, 1.5);
    reach += 4 / brush.scale;
  }
  for (const [stat, value] of Object.entries(unit.stats ?? {})) {
    const look = catalogue.look("stat", stat);
    if (look.shape !== "ring" || value <= 0) continue;
    const strength = clamp(value / (unit.max?.[stat] ?? catalogue.get("stat", stat).max ?? 1));
    const colour = catalogue.colour(look, unit.team);
    brush.begin().arc(place, reach * 1.2);
    brush.fill(colour, 0.2 * strength).neon(colour, 1.25, 0.25 + 0.75 * strength);
  }
}

/**
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Body} body
 * @param {number} radius
 * @param {boolean} always Whether it has a bar even at full health.
 */
function paintLabels(brush, catalogue, body, radius, always) {
  const { unit, barHealth: health } = body;
  const { ctx } = brush;
  const [x, y] = brush.camera.screen(body.place);
  const width = clamp(radius * brush.scale * 2.2, always ? 22 : 12, 64);
  let top = y - radius * brush.scale * 1.25 - 2;
  /** @type {(height: number, ...fills: [number, Colour][]) => void} */
  const bar = (height, ...fills) => {
    top -= height + 1;
    ctx.fillStyle = css(INK, 0.85);
    ctx.fillRect(x - width / 2 - 1, top - 1, width + 2, height + 2);
    for (const [part, colour] of fills) {
      ctx.fillStyle = css(colour);
      ctx.fillRect(x - width / 2, top, width * clamp(part), height);
    }
  };
  for (const [pool, most] of Object.entries(unit.max ?? {})) {
    const look = catalogue.look("stat", pool);
    if (pool === "hp" || !look.colour || !most) continue;
    bar(2, [(unit.stats?.[pool] ?? 0) / most, catalogue.colour(look)]);
  }
  if (health !== undefined && (always || health < 1)) {
    const team = catalogue.teamColour(unit.team);
    bar(always ? 4 : 2, [body.shownHealth, shade(GOLD, 0.6)], [health, team]);
  }
  if (unit.passengers) {
    const offset = radius * brush.scale;
    brush.text(`+${unit.passengers.length}`, [x + offset, y + offset * 0.7], 12, GOLD);
  }
  const badges = [...new Set(unit.statuses)]
    .map((status) => catalogue.look("status", status))
    .filter(({ icon }) => icon);
  badges.forEach((look, index) => {
    /** @type {Point} */
    const pixel = [x + (index - (badges.length - 1) / 2) * 14, top - 9];
    brush.text(look.icon ?? "", pixel, 12, catalogue.colour(look, unit.team));
  });
}
