// Units that have sprites: their layers, what they hold and bear, and their last moments.

/** @import { Catalogue } from "../../match/catalogue.js" */
/** @import { Figure, Layer, Reel, Unit } from "../../match/protocol.js" */
/** @import { Body } from "../body.js" */
/** @import { Brush } from "../brush.js" */
/** @import { Colour } from "../colour.js" */
/** @import { Flourish } from "../flourishes.js" */
/** @import { Scene } from "../scene.js" */
/** @import { Pose } from "./stamps.js" */
import { GOLD, INK, css } from "../colour.js";
import { clamp } from "../space.js";
import { playing } from "./acting.js";
import { Collage } from "./collage.js";
import { idlePose, lengthOf, poseOf, reelOf, sideOf } from "./reels.js";
import { paintPose, stampOf } from "./stamps.js";

/** In a crowd, a sprite of up to this many of the screen's pixels goes into the collage. */
const LARGEST_STAMP = 64;
/** With fewer pixels of radius than this, it has no bar either. */
const BARS_FROM = 7;
const FADE_MS = 900;

/**
 * @typedef {object} Costume
 * @property {Figure} sprite
 * @property {Layer[]} layers
 * @property {Figure[]} figures The sprite, and those of the layers.
 * @property {number} size The longer side of the sprite, in cells or metres.
 * @property {Colour} colour
 * @property {boolean} isTinted
 * @property {number} height Units of a later movement layer are painted over the others.
 */

/** @type {WeakMap<Catalogue, Map<string, Costume>>} By the sort of body. */
const known = new WeakMap();
const collage = new Collage();

/** @typedef {(ctx: CanvasRenderingContext2D, catalogue: Catalogue, pose: Pose, x: number, y: number) => void} Put */

/** @type {Put} */
const addToCollage = (_, catalogue, pose, x, y) =>
  collage.add(stampOf(catalogue, pose, collage.density), x, y);

/**
 * @param {Catalogue} catalogue
 * @param {Body} body
 * @returns {Costume | undefined} None, if it has no sprite or a picture of that has not come.
 */
export function costumeOf(catalogue, { unit, sort }) {
  if (catalogue.content.art.files.length === 0) return undefined;
  let own = known.get(catalogue);
  if (!own) known.set(catalogue, (own = new Map()));
  const costume = own.get(sort) ?? newCostume(catalogue, unit);
  if (costume && !own.has(sort)) own.set(sort, costume);
  return costume;
}

/** @type {(catalogue: Catalogue, unit: Unit) => Costume | undefined} */
function newCostume(catalogue, unit) {
  // A status with a shape is a disguise, and its sprite takes the place of the unit's.
  const disguise = unit.statuses?.findLast((name) => isDisguise(catalogue, name));
  const art = disguise ? catalogue.art("status", disguise) : catalogue.art("unit", unit.type);
  if (!art?.sprite) return undefined;
  const figures = [art.sprite, ...art.layers.map(({ sprite }) => sprite)];
  if (!figures.every((figure) => catalogue.hasCome(figure))) return undefined;
  const { look = {}, body, layer } = catalogue.get("unit", unit.type);
  const own = { ...look, ...(disguise ? catalogue.look("status", disguise) : {}) };
  const extent = catalogue.space.isPlane
    ? (body?.box ?? [2 * (body?.radius ?? 0.5)])
    : (unit.footprint ?? [1]);
  return {
    sprite: art.sprite,
    layers: art.layers,
    figures,
    size: Math.abs(own.size ?? Math.max(...extent)),
    colour: catalogue.colour(own, unit.team),
    isTinted: !own.colour && figures.some(({ tint }) => tint),
    height: catalogue.space.isPlane
      ? Math.max(0, catalogue.content.rules.layers?.indexOf(layer) ?? 0)
      : 0,
  };
}

/** @type {(catalogue: Catalogue, status: string) => boolean} */
function isDisguise(catalogue, status) {
  const { shape } = catalogue.look("status", status);
  return Boolean(shape) && shape !== "ring";
}

/** @type {(body: Body, layer: Layer) => number} */
const angleOfLayer = (body, { name, sprite }) => (sprite.aims ? body.aimOf(name) : body.facing);

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Body} body
 * @param {Costume} costume
 * @param {(figure: Figure, angle: number) => [Reel | undefined, number] | null} choose Null leaves it out.
 * @param {Put} put
 */
function paintFigures(
  brush,
  scene,
  body,
  { sprite, layers, size, colour },
  choose,
  put = paintPose,
) {
  const [x, y] = brush.camera.screen(body.place);
  const pixels = size * brush.scale;
  const [reel, ms] = choose(sprite, body.facing) ?? [undefined, 0];
  const base = poseOf(sprite, reel, ms, pixels / sideOf(sprite.still), body.facing, colour);
  put(brush.ctx, scene.catalogue, base, x, y);
  if (reel && reel.cels.length > 1) scene.isAnimated = true;
  for (const layer of layers) {
    const angle = angleOfLayer(body, layer);
    const chosen = choose(layer.sprite, angle);
    if (!chosen) continue;
    const { offset } = layer.sprite;
    const [right, down] = [offset[0] * (base.isMirrored ? -1 : 1), offset[1]];
    const [cos, sin] = [Math.cos(base.angle) * base.zoom, Math.sin(base.angle) * base.zoom];
    const pose = poseOf(layer.sprite, chosen[0], chosen[1], base.zoom, angle, colour);
    put(
      brush.ctx,
      scene.catalogue,
      pose,
      x + right * cos - down * sin,
      y + right * sin + down * cos,
    );
    if (chosen[0] && chosen[0].cels.length > 1) scene.isAnimated = true;
  }
}

