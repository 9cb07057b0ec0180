// A match too large to be sent whole: telling the server what is in view, and painting the rest.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Crowd, Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Camera } from "./camera.js" */
/** @import { Space } from "./space.js" */
import { MOST_UNITS } from "../match/server.js";
import { contextOf, newCanvas } from "./brush.js";
import { scatter } from "./space.js";

const ASK_EVERY_MS = 150;
/** How far past the edges of the screen it asks for, so that a small pan shows no gap. */
const MARGIN = 0.1;
/** The most dots along the side of a square. */
const MOST_DOTS = 4;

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

/** @type {WeakMap<Crowd, HTMLCanvasElement>} A pixel for each dot. */
const pictures = new WeakMap();

/**
 * Each square is dotted with its teams' colours, the more densely the more units they have there.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Crowd} crowd
 */
export function paintCrowd({ ctx, camera, space, scale }, catalogue, crowd) {
  if (crowd.counts.length === 0) return;
  const picture = pictures.get(crowd) ?? pictureOf(catalogue, crowd);
  pictures.set(crowd, picture);
  const [width, height] = placeOf(space, [picture.width, picture.height]);
  const pixels = (crowd.side / dotsOf(crowd)) * scale;
  const [left, top] = camera.screen(placeOf(space, crowd.origin));
  ctx.imageSmoothingEnabled = false;
  ctx.drawImage(picture, left, top, width * pixels, height * pixels);
  ctx.imageSmoothingEnabled = true;
}

/** @type {(crowd: Crowd) => number} */
const dotsOf = ({ side }) => Math.min(MOST_DOTS, side);

/** @type {(catalogue: Catalogue, crowd: Crowd) => HTMLCanvasElement} */
function pictureOf(catalogue, crowd) {
  const [{ teams, counts, columns }, dots] = [crowd, dotsOf(crowd)];
  const colours = teams.map(({ name }) => [...catalogue.teamColour(name), 255]);
  let last = 0;
  for (let at = 0; at < counts.length; at += 3) last = Math.max(last, counts[at]);
  const sums = new Uint32Array(last + 1);
  for (let at = 0; at < counts.length; at += 3) sums[counts[at]] += counts[at + 2];
  const perDot = Math.max(1, sums.reduce((a, b) => Math.max(a, b)) / dots ** 2);
  const image = new ImageData(columns * dots, (Math.floor(last / columns) + 1) * dots);
  const taken = new Uint8Array(last + 1);
  for (let at = 0; at < counts.length; at += 3) {
    const [square, colour] = [counts[at], colours[counts[at + 1]]];
    const [column, row] = [square % columns, Math.floor(square / columns)];
    const [start, isAlone] = [scatter(column, row) * dots ** 2, counts[at + 2] === sums[square]];
    const share = Math.floor(counts[at + 2] / perDot + scatter(column, row, counts[at + 1] + 1));
    const end = Math.min(dots ** 2, taken[square] + Math.max(Number(isAlone), share));
    for (; taken[square] < end; taken[square]++) {
      // Steps of 7 visit every dot of a square, and spread each team over it.
      const dot = (Math.floor(start) + 7 * taken[square]) % dots ** 2;
      const [x, y] = [column * dots + (dot % dots), row * dots + Math.floor(dot / dots)];
      image.data.set(colour, 4 * (y * image.width + x));
    }
  }
  const picture = newCanvas(image.width, image.height);
  contextOf(picture).putImageData(image, 0, 0);
  return picture;
}
