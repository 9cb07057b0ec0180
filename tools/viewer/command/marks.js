// The marks that orders and selections are drawn with.

/** @import { Brush } from "../draw/brush.js" */
/** @import { Colour } from "../draw/colour.js" */
/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Point } from "../match/protocol.js" */
import { traceBox } from "../draw/boxes.js";
import { INK, WHITE } from "../draw/colour.js";
import { angleTo, polar } from "../draw/space.js";
import { boxOf } from "../match/kit.js";

/** @type {Colour} What harms, and what cannot be done. */
export const RED = [255, 110, 100];
/** @type {Colour} */
export const GREEN = [110, 231, 150];

/** @type {(brush: Brush, place: Point, radius: number, colour: Colour) => void} */
export function paintBrackets(brush, place, radius, colour) {
  brush.begin();
  for (const quarter of [0, 1, 2, 3]) brush.arc(place, radius, 0.44 + (quarter * Math.PI) / 2, 0.7);
  brush.stroke(INK, 4, 0.45).stroke(colour, 2);
}

/** @type {(brush: Brush, from: Point, path: Point[], colour: Colour, dashes?: number[]) => void} */
export function paintPath(brush, from, path, colour, dashes = []) {
  const places = [from, ...path.map((cell) => brush.space.place(cell))];
  if (places.length < 2) return;
  const [before, end] = places.slice(-2);
  brush.begin().line(places).stroke(INK, 6, 0.4, dashes).stroke(colour, 3, 0.9, dashes);
  const corners = [0, 2.3, -2.3].map((turn) =>
    polar(end, angleTo(before, end) + turn, 8 / brush.scale),
  );
  brush.begin().polygon(corners).stroke(INK, 3, 0.4).fill(colour);
}

/** @type {(brush: Brush, place: Point) => void} */
export function paintCross(brush, place) {
  brush.begin();
  for (const angle of [Math.PI / 4, -Math.PI / 4]) {
    brush.line([9, -9].map((pixels) => polar(place, angle, pixels / brush.scale)));
  }
  brush.stroke(INK, 7, 0.6).stroke(RED, 3.5);
}

/** @type {(brush: Brush, place: Point, colour: Colour) => void} */
export function paintFlag(brush, [x, y], colour) {
  /** @type {(right: number, up: number) => Point} In pixels from its foot. */
  const at = (right, up) => [x + right / brush.scale, y - up / brush.scale];
  brush.begin().line([at(0, 0), at(0, 22)]);
  brush.stroke(INK, 4, 0.6).stroke(WHITE, 1.5);
  brush.begin().polygon([at(0, 22), at(14, 17), at(0, 12)]);
  brush.stroke(INK, 2, 0.6).fill(colour);
}

/**
 * The room that a unit which is not there yet would take.
 * @type {(brush: Brush, catalogue: Catalogue, type: string, position: Point, colour: Colour) => void}
 */
export function paintGhost(brush, catalogue, type, position, colour) {
  const { space } = brush;
  const { body, footprint = [1, 1] } = catalogue.get("unit", type);
  const box = boxOf(catalogue, type);
  if (box) traceBox(brush.begin(), position, box);
  else if (space.isPlane) brush.begin().arc(position, body?.radius ?? 0.5);
  else brush.begin().cells(space.covered(position, footprint));
  brush.fill(colour, 0.35).stroke(INK, 4, 0.4).stroke(colour, 2, 0.95);
  const pixel = brush.camera.screen(space.middle({ at: position, footprint }));
  brush.text(catalogue.icon("unit", type), pixel, 13, WHITE, { alpha: 0.9 });
}
