// The pointer on the stage while a board is edited. A press that no tool wants goes on to pan or select.

/** @import { Stage } from "../draw/stage.js" */
/** @import { Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Bench } from "./bench.js" */
import { between, distance, same } from "../draw/space.js";
import { byId } from "../panels/dom.js";

/** A press that moves fewer pixels than this is a click. */
const SLACK = 6;

/** @typedef {"move" | "place" | "paint" | "remove"} Tool */

/**
 * @typedef {object} Stroke
 * @property {number} pointer
 * @property {Point} start The pixel that it began on.
 * @property {Point} last
 * @property {string | undefined} unit The one that it began on.
 * @property {Map<string, Point>} cells Those that it has crossed.
 */

export class Tools {
  /** @type {Tool} */
  tool = "move";
  terrain = "";
  type = "";
  /** @type {string | null} Empty is no team, and null is none chosen yet. */
  team = null;
  /** @type {Stroke | null} */
  #stroke = null;
  #session;
  #stage;
  #bench;

  /**
   * @param {Session} session
   * @param {Stage} stage
   * @param {Bench} bench
   */
  constructor(session, stage, bench) {
    this.#session = session;
    this.#stage = stage;
    this.#bench = bench;
    const first = { capture: true };
    addEventListener("pointerdown", (event) => this.#press(event), first);
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
      addEventListener(type, (event) => this.#follow(event), first);
    }
  }

  /** Whether the stage shows the start of a board that is being edited. */
  get canEdit() {
    const { head, status, frame } = this.#session;
    const isAtStart = head === 0 && status?.state === "paused" && !frame?.past;
    return isAtStart && this.#bench.tab === "board" && Boolean(this.#bench.overview?.board_edited);
  }

  /** @param {Partial<Pick<Tools, "tool" | "terrain" | "type" | "team">>} choice */
  choose(choice) {
    Object.assign(this, choice);
    this.#session.changed();
  }

  /** @param {PointerEvent} event */
  #press(event) {
    const isOnStage = event.target instanceof Node && byId("stage").contains(event.target);
    if (!isOnStage || !this.canEdit || event.button !== 0) return;
    const start = pixelOf(event);
    const unit = this.#stage.unitAt(start);
    if (!unit && !this.#stroke && (this.tool === "move" || this.tool === "remove")) return;
    event.stopPropagation();
    this.#stroke ??= { pointer: event.pointerId, start, last: start, unit, cells: new Map() };
    this.#follow(event);
  }

  /** @param {PointerEvent} event */
  #follow(event) {
    const stroke = this.#stroke;
    if (stroke?.pointer !== event.pointerId) return;
    event.stopPropagation();
    const pixel = pixelOf(event);
    if (this.tool !== "paint") stroke.cells.clear();
    // A quick hand passes several cells between two events.
    const steps =
      this.tool === "paint"
        ? Math.ceil(distance(stroke.last, pixel) / Math.max(1, this.#stage.camera.scale / 3))
        : 0;
    for (let step = 0; step <= steps; step++) {
      const at = this.#position(between(pixel, stroke.last, step / (steps || 1)));
      /** @type {Point} */
      const cell = [Math.floor(at[0]), Math.floor(at[1])];
      if (this.#session.catalogue?.space.contains(cell)) stroke.cells.set(String(cell), cell);
    }
    stroke.last = pixel;
    this.#sketch([...stroke.cells.values()]);
    if (event.type !== "pointerup" && event.type !== "pointercancel") return;
    this.#stroke = null;
    const edit = event.type === "pointerup" && this.#editOf(stroke);
    if (edit) this.#bench.edit("board", edit).then(() => this.#stroke ?? this.#sketch([]));
    else this.#sketch([]);
  }

  /** @type {(stroke: Stroke) => object | null} */
  #editOf({ start, last, unit, cells }) {
    const at = this.#position(last);
    if (cells.size === 0) return null;
    if (this.tool === "paint")
      return { type: "paint", terrain: this.terrain, cells: [...cells.values()] };
    if (this.tool === "place")
      return { type: "place", unit_type: this.type, team: this.team || null, at };
    if (this.tool === "remove")
      return this.#stage.unitAt(last) === unit ? { type: "remove", unit } : null;
    const own = this.#session.units.get(unit ?? "");
    if (!own) return null;
    this.#session.select(own.name);
    const from = this.#position(start);
    if (distance(start, last) < SLACK || same(from, at)) return null;
    // A large unit is held by the part that was pressed.
    const isLarge = own.footprint || this.#session.catalogue?.space.isPlane;
    const to = isLarge
      ? at.map((along, axis) => Math.round((along + own.at[axis] - from[axis]) * 100) / 100)
      : at;
    return { type: "move", unit, to };
  }

  /** @type {(pixel: Point) => Point} */
  #position(pixel) {
    return this.#session.catalogue?.space.position(this.#stage.camera.place(pixel)) ?? [0, 0];
  }

  /** @param {Point[]} cells Are shown as about to change. */
  #sketch(cells) {
    const canvas = /** @type {HTMLCanvasElement} */ (byId("sketch"));
    const { camera } = this.#stage;
    [canvas.width, canvas.height] = cells.length > 0 ? [camera.width, camera.height] : [1, 1];
    const [context, space] = [canvas.getContext("2d"), this.#session.catalogue?.space];
    if (!context || !space) return;
    context.fillStyle = "#ffc85766";
    for (const cell of cells) {
      const [x, y] = space.place(space.isPlane ? [cell[0] + 0.5, cell[1] + 0.5] : cell);
      context.beginPath();
      for (const [right, down] of space.corners)
        context.lineTo(...camera.screen([x + right, y + down]));
      context.fill();
    }
  }
}

/** @type {(event: PointerEvent) => Point} */
function pixelOf({ clientX, clientY }) {
  const { left, top } = byId("stage").getBoundingClientRect();
  return [clientX - left, clientY - top];
}
