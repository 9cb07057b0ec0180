// A match too large to be sent whole: telling the server what is in view, and painting the rest.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Crowd, Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Space } from "./space.js" */
import { MOST_UNITS } from "../match/server.js";
import { contextOf, newCanvas } from "./brush.js";

const ASK_EVERY_MS = 150;
/** How far past the edges of the screen it asks for, so that a small pan shows no gap. */
const MARGIN = 0.1;

export class Viewport {
  #asked = "";
  #timer = 0;
  #session;
  #camera;

  /**
   * @param {Session} session
   * @param {Camera} camera
   */
  constructor(session, camera) {
    this.#session = session;
    this.#camera = camera;
    session.on("hello", () => (this.#asked = ""));
  }

  /** Tells the server soon, if the camera has moved and that matters. */
  follow() {
    if (this.#timer || !this.#session.frame?.crowd) return;
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      this.#ask();
    }, ASK_EVERY_MS);
  }

  #ask() {
    const [session, camera] = [this.#session, this.#camera];
    const space = session.catalogue?.space;
    if (!space || !session.frame?.crowd) return;
    const { width, height } = camera;
    const [left, top] = space.position(camera.place([-MARGIN * width, -MARGIN * height]));
    const [right, bottom] = space.position(
      camera.place([(1 + MARGIN) * width, (1 + MARGIN) * height]),
    );
    /** @type {Point[]} */
    const area = [
      [Math.floor(left) - 1, Math.floor(top) - 1],
      [Math.ceil(right) + 1, Math.ceil(bottom) + 1],
    ];
    if (String(area) === this.#asked) return;
    this.#asked = String(area);
    session.send({ type: "viewport", area, most_units: MOST_UNITS });
  }
}

/** @type {(space: Space, position: Point) => Point} Near enough, on hexes. */
const placeOf = (space, [x, y]) => [x, y * space.rowHeight];

/** @type {(crowd: Crowd, space: Space) => Point[]} The corners of each square with units in it. */
export function cornersOf({ counts, columns, origin, side }, space) {
  return counts.flatMap((square, index) => {
    if (index % 3 !== 0) return [];
    const [x, y] = [square % columns, Math.floor(square / columns)];
    return [0, 1].map((far) =>
      placeOf(space, [origin[0] + (x + far) * side, origin[1] + (y + far) * side]),
    );
  });
}

/** @type {WeakMap<Crowd, HTMLCanvasElement>} A pixel for each square. */
const pictures = new WeakMap();

/**
 * Each square has its teams' colours mixed, and is the stronger the more units it has.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Crowd} crowd
 */
export function paintCrowd({ ctx, camera, space, scale }, catalogue, crowd) {
  if (crowd.counts.length === 0) return;
  const picture = pictures.get(crowd) ?? pictureOf(catalogue, crowd);
  pictures.set(crowd, picture);
  const [width, height] = placeOf(space, [picture.width, picture.height]);
  const [left, top] = camera.screen(placeOf(space, crowd.origin));
  ctx.imageSmoothingEnabled = false;
  ctx.drawImage(picture, left, top, width * crowd.side * scale, height * crowd.side * scale);
  ctx.imageSmoothingEnabled = true;
}

/** @type {(catalogue: Catalogue, crowd: Crowd) => HTMLCanvasElement} */
function pictureOf(catalogue, { teams, counts, columns }) {
  const colours = teams.map(({ name }) => catalogue.teamColour(name));
  let last = 0;
  for (let at = 0; at < counts.length; at += 3) last = Math.max(last, counts[at]);
  const image = new ImageData(columns, Math.floor(last / columns) + 1);
  const sums = new Float64Array(image.data.length);
  let most = 1;
  for (let at = 0; at < counts.length; at += 3) {
    const [pixel, colour, count] = [4 * counts[at], colours[counts[at + 1]], counts[at + 2]];
    for (let channel = 0; channel < 3; channel++) sums[pixel + channel] += colour[channel] * count;
    most = Math.max(most, (sums[pixel + 3] += count));
  }
  for (let pixel = 0; pixel < sums.length; pixel += 4) {
    const count = sums[pixel + 3];
    if (count === 0) continue;
    for (let at = pixel; at < pixel + 3; at++) image.data[at] = sums[at] / count;
    image.data[pixel + 3] = 255 * (0.25 + (0.75 * count) / most);
  }
  const picture = newCanvas(image.width, image.height);
  contextOf(picture).putImageData(image, 0, 0);
  return picture;
}
