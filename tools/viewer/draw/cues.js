// What each event looks like.

/** @import { Events, GameEvent, Look, Point } from "../match/protocol.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Flourish } from "./flourishes.js" */
/** @import { Scene } from "./scene.js" */
import { plainValue } from "../match/catalogue.js";
import { is, isListed, lacksPlace, textOf } from "../match/events.js";
import { figure, words } from "../panels/words.js";
import { beamRim } from "./beam.js";
import { GOLD, WHITE, shade } from "./colour.js";
import * as draw from "./flourishes.js";
import { shapeNamed } from "./shapes.js";
import { Shot } from "./shots.js";
import { angleOf, clamp, distance } from "./space.js";
import { costumeOf, fall } from "./sprites/costumes.js";
import { impact } from "./sprites/props.js";

/** @type {Colour} */
const HEALING = [110, 240, 160];
/** @type {Colour} */
const QUIET = [190, 200, 218];

/**
 * One event, with what is needed to show it.
 * @template {GameEvent} Event
 */
class Cue {
  /**
   * @param {Scene} scene
   * @param {Event} event
   * @param {number} now
   */
  constructor(scene, event, now) {
    this.scene = scene;
    this.event = event;
    this.now = now;
    this.actor = scene.bodies.get(textOf(event, "source") || textOf(event, "unit"));
    this.target = scene.bodies.get(textOf(event, "target"));
    this.ability = scene.catalogue.get("ability", textOf(event, "ability"));
    /** @type {Look} */
    this.look = this.ability.look ?? {};
    this.colour = scene.catalogue.colour(this.look, this.actor?.unit.team);
    this.grain = scene.catalogue.space.grain;
  }

  /** @param {Point} point */
  place(point) {
    return this.scene.catalogue.space.place(point);
  }

  /** @type {(paint: Flourish, duration: number, delay?: number, onFloor?: boolean) => void} */
  play(paint, duration, delay = 0, onFloor = false) {
    this.scene.effects.add({
      paint,
      duration,
      start: this.now + delay,
      onFloor,
      tick: this.scene.tick,
    });
  }

  /** @type {(text: string, place: Point, colour: Colour, size: number, delay?: number) => void} */
  say(text, place, colour, size, delay = 0) {
    const { event, now } = this;
    this.scene.effects.say({ text, place, colour, size, start: now + delay, event });
  }

  /**
   * Has the actor's sprite deal its blow.
   * @param {boolean} mayWait Whether what the blow does can be shown later.
   * @returns {number} How long until it lands.
   */
  swing(mayWait) {
    const { actor, target, scene, now } = this;
    const costume = actor && costumeOf(scene.catalogue, actor);
    if (!actor || !costume) return 0;
    const turretOnly = costume.layers.some(({ sprite }) => sprite.aims);
    if (target) actor.face(target.destination, turretOnly);
    return actor.acting.swing(costume.figures, scene.tick, now, mayWait);
  }

  /**
   * Plays the `impact` of the event's ability, or of a type of unit.
   * @param {Point} place
   * @param {number} size
   * @param {number} delay
   * @param {string} [type]
   * @returns {boolean} Whether there is one.
   */
  burst(place, size, delay, type) {
    const { catalogue } = this.scene;
    const name = type ?? textOf(this.event, "ability");
    const figure = catalogue.sprite(type ? "unit" : "ability", name, "impact");
    if (figure) this.play(...impact(catalogue, figure, place, size, this.colour), delay);
    return Boolean(figure);
  }

  /**
   * Shows how the actor reached the target, where no projectile of the match did.
   * @param {Look} look
   * @param {string | null} ability That whose look it is.
   */
  strike(look, ability) {
    const { actor, target, scene } = this;
    if (!actor || !target || actor === target) return;
    const [from, to] = [actor.destination, target.destination];
    const colour = scene.catalogue.colour(look, actor.unit.team);
    const wait = this.swing(true);
    if (wait > 0) scene.landing.set(target.unit.name, wait);
    const hasSprite = scene.catalogue.sprite("ability", ability);
    if (look.shape === "beam" && !hasSprite) {
      this.play(draw.streak(from, to, colour, 0.1), 300, wait);
    } else if (look.shape === "lightning" && !hasSprite) {
      this.play(draw.lightning(from, to, colour), 320, wait);
    } else if (hasSprite || (look.shape && look.shape !== "ring")) {
      const flight = clamp((distance(from, to) / this.grain) * 40, 110, 300);
      const shot = new Shot(look, colour, from, this.now + wait, ability);
      shot.fly([to], this.now + wait, flight);
      shot.isOver = true;
      scene.shots.set(Symbol(), shot);
      scene.landing.set(target.unit.name, wait + flight);
    } else if (distance(from, to) < 1.5 * this.grain && !scene.isCrowded) {
      if (wait === 0) actor.lunge(this.now);
      this.play(draw.slash(from, to), 260, wait);
    }
  }

