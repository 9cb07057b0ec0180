// The mouse and fingers on the stage: telling clicks from drags, and what each drag does.

/** @import { Parts } from "../main.js" */
/** @import { Point } from "../match/protocol.js" */
import { between, distance } from "../draw/space.js";
import { moverOf } from "../match/kit.js";
import { isMenuOpen } from "../panels/popups.js";
import { click, selectAlike, selectWithin } from "./clicks.js";
import { extend } from "./trail.js";

/** A press that moves fewer pixels than this is a click. */
const SLACK = { mouse: 6, touch: 12 };
/** A finger picks a unit from this many pixels away. */
const FINGER = 16;
const LONG_PRESS_MS = 450;

/**
 * @typedef {object} Press
 * @property {Point} from
 * @property {"pan" | "path" | "box" | "aim"} drag What it does if it moves.
 * @property {boolean} isDrag
 * @property {boolean} isLong
 * @property {Point[]} trail
 * @property {string | undefined} unit The one that it began on.
 */

/**
 * @param {HTMLElement} element
 * @param {Parts} parts
 */
export function bindPointer(element, parts) {
  const { session, orders, stage } = parts;
  const { cursor, selection } = orders;
  /** @type {Press | null} */
  let press = null;
  /** @type {Map<number, Point>} Where each finger is. */
  const fingers = new Map();
  let longPress = 0;

  // Otherwise a quick swipe starts an unseen fling, and the next tap only stops that.
  element.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });

  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };
  const isTouch = (/** @type {PointerEvent} */ event) => event.pointerType === "touch";
  const hasMany = () => Boolean(orders.unit) && selection.own.length > 1;

  /** @type {(event: PointerEvent) => string | undefined} */
  function unitUnder(event) {
    // On a grid, a finger beside a unit means the next cell.
    const isLenient = isTouch(event) && session.catalogue?.space.isPlane;
    return stage.unitAt(pixelOf(event), isLenient ? FINGER : undefined);
  }

  /** @param {PointerEvent} event */
  function pointAt(event) {
    const position = session.catalogue?.space.position(stage.camera.place(pixelOf(event)));
    cursor.point(position ?? null, unitUnder(event));
  }

  /** @type {(event: PointerEvent, name: string | undefined) => Press["drag"]} */
  function dragOf(event, name) {
    const { catalogue, units } = session;
    const unit = units.get(name ?? "");
    if (event.button !== 0 || !orders.unit || !catalogue) return "pan";
    if (orders.armed) return isTouch(event) ? "aim" : "pan";
    if (orders.modes.box) return "box";
    const walks = unit && session.owns(unit) && moverOf(catalogue, unit)?.gait === "step";
    if (walks && !catalogue.space.isPlane && !event.shiftKey) return "path";
    return hasMany() && !isTouch(event) ? "box" : "pan";
  }

  function release() {
    clearTimeout(longPress);
    press = cursor.box = null;
    if (cursor.sketch) cursor.draw(null);
    stage.wake();
  }

  element.onpointerdown = (event) => {
    // A click beside a menu only closes it.
    if (isMenuOpen()) return;
    const from = pixelOf(event);
    element.setPointerCapture(event.pointerId);
    if (isTouch(event)) fingers.set(event.pointerId, from);
    if (fingers.size > 1) return release();
    const unit = unitUnder(event);
    const start = session.units.get(unit ?? "")?.at;
    const trail = start ? [start] : [];
    const own = { from, drag: dragOf(event, unit), isDrag: false, isLong: false, trail, unit };
    press = own;
    if (!isTouch(event)) return;
    longPress = setTimeout(() => {
      if (own.isDrag) return;
      own.isLong = true;
      if (own.drag === "pan" && hasMany()) own.drag = "box";
      pointAt(event);
    }, LONG_PRESS_MS);
  };

  element.onpointermove = (event) => {
    const pixel = pixelOf(event);
    if (fingers.has(event.pointerId)) {
      const before = [...fingers.values()];
      fingers.set(event.pointerId, pixel);
      if (fingers.size === 2) pinch(before, [...fingers.values()]);
    }
    if (press)
      press.isDrag ||= distance(press.from, pixel) > SLACK[isTouch(event) ? "touch" : "mouse"];
    if (press?.isDrag) drag(press, event);
    else if (!isTouch(event)) pointAt(event);
    stage.wake();
  };

  /** @type {(before: Point[], after: Point[]) => void} */
  function pinch([a, b], [c, d]) {
    const [from, to] = [between(a, b, 0.5), between(c, d, 0.5)];
    stage.camera.zoom(Math.max(1, distance(c, d)) / Math.max(1, distance(a, b)), from);
    stage.camera.pan(to[0] - from[0], to[1] - from[1]);
  }

  /** @type {(press: Press, event: PointerEvent) => void} */
  function drag(press, event) {
    const [pixel, space] = [pixelOf(event), session.catalogue?.space];
    const unit = session.units.get(press.unit ?? "");
    if (press.drag === "aim") pointAt(event);
    else if (press.drag === "box") cursor.box = [press.from, pixel];
    else if (press.drag === "pan") {
      stage.camera.pan(pixel[0] - press.from[0], pixel[1] - press.from[1]);
      press.from = pixel;
    } else if (space && unit) {
      if (!cursor.sketch) selection.set([unit]);
      extend(space, press.trail, stage.camera.place(pixel));
      cursor.draw(press.trail.slice(1));
    }
  }

  element.onpointerup = (event) => {
    const [ended, pixel] = [press, pixelOf(event)];
    const { box, sketch } = cursor;
    const isShifted = event.shiftKey || orders.modes.queue;
    fingers.delete(event.pointerId);
    release();
    if (!ended) return;
    if (sketch) orders.walk(sketch);
    else if (box) selectWithin(parts, box, isShifted);
    else if (ended.isLong && !ended.isDrag) {
      if (ended.unit) session.select(ended.unit);
    } else if (!ended.isDrag || ended.drag === "aim") {
      // Where a finger aimed stays on show, in case that is refused.
      if (isTouch(event) && orders.armed) pointAt(event);
      else if (isTouch(event)) cursor.point(null);
      click(parts, event, { pixel, unit: unitUnder(event), isShifted });
    }
  };

  element.onpointercancel = element.onpointerleave = (event) => {
    fingers.delete(event.pointerId);
    if (isTouch(event) && event.type === "pointerleave") return;
    release();
    cursor.point(null);
  };

  element.ondblclick = (event) => selectAlike(parts, stage.unitAt(pixelOf(event)));

  element.oncontextmenu = (event) => event.preventDefault();

  element.onwheel = (event) => {
    event.preventDefault();
    stage.camera.zoom(Math.exp(-event.deltaY / 600), pixelOf(event));
    stage.wake();
  };
}
