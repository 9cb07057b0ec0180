// The pictures that `look.shape` names. Each has a radius of about 1, and faces east.

/** @import { Colour } from "./colour.js" */
import { sprite } from "./brush.js";
import { INK, WHITE, css, shade } from "./colour.js";

/**
 * A path in SVG's notation, and its paint: a shade of the thing's colour, or a colour of its own.
 * @typedef {[string, number | Colour]} Part
 */

/**
 * @typedef {object} Shape
 * @property {Part[]} parts
 * @property {boolean} [turns] It faces the way that its unit does, and carries no icon.
 * @property {Part[]} [turret] What turns toward its target, or with its mounts.
 */

/** @type {(x: number, y: number, rx: number, ry?: number) => string} */
const oval = (x, y, rx, ry = rx) =>
  `M${x - rx} ${y}a${rx} ${ry} 0 1 0 ${2 * rx} 0a${rx} ${ry} 0 1 0 ${-2 * rx} 0`;

/** @type {(x: number, y: number, width: number, height: number, round?: number) => string} */
const box = (x, y, width, height, round = 0.08) => {
  const [w, h, turn] = [width - 2 * round, height - 2 * round, `a${round} ${round} 0 0 1`];
  const top = `M${x + round} ${y}h${w}${turn} ${round} ${round}v${h}${turn} ${-round} ${round}`;
  return `${top}h${-w}${turn} ${-round} ${-round}v${-h}${turn} ${round} ${-round}z`;
};

/** @type {(corners: number, inner?: number, outer?: number) => string} A corner points up. */
const regular = (corners, inner = 1, outer = 1) => {
  const points = Array.from({ length: corners }, (_, index) => {
    const [angle, radius] = [(2 * Math.PI * index) / corners, index % 2 ? inner : outer];
    return `${Math.sin(angle) * radius} ${-Math.cos(angle) * radius}`;
  });
  return `M${points.join("L")}z`;
};

/** @type {(part: (side: number) => string) => string} */
const both = (part) => part(1) + part(-1);
/** @type {(path: string) => Shape} */
const plain = (path) => ({ parts: [[path, 0]] });

/** @type {Colour} */
const IRON = [52, 58, 72];
/** @type {Colour} */
const BONE = [240, 228, 200];
/** @type {Colour} */
const SKIN = [236, 196, 154];
/** @type {Colour} */
const WOOD = [140, 98, 58];

/** @type {(length: number) => Part[]} */
const gun = (length) => [
  [box(0, -0.11, length, 0.22, 0.03), [190, 198, 212]],
  [box(length - 0.2, -0.15, 0.24, 0.3, 0.04), IRON],
  [oval(-0.04, 0, 0.46, 0.42), 0.22],
];
export const TURRET = gun(1.3);