  /** Shows the blow behind a hit or a miss, and returns how long it takes to land. */
  blow() {
    const { scene, event, ability, look } = this;
    const isInstant = (ability.delivery?.type ?? "instant") === "instant" && !ability.channel;
    // A look with `art` is drawn only when an event names that art.
    const target = textOf(event, "target");
    const name = textOf(event, "ability");
    if (name && isInstant && !scene.landing.has(target)) {
      this.strike(look.art ? {} : look, look.art ? null : name);
    } else if (name && isInstant && this.actor !== this.target) {
      this.swing(true);
    }
    return scene.landing.get(target) ?? 0;
  }
}

/** @type {{[Name in keyof Events]?: (cue: Cue<Events[Name]>) => void}} */
const CUES = {
  used(cue) {
    const { actor, event, ability, scene, colour } = cue;
    if (!actor) return;
    const hasTurret =
      costumeOf(scene.catalogue, actor)?.layers.some(({ sprite }) => sprite.aims) ??
      Boolean(shapeNamed(scene.catalogue.look("unit", actor.unit.type).shape).turret);
    if (ability.reach && event.at) actor.face(cue.place(event.at), hasTurret);
    const channel = Boolean(ability.channel);
    if (channel || ability.windup) {
      const ticks = plainValue(channel ? ability.channel.duration : ability.windup, actor.unit);
      const until = channel && !ticks ? undefined : event.tick + (ticks ?? 1) - 1;
      actor.effort = { from: event.tick, until, target: event.target, colour, channel };
      const isAttack = until !== undefined && !channel && scene.catalogue.harms(event.ability);
      actor.acting.windup = isAttack ? { from: event.tick, until } : null;
    }
    const [bearing, { range, width = 2 }] = [event.args?.bearing, ability.data ?? {}];
    if (cue.look.shape === "beam" && [bearing, range, width].every(Number.isFinite)) {
      const from = actor.destination;
      const rim = beamRim(scene.catalogue, from, angleOf(bearing), (width * Math.PI) / 180, range);
      cue.play(draw.sweep(from, rim, colour), Math.min(380, scene.tickMs * 10), 0, true);
    }
  },
  interrupted: ({ actor }) => actor && (actor.effort = null),
  channel_ended: ({ actor }) => actor && (actor.effort = null),

  refused(cue) {
    const { actor, event, scene } = cue;
    if (actor && scene.isOwn(actor.unit)) cue.say(words(event.reason), actor.place, GOLD, 0.7);
  },

  moved(cue) {
    const { event, grain } = cue;
    if (event.reason === "drive" || cue.scene.isCrowded) return;
    const [from, to] = [cue.place(event.from), cue.place(event.to)];
    if (event.reason === "push") cue.play(draw.skid(from, to, cue.colour), 2600, 0, true);
    else if (event.reason === "teleport") {
      for (const end of [from, to]) cue.play(draw.ripple(end, cue.colour, 0.8 * grain), 400);
    } else if (distance(from, to) > 1.5 * grain) {
      cue.play(draw.streak(from, to, cue.colour, 0.16), 420, 0, true);
    }
  },
  stopped(cue) {
    if (cue.event.reason === "step") return;
    cue.play(draw.sparks(cue.place(cue.event.at), GOLD, 10, 0.9), 380, cue.scene.tickMs);
  },

  launched(cue) {
    const { event, colour } = cue;
    cue.swing(false);
    cue.play(draw.sparks(cue.place(event.from), colour, 0, 0.8), 200);
    if (event.id != null || !event.to) return;
    const [from, to] = [cue.place(event.from), cue.place(event.to)];
    const isJagged = cue.look.shape === "lightning";
    cue.play(isJagged ? draw.lightning(from, to, colour) : draw.streak(from, to, colour, 0.1), 320);
  },
  bounced(cue) {
    cue.play(draw.sparks(cue.place(cue.event.at), cue.colour, 8, 0.7), 320, cue.scene.tickMs);
  },
  spent(cue) {
    if (cue.event.reason !== "wall") return;
    if (cue.burst(cue.place(cue.event.at), cue.grain, cue.scene.tickMs)) return;
    cue.play(draw.sparks(cue.place(cue.event.at), cue.colour, 6, 0.6), 300, cue.scene.tickMs);
  },
  area_added(cue) {
    const { actor, colour } = cue;
    if (actor) cue.play(draw.lob(actor.destination, cue.place(cue.event.at), colour), 420);
  },
  area_struck(cue) {
    const { event, colour, ability, scene } = cue;
    const at = cue.place(event.at);
    const radius = plainValue(ability.delivery?.radius, cue.actor?.unit) ?? cue.grain;
    if (ability.delivery?.interval < 3) return;
    if (cue.burst(at, 2 * radius + (scene.catalogue.space.isPlane ? 0 : 1), 0)) return;
    if (cue.look.shape === "ring" || !event.cells?.length) {
      const reach = radius + (scene.catalogue.space.isPlane ? 0 : 0.8);
      cue.play(draw.ripple(at, colour, reach), 480);
      cue.play(draw.ripple(at, colour, reach * 0.7), 420, 80);
    } else {
      cue.play(draw.flash(event.cells, colour), 480, 0, true);
      cue.play(draw.sparks(at, colour, 16, (radius + 0.8) / cue.grain), 480);
    }
  },

  damage(cue) {
    const { target, event } = cue;
    if (!target) return;
    const delay = cue.blow();
    if (event.amount === null) return void (target.struckAt = cue.now + delay);
    const share = event.amount / (target.unit.max?.hp ?? 100);
    const colour = event.amount > 0 ? shade(GOLD, 0.55 - clamp(share * 3) * 0.55) : QUIET;
    cue.say(figure(event.amount), target.destination, colour, 0.9 + clamp(share) * 0.6, delay);
    if (event.amount <= 0) return;
    target.struckAt = cue.now + delay;
    const isArea = cue.ability.delivery?.type === "area";
    if (!isArea && cue.burst(target.destination, cue.scene.catalogue.space.isPlane ? 2 : 1, delay))
      return;
    if (!cue.scene.isCrowded)
      cue.play(draw.sparks(target.destination, cue.colour, 9, 0.9), 380, delay);
  },
  missed(cue) {
    if (cue.event.reason !== "roll" || !cue.target) return;
    cue.say("miss", cue.target.destination, QUIET, 0.7, cue.blow());
  },
  healed(cue) {
    const { target, event } = cue;
    if (!target || event.amount <= 0) return;
    // A trickle comes too often for rings and numbers.
    if (event.amount < 1) return cue.play(draw.sparks(target.destination, HEALING, 2, 0.6), 300);
    cue.play(draw.ripple(target.destination, HEALING, 0.7 * cue.grain), 450);
    cue.say(`+${figure(event.amount)}`, target.destination, HEALING, 0.9);
  },
  transformed(cue) {
    const { actor, event, grain } = cue;
    if (!actor?.unit.team) return;
    cue.play(draw.ripple(actor.destination, GOLD, grain), 600);
    cue.say(cue.scene.catalogue.name("unit", event.to), actor.destination, GOLD, 0.7);
  },

  terrain_changed(cue) {
    cue.play(draw.flash([cue.event.at], QUIET), 480, 0, true);
  },

  spawned(cue) {
    const colour = cue.scene.catalogue.teamColour(cue.event.team);
    cue.play(draw.ripple(cue.place(cue.event.at), colour, cue.grain), 600);
  },
  died(cue) {
    const { scene, event } = cue;
    const body = scene.bodies.get(event.unit);
    if (!body) return;
    const [at, colour] = [body.destination, scene.catalogue.teamColour(body.unit.team)];
    const delay = scene.landing.get(event.unit) ?? 0;
    const costume = costumeOf(scene.catalogue, body);
    if (costume) cue.play(...fall(scene, body, costume, delay), 0, true);
    const hasImpact = cue.burst(at, costume?.size ?? cue.grain, delay, body.unit.type);
    if (hasImpact || costume?.sprite.reels.dying) return;
    cue.play(draw.blast(at, colour), 600, delay);
    if (scene.isCrowded) return;
    cue.play(draw.sparks(at, colour, 22, 1.7), 700, delay);
    cue.play(draw.ripple(at, WHITE, 1.3 * cue.grain), 500, delay);
    cue.play(draw.scorch(at, colour), 5000, delay, true);
  },
};

/** @type {<Name extends keyof Events>(name: Name, cue: Cue<Events[Name]>) => void} */
const playCue = (name, cue) => CUES[name]?.(cue);

/**
 * @param {Scene} scene
 * @param {GameEvent[]} events One tick's.
 * @param {number} now
 */
export function playCues(scene, events, now) {
  // These go first, so that the damage which they carry waits for them to land.
  for (const event of events) {
    const art = textOf(event, "art");
    const look = art && scene.catalogue.lookOfArt(art);
    if (look) new Cue(scene, event, now).strike({ shape: "orb", ...look }, null);
    else if (art) scene.landing.set(textOf(event, "target"), 0);
  }
  for (const event of events) {
    if (scene.isCrowded && (is(event, "used") || is(event, "moved"))) continue;
    if (lacksPlace(event)) continue;
    if (isListed(event, CUES)) playCue(event.event, new Cue(scene, event, now));
  }
}
