// The ground. It is painted again only when it, the camera or the rules change.

/** @import { Catalogue } from "../../match/catalogue.js" */
/** @import { ChangedCell, Point } from "../../match/protocol.js" */
/** @import { Brush } from "../brush.js" */
/** @import { Colour } from "../colour.js" */
import { contextOf, newCanvas } from "../brush.js";
import { INK, WHITE, css, parse, shade } from "../colour.js";
import { paintObstacles } from "./obstacles.js";
import { patchesOf } from "./patches.js";
import { clamp, same, scatter } from "../space.js";
import { fillWithSprite, paintCellSprite, paintTiles, tilesOf } from "../sprites/ground.js";
import { RAISED, TEXTURES } from "./textures.js";

/** With fewer pixels to a cell than this, each is a flat patch of colour. */
const DETAIL_FROM = 13;
/** With fewer than this, its height could not be read. */
const HEIGHTS_FROM = 22;
/** How high a raised terrain stands, in grains. */
const LIFT = 0.2;

/** @typedef {{name: string, colour: Colour, shape: string, raised: boolean, height: number, icon?: string}} Surface */

export class Terrain {
  #catalogue;
  /** @type {Surface[][]} */
  #cells;
  /** @type {HTMLCanvasElement | undefined} A pixel for each cell. */
  #overview;
  /** @type {Map<string, Surface>} By the terrain's name. */
  #surfaces = new Map();
  /** @type {(ChangedCell & {was?: Surface})[]} */
  #changes = [];

  /** @param {Catalogue} catalogue */
  constructor(catalogue) {
    this.#catalogue = catalogue;
    const { rows, legend } = catalogue.content.map;
    const surfaces = Object.fromEntries(
      Object.entries(legend).map(([symbol, name]) => [symbol, this.#surface(name)]),
    );
    this.#cells = rows.map((row) => Array.from(row, (symbol) => surfaces[symbol]));
  }

  /**
   * @param {ChangedCell[]} changes Every cell that differs from the map.
   * @returns {boolean} Whether they are other than before.
   */
  change(changes) {
    const old = this.#changes;
    const isKept = (/** @type {ChangedCell} */ { at, terrain }, /** @type {number} */ index) =>
      same(at, old[index].at) && terrain === old[index].terrain;
    if (changes.length === old.length && changes.every(isKept)) return false;
    if (this.#catalogue.space.isPlane) {
      this.#changes = changes;
      return true;
    }
    for (const { at, was } of old) if (was) this.#cells[at[1]][at[0]] = was;
    this.#changes = changes.flatMap(({ at, terrain }) => {
      const was = this.#cells[at[1]]?.[at[0]];
      if (was) this.#cells[at[1]][at[0]] = this.#surface(terrain);
      return was ? { at, terrain, was } : [];
    });
    this.#overview = undefined;
    return true;
  }

