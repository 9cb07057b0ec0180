// The sprites of things that are not units: areas, impacts, and the pictures in panels.

/** @import { Catalogue } from "../../match/catalogue.js" */
/** @import { Area, Figure, Kind, Point } from "../../match/protocol.js" */
/** @import { Brush } from "../brush.js" */
/** @import { Colour } from "../colour.js" */
/** @import { Flourish } from "../flourishes.js" */
import { contextOf } from "../brush.js";
import { angleOf, clamp } from "../space.js";
import { idlePose, lengthOf, poseOf, reelOf, sideOf } from "./reels.js";
import { paintPose } from "./stamps.js";

/** How long an impact of one frame takes to swell and fade. */
const STILL_IMPACT_MS = 320;
const MOST_CELLS = 400;

/**
 * A sprite on each of its cells, or one over all of it where it is round.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Area} area
 * @param {Figure} figure
 * @param {number} now
 */
export function paintAreaSprite(brush, catalogue, area, figure, now) {
  const { space, camera, ctx } = brush;
  const look = catalogue.look("ability", area.ability);
  const colour = catalogue.colour(look, area.team);
  const { cells = [] } = area;
  const isRound = cells.length === 0 || cells.length > MOST_CELLS || look.shape === "ring";
  const size = isRound ? 2 * area.radius + (space.isPlane ? 0 : 1) : 1;
  const pose = idlePose(figure, now, size * brush.scale, angleOf(figure.faces ?? 90), colour);
  for (const at of isRound ? [area.at] : cells) {
    paintPose(ctx, catalogue, pose, ...camera.screen(space.place(at)));
  }
}

/**
 * @param {Catalogue} catalogue
 * @param {Figure} figure
 * @param {Point} place
 * @param {number} size In cells or metres.
 * @param {Colour} colour
 * @returns {[Flourish, number]} It, and how long it lasts.
 */
export function impact(catalogue, figure, place, size, colour) {
  const angle = angleOf(figure.faces ?? 90);
  const reel = reelOf(figure, "idle", angle);
  const isStill = !reel || reel.cels.length === 1;
  const duration = isStill ? STILL_IMPACT_MS : lengthOf(reel);
  /** @type {Flourish} */
  const paint = (brush, part) => {
    const zoom = (size * brush.scale * (isStill ? 0.6 + 0.4 * part : 1)) / sideOf(figure.still);
    const pose = poseOf(figure, reel, part * duration, zoom, angle, colour);
    brush.ctx.globalAlpha = isStill ? clamp(2 - 2 * part) : 1;
    paintPose(brush.ctx, catalogue, pose, ...brush.camera.screen(place));
    brush.ctx.globalAlpha = 1;
  };
  return [paint, duration];
}

/**
 * @param {Catalogue} catalogue
 * @param {Kind} kind
 * @param {string} name
 * @param {Colour} colour
 * @returns {{key: string, made: (canvas: HTMLCanvasElement) => void} | undefined} The props of a
 *   canvas that shows its portrait or its sprite.
 */
export function likeness(catalogue, kind, name, colour) {
  const PIXELS = 96;
  const art = catalogue.art(kind, name);
  const figure = art?.portrait ?? art?.sprite;
  if (!art || !figure) return undefined;
  const layers = art.portrait ? [] : art.layers.map(({ sprite }) => sprite);
  if (![figure, ...layers].every((own) => catalogue.hasCome(own))) return undefined;
  const made = (/** @type {HTMLCanvasElement} */ canvas) => {
    canvas.width = canvas.height = PIXELS;
    const { anchor, still, faces, flips, scale } = figure;
    const [zoom, angle] = [PIXELS / sideOf(still), angleOf(faces ?? (flips ? 90 : 180))];
    const [x, y] = [0, 1].map((it) => PIXELS / 2 + (anchor[it] - 0.5) * still.whole[it] * zoom);
    const paint = (/** @type {Figure} */ own, /** @type {number} */ zoom, right = 0, down = 0) => {
      const pose = poseOf(own, reelOf(own, "idle", angle), 0, zoom, angle, colour);
      paintPose(contextOf(canvas), catalogue, pose, x + right, y + down, 1);
    };
    paint(figure, zoom / scale);
    for (const own of layers) paint(own, zoom, own.offset[0] * zoom, own.offset[1] * zoom);
  };
  return { key: `${catalogue.content.hash} ${kind} ${name} ${colour}`, made };
}
