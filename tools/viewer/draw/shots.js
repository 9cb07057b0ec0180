// Shots in flight, with their trails.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Look, Point } from "../match/protocol.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Colour } from "./colour.js" */
import { INK, WHITE, shade } from "./colour.js";
import { picture, shapeNamed } from "./shapes.js";
import { angleTo, between, clamp, distance, polar } from "./space.js";
import { idlePose } from "./sprites/reels.js";
import { paintPose } from "./sprites/stamps.js";

const TRAIL_MS = 240;
const TRAIL_STEPS = 8;
/** The longest trail, in grains. */
const TRAIL_REACH = 3;

export class Shot {
  /** @type {{place: Point, time: number}[]} Where it has been and is going, in order. */
  #course;
  /** It has reached its end, or gone out of sight. */
  isOver = false;
  /** @type {string | null} The unit that it homes on. */
  target = null;

  /**
   * @param {Look} look
   * @param {Colour} colour
   * @param {Point} place
   * @param {number} now When it leaves.
   * @param {string | null} ability
   */
  constructor(look, colour, place, now, ability) {
    this.ability = ability;
    this.leavesAt = now;
    this.look = look;
    this.colour = colour;
    this.#course = [{ place, time: now }];
  }

  /** When it gets to the last place that it was sent to. */
  get arrival() {
    return this.#course[this.#course.length - 1].time;
  }

  /**
   * @param {Point[]} places It passes through each, from wherever it is now.
   * @param {number} now
   * @param {number} duration
   */
  fly(places, now, duration) {
    const flown = this.#course.filter(({ time }) => time < now).slice(-TRAIL_STEPS);
    const legs = places.map((place, index) => ({
      place,
      time: now + (duration * (index + 1)) / places.length,
    }));
    this.#course = [...flown, { place: this.#at(now), time: now }, ...legs];
  }

  /** @param {number} now */
  isGone(now) {
    return this.isOver && now > this.arrival + TRAIL_MS;
  }

  /**
   * @param {Brush} brush
   * @param {Catalogue} catalogue
   * @param {number} now
   */
  paint(brush, catalogue, now) {
    if (now < this.leavesAt) return;
    const { look, colour } = this;
    // A shot that waits for the next tick keeps its trail, which shows where it is heading.
    const time = this.isOver ? now : Math.min(now, this.arrival);
    const head = this.#at(time);
    if (!brush.camera.shows(brush.camera.screen(head), brush.grain * TRAIL_REACH)) return;
    const radius = Math.max(Math.abs(look.size ?? 0.3 * brush.space.grain) / 2, 3 / brush.scale);
    const figure = catalogue.sprite("ability", this.ability);
    const isArrow = look.shape === "arrow";
    const width = radius * brush.scale * (isArrow || figure ? 0.45 : 1.5);
    const reach = TRAIL_REACH * brush.space.grain;
    let [last, length, angle] = [head, 0, NaN];
    for (let step = 1; step <= TRAIL_STEPS && length < reach; step++) {
      const earlier = this.#at(time - (TRAIL_MS * step) / TRAIL_STEPS);
      if (distance(earlier, last) === 0) continue;
      const place = between(last, earlier, clamp((reach - length) / distance(earlier, last)));
      const fade = 1 - Math.max(step / (TRAIL_STEPS + 1), length / reach);
      if (Number.isNaN(angle)) angle = angleTo(place, last);
      brush.begin().line([last, place]);
      brush.stroke(colour, Math.max(1, width * fade), fade * 0.55);
      length += distance(place, last);
      last = place;
    }
    if (this.isOver && now >= this.arrival) return;
    const pixels = radius * brush.scale;
    const glow = look.glow ?? (isArrow || figure ? 0 : 0.4);
    if (glow > 0) brush.glow(head, pixels * (3.5 + 4 * glow), colour, 0.45 + glow * 0.55);
    if (figure) {
      const side = Math.max(8, Math.abs(look.size ?? 0.6 * brush.space.grain) * brush.scale);
      const next = this.#course[this.#course.length - 1].place;
      const heading = Number.isNaN(angle) ? angleTo(head, next) : angle;
      const pose = idlePose(figure, now - this.leavesAt, side, heading, colour);
      // A picture that does not say which way it points is taken to point right.
      if (figure.faces === null && !figure.flips) pose.angle = heading;
      paintPose(brush.ctx, catalogue, pose, ...brush.camera.screen(head));
    } else if (isArrow) {
      paintArrow(brush, head, angle || 0, Math.max(radius, 6 / brush.scale), colour);
    } else if (!look.shape || look.shape === "orb") {
      brush.begin().arc(head, radius).fill(shade(colour, 0.2));
      brush.begin().arc(head, radius * 0.6);
      brush.fill(WHITE, 0.9);
    } else {
      const { parts, turns } = shapeNamed(look.shape);
      brush.stamp(picture(parts, colour, pixels), head, pixels, turns ? angle || 0 : time / 60);
    }
  }

  /** @param {number} time */
  #at(time) {
    const next = this.#course.findIndex((stop) => stop.time > time);
    if (next <= 0) return this.#course[next === 0 ? 0 : this.#course.length - 1].place;
    const [from, to] = [this.#course[next - 1], this.#course[next]];
    return between(from.place, to.place, clamp((time - from.time) / (to.time - from.time)));
  }
}

/** @type {(brush: Brush, middle: Point, angle: number, half: number, colour: Colour) => void} */
function paintArrow(brush, middle, angle, half, colour) {
  const [tip, tail] = [polar(middle, angle, half * 1.1), polar(middle, angle, -half)];
  const barbs = (/** @type {Point} */ point) => [
    polar(point, angle + 2.65, half * 0.55),
    point,
    polar(point, angle - 2.65, half * 0.55),
  ];
  const width = Math.max(1.5, half * brush.scale * 0.16);
  brush.begin().line([tail, tip]);
  brush.line(barbs(polar(tail, angle, half * 0.2)));
  brush.stroke(INK, width + 2, 0.5).stroke(shade(colour, 0.15), width);
  brush.begin().polygon(barbs(tip)).fill(shade(colour, 0.7)).stroke(shade(colour, 0.7), 1);
}