  /** @param {Brush} brush */
  paint(brush) {
    const { space } = brush;
    if (!space.isHex) {
      brush.begin().rect([0, 0], [space.width, space.height]);
      brush.stroke(INK, 26, 0.25).stroke(INK, 14, 0.5).stroke([70, 84, 112], 7).stroke(INK, 3);
    }
    const tiles = tilesOf(this.#catalogue);
    const changed = new Set(
      this.#changes.map(({ at }) => Math.floor(at[1]) * space.columns + Math.floor(at[0])),
    );
    const isTiled = (/** @type {number} */ cell) =>
      !changed.has(cell) && Boolean(tiles?.layers.some(({ cells }) => cells[cell] > 0));
    if (space.isPlane) this.#paintPlane(brush);
    else if (brush.scale < DETAIL_FROM) this.#paintOverview(brush);
    else this.#paintCells(brush, isTiled);
    if (tiles) paintTiles(brush, this.#catalogue, tiles, changed);
  }

  /**
   * @param {string} name
   * @returns {Surface}
   */
  #surface(name) {
    const known = this.#surfaces.get(name);
    if (known) return known;
    const { look = {}, blocks_movement: blocks, height = 0 } = this.#catalogue.get("terrain", name);
    const shape = look.shape ?? (blocks === true ? "block" : "tiles");
    const colour = parse(look.colour ?? (blocks ? "#566175" : "#1b2230"));
    const surface = {
      name,
      colour,
      shape,
      raised: RAISED.includes(shape),
      height,
      icon: look.icon,
    };
    this.#surfaces.set(name, surface);
    return surface;
  }

  /** @param {Brush} brush */
  #paintOverview({ ctx, camera, space, scale }) {
    if (!this.#overview) {
      const image = new ImageData(space.columns, space.rows);
      image.data.fill(255);
      this.#cells.forEach((row, y) => {
        row.forEach(({ colour }, x) => image.data.set(colour, 4 * (y * space.columns + x)));
      });
      this.#overview = newCanvas(space.columns, space.rows);
      contextOf(this.#overview).putImageData(image, 0, 0);
    }
    const [left, top] = camera.screen([0, 0]);
    ctx.imageSmoothingEnabled = scale < 1;
    ctx.drawImage(this.#overview, left, top, space.width * scale, space.height * scale);
    ctx.imageSmoothingEnabled = true;
  }

  /**
   * @param {Brush} brush
   * @param {(cell: number) => boolean} isTiled
   */
  #paintCells(brush, isTiled) {
    const { camera, space } = brush;
    const [left, top] = space.position(camera.place([0, 0]));
    const [right, bottom] = space.position(camera.place([camera.width, camera.height]));
    const cells = [];
    for (let y = Math.max(0, top - 1); y <= Math.min(space.rows - 1, bottom + 1); y++) {
      for (let x = Math.max(0, left - 1); x <= Math.min(space.columns - 1, right + 1); x++) {
        const chance = (/** @type {number} */ salt) => scatter(x, y, salt + 1);
        const at = /** @type {Point} */ ([x, y]);
        const own = this.#cells[y][x];
        const hasTile = isTiled(y * space.columns + x);
        const figure = hasTile ? undefined : this.#catalogue.sprite("terrain", own.name);
        // A picture lies on flat colour.
        const surface = hasTile || figure ? { ...own, shape: "", raised: false } : own;
        cells.push({ at, centre: space.place(at), chance, surface, figure });
      }
    }
    for (const { at, centre, surface } of cells) {
      const colour = shade(surface.colour, (mottle(...at) - 0.6) * 0.13);
      brush.begin().cell(centre, 1.02).fill(colour).stroke(INK, 1, 0.13);
    }
    for (const { at, centre, chance, surface, figure } of cells) {
      if (figure) paintCellSprite(brush, this.#catalogue, figure, at, surface.colour);
      if (surface.raised) continue;
      if (surface.shape === "water") this.#rim(brush, at, 0).stroke(WHITE, brush.scale / 20, 0.3);
      TEXTURES.get(surface.shape)?.(brush, centre, surface.colour, chance);
      if (surface.icon && surface.shape === "tiles") {
        const pixel = camera.screen(centre);
        brush.text(surface.icon, pixel, brush.scale * 0.6, shade(surface.colour, -0.55), {
          edge: false,
        });
      }
    }
    for (const { at, surface } of cells) if (!surface.raised) this.#paintHeight(brush, at, surface);
    const raised = cells.filter(({ surface }) => surface.raised);
    for (const reach of [0.08, 0.18]) {
      brush.begin();
      for (const { centre } of raised) brush.cell([centre[0] + reach, centre[1] + reach * 0.8]);
      brush.fill(INK, 0.22);
    }
    for (const { at, centre, chance, surface } of raised) {
      const { colour, shape } = surface;
      const roof = /** @type {Point} */ ([centre[0], centre[1] - LIFT]);
      brush.begin().cell(centre, 1.02).fill(shade(colour, -0.5));
      brush.begin().cell(roof, 1.02);
      brush.fill(shade(colour, (chance(0) - 0.5) * 0.08));
      TEXTURES.get(shape)?.(brush, roof, colour, chance);
      this.#rim(brush, at, LIFT).stroke(shade(colour, 0.3), 1.25);
    }
  }

