// The whole map in small: the ground, the fog, every unit that is known, and the part that is on the stage.

/** @import { Parts } from "../main.js" */
/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Frame } from "../match/protocol.js" */
import { Brush, newCanvas } from "../draw/brush.js";
import { Camera } from "../draw/camera.js";
import { WHITE, css } from "../draw/colour.js";
import { paintCrowd } from "../draw/crowd.js";
import { paintFog } from "../draw/ground/fog.js";
import { boxOf } from "../match/kit.js";

/** A grid with no side longer than this can be made out whole on the stage. */
const SMALL_MAP = 32;
const REPAINT_MS = 100;

export class Minimap {
  #camera = new Camera();
  #ground = newCanvas(1, 1);
  /** @type {{ground: string, frame: Frame | null, view: string, at: number}} */
  #painted = { ground: "", frame: null, view: "", at: 0 };
  #element;
  #canvas;
  #parts;

  /**
   * @param {HTMLElement} element It holds a canvas.
   * @param {Parts} parts
   */
  constructor(element, parts) {
    this.#element = element;
    this.#canvas = /** @type {HTMLCanvasElement} */ (element.querySelector("canvas"));
    this.#parts = parts;
    parts.session.on("content", ({ map: { space, size } }) => {
      element.hidden = space !== "plane" && Math.max(...size) <= SMALL_MAP;
    });
    new ResizeObserver(() => {
      this.#camera.resize(element.clientWidth, element.clientHeight);
      parts.stage.wake();
    }).observe(element);
    parts.stage.afterPaint.push((now) => this.#paint(now));
    element.oncontextmenu = (event) => event.preventDefault();
    element.onpointerdown = (event) => this.#press(event);
  }

  /** @param {PointerEvent} event The left button looks there. The right, or an armed ability, gives an order. */
  #press(event) {
    const { session, orders, stage } = this.#parts;
    const placeOf = (/** @type {PointerEvent} */ { clientX, clientY }) => {
      const { left, top } = this.#element.getBoundingClientRect();
      return this.#camera.place([clientX - left, clientY - top]);
    };
    const position = session.catalogue?.space.position(placeOf(event));
    this.#element.onpointermove = null;
    if (position && (event.button === 2 || orders.armed)) {
      const isShifted = event.shiftKey || orders.modes.queue;
      return void orders.click(position, undefined, { isShifted, isFirm: true });
    }
    const look = (/** @type {PointerEvent} */ latest) => {
      if (latest.buttons === 0) return;
      stage.camera.lookAt(placeOf(latest));
      stage.wake();
    };
    this.#element.setPointerCapture(event.pointerId);
    this.#element.onpointermove = look;
    look(event);
  }

  /** @param {number} now */
  #paint(now) {
    const { session, orders, stage } = this.#parts;
    const { catalogue, frame } = session;
    const camera = this.#camera;
    if (!catalogue || !frame || this.#element.hidden || camera.width < 2) return;
    const view = `${stage.camera.version} ${camera.version} ${session.selected}`;
    const isOld = frame !== this.#painted.frame && now - this.#painted.at >= REPAINT_MS;
    if (!isOld && view === this.#painted.view) return;
    const { space } = catalogue;
    camera.centre = [space.width / 2, space.height / 2];
    camera.scale = Math.min(camera.width / space.width, camera.height / space.height);
    const ground = `${camera.version} ${stage.terrainVersion}`;
    if (ground !== this.#painted.ground) stage.paintTerrain(new Brush(this.#ground, camera, space));
    this.#painted = { ground, frame, view, at: now };

    const brush = new Brush(this.#canvas, camera, space);
    brush.ctx.drawImage(this.#ground, 0, 0, camera.width, camera.height);
    if (frame.fog) paintFog(brush, frame.fog);
    if (frame.crowd) paintCrowd(brush, catalogue, frame.crowd);
    paintDots(brush, catalogue, frame, new Set(orders.selection.units.map(({ name }) => name)));
    const { width, height } = stage.camera;
    const corners = [stage.camera.place([0, 0]), stage.camera.place([width, height])];
    brush.begin().rect(corners[0], corners[1]).stroke(WHITE, 1.5, 0.9);
  }
}

/** @type {(brush: Brush, catalogue: Catalogue, frame: Frame, selected: Set<string>) => void} */
function paintDots({ ctx, camera, space, scale }, catalogue, { view }, selected) {
  const colours = new Map(catalogue.content.teams.map((it) => [it, css(catalogue.teamColour(it))]));
  for (const unit of view.units) {
    const size = boxOf(catalogue, unit.type) ?? unit.footprint ?? [1, 1];
    const [width, height] = size.map((side) => Math.max(3, side * scale));
    const [x, y] = camera.screen(space.middle(unit));
    ctx.fillStyle = selected.has(unit.name) ? "white" : (colours.get(unit.team ?? "") ?? "gray");
    ctx.fillRect(x - width / 2, y - height / 2, width, height);
  }
}
