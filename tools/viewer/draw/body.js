// A unit as it is drawn: on its way from where the last frame had it to where this one does.

/** @import { Point, Unit } from "../match/protocol.js" */
/** @import { Colour } from "./colour.js" */
import { angleOf, angleTo, between, clamp, distance, polar, same } from "./space.js";
import { Acting } from "./sprites/acting.js";

const TURN_MS = 70;
const LUNGE_MS = 220;

/**
 * A wind-up or a channel. `until` is its last tick, if that is known.
 * @typedef {{from: number, until?: number, target?: string | null, colour: Colour, channel: boolean}} Effort
 */

export class Body {
  /** @type {Effort | null} */
  effort = null;
  acting = new Acting();
  /** When it was last hit. */
  struckAt = -Infinity;
  /** Its health as a share of the most, trailing behind so that a loss shows. */
  shownHealth = 1;
  /** @type {number | undefined} Its health until a blow that is on its way is seen to land. */
  barHealth;
  /** Bodies of one sort look alike from afar. */
  sort = "";
  #from;
  #to;
  #start = 0;
  #duration = 1;
  #lungedAt = -Infinity;
  #barWaitsUntil = -Infinity;
  #wantedFacing;
  #wantedAim;

  /**
   * @param {Unit} unit
   * @param {Point} place
   * @param {number} facing
   */
  constructor(unit, place, facing) {
    this.unit = unit;
    /** Where it is on this paint. */
    this.place = this.#from = this.#to = place;
    this.facing = this.#wantedFacing = unit.heading == null ? facing : angleOf(unit.heading);
    /** Where its turret points. */
    this.aim = this.#wantedAim = this.facing;
    this.barHealth = this.health;
    this.shownHealth = this.health ?? 1;
  }

  /** When it gets, or got, to the end of its latest move. */
  get arrival() {
    return this.#start + this.#duration;
  }

  /** @param {string} name Where that mount points, or else where it aims. */
  aimOf(name) {
    const { mounts } = this.unit;
    const isLater = mounts && Object.keys(mounts).indexOf(name) > 0;
    return isLater ? angleOf(mounts[name]) : this.aim;
  }

  /** Where it will be once it has caught up. */
  get destination() {
    return this.#to;
  }

  get health() {
    const { stats, max } = this.unit;
    return stats && max?.hp ? clamp(stats.hp / max.hp) : undefined;
  }

  /**
   * @param {Unit} unit
   * @param {Point} place
   * @param {number} now
   * @param {number} duration How long it takes to get there.
   */
  update(unit, place, now, duration) {
    this.unit = unit;
    this.sort = `${unit.type} ${unit.team} ${unit.statuses}`;
    if (!same(place, this.#to)) {
      this.#wantedFacing = this.#wantedAim = angleTo(this.#to, place);
      this.#from = this.#along(now);
      this.#to = place;
      this.#start = now;
      this.#duration = duration;
    }
    if (unit.heading != null) this.#wantedFacing = angleOf(unit.heading);
    const [mount] = Object.values(unit.mounts ?? {});
    if (mount !== undefined) this.#wantedAim = angleOf(mount);
  }

  /**
   * @param {Point} place
   * @param {boolean} turretOnly
   */
  face(place, turretOnly) {
    if (this.unit.heading != null || distance(place, this.#to) === 0) return;
    this.#wantedAim = angleTo(this.#to, place);
    if (!turretOnly) this.#wantedFacing = this.#wantedAim;
  }

  /** @param {number} now */
  lunge(now) {
    this.#lungedAt = now;
  }

  /**
   * @param {number} now
   * @param {number} elapsed Since the last paint.
   */
  animate(now, elapsed) {
    this.place = this.#along(now);
    const lunge = (now - this.#lungedAt) / LUNGE_MS;
    if (lunge < 1) this.place = polar(this.place, this.#wantedAim, Math.sin(lunge * Math.PI) / 4);
    const part = 1 - Math.exp(-elapsed / TURN_MS);
    this.facing = turned(this.facing, this.#wantedFacing, part);
    this.aim = turned(this.aim, this.#wantedAim, part);
    // Blows may come faster than they land, so the bar waits only for the first of them.
    if (now >= this.#barWaitsUntil) {
      const isFirst = now < this.struckAt && this.#barWaitsUntil === -Infinity;
      this.#barWaitsUntil = isFirst ? this.struckAt : -Infinity;
      if (!isFirst) this.barHealth = this.health;
    }
    this.shownHealth = Math.max(this.barHealth ?? 1, this.shownHealth - elapsed / 2500);
  }

  /** @param {number} now */
  #along(now) {
    const part = (now - this.#start) / this.#duration;
    return part < 1 ? between(this.#from, this.#to, Math.max(0, part)) : this.#to;
  }
}

/** @type {(from: number, to: number, part: number) => number} The short way round. */
function turned(from, to, part) {
  const turns = (to - from) / (2 * Math.PI);
  return from + (turns - Math.round(turns)) * 2 * Math.PI * part;
}
