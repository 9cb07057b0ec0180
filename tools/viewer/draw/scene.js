// Turns a run of frames into things that move smoothly between them.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Frame, GameEvent, Point, Unit } from "../match/protocol.js" */
/** @import { Speaker } from "../sound/speaker.js" */
import { is, lacksPlace } from "../match/events.js";
import { noisesOf } from "../sound/cues.js";
import { Body } from "./body.js";
import { playCues } from "./cues.js";
import { Effects } from "./effects.js";
import { Shot } from "./shots.js";
import { angleTo, clamp, distance } from "./space.js";

/** After a longer gap between frames, or a step back, things jump to their places. */
const LONGEST_GLIDE_TICKS = 12;
const CROWD = 300;

export class Scene {
  /** @type {Map<string, Body>} */
  bodies = new Map();
  /** @type {Map<number | symbol, Shot>} */
  shots = new Map();
  /** @type {Map<string, number>} How long until this tick's shots reach each unit. */
  landing = new Map();
  effects = new Effects();
  tick = -Infinity;
  /** How long the latest tick takes to play out. */
  tickMs = 100;
  /** Whether the last paint had a sprite that goes on moving by itself. */
  isAnimated = false;
  #arrivedAt = 0;
  #paintedAt = 0;

  /**
   * @param {Catalogue} catalogue
   * @param {(unit: Unit) => boolean} isOwn
   * @param {Speaker} speaker
   */
  constructor(catalogue, isOwn, speaker) {
    this.speaker = speaker;
    this.catalogue = catalogue;
    this.isOwn = isOwn;
  }

  /** With this many units, the small flourishes would only be noise. */
  get isCrowded() {
    return this.bodies.size > CROWD;
  }

  /** @param {number} now The tick on show, with the fraction that has been played out. */
  time(now) {
    return this.tick - 1 + clamp((now - this.#arrivedAt) / this.tickMs);
  }

  /**
   * @param {Frame} frame
   * @param {number} now
   * @param {number} tickMs
   */
  show({ tick, view, events }, now, tickMs) {
    const gap = tick - this.tick;
    const glides = gap >= 0 && gap <= LONGEST_GLIDE_TICKS;
    if (!glides) {
      this.shots.clear();
      this.effects.clear();
    }
    if (gap !== 0) {
      this.tick = tick;
      this.tickMs = clamp(tickMs * (glides ? gap : 1), 16, 700);
      this.#arrivedAt = now;
    }
    const present = this.#moveBodies(view.units ?? [], now, glides);
    this.landing.clear();
    const news = gap === 0 ? [] : events;
    this.#moveShots(view.projectiles ?? [], news, now);
    // The dead are still among the bodies here, so that their last moments have a place.
    playCues(this, news, now);
    if (glides && this.speaker.isOn) this.speaker.play(this.catalogue, noisesOf(this, news, now));
    this.bodies = present;
  }

  /** @param {number} now */
  animate(now) {
    const elapsed = Math.min(100, now - this.#paintedAt);
    this.#paintedAt = now;
    this.isAnimated = false;
    for (const body of this.bodies.values()) body.animate(now, elapsed);
    for (const [id, shot] of this.shots) if (shot.isGone(now)) this.shots.delete(id);
  }

  /**
   * @param {Unit[]} units
   * @param {number} now
   * @param {boolean} glides
   * @returns {Map<string, Body>} The bodies of those units.
   */
  #moveBodies(units, now, glides) {
    const { space } = this.catalogue;
    // A step on a grid is a whole cell however short the tick, so it is given time to be seen.
    const stride = space.isPlane
      ? this.tickMs
      : Math.max(this.tickMs, Math.min(240, this.tickMs * 1.9 + 60));
    const present = new Map();
    for (const unit of units) {
      const place = space.middle(unit);
      const body =
        this.bodies.get(unit.name) ??
        new Body(unit, place, angleTo(place, [space.width / 2, place[1]]));
      const isNear = distance(place, body.destination) < 6 * space.grain;
      body.update(unit, place, now, glides && isNear ? stride : 0);
      if (!glides || (body.effort?.until ?? Infinity) < this.tick) body.effort = null;
      this.bodies.set(unit.name, body);
      present.set(unit.name, body);
    }
    return present;
  }

  /**
   * @param {NonNullable<Frame["view"]["projectiles"]>} projectiles
   * @param {GameEvent[]} events
   * @param {number} now
   */
  #moveShots(projectiles, events, now) {
    const { catalogue, shots } = this;
    const { space } = catalogue;
    const flying = new Map(projectiles.map((projectile) => [projectile.id, projectile]));
    /** @type {(ability: string | null, team: string | null | undefined, at: Point) => Shot} */
    const newShot = (ability, team, at) => {
      const look = catalogue.look("ability", ability);
      return new Shot(look, catalogue.colour(look, team), space.place(at), now, ability);
    };
    /** @type {Map<number | symbol, Point[]>} */
    const stops = new Map();
    /** @type {(id: number, at: Point) => void} */
    const pass = (id, at) => void stops.set(id, [...(stops.get(id) ?? []), space.place(at)]);

    for (const event of events.filter((event) => !lacksPlace(event))) {
      if (is(event, "launched") && event.id != null) {
        const { id, ability, source, target, from } = event;
        const team = source ? this.bodies.get(source)?.unit.team : null;
        const shot = newShot(flying.get(id)?.ability ?? ability, team, from);
        shots.set(id, Object.assign(shot, { target }));
      }
      if (is(event, "bounced") || is(event, "spent")) pass(event.id, event.at);
    }
    for (const { id, ability, team, at } of projectiles) {
      if (shots.get(id)?.isOver ?? true) shots.set(id, newShot(ability, team, at));
      pass(id, at);
    }
    for (const [id, shot] of shots) {
      if (shot.isOver) continue;
      shot.isOver = !flying.has(Number(id));
      const target = shot.isOver ? this.bodies.get(shot.target ?? "") : undefined;
      const places = target ? [target.destination] : stops.get(id);
      const duration = target ? Math.min(this.tickMs, 250) : this.tickMs;
      if (places && (now === this.#arrivedAt || shot.isOver)) shot.fly(places, now, duration);
      if (target) this.landing.set(target.unit.name, duration);
    }
    for (const { ability, target } of events.filter((event) => is(event, "damage"))) {
      const isShot = catalogue.get("ability", ability).delivery?.type === "projectile";
      if (isShot) this.landing.set(target, this.tickMs);
    }
  }
}
