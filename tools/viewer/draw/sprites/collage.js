// The many small sprites of a crowd, as one picture. A canvas takes far longer over each call than this
// takes to lay a stamp's pixels down itself.

/** @import { Stamp } from "./stamps.js" */
import { contextOf, newCanvas } from "../brush.js";

/** Fainter than this, a pixel is left out. */
const FAINTEST = 8;

export class Collage {
  /** The screen's pixels to each of the page's. Asking the window for it is slow. */
  density = 1;
  #canvas = newCanvas(1, 1);
  #image = new ImageData(1, 1);
  #pixels = new Int32Array(this.#image.data.buffer);
  #size = [1, 1];
  /** The rows that have anything in them. */
  #top = Infinity;
  #bottom = 0;

  /** @param {HTMLCanvasElement} target It takes the size of that. */
  fit({ width, height }) {
    this.density = devicePixelRatio;
    if (this.#image.width === width && this.#image.height === height) return;
    this.#size = [width, height];
    this.#canvas = newCanvas(width, height);
    this.#image = new ImageData(Math.max(1, width), Math.max(1, height));
    this.#pixels = new Int32Array(this.#image.data.buffer);
  }

  /** @type {(stamp: Stamp, x: number, y: number) => void} With its anchor on a pixel of the page. */
  add(stamp, x, y) {
    const all = this.#pixels;
    const own = stamp.pixels;
    const width = this.#size[0];
    const left = Math.round(x * this.density) + stamp.left;
    const top = Math.round(y * this.density) + stamp.top;
    const first = Math.max(0, -left);
    const count = Math.min(stamp.width, width - left) - first;
    const start = Math.max(0, top);
    const end = Math.min(top + stamp.height, this.#size[1]);
    this.#top = Math.min(this.#top, start);
    this.#bottom = Math.max(this.#bottom, end);
    for (let row = start; row < end; row++) {
      let from = (row - top) * stamp.width + first;
      let to = row * width + left + first;
      for (const last = from + count; from < last; from++, to++) {
        const alpha = own[from] >>> 24;
        if (alpha < FAINTEST) continue;
        all[to] = alpha === 255 || all[to] === 0 ? own[from] : over(own[from], all[to]);
      }
    }
  }

  /** @param {CanvasRenderingContext2D} ctx Gets all that has been added, which is then forgotten. */
  paint(ctx) {
    const [top, height, { width }] = [this.#top, this.#bottom - this.#top, this.#image];
    [this.#top, this.#bottom] = [Infinity, 0];
    if (height <= 0) return;
    contextOf(this.#canvas).putImageData(this.#image, 0, 0, 0, top, width, height);
    this.#pixels.fill(0, top * width, (top + height) * width);
    ctx.save();
    ctx.resetTransform();
    ctx.drawImage(this.#canvas, 0, top, width, height, 0, top, width, height);
    ctx.restore();
  }
}

/** @type {(upper: number, lower: number) => number} Each has its opacity in its top byte. */
function over(upper, lower) {
  const own = upper >>> 24;
  const alpha = own + (((lower >>> 24) * (255 - own)) >> 8);
  const share = ((own << 8) / alpha) | 0;
  const rest = 256 - share;
  // Two channels at once, with a byte between them for what they carry.
  const outer = (Math.imul(upper & 0xff00ff, share) + Math.imul(lower & 0xff00ff, rest)) >>> 8;
  const middle = ((upper & 0xff00) * share + (lower & 0xff00) * rest) >>> 8;
  return (alpha << 24) | (outer & 0xff00ff) | (middle & 0xff00);
}
