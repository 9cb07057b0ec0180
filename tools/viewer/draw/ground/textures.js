// What a terrain's `look.shape` paints on each of its cells.

/** @import { Point } from "../../match/protocol.js" */
/** @import { Brush } from "../brush.js" */
/** @import { Colour } from "../colour.js" */
import { INK, WHITE, shade } from "../colour.js";
import { polar } from "../space.js";

/**
 * `chance` gives the same number from 0 to 1 whenever a cell asks with the same salt.
 * @typedef {(brush: Brush, centre: Point, colour: Colour, chance: (salt: number) => number) => void} Texture
 */

/** @type {(centre: Point, ...offsets: number[]) => Point[]} Pairs of offsets, as places. */
const around = ([x, y], ...offsets) =>
  offsets.flatMap((dx, i) => (i % 2 ? [] : [/** @type {Point} */ ([x + dx, y + offsets[i + 1]])]));

/** @type {Texture} */
function tiles(brush, centre, colour, chance) {
  brush.begin().cell(centre, 0.9);
  brush.fill(shade(colour, 0.02 + chance(1) * 0.025));
  if (chance(2) > 0.9) brush.begin().cell(centre, 0.5).stroke(WHITE, 1, 0.035);
}

/** @type {Texture} */
function grass(brush, centre, colour, chance) {
  for (let tuft = 0; tuft < 3; tuft++) {
    if (chance(tuft) > 0.42) continue;
    const root = polar(centre, chance(tuft + 3) * 7, 0.1 + chance(tuft + 6) * 0.26);
    brush.begin().line(around(root, -0.06, -0.08, -0.02, 0));
    brush.line(around(root, 0, -0.12, 0.01, 0)).line(around(root, 0.08, -0.07, 0.04, 0));
    brush.stroke(shade(colour, tuft ? 0.2 : -0.28), brush.scale * 0.028, 0.75);
  }
  if (chance(9) > 0.94) {
    brush.begin().arc(polar(centre, chance(10) * 7, 0.25), 0.035);
    brush.fill(chance(11) > 0.5 ? [250, 225, 130] : [235, 235, 245], 0.75);
  }
}

/** @type {Texture} */
function water(brush, centre, colour, chance) {
  brush.begin();
  for (const row of [-0.16, 0.14]) {
    const [start] = around(centre, -0.32 + chance(row > 0 ? 1 : 2) * 0.26, row);
    brush.line(around(start, 0, 0, 0.09, -0.04, 0.18, 0, 0.27, -0.04, 0.36, 0));
  }
  brush.stroke(shade(colour, 0.5), brush.scale * 0.03, 0.5);
}

/** @type {Texture} */
function trees(brush, centre, colour, chance) {
  const roots = around(centre, 0.02, -0.12, -0.22, 0.2, 0.22, 0.26);
  roots.forEach((root, index) => {
    const size = 0.85 + chance(index) * 0.35;
    const sized = (/** @type {number[]} */ ...offsets) =>
      around(root, ...offsets.map((offset) => offset * size));
    brush.glow(sized(0.06, 0.04)[0], brush.scale * 0.32, INK, 0.8);
    for (const lift of [0, -0.14]) {
      const half = 0.19 + lift / 3;
      brush.begin().polygon(sized(-half, lift + 0.04, 0, lift - 0.27, half, lift + 0.04));
      brush.fill(shade(colour, -0.25 - lift));
      brush.begin().polygon(sized(-half, lift + 0.04, 0, lift - 0.27, 0, lift + 0.04));
      brush.fill(shade(colour, 0.08 - lift));
    }
  });
}

/** @type {Texture} */
function peaks(brush, centre, colour, chance) {
  const top = -0.44 - chance(1) * 0.12;
  for (const [dx, dy, size] of [
    [-0.06, 0.22, 1],
    [0.22, 0.34, 0.55],
  ]) {
    const face = (/** @type {number[]} */ ...offsets) =>
      brush.begin().polygon(around(around(centre, dx, dy)[0], ...offsets.map((o) => o * size)));
    face(-0.4, 0, 0, top - 0.2, 0.42, 0, 0.05, 0.1).fill(shade(colour, -0.38));
    face(-0.4, 0, 0, top - 0.2, -0.04, top / 2, 0.05, 0.1).fill(shade(colour, 0.14));
    face(-0.12, top, 0, top - 0.2, 0.13, top + 0.02, 0.02, top - 0.03, -0.04, top + 0.06);
    brush.fill(WHITE, 0.85);
  }
}

/** @type {Texture} */
function block(brush, centre, colour) {
  brush.begin().cell(centre, 0.62);
  brush.fill(shade(colour, -0.1)).stroke(shade(colour, 0.18), 1, 0.5);
}

/** @type {Texture} */
function bricks(brush, centre, colour) {
  brush.begin();
  for (const row of [-0.17, 0.17]) brush.line(around(centre, -0.48, row, 0.48, row));
  brush.line(around(centre, 0.1, -0.46, 0.1, -0.17)).line(around(centre, 0.2, 0.17, 0.2, 0.46));
  brush.line(around(centre, -0.2, -0.17, -0.2, 0.17));
  brush.stroke(shade(colour, -0.35), Math.max(1, brush.scale * 0.03), 0.6);
}

export const TEXTURES = new Map(
  Object.entries({ tiles, grass, water, trees, peaks, block, bricks }),
);

/** The textures that stand above the ground, and cast a shadow. */
export const RAISED = ["block", "bricks"];
