// The strokes that every layer is made of. Places are the picture's, and widths are pixels.

/** @import { Point } from "../match/protocol.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Colour } from "./colour.js" */
/** @import { Space } from "./space.js" */
import { INK, css, shade } from "./colour.js";

const FONT = 'system-ui, "Segoe UI", "Liberation Sans", sans-serif';
/** How far a sprite's picture may reach from its middle, in radii. */
const SPRITE_REACH = 1.5;
const MOST_SPRITES = 500;

/** @type {Map<string, ImageBitmap>} */
const sprites = new Map();

/** @param {HTMLCanvasElement} canvas */
export const contextOf = (canvas) =>
  /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** @type {(width: number, height: number) => HTMLCanvasElement} */
export const newCanvas = (width, height) =>
  Object.assign(document.createElement("canvas"), { width, height });

/**
 * A picture that is painted once for each size, and then copied.
 * @param {string} key
 * @param {number} radius In pixels.
 * @param {(ctx: OffscreenCanvasRenderingContext2D) => void} paint Around 0, 0, with a radius of 1.
 */
export function sprite(key, radius, paint) {
  const half = Math.min(256, Math.ceil(radius * SPRITE_REACH * devicePixelRatio));
  let bitmap = sprites.get(`${half} ${key}`);
  if (!bitmap) {
    if (sprites.size >= MOST_SPRITES) sprites.clear();
    const canvas = new OffscreenCanvas(2 * half || 1, 2 * half || 1);
    const ctx = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d"));
    ctx.setTransform(half / SPRITE_REACH, 0, 0, half / SPRITE_REACH, half, half);
    ctx.lineJoin = ctx.lineCap = "round";
    paint(ctx);
    bitmap = canvas.transferToImageBitmap();
    sprites.set(`${half} ${key}`, bitmap);
  }
  return bitmap;
}

export class Brush {
  /**
   * Clears a canvas, and fits it to the camera.
   * @param {HTMLCanvasElement} canvas
   * @param {Camera} camera
   * @param {Space} space
   */
  constructor(canvas, camera, space) {
    const [width, height] = [camera.width, camera.height].map((side) =>
      Math.round(side * devicePixelRatio),
    );
    if (canvas.width !== width || canvas.height !== height) {
      Object.assign(canvas, { width, height });
    }
    this.ctx = contextOf(canvas);
    this.ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    this.ctx.clearRect(0, 0, camera.width + 1, camera.height + 1);
    this.ctx.lineJoin = this.ctx.lineCap = "round";
    this.camera = camera;
    this.space = space;
    this.scale = camera.scale;
    /** The space's grain, in pixels. */
    this.grain = camera.scale * space.grain;
  }

  begin() {
    this.ctx.beginPath();
    return this;
  }

  /** @param {Point[]} places */
  line(places) {
    places.forEach((place, index) => {
      this.ctx[index === 0 ? "moveTo" : "lineTo"](...this.camera.screen(place));
    });
    return this;
  }

  /** @param {Point[]} places */
  polygon(places) {
    return this.line([...places, ...places.slice(0, 1)]);
  }

  /** @type {(min: Point, max: Point) => this} */
  rect(min, max) {
    return this.polygon([min, [max[0], min[1]], max, [min[0], max[1]]]);
  }

  /** @type {(place: Point, radius: number, from?: number, sweep?: number) => this} */
  arc(place, radius, from = 0, sweep = 2 * Math.PI) {
    const [x, y] = this.camera.screen(place);
    const pixels = Math.max(0, radius * this.scale);
    this.ctx.moveTo(x + Math.cos(from) * pixels, y + Math.sin(from) * pixels);
    this.ctx.arc(x, y, pixels, from, from + sweep);
    return this;
  }

  /** @type {(place: Point, size?: number) => this} A cell's shape, around any place. */
  cell([x, y], size = 1) {
    return this.polygon(this.space.corners.map(([dx, dy]) => [x + dx * size, y + dy * size]));
  }

  /** @param {Point[]} cells */
  cells(cells) {
    for (const cell of cells) this.cell(this.space.place(cell));
    return this;
  }

  /** @param {Point[]} cells Only their outer edge is traced. */
  outline(cells) {
    const inside = new Set(cells.map(String));
    for (const cell of cells) {
      for (const side of this.space.edges(cell, (other) => !inside.has(String(other)))) {
        this.line(side);
      }
    }
    return this;
  }

  /** @type {(colour: Colour, alpha?: number, rule?: CanvasFillRule) => this} */
  fill(colour, alpha = 1, rule = "nonzero") {
    this.ctx.fillStyle = css(colour, alpha);
    this.ctx.fill(rule);
    return this;
  }

  /** @type {(colour: Colour, width: number, alpha?: number, dashes?: number[]) => this} */
  stroke(colour, width, alpha = 1, dashes = []) {
    this.ctx.strokeStyle = css(colour, alpha);
    this.ctx.lineWidth = width;
    this.ctx.setLineDash(dashes);
    this.ctx.stroke();
    return this;
  }

  /** @type {(colour: Colour, width: number, alpha?: number) => this} A stroke with a halo. */
  neon(colour, width, alpha = 1) {
    this.stroke(colour, width * 4, alpha * 0.14).stroke(colour, width * 2, alpha * 0.35);
    return this.stroke(shade(colour, 0.45), width, alpha);
  }

  /**
   * @param {ImageBitmap} picture A sprite.
   * @param {Point} place
   * @param {number} radius In pixels.
   * @param {number} angle
   */
  stamp(picture, place, radius, angle = 0) {
    const [x, y] = this.camera.screen(place);
    const half = radius * SPRITE_REACH;
    if (angle === 0) return this.ctx.drawImage(picture, x - half, y - half, 2 * half, 2 * half);
    this.ctx.save();
    this.ctx.translate(x, y);
    this.ctx.rotate(angle);
    this.ctx.drawImage(picture, -half, -half, 2 * half, 2 * half);
    this.ctx.restore();
  }

  /** @type {(place: Point, radius: number, colour: Colour, alpha: number) => void} In pixels. */
  glow(place, radius, colour, alpha) {
    const picture = sprite(`glow ${colour}`, 24, (ctx) => {
      const gradient = ctx.createRadialGradient(0, 0, 0, 0, 0, SPRITE_REACH);
      for (const part of [0, 0.2, 0.4, 0.6, 0.8, 1]) {
        gradient.addColorStop(part, css(colour, (1 - part) ** 2));
      }
      ctx.fillStyle = gradient;
      ctx.fillRect(-2, -2, 4, 4);
    });
    const before = this.ctx.globalAlpha;
    this.ctx.globalAlpha = before * Math.min(1, Math.max(0, alpha));
    this.stamp(picture, place, radius / SPRITE_REACH);
    this.ctx.globalAlpha = before;
  }

  /**
   * @param {string} text
   * @param {Point} pixel Its middle, on the screen.
   * @param {number} size
   * @param {Colour} colour
   * @param {{alpha?: number, edge?: boolean}} options
   */
  text(text, [x, y], size, colour, { alpha = 1, edge = true } = {}) {
    const { ctx } = this;
    ctx.font = `700 ${Math.round(size)}px ${FONT}`;
    ctx.textAlign = "center";
    ctx.textBaseline = "middle";
    if (edge) {
      ctx.setLineDash([]);
      ctx.lineWidth = Math.max(2.5, size / 4.5);
      ctx.strokeStyle = css(INK, alpha * 0.85);
      ctx.strokeText(text, x, y);
    }
    ctx.fillStyle = css(colour, alpha);
    ctx.fillText(text, x, y);
  }
}
