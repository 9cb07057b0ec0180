// Short animations. Each is a function of how far through its life it is, from 0 to 1.

/** @import { Point } from "../match/protocol.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Colour } from "./colour.js" */
import { INK, WHITE, css, shade } from "./colour.js";
import { angleTo, between, distance, polar } from "./space.js";

/** @typedef {(brush: Brush, part: number) => void} Flourish */

/** @type {(part: number) => number} Fast, and then slow. */
export const eased = (part) => 1 - (1 - part) ** 3;

/** @type {(at: Point, colour: Colour, count: number, reach: number) => Flourish} In grains. */
export function sparks(at, colour, count, reach) {
  const rays = Array.from({ length: count }, () => [Math.random() * 7, 0.4 + Math.random() * 0.6]);
  return (brush, part) => {
    const far = reach * brush.space.grain;
    brush.glow(at, brush.grain * reach * 1.3, shade(colour, 0.3), (1 - part) ** 2);
    brush.begin();
    for (const [angle, speed] of rays) {
      const along = (/** @type {number} */ share) => polar(at, angle, share * speed * far);
      brush.line([along(eased(part * 0.6) * (0.6 + 0.6 * part)), along(eased(part) * 1.12)]);
    }
    brush.stroke(shade(colour, 0.55), Math.max(1.25, brush.grain * 0.06 * (1 - part)), 1 - part);
  };
}

/** @type {(at: Point, colour: Colour, radius: number) => Flourish} */
export const ripple = (at, colour, radius) => (brush, part) => {
  brush.begin().arc(at, radius * (0.2 + 0.8 * eased(part)));
  brush.fill(colour, 0.16 * (1 - part));
  brush.neon(colour, 1 + Math.min(4, brush.grain * 0.08) * (1 - part), 1 - part ** 2);
};

/** @type {(cells: Point[], colour: Colour) => Flourish} */
export const flash = (cells, colour) => (brush, part) => {
  brush.begin().cells(cells);
  brush.fill(shade(colour, 0.75 * (1 - part)), 0.75 * (1 - part) ** 2);
  brush.begin().outline(cells);
  brush.neon(colour, 2, 1 - part);
};

/** @type {(from: Point, to: Point, colour: Colour, width: number) => Flourish} In grains. */
export const streak = (from, to, colour, width) => (brush, part) => {
  brush.begin().line([from, to]);
  brush.neon(colour, Math.max(1, brush.grain * width * (1 - part)), 1 - part);
};

/** @type {(from: Point, to: Point, colour: Colour) => Flourish} */
export function lightning(from, to, colour) {
  const joints = Math.min(24, Math.ceil(distance(from, to) * 2.5) + 1);
  const kinks = Array.from({ length: joints - 1 }, () => Math.random() - 0.5);
  const across = angleTo(from, to) + Math.PI / 2;
  return (brush, part) => {
    const bends = kinks.map((kink, index) =>
      polar(between(from, to, (index + 1) / joints), across, kink * 0.55 * brush.space.grain),
    );
    brush.begin().line([from, ...bends, to]);
    brush.neon(colour, 2.5 - part, 1 - part ** 2);
  };
}

/** @type {(from: Point, to: Point, colour: Colour) => Flourish} A throw that arcs over. */
export const lob = (from, to, colour) => (brush, part) => {
  const along = (/** @type {number} */ share) =>
    polar(between(from, to, share), -Math.PI / 2, distance(from, to) * share * (1 - share) * 0.7);
  const head = Math.min(1, part * 1.6);
  const arc = Array.from({ length: 9 }, (_, step) => along(part + ((head - part) * step) / 8));
  brush.begin().line(arc);
  brush.neon(colour, 1.5, 0.9 * (1 - part));
  brush.glow(along(head), brush.grain * 0.7, shade(colour, 0.4), 1 - part);
};

/** @type {(from: Point, to: Point) => Flourish} */
export const slash = (from, to) => (brush, part) => {
  const start = angleTo(from, to) - 0.8;
  brush.begin().arc(from, distance(from, to) * 0.8, start + part * 1.2, 1.6 * eased(part) - part);
  brush.neon([220, 230, 255], Math.max(1, brush.grain * 0.07 * (1 - part)), 1 - part);
};

/** @type {(from: Point, to: Point, colour: Colour) => Flourish} Marks left on the floor. */
export const skid = (from, to, colour) => (brush, part) => {
  const across = angleTo(from, to) + Math.PI / 2;
  brush.begin();
  for (const side of [-0.16, 0.16]) {
    brush.line([from, to].map((end) => polar(end, across, side * brush.space.grain)));
  }
  brush.stroke(INK, brush.grain * 0.14, 0.6 * (1 - part));
  brush.stroke(colour, brush.grain * 0.05, 0.7 * (1 - part));
};

/** @type {(at: Point, colour: Colour) => Flourish} */
export const scorch = (at, colour) => (brush, part) => {
  brush.glow(at, brush.grain * 0.9, INK, 1.3 * (1 - part));
  brush.begin();
  for (const angle of [Math.PI / 4, -Math.PI / 4]) {
    brush.line([-0.2, 0.2].map((reach) => polar(at, angle, reach * brush.space.grain)));
  }
  brush.stroke(colour, brush.grain * 0.08, 0.55 * (1 - part));
};

/** @type {(at: Point, rim: Point[], colour: Colour) => Flourish} */
export const sweep = (at, rim, colour) => (brush, part) => {
  const [x, y] = brush.camera.screen(at);
  const reach = Math.max(...rim.map((end) => distance(at, end))) * brush.scale;
  const fade = brush.ctx.createRadialGradient(x, y, 0, x, y, reach);
  fade.addColorStop(0, css(colour, 0.2 * (1 - part)));
  fade.addColorStop(1, css(colour, 0.035 * (1 - part)));
  brush.begin().polygon([at, ...rim]);
  brush.ctx.fillStyle = fade;
  brush.ctx.fill();
  brush.stroke(colour, 1, 0.16 * (1 - part) ** 2);
};

/** @type {(at: Point, colour: Colour) => Flourish} */
export const blast = (at, colour) => (brush, part) => {
  brush.glow(at, brush.grain * (1.2 + 1.6 * eased(part)), colour, 1.2 * (1 - part));
  brush.glow(at, brush.grain * 1.2 * (1 - part), WHITE, 1.4 * (1 - part));
};
