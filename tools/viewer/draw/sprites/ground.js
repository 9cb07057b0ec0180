// Pictures on the ground: terrains' sprites, and the tiles of a map from Tiled.

/** @import { Catalogue } from "../../match/catalogue.js" */
/** @import { Figure, Point, TileMap } from "../../match/protocol.js" */
/** @import { Brush } from "../brush.js" */
/** @import { Colour } from "../colour.js" */
import { scatter } from "../space.js";
import { sideOf } from "./reels.js";
import { cut, paintPose } from "./stamps.js";

const HEX_HEIGHT = 2 / Math.sqrt(3);
/** The metres that a terrain's picture covers on the plane, unless its look has a size. */
const PATTERN_METRES = 4;
/** With more cells than this on screen, a map is painted in its terrains' colours. */
const MOST_TILED = 60_000;
/** Tiled's flags. On hexes, the last two turn a tile by 60 and by 120 degrees. */
const [ACROSS, DOWN, DIAGONAL, THIRD] = [8, 4, 2, 1];

/**
 * A terrain's sprite on one cell. Each cell picks one of the frames of `idle`.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {Figure} figure
 * @param {Point} at
 * @param {Colour} colour
 */
export function paintCellSprite(brush, catalogue, figure, at, colour) {
  const { ctx, space, scale } = brush;
  const cels = figure.reels.idle?.[0].cels ?? [figure.still];
  const cel = cels[Math.floor(scatter(at[0], at[1], 31) * cels.length)];
  const place = space.place(at);
  const fillsCell = figure.scale === 1 && figure.anchor.every((part) => part === 0.5);
  const height = fillsCell && space.isHex ? HEX_HEIGHT / cel.whole[1] : 0;
  // The extra pixel closes the seams between cells.
  const zoom = (scale + 1) * figure.scale * Math.max(1 / cel.whole[0], height);
  const pose = {
    figure,
    cel,
    zoom,
    angle: 0,
    isMirrored: false,
    tint: figure.tint ? colour : null,
  };
  ctx.save();
  if (height) brush.begin().cell(place, 1.03).ctx.clip();
  paintPose(ctx, catalogue, pose, ...brush.camera.screen(place));
  ctx.restore();
}

/**
 * Fills the brush's path with a terrain's sprite, over and over, if it has one.
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {string} terrain
 * @param {Colour} colour
 */
export function fillWithSprite({ ctx, camera, scale }, catalogue, terrain, colour) {
  const figure = catalogue.sprite("terrain", terrain);
  if (!figure) return false;
  const metres = Math.abs(catalogue.look("terrain", terrain).size ?? PATTERN_METRES) * figure.scale;
  const { still, tint, pixelated } = figure;
  const zoom = (metres * scale) / sideOf(still);
  const image = cut(catalogue, still, zoom * devicePixelRatio, tint ? colour : null);
  const pattern = ctx.createPattern(image, "repeat");
  if (!pattern) return false;
  const [across, down] = [still.size[0] / image.width, still.size[1] / image.height];
  pattern.setTransform(
    new DOMMatrix().translate(...camera.screen([0, 0])).scale(zoom * across, zoom * down),
  );
  ctx.save();
  Object.assign(ctx, { fillStyle: pattern, imageSmoothingEnabled: !pixelated }).fill();
  ctx.restore();
  return true;
}

/** @type {(catalogue: Catalogue) => TileMap | null} Its tiles, once their pictures have come. */
export function tilesOf({ content: { art }, assets }) {
  const hasCome = art.tiles?.tiles.every(({ cel }) => assets.get(art.files[cel.file]).image);
  return hasCome ? art.tiles : null;
}

/**
 * @param {Brush} brush
 * @param {Catalogue} catalogue
 * @param {TileMap} map
 * @param {Set<number>} changed The cells, by number, whose terrain is no longer the map's.
 */
export function paintTiles({ ctx, camera, space, scale }, catalogue, map, changed) {
  const zoom = [scale / map.pitch[0], (scale * space.rowHeight) / map.pitch[1]];
  // A tile may be larger than its cell.
  const spill = map.tiles.reduce(
    (most, { size, offset }) => Math.max(most, Math.max(...size) + Math.hypot(...offset)),
    0,
  );
  const margin = Math.min(16, Math.ceil(spill / Math.min(...map.pitch))) + 1;
  const [first, last] = [camera.place([0, 0]), camera.place([camera.width, camera.height])].map(
    ([x, y]) => [Math.floor(x), Math.floor(y / space.rowHeight)],
  );
  const [left, top] = first.map((it) => Math.max(0, it - margin));
  const [right, bottom] = [space.columns, space.rows].map((it, axis) =>
    Math.min(it - 1, last[axis] + margin),
  );
  if ((right - left) * (bottom - top) > MOST_TILED) return;
  const [density, middle] = [devicePixelRatio, space.isPlane ? 0.5 : 0];
  ctx.save();
  ctx.imageSmoothingEnabled = zoom[0] * density < 2;
  for (const { opacity, offset, cells } of map.layers) {
    ctx.globalAlpha = opacity;
    for (let y = top; y <= bottom; y++) {
      for (let x = left; x <= right; x++) {
        const number = cells[y * space.columns + x];
        if (number === 0 || changed.has(y * space.columns + x)) continue;
        const { cel, offset: own, size } = map.tiles[(number >>> 4) - 1];
        const [across, down] = camera.screen(space.place([x + middle, y + middle]));
        const [a, d] = [zoom[0] * density, zoom[1] * density];
        if (map.isometric) ctx.setTransform(a, -a, d, d, across * density, down * density);
        else if (map.transposed) ctx.setTransform(0, d, a, 0, across * density, down * density);
        else ctx.setTransform(a, 0, 0, d, across * density, down * density);
        const [width, height] = size;
        const isSideways = !space.isHex && number & DIAGONAL;
        ctx.translate(
          offset[0] + own[0] + ((isSideways ? height : width) - map.cell[0]) / 2,
          offset[1] + own[1] + (map.cell[1] - (isSideways ? width : height)) / 2,
        );
        if (number & 15) turn(ctx, number, space.isHex);
        // The extra pixel closes the seams between cells.
        const seam = 0.5 / a;
        const image = cut(catalogue, cel, (Math.max(a, d) * width) / cel.size[0], null);
        ctx.drawImage(
          image,
          -width / 2 - seam,
          -height / 2 - seam,
          width + 2 * seam,
          height + 2 * seam,
        );
      }
    }
  }
  ctx.restore();
}

/** @type {(ctx: CanvasRenderingContext2D, flags: number, isHex: boolean) => void} */
function turn(ctx, flags, isHex) {
  if (isHex) ctx.rotate((((flags & DIAGONAL ? 1 : 0) + (flags & THIRD ? 2 : 0)) * Math.PI) / 3);
  ctx.scale(flags & ACROSS ? -1 : 1, flags & DOWN ? -1 : 1);
  if (!isHex && flags & DIAGONAL) ctx.transform(0, 1, 1, 0, 0, 0);
}

/** @param {Catalogue} catalogue How many of the ground's pictures can be painted by now. */
export function readiness(catalogue) {
  const terrains = Object.keys(catalogue.content.art.looks.terrain ?? {});
  const ready = terrains.filter((name) => catalogue.sprite("terrain", name));
  return ready.length + Number(Boolean(tilesOf(catalogue)));
}
