// Frames of sheets, painted once at about the size that they are shown, and then only copied.

/** @import { Catalogue } from "../../match/catalogue.js" */
/** @import { Cel, Figure } from "../../match/protocol.js" */
/** @import { Colour } from "../colour.js" */

/** When all the stamps come to this, they are made again as they are needed. */
const MOST_PIXELS = 24_000_000;
const LONGEST_SIDE = 1024;
/** A stamp is kept at each of this many angles. */
const ANGLES = 48;
/** A pixel whose channels differ by this much has a colour of its own, and is not tinted. */
const COLOURED = 20;

/**
 * A small frame as the screen's own pixels. `left` and `top` are from its anchor.
 * @typedef {{pixels: Int32Array, width: number, height: number, left: number, top: number}} Stamp
 */

/** @type {WeakMap<Cel, Map<number, ImageBitmap>>} By size and tint. */
let cuts = new WeakMap();
/** @type {WeakMap<Cel, Map<number, (Stamp | undefined)[]>>} Likewise, and then by angle. */
let stamps = new WeakMap();
let pixels = 0;

/** @type {Map<Colour | null, number>} Colours are parsed once, so each is one object. */
const tints = new Map();

/** @type {(side: number, tint: Colour | null) => number} */
function keyOf(side, tint) {
  let number = tints.get(tint);
  if (number === undefined) tints.set(tint, (number = tints.size));
  return number * (LONGEST_SIDE + 1) + side;
}

/** @type {(width: number, height: number, reads?: boolean) => OffscreenCanvasRenderingContext2D} */
function blank(width, height, reads = false) {
  if ((pixels += width * height) > MOST_PIXELS) {
    [cuts, stamps, pixels] = [new WeakMap(), new WeakMap(), 0];
  }
  const canvas = new OffscreenCanvas(Math.max(1, width), Math.max(1, height));
  return /** @type {OffscreenCanvasRenderingContext2D} */ (
    canvas.getContext("2d", { willReadFrequently: reads })
  );
}

/** @type {<T>(all: WeakMap<Cel, Map<number, T>>, cel: Cel) => Map<number, T>} */
function own(all, cel) {
  let known = all.get(cel);
  if (!known) all.set(cel, (known = new Map()));
  return known;
}

/**
 * A frame's part of its picture.
 * @param {Catalogue} catalogue
 * @param {Cel} cel Its picture must have come.
 * @param {number} zoom The screen's pixels to each of the picture's.
 * @param {Colour | null} tint
 */
export function cut(catalogue, cel, zoom, tint) {
  const file = catalogue.content.art.files[cel.file];
  const { image, isVector } = catalogue.assets.get(file);
  const longest = Math.max(cel.size[0], cel.size[1]);
  // Sizes go up in steps, so that zooming paints few of them.
  const step = Math.ceil(2 ** (Math.ceil(2 * Math.log2(Math.max(1, longest * zoom))) / 2));
  const side = Math.min(step, LONGEST_SIDE, isVector ? Infinity : longest);
  let bitmap = own(cuts, cel).get(keyOf(side, tint));
  if (bitmap) return bitmap;
  const [width, height] = cel.size.map((length) => Math.ceil((length * side) / longest));
  const ctx = blank(width, height, Boolean(tint));
  ctx.imageSmoothingQuality = "high";
  if (image && isVector && file.size) {
    // Browsers disagree on the size of an SVG that has only a `viewBox`, so it is given one.
    const [across, down] = [width / cel.size[0], height / cel.size[1]];
    const [left, top] = [-cel.at[0] * across, -cel.at[1] * down];
    ctx.drawImage(image, left, top, file.size[0] * across, file.size[1] * down);
  } else if (image) {
    ctx.drawImage(image, ...cel.at, ...cel.size, 0, 0, width, height);
  }
  if (tint) dye(ctx, tint);
  bitmap = ctx.canvas.transferToImageBitmap();
  own(cuts, cel).set(keyOf(side, tint), bitmap);
  return bitmap;
}

/** @type {(ctx: OffscreenCanvasRenderingContext2D, tint: Colour) => void} */
function dye(ctx, tint) {
  const image = ctx.getImageData(0, 0, ctx.canvas.width, ctx.canvas.height);
  const { data } = image;
  for (let at = 0; at < data.length; at += 4) {
    const spread =
      Math.max(data[at], data[at + 1], data[at + 2]) -
      Math.min(data[at], data[at + 1], data[at + 2]);
    const greyness = Math.max(0, 1 - spread / COLOURED);
    for (let channel = 0; channel < 3; channel++) {
      data[at + channel] *= 1 - greyness * (1 - tint[channel] / 255);
    }
  }
  ctx.putImageData(image, 0, 0);
}

