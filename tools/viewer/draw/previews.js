// The cells in reach with their costs, and the chance to hit over each unit that is at risk.

/** @import { Previews } from "../input/previews.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Scene } from "./scene.js" */

import { figure, percent } from "../panels/words.js";
import { GOLD, INK, WHITE } from "./colour.js";

/** With fewer pixels to a cell than this, a cost could not be read. */
const COSTS_FROM = 18;
const MOST_COSTS = 600;

/**
 * @param {Brush} brush
 * @param {NonNullable<Previews["reach"]>} reach
 */
export function paintCellsInReach(brush, reach) {
  if (reach.size < 2) return;
  const { camera, space, scale } = brush;
  const pixelOf = (/** @type {{at: [number, number]}} */ { at }) => camera.screen(space.place(at));
  const shown = [...reach.values()].filter((cell) => camera.shows(pixelOf(cell), 2 * scale));
  const cells = shown.map(({ at }) => at);
  brush.begin().cells(cells).fill(WHITE, 0.1);
  brush.begin().outline(cells).stroke(INK, 4, 0.35).stroke(WHITE, 1.5, 0.85);
  if (scale < COSTS_FROM || shown.length > MOST_COSTS) return;
  for (const cell of shown.filter(({ cost }) => cost > 0)) {
    const [x, y] = pixelOf(cell);
    brush.text(figure(cell.cost), [x, y + scale * 0.24], Math.max(9, scale * 0.26), WHITE, {
      alpha: 0.85,
    });
  }
}

/**
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Previews["odds"]} odds
 */
export function paintChances(brush, { bodies }, odds) {
  /** @type {Map<string, number>} The best against each. */
  const chances = new Map();
  for (const { victim, forecast } of odds) {
    if (forecast?.chance) chances.set(victim, Math.max(forecast.chance, chances.get(victim) ?? 0));
  }
  for (const [victim, chance] of chances) {
    const body = bodies.get(victim);
    if (!body) continue;
    const [x, y] = brush.camera.screen(body.place);
    brush.text(percent(chance), [x, y + brush.grain * 0.3 + 9], 15, GOLD);
  }
}
