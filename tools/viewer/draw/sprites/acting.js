// What a unit's sprite is doing, and how far it has come with that.

/** @import { Figure, Reel } from "../../match/protocol.js" */
/** @import { Body } from "../body.js" */
/** @import { Scene } from "../scene.js" */
import { clamp } from "../space.js";
import { lengthOf, reelOf } from "./reels.js";

/** A blow that came with no warning is shown this late at most, so that its swing can be seen. */
const LONGEST_SWING_MS = 350;
/** A walker that pauses for less than this between steps goes on walking. */
const PAUSE_MS = 120;

export class Acting {
  /** When its latest swing began, and when the blow of that lands. */
  swungAt = -Infinity;
  blowAt = -Infinity;
  /** @type {{from: number, until: number} | null} The ticks of the wind-up of an attack. */
  windup = null;
  /** It keeps the units of a crowd out of step. */
  phase = Math.random() * 10_000;

  /**
   * Starts a blow that the match has just dealt.
   * @param {Figure[]} figures Its sprite and its layers.
   * @param {number} tick
   * @param {number} now
   * @param {boolean} mayWait Whether what the blow does can be shown later.
   * @returns {number} How long until it lands.
   */
  swing(figures, tick, now, mayWait) {
    const wasWound = this.windup !== null && tick <= this.windup.until + 1;
    this.windup = null;
    if (this.blowAt >= now && mayWait) return this.blowAt - now;
    const leads = figures.map(({ reels }) => {
      const reel = reels.attacking?.[0];
      return reel ? lengthOf(reel, reel.hit) : 0;
    });
    const wait = mayWait && !wasWound ? Math.min(LONGEST_SWING_MS, Math.max(0, ...leads)) : 0;
    [this.swungAt, this.blowAt] = [now, now + wait];
    return wait;
  }
}

/**
 * @param {Scene} scene
 * @param {Body} body
 * @param {Figure} figure Its sprite, or a layer.
 * @param {number} angle
 * @param {number} now
 * @returns {[Reel | undefined, number]} What plays, and the milliseconds into that.
 */
export function playing(scene, body, figure, angle, now) {
  const { acting, effort } = body;
  const attack = reelOf(figure, "attacking", angle);
  if (attack) {
    const lead = lengthOf(attack, attack.hit);
    const { windup, swungAt, blowAt } = acting;
    // The frames before the blow are stretched over the time until it.
    const before = (/** @type {number} */ part) => clamp(part * lead, 0, lead - 1e-3);
    if (now < blowAt) return [attack, before((now - swungAt) / (blowAt - swungAt))];
    if (effort?.channel) return [attack, now % lengthOf(attack)];
    if (windup && effort) {
      const part = (scene.time(now) - windup.from + 1) / (windup.until - windup.from + 1);
      return [attack, before(part)];
    }
    if (lead + now - blowAt < lengthOf(attack)) return [attack, lead + now - blowAt];
  }
  const hurt = now >= body.struckAt ? reelOf(figure, "hurt", angle) : undefined;
  if (hurt && now - body.struckAt < lengthOf(hurt)) return [hurt, now - body.struckAt];
  const moving = now < body.arrival + PAUSE_MS ? reelOf(figure, "moving", angle) : undefined;
  const looped = moving ?? reelOf(figure, "idle", angle);
  if (looped) return [looped, (now + acting.phase) % lengthOf(looped)];
  // A sheet with a walk for each facing, and nothing else, stands on the first frame of that.
  return [figure.reels.moving?.length > 1 ? reelOf(figure, "moving", angle) : undefined, 0];
}
