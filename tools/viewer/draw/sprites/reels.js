// Which frame of a sprite is shown, and which way round.

/** @import { Cel, Figure, Reel } from "../../match/protocol.js" */
/** @import { Colour } from "../colour.js" */
/** @import { Pose } from "./stamps.js" */
import { angleOf } from "../space.js";

/**
 * @param {Figure} figure
 * @param {string} state
 * @param {number} angle
 * @returns {Reel | undefined} The one whose facing is nearest. One for any facing counts as 45° off.
 */
export function reelOf(figure, state, angle) {
  const reels = figure.reels[state];
  if (!reels || reels.length === 1) return reels?.[0];
  let [found, best] = [reels[0], -Infinity];
  for (const reel of reels) {
    const nearness = reel.facing === null ? Math.SQRT1_2 : nearnessOf(figure, reel.facing, angle);
    if (nearness > best + 1e-6) [found, best] = [reel, nearness];
  }
  return found;
}

/** @type {(figure: Figure, bearing: number, angle: number) => number} A cosine. */
function nearnessOf({ flips }, bearing, angle) {
  const own = angleOf(bearing);
  const straight = Math.cos(angle - own);
  return flips ? Math.max(straight, Math.cos(Math.PI - angle - own) - 1e-3) : straight;
}

/** @type {(reel: Reel, cels?: number) => number} How long it lasts, or its first frames do. */
export function lengthOf(reel, cels = reel.cels.length) {
  let length = 0;
  for (let index = 0; index < cels; index++) length += reel.cels[index].ms;
  return length;
}

/** @type {(reel: Reel, ms: number) => Cel} It stays on its last frame. */
export function celAt({ cels }, ms) {
  for (const cel of cels) if ((ms -= cel.ms) < 0) return cel;
  return cels[cels.length - 1];
}

/** @type {(cel: Cel) => number} */
export const sideOf = ({ whole }) => Math.max(whole[0], whole[1]);

/**
 * @param {Figure} figure
 * @param {Reel | undefined} reel
 * @param {number} ms Into that.
 * @param {number} zoom Before the figure's own scale.
 * @param {number} angle The way that its owner faces.
 * @param {Colour} colour
 * @returns {Pose}
 */
export function poseOf(figure, reel, ms, zoom, angle, colour) {
  const drawn = reel?.facing ?? figure.faces ?? (figure.flips ? 90 : null);
  const turns = !figure.flips && figure.faces !== null && (reel?.facing ?? null) === null;
  return {
    figure,
    cel: reel ? celAt(reel, ms) : figure.still,
    zoom: zoom * figure.scale,
    angle: turns ? angle - angleOf(drawn ?? 0) : 0,
    isMirrored: figure.flips && Math.cos(angleOf(drawn ?? 0)) * Math.cos(angle) < -1e-3,
    tint: figure.tint ? colour : null,
  };
}

/**
 * A figure that only plays `idle`, over and over.
 * @param {Figure} figure
 * @param {number} ms
 * @param {number} pixels Its longer side.
 * @param {number} angle
 * @param {Colour} colour
 */
export function idlePose(figure, ms, pixels, angle, colour) {
  const reel = reelOf(figure, "idle", angle);
  const into = reel ? ms % lengthOf(reel) : 0;
  return poseOf(figure, reel, into, pixels / sideOf(figure.still), angle, colour);
}