/** @type {(brush: Brush, scene: Scene, body: Body, costume: Costume, now: number) => void} */
export function paintCostume(brush, scene, body, costume, now) {
  paintFigures(brush, scene, body, costume, (figure, angle) =>
    playing(scene, body, figure, angle, now),
  );
}

/** @typedef {{body: Body, costume: Costume, radius: number}} Extra A unit that is only its sprite. */

/** @type {(brush: Brush, scene: Scene, extras: Extra[], now: number) => void} */
export function paintExtras(brush, scene, extras, now) {
  if (extras.length === 0) return;
  const { ctx, scale } = brush;
  collage.fit(ctx.canvas);
  extras.sort((a, b) => a.costume.height - b.costume.height || a.body.place[1] - b.body.place[1]);
  for (const { body, costume } of extras) {
    const isSmall = costume.size * costume.sprite.scale * scale * collage.density <= LARGEST_STAMP;
    if (isSmall && !body.unit.concealed) {
      paintFigures(
        brush,
        scene,
        body,
        costume,
        (figure, angle) => playing(scene, body, figure, angle, now),
        addToCollage,
      );
    } else {
      ctx.globalAlpha = body.unit.concealed ? 0.7 : 1;
      paintCostume(brush, scene, body, costume, now);
    }
  }
  ctx.globalAlpha = 1;
  collage.paint(ctx);
  paintThinBars(brush, extras);
}

/** @type {(brush: Brush, extras: Extra[]) => void} The health of those that are hurt. */
function paintThinBars({ ctx, camera, scale }, extras) {
  const [lost, left] = [new Path2D(), new Path2D()];
  for (const { body, radius } of extras) {
    const health = body.barHealth ?? 1;
    if (health === 1 || radius * scale < BARS_FROM) continue;
    const [[x, y], half] = [camera.screen(body.place), Math.round(radius * scale)];
    const [start, top] = [Math.round(x - half), Math.round(y - half * 1.25 - 3)];
    lost.rect(start, top, 2 * half, 2);
    left.rect(start, top, Math.ceil(2 * half * health), 2);
  }
  Object.assign(ctx, { fillStyle: css(INK, 0.85) }).fill(lost);
  Object.assign(ctx, { fillStyle: css(GOLD) }).fill(left);
}

/**
 * The sprites of the items that it has equipped and of its statuses, over a sprite or a shape.
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Body} body
 * @param {number} size The unit's, in cells or metres.
 * @param {number} now
 */
export function paintTrappings(brush, scene, body, size, now) {
  const { catalogue } = scene;
  if (catalogue.content.art.files.length === 0) return;
  const { unit, place, facing } = body;
  const [x, y] = brush.camera.screen(place);
  const pixels = size * brush.scale;
  for (const item of new Set(Object.values(unit.equipped ?? {}))) {
    const figure = catalogue.sprite("item", item);
    if (!figure) continue;
    const angle = figure.aims ? body.aim : facing;
    const colour = catalogue.colour(catalogue.look("item", item), unit.team);
    const [reel, ms] = playing(scene, body, figure, angle, now);
    const pose = poseOf(figure, reel, ms, pixels / sideOf(figure.still), angle, colour);
    paintPose(brush.ctx, catalogue, pose, x, y);
  }
  for (const status of new Set(unit.statuses)) {
    const figure = catalogue.sprite("status", status);
    if (!figure || isDisguise(catalogue, status)) continue;
    const colour = catalogue.colour(catalogue.look("status", status), unit.team);
    paintPose(brush.ctx, catalogue, idlePose(figure, now, pixels, facing, colour), x, y);
    if (figure.reels.idle) scene.isAnimated = true;
  }
}

/**
 * @param {Scene} scene
 * @param {Body} body
 * @param {Costume} costume
 * @param {number} delay It stands until the blow that kills it has landed.
 * @returns {[Flourish, number]} Its fall, and how long that lasts from now.
 */
export function fall(scene, body, costume, delay) {
  const dying = reelOf(costume.sprite, "dying", body.facing);
  const duration = delay + (dying ? lengthOf(dying) + FADE_MS : 0);
  const { catalogue } = scene;
  /** @type {Flourish} */
  const paint = (brush, part) => {
    // Its frames are numbered by the content that it died under.
    if (scene.catalogue !== catalogue) return;
    const ms = part * duration - delay;
    brush.ctx.globalAlpha = dying ? clamp((duration - delay - ms) / FADE_MS) : 1;
    paintFigures(brush, scene, body, costume, (figure, angle) => {
      const reel = reelOf(figure, ms < 0 ? "idle" : "dying", angle);
      return reel || ms < 0 ? [reel, Math.max(0, ms)] : null;
    });
    brush.ctx.globalAlpha = 1;
  };
  return [paint, duration];
}