/** @type {Record<string, Shape>} */
const SHAPES = {
  circle: plain(oval(0, 0, 0.95)),
  square: plain(box(-0.85, -0.85, 1.7, 1.7, 0.24)),
  triangle: plain(regular(3, 1.25, 1.25)),
  diamond: plain(regular(4, 1.15, 1.15)),
  hexagon: plain(regular(6, 1.05, 1.05)),
  star: plain(regular(10, 0.66, 1.2)),
  cross: plain("M-.38-1h.76v.62H1v.76H.38V1h-.76V.38H-1v-.76h.62z"),
  ring: plain(`${oval(0, 0, 1)}M-.62 0a.62 .62 0 1 1 1.24 0a.62 .62 0 1 1-1.24 0`),
  orb: {
    parts: [
      [oval(0, 0, 0.95), 0.15],
      [oval(0, 0, 0.55), 0.8],
    ],
  },
  arrow: { turns: true, parts: [["M1.1 0L-.85 .8L-.45 0L-.85-.8z", 0]] },
  drone: {
    turns: true,
    parts: [
      [both((s) => `M1.15 ${s * 0.42}L.1 ${s}L-.95 ${s * 0.8}L-.4 ${s * 0.3}z`), -0.3],
      [oval(0, 0, 0.78), 0],
      [oval(0.18, 0, 0.44, 0.5), IRON],
      [oval(0.3, 0, 0.22, 0.28), 0.85],
    ],
  },
  figure: {
    turns: true,
    parts: [
      ["M-.1-.7Q-1.05-.8-1 0Q-1.05 .8-.1 .7z", -0.35],
      [both((s) => oval(0.42, s * 0.64, 0.2)), SKIN],
      [oval(-0.08, 0, 0.52, 0.88), 0],
      [oval(0.06, 0, 0.42), SKIN],
      ["M.2-.42A.45 .45 0 1 0 .2 .42Q.02 0 .2-.42z", 0.3],
    ],
  },
  beast: {
    turns: true,
    parts: [
      [both((s) => oval(0.3, s * 0.76, 0.3, 0.22) + oval(-0.55, s * 0.66, 0.26, 0.2)), -0.35],
      [oval(-0.2, 0, 0.8, 0.72), 0],
      [both((s) => `M.3 ${s * 0.3}Q.6 ${s * 0.95} 1.25 ${s * 0.55}Q.75 ${s * 0.55} .7 0z`), BONE],
      [oval(0.48, 0, 0.46, 0.42), 0.15],
      [both((s) => oval(0.68, s * 0.18, 0.08)), INK],
    ],
  },
  tank: {
    turns: true,
    turret: TURRET,
    parts: [
      [both((s) => box(-1, s * 0.64 - 0.22, 2, 0.44, 0.14)), IRON],
      ["M-.88-.58H.68L.92-.34V.34L.68 .58H-.88z", -0.08],
      [box(-0.8, -0.34, 0.2, 0.68, 0.03), -0.45],
    ],
  },
  car: {
    turns: true,
    turret: gun(1.05),
    parts: [
      [both((s) => [-0.88, 0.28].map((x) => box(x, s * 0.7 - 0.2, 0.6, 0.4)).join("")), IRON],
      ["M-1-.56H.55L1.08-.3V.3L.55 .56H-1z", -0.05],
    ],
  },
  cannon: {
    turns: true,
    parts: [
      [both((s) => `M0 0L-1.1 ${s * 0.5}L-1 ${s * 0.74}L.1 ${s * 0.25}z`), -0.3],
      [both((s) => box(-0.35, s * 0.66 - 0.17, 0.8, 0.34)), IRON],
      [box(-0.45, -0.48, 0.95, 0.96, 0.16), 0],
      ...gun(1.4).slice(0, 2),
    ],
  },
  jet: {
    turns: true,
    parts: [
      ["M.5 0L-.42 1.1H-.66L-.45 .2L-1.05 .52L-.95 0L-1.05-.52L-.45-.2L-.66-1.1H-.42z", -0.1],
      ["M1.3 0Q.5 .34-.95 .16V-.16Q.5-.34 1.3 0z", 0.2],
      [oval(0.48, 0, 0.26, 0.1), IRON],
    ],
  },
};

/** @type {Record<string, Part[]>} What an equipped item puts in its unit's hands. */
const HELD = {
  blade: [
    ["M.5 .52L1.2 .12L1.45 .1L1.32 .3L.62 .72z", 0.15],
    ["M.42 .38L.52 .33L.8 .82L.7 .87z", [214, 170, 72]],
  ],
  bow: [
    ["M.5-.98L.53 .98H.5z", BONE],
    ["M.45-1Q1.75 0 .45 1Q1.3 0 .45-1z", 0.1],
  ],
  staff: [
    ["M-.4 .82L1.05 .42L1.09 .56L-.36 .96z", WOOD],
    [oval(1.12, 0.47, 0.25), 0.2],
  ],
  shield: [["M.05-1.02Q.85-1.05 1.02-.2L.72-.14Q.55-.66 .02-.72z", 0]],
};

/** @param {string | undefined} name An unknown one is a circle. */
export const shapeNamed = (name) =>
  name && Object.hasOwn(SHAPES, name) ? SHAPES[name] : SHAPES.circle;

/** @param {string | undefined} name */
export const heldNamed = (name) => (name && Object.hasOwn(HELD, name) ? HELD[name] : undefined);

/** @type {Map<Part[], number>} */
const numbers = new Map();

/**
 * @param {Part[]} parts
 * @param {Colour} colour
 * @param {number} radius In pixels.
 */
export function picture(parts, colour, radius) {
  if (!numbers.has(parts)) numbers.set(parts, numbers.size);
  return sprite(`${numbers.get(parts)} ${colour}`, radius, (ctx) => {
    for (const [outline, paint] of parts) {
      const path = new Path2D(outline);
      const tone = typeof paint === "number" ? shade(colour, paint) : paint;
      const light = ctx.createRadialGradient(-0.1, -0.3, 0.1, 0, 0, 1.25);
      light.addColorStop(0, css(shade(tone, 0.22)));
      light.addColorStop(0.55, css(tone));
      light.addColorStop(1, css(shade(tone, -0.3)));
      ctx.lineWidth = 0.15;
      ctx.strokeStyle = css(INK, 0.85);
      ctx.stroke(path);
      ctx.fillStyle = light;
      ctx.fill(path);
      ctx.lineWidth = 0.035;
      ctx.strokeStyle = css(WHITE, 0.25);
      ctx.stroke(path);
    }
  });
}