/**
 * How one frame is shown.
 * @typedef {object} Pose
 * @property {Figure} figure
 * @property {Cel} cel
 * @property {number} zoom The page's pixels to each of the picture's.
 * @property {number} angle
 * @property {boolean} isMirrored
 * @property {Colour | null} tint
 */

/**
 * Paints a frame with its anchor on a pixel.
 * @param {CanvasRenderingContext2D | OffscreenCanvasRenderingContext2D} ctx
 * @param {Catalogue} catalogue
 * @param {Pose} pose
 * @param {number} x
 * @param {number} y
 * @param {number} density The canvas's pixels to each of those that it is painted in.
 */
export function paintPose(ctx, catalogue, pose, x, y, density = devicePixelRatio) {
  const { figure, cel, zoom, angle, isMirrored, tint } = pose;
  const image = cut(catalogue, cel, zoom * density, tint);
  const [left, top] = cornerOf(pose);
  ctx.save();
  ctx.translate(x, y);
  if (angle !== 0) ctx.rotate(angle);
  if (isMirrored) ctx.scale(-1, 1);
  ctx.imageSmoothingEnabled = !figure.pixelated || zoom * density < 1;
  ctx.drawImage(image, left, top, cel.size[0] * zoom, cel.size[1] * zoom);
  ctx.restore();
}

/** @type {(pose: Pose) => [number, number]} The top left of its part, from its anchor. */
const cornerOf = ({ figure: { anchor }, cel: { inset, whole }, zoom }) => [
  (inset[0] - anchor[0] * whole[0]) * zoom,
  (inset[1] - anchor[1] * whole[1]) * zoom,
];

/** @type {(catalogue: Catalogue, pose: Pose, density: number) => Stamp} To the nearest pixel, and a few degrees. */
export function stampOf(catalogue, pose, density) {
  const longest = Math.max(pose.cel.whole[0], pose.cel.whole[1]);
  const side = Math.max(1, Math.round(longest * pose.zoom * density));
  const turn = ((Math.round((pose.angle / (2 * Math.PI)) * ANGLES) % ANGLES) + ANGLES) % ANGLES;
  const known = own(stamps, pose.cel);
  const key = keyOf(side, pose.tint);
  let turns = known.get(key);
  if (!turns) known.set(key, (turns = []));
  const slot = pose.isMirrored ? ANGLES + turn : turn;
  return (turns[slot] ??= newStamp(catalogue, {
    ...pose,
    zoom: side / longest,
    angle: (turn / ANGLES) * 2 * Math.PI,
  }));
}

/** @type {(catalogue: Catalogue, pose: Pose) => Stamp} */
function newStamp(catalogue, pose) {
  const [[x, y], [width, height]] = [cornerOf(pose), pose.cel.size.map((it) => it * pose.zoom)];
  const turned = new DOMMatrix().rotate((pose.angle * 180) / Math.PI);
  const corners = [x, x + width].flatMap((x) =>
    [y, y + height].map((y) => turned.transformPoint({ x: pose.isMirrored ? -x : x, y })),
  );
  const [xs, ys] = [corners.map(({ x }) => x), corners.map(({ y }) => y)];
  const [left, top] = [xs, ys].map((all) => Math.floor(Math.min(...all)));
  const [right, bottom] = [xs, ys].map((all) => Math.ceil(Math.max(...all)));
  const ctx = blank(
    Math.min(LONGEST_SIDE, right - left),
    Math.min(LONGEST_SIDE, bottom - top),
    true,
  );
  paintPose(ctx, catalogue, pose, -left, -top, 1);
  const image = ctx.getImageData(0, 0, ctx.canvas.width, ctx.canvas.height);
  const [first, last] = [
    [image.width, image.height],
    [0, 0],
  ];
  for (let at = 0; at < image.width * image.height; at++) {
    if (image.data[4 * at + 3] === 0) continue;
    [at % image.width, Math.floor(at / image.width)].forEach((along, axis) => {
      first[axis] = Math.min(first[axis], along);
      last[axis] = Math.max(last[axis], along);
    });
  }
  // Its empty edges are trimmed.
  const [across, down] = [0, 1].map((axis) => Math.max(1, last[axis] - first[axis] + 1));
  const pixels = new Int32Array(ctx.getImageData(first[0], first[1], across, down).data.buffer);
  return { pixels, width: across, height: down, left: left + first[0], top: top + first[1] };
}
