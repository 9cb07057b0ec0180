// Shapes that scripts publish. Scripts can publish anything, so one that makes no sense is skipped.

/** @import { Point } from "../match/protocol.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Scene } from "./scene.js" */
import { clamp, angleOf, polar } from "./space.js";

const MOST_MARKERS = 2000;

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Record<string, any>} published
 */
export function paintMarkers(brush, scene, published) {
  const lists = Object.values(published).map((value) => value?.markers);
  for (const marker of lists.filter(Array.isArray).flat().slice(0, MOST_MARKERS)) {
    if (marker?.shape) paintMarker(brush, scene, marker);
  }
}

/** @type {(value: unknown, otherwise: number) => number} */
const number = (value, otherwise) => (typeof value === "number" ? value : otherwise);

/**
 * @param {any} written `{x, y}` or `[x, y]`.
 * @returns {Point} With NaN in it if it is neither, and a canvas then leaves it out.
 */
const position = (written) => [
  number(written?.x ?? written?.[0], NaN),
  number(written?.y ?? written?.[1], NaN),
];

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Record<string, any>} marker
 */
function paintMarker(brush, scene, marker) {
  const { space } = brush;
  /** @type {(written: unknown) => Point} */
  const place = (written) =>
    (typeof written === "string" && scene.bodies.get(written)?.place) ||
    space.place(position(written));
  const list = (/** @type {unknown} */ value) => (Array.isArray(value) ? value : []);
  const look = marker.look ?? {};
  const colour = scene.catalogue.colour(look, marker.team);
  const at = place(marker.at);
  const radius = number(marker.radius, NaN);
  const margin = space.isPlane ? 0 : 0.5;

  /** @type {Record<string, () => unknown>} */
  const tracers = {
    rect() {
      const [min, max] = [place(marker.min), place(marker.max)];
      brush.rect([min[0] - margin, min[1] - margin], [max[0] + margin, max[1] + margin]);
    },
    circle: () => brush.arc(at, radius),
    cells: () => brush.cells(list(marker.cells).map(position)),
    line: () => brush.line(list(marker.points).map(place)),
    sector() {
      const width = (clamp(number(marker.width, NaN), 0, 360) * Math.PI) / 180;
      const from = angleOf(number(marker.bearing, NaN)) - width / 2;
      const rim = Array.from({ length: 33 }, (_, i) => polar(at, from + (width * i) / 32, radius));
      brush.polygon([at, ...rim]);
    },
  };
  if (marker.shape === "text") {
    const size = clamp(number(look.size, 0.5 * space.grain) * brush.scale, 10, 96);
    return brush.text(String(marker.text ?? ""), brush.camera.screen(at), size, colour);
  }
  if (!Object.hasOwn(tracers, marker.shape)) return;

  brush.begin();
  tracers[marker.shape]();
  if (marker.fill === "inside") brush.fill(colour, 0.2);
  if (marker.fill === "outside") {
    brush.rect([0, 0], [space.width, space.height]).fill(colour, 0.2, "evenodd");
  }
  brush.begin();
  if (marker.shape === "cells") brush.outline(list(marker.cells).map(position));
  else tracers[marker.shape]();
  const width = Math.max(1.75, number(look.size, 0) * brush.scale);
  if (marker.dashed) brush.stroke(colour, width, 0.9, [3 * width, 4 * width]);
  else if (look.glow) brush.neon(colour, width);
  else brush.stroke(colour, width, 0.9);
}
