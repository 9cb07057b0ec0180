// Darkness over the cells that a side cannot see.

/** @import { Brush } from "../brush.js" */
import { contextOf, newCanvas } from "../brush.js";
import { INK } from "../colour.js";

const DARKNESS = 170;

/**
 * @param {Brush} brush
 * @param {string[]} fog A row of `1` and `0` for each row of the map, or of a lattice over the plane.
 */
export function paintFog({ ctx, camera, space, scale }, fog) {
  // Two pixels to a cell let odd rows of hexes shift by half, and scaling up softens the edges.
  const fine = space.isPlane || space.columns * space.rows > 250_000 ? 1 : 2;
  const columns = space.isPlane ? fog[0].length : space.width;
  const image = new ImageData(Math.ceil(columns * fine), fog.length * fine);
  for (let y = 0; y < image.height; y++) {
    const row = Math.floor(y / fine);
    const shift = space.isHex ? (row % 2) / 2 : 0;
    for (let x = 0; x < image.width; x++) {
      if (fog[row]?.[Math.floor(Math.max(0, x / fine - shift))] === "1") continue;
      const index = 4 * (y * image.width + x);
      image.data.set(INK, index);
      image.data[index + 3] = DARKNESS;
    }
  }
  const picture = newCanvas(image.width, image.height);
  contextOf(picture).putImageData(image, 0, 0);
  ctx.drawImage(picture, ...camera.screen([0, 0]), space.width * scale, space.height * scale);
}
