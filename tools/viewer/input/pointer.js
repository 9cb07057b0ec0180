// The mouse on the stage: selecting, ordering, drawing paths, panning and zooming.

/** @import { Space } from "../draw/space.js" */
/** @import { Parts } from "../main.js" */
/** @import { Point, Unit } from "../match/protocol.js" */
/** @import { Child } from "../panels/dom.js" */
import { angleTo, distance, same } from "../draw/space.js";
import { oddsRow, orderName } from "../panels/outlook.js";
import { isMenuOpen, openMenu } from "../panels/popups.js";

/** A press that moves fewer pixels than this is a click. */
const SLACK = 6;

/**
 * @param {HTMLElement} element
 * @param {Parts} parts
 */
export function bindPointer(element, { session, orders, previews, stage, why }) {
  /** @type {{from: Point, isDrag: boolean, trail: Point[] | null} | null} */
  let press = null;

  /** @type {(event: MouseEvent) => Point} */
  const pixelOf = ({ clientX, clientY }) => {
    const { left, top } = element.getBoundingClientRect();
    return [clientX - left, clientY - top];
  };

  element.onpointerdown = (event) => {
    // A click beside a menu only closes it.
    if (isMenuOpen()) return;
    const { unit, armed, mover } = orders;
    const from = pixelOf(event);
    const isOnUnit = event.button === 0 && !armed && stage.unitAt(from) === unit?.name;
    const trail = unit && isOnUnit && mover?.aim === "step" ? [unit.at] : null;
    press = { from, isDrag: false, trail };
    element.setPointerCapture(event.pointerId);
  };

  element.onpointermove = (event) => {
    const space = session.catalogue?.space;
    if (!space) return;
    const pixel = pixelOf(event);
    const position = space.position(stage.camera.place(pixel));
    if (press) press.isDrag ||= distance(press.from, pixel) > SLACK;
    if (!press?.isDrag) orders.point(position, stage.unitAt(pixel));
    else if (press.trail) {
      const isWellInside = distance(stage.camera.place(pixel), space.place(position)) < 0.45;
      if (isWellInside && space.contains(position)) extend(space, press.trail, position);
      orders.sketch(press.trail.slice(1));
    } else {
      stage.camera.pan(pixel[0] - press.from[0], pixel[1] - press.from[1]);
      press.from = pixel;
    }
    stage.wake();
  };

  element.onpointerup = (event) => {
    if (press?.isDrag && press.trail) orders.walk(press.trail.slice(1));
    else if (press && !press.isDrag) click(event);
    press = null;
  };

  element.onpointerleave = element.onpointercancel = () => {
    press = null;
    orders.point(null);
    stage.wake();
  };

  element.oncontextmenu = (event) => event.preventDefault();

  element.onwheel = (event) => {
    event.preventDefault();
    stage.camera.zoom(Math.exp(-event.deltaY / 600), pixelOf(event));
    stage.wake();
  };

  /** @param {MouseEvent} event */
  function click(event) {
    const space = session.catalogue?.space;
    if (!space) return;
    if (event.button === 2 && orders.armed) return orders.arm(null);
    const pixel = pixelOf(event);
    const hit = stage.scene?.effects.eventAt(pixel);
    // In a running fight, a number that floats past must not swallow an order.
    const isFighting = orders.unit && session.status?.state !== "paused";
    if (hit && why.explains(hit) && !isFighting) return why.ask(hit);
    const other = session.units.get(stage.unitAt(pixel) ?? "");
    const position = space.position(stage.camera.place(pixel));
    // Where sides take turns, an order is played at once, so there has to be a way just to look.
    if (event.button === 2 && session.catalogue?.takesTurns)
      return other && session.select(other.name);
    if (other && offerAttacks(event, other)) return;
    if (!orders.click(position, other, event.shiftKey) && other) session.select(other.name);
  }

  /**
   * Where there is time to think, a unit with several attacks is asked which.
   * @param {MouseEvent} event
   * @param {Unit} other
   * @returns {boolean} Whether it was.
   */
  function offerAttacks(event, other) {
    const { catalogue } = session;
    const { unit, armed } = orders;
    if (!catalogue?.takesTurns || !unit || armed || !session.areEnemies(unit, other)) return false;
    const attacks = orders.attacksOn(other);
    if (attacks.length < 2) return false;
    orders.point(other.at, other.name);
    previews.whenAnswered(() => {
      if (orders.unit?.name !== unit.name) return;
      const known = new Map(previews.odds.map((odds) => [JSON.stringify(odds.order), odds]));
      /** @type {[Child, () => void][]} */
      const entries = attacks.map((order) => {
        const odds = known.get(JSON.stringify(order));
        const label = odds ? oddsRow({ catalogue }, odds, false) : orderName(order);
        return [label, () => orders.attack(order, event.shiftKey)];
      });
      openMenu(event, entries);
    });
    return true;
  }
}

/**
 * Leads a trail on to a cell, a neighbour at a time. Going back over it takes that part off.
 * @param {Space} space
 * @param {Point[]} trail
 * @param {Point} cell
 */
function extend(space, trail, cell) {
  const crossed = trail.findIndex((own) => same(own, cell));
  if (crossed >= 0) trail.splice(crossed + 1);
  // Each step is toward the cell, so the distance falls and this ends.
  for (let last = trail[trail.length - 1]; !same(last, cell); trail.push(last)) {
    last = space.neighbour(last, space.direction(angleTo(space.place(last), space.place(cell))));
  }
}
