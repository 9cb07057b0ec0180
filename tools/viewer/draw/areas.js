// Areas that linger on the ground.

/** @import { Area } from "../match/protocol.js" */
/** @import { Brush } from "./brush.js" */
/** @import { Scene } from "./scene.js" */
import { shade } from "./colour.js";
import { polar } from "./space.js";
import { paintAreaSprite } from "./sprites/props.js";

/** @type {import("./colour.js").Colour} */
const SMOKE = [200, 205, 215];
const MOST_PUFFS = 400;

/**
 * Paints its footprint, and counts down to its next strike.
 * @param {Brush} brush
 * @param {Scene} scene
 * @param {Area} area
 * @param {number} now
 */
export function paintArea(brush, scene, area, now) {
  const { catalogue, tick } = scene;
  const figure = catalogue.sprite("ability", area.ability);
  const look = catalogue.look("ability", area.ability);
  const colour = catalogue.colour(look, area.team);
  const centre = brush.space.place(area.at);
  const { cells = [] } = area;
  const left = area.strikes == null ? 0 : area.strikes - tick;
  const urgency = left > 0 ? 1 / left : 0;
  const alpha = 0.15 + 0.18 * urgency + 0.03 * Math.sin(now / 130);
  const reach = area.radius + (brush.space.isPlane ? 0 : 0.5);

  brush.glow(centre, reach * brush.scale * 1.6, colour, (look.glow ?? 0) * 0.6);
  if (figure) {
    paintAreaSprite(brush, catalogue, area, figure, now);
    if (figure.reels.idle) scene.isAnimated = true;
  } else if (cells.length === 0 || look.shape === "ring") {
    brush.begin().arc(centre, reach).fill(colour, alpha).neon(colour, 1.5, 0.9);
  } else {
    brush.begin().cells(cells).fill(colour, alpha);
    brush.begin().outline(cells).neon(colour, 1.5, 0.9);
  }
  // What hides things is drawn thick, once its fuse has burnt.
  if (!figure && catalogue.get("ability", area.ability).delivery?.blocks_sight && left <= 1) {
    const cloud = look.colour ? colour : SMOKE;
    const puffs =
      cells.length > 0
        ? cells.slice(0, MOST_PUFFS).map((cell) => brush.space.place(cell))
        : [centre];
    const size = (cells.length > 0 ? 1.3 : reach * 1.5) * brush.scale;
    for (const puff of puffs) brush.glow(puff, size, cloud, 0.85);
  }
  if (brush.grain < 14) return;
  const pale = shade(colour, 0.6);
  if (!figure && look.icon && look.shape !== "ring" && cells.length < 50) {
    for (const cell of cells) {
      const pixel = brush.camera.screen(brush.space.place(cell));
      brush.text(look.icon, pixel, brush.grain * 0.42, pale, { alpha: 0.35, edge: false });
    }
  }
  // One that strikes on every tick has nothing to count down to.
  if (left > 1 || (left === 1 && !catalogue.get("ability", area.ability).delivery?.interval)) {
    // Its middle is where its victim stands, with a bar and badges above.
    const corner = polar(centre, -Math.PI / 4, reach * 1.25);
    brush.text(String(left), brush.camera.screen(corner), Math.min(26, brush.grain * 0.6), pale);
  }
}