  /**
   * A ledge on each side that drops, and the height in a corner.
   * @param {Brush} brush
   * @param {Point} cell
   * @param {Surface} surface
   */
  #paintHeight(brush, cell, { colour, height }) {
    if (height === 0) return;
    const differs = (/** @type {Point} */ [x, y]) => {
      const other = this.#cells[y]?.[x]?.height ?? height;
      return other < height || other === 0;
    };
    brush.begin();
    for (const side of brush.space.edges(cell, differs)) brush.line(side);
    brush.stroke(INK, brush.scale / 6, 0.5).stroke(shade(colour, 0.5), 1.5);
    if (brush.scale < HEIGHTS_FROM) return;
    const [x, y] = brush.space.place(cell);
    const label = `${height > 0 ? "▴" : "▾"}${Math.abs(height)}`;
    const pixel = brush.camera.screen([x - 0.2, y - 0.26]);
    brush.text(label, pixel, Math.max(9, brush.scale * 0.24), shade(colour, 0.7), {
      alpha: 0.7,
      edge: false,
    });
  }

  /**
   * Traces the sides where a cell meets another terrain.
   * @param {Brush} brush
   * @param {Point} cell
   * @param {number} lift
   */
  #rim(brush, cell, lift) {
    const own = this.#cells[cell[1]][cell[0]];
    brush.begin();
    for (const side of brush.space.edges(cell, ([x, y]) => this.#cells[y]?.[x] !== own)) {
      brush.line(side.map(([x, y]) => [x, y - lift]));
    }
    return brush;
  }

  /** @param {Brush} brush */
  #paintPlane(brush) {
    const { width, height, grain } = brush.space;
    const { colour } = this.#surface("floor");
    brush.begin().rect([0, 0], [width, height]).fill(colour);
    const hasSprite = fillWithSprite(brush, this.#catalogue, "floor", colour);
    brush.ctx.save();
    brush.ctx.clip();
    for (let patch = 0; patch < 500 && !hasSprite; patch++) {
      /** @type {Point} */
      const at = [scatter(patch, 1) * width, scatter(patch, 2, 3) * height];
      const tone = shade(colour, patch % 2 ? 0.16 : -0.5);
      if (patch < 60) brush.glow(at, brush.grain * (3 + 5 * scatter(patch, 3)), tone, 0.4);
      else brush.glow(at, brush.grain * (0.1 + 0.15 * scatter(patch, 4)), tone, 1);
    }
    const spacing = 10 ** Math.round(Math.log10(grain * 2));
    brush.ctx.fillStyle = css(WHITE, 0.045);
    const [left, top] = brush.camera.screen([0, 0]);
    for (let along = spacing; along < Math.max(width, height); along += spacing) {
      brush.ctx.fillRect(left + along * brush.scale, top, 1, height * brush.scale);
      brush.ctx.fillRect(left, top + along * brush.scale, width * brush.scale, 1);
    }
    brush.ctx.restore();
    const patches = patchesOf(this.#catalogue.content.map.obstacles, this.#changes);
    paintObstacles(brush, this.#catalogue, patches, (name) => this.#surface(name));
  }
}

/** @type {(x: number, y: number) => number} Soft patches from 0 to 1, a few cells across. */
function mottle(x, y) {
  const [column, row] = [Math.floor(x / 4), Math.floor(y / 4)];
  const [across, down] = [x / 4 - column, y / 4 - row];
  const along = (/** @type {number} */ line) =>
    scatter(column, line) * (1 - across) + scatter(column + 1, line) * across;
  return clamp(along(row) * (1 - down) + along(row + 1) * down + (scatter(x, y, 20) - 0.5) * 0.3);
}
