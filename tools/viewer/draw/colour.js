// Colours as numbers. Content's text is parsed once, so that it never reaches a style as written.

/** @typedef {[number, number, number]} Colour */

/** @type {Colour} */
export const WHITE = [255, 255, 255];
/** @type {Colour} */
export const INK = [7, 10, 18];
/** @type {Colour} */
export const GOLD = [255, 200, 87];

/** @type {Map<string, Colour>} */
const parsed = new Map();
const probe = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/**
 * @param {string} text Any CSS colour. Anything else is grey.
 * @returns {Colour}
 */
export function parse(text) {
  let colour = parsed.get(text);
  if (!colour) {
    probe.clearRect(0, 0, 1, 1);
    probe.fillStyle = "#999";
    probe.fillStyle = text;
    probe.fillRect(0, 0, 1, 1);
    const [red, green, blue] = probe.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue];
    parsed.set(text, colour);
  }
  return colour;
}

/**
 * @param {Colour} colour
 * @param {number} amount Toward white at 1, and toward the night's ink at -1.
 * @returns {Colour}
 */
export function shade(colour, amount) {
  const [end, part] = amount < 0 ? [INK, -amount] : [WHITE, amount];
  return /** @type {Colour} */ (colour.map((own, i) => Math.round(own + (end[i] - own) * part)));
}

/**
 * @param {Colour} colour
 * @param {number} [alpha]
 */
export function css([red, green, blue], alpha = 1) {
  return `rgb(${red} ${green} ${blue} / ${alpha.toFixed(3)})`;
}
