// What a click, a double click or a box on the stage selects or orders.

/** @import { Parts } from "../main.js" */
/** @import { Point, Unit } from "../match/protocol.js" */
/** @import { Child } from "../panels/dom.js" */
import { moverOf } from "../match/kit.js";
import { oddsRow, orderName } from "../panels/outlook.js";
import { openMenu } from "../panels/popups.js";

/**
 * @param {Parts} parts
 * @param {MouseEvent} event
 * @param {{pixel: Point, unit: string | undefined, isShifted: boolean}} where
 */
export function click(parts, event, { pixel, unit, isShifted }) {
  const { session, orders, stage, why } = parts;
  const { catalogue } = session;
  const isFirm = event.button === 2;
  if (!catalogue || event.button === 1) return;
  if (isFirm && orders.armed) return orders.arm(null);
  const hit = stage.scene?.effects.eventAt(pixel);
  // In a running fight, a number that floats past must not swallow an order.
  const isFighting = orders.unit && (isFirm || session.status?.state !== "paused");
  if (hit && why.explains(hit) && !isFighting) return why.ask(hit);
  const other = session.units.get(unit ?? "");
  // Where sides take turns, an order is played at once, so there has to be a way just to look.
  if (other && (event.altKey || (isFirm && catalogue.takesTurns)))
    return session.select(other.name);
  if (other && offerAttacks(parts, event, other)) return;
  const position = catalogue.space.position(stage.camera.place(pixel));
  if (!orders.click(position, other, { isShifted, isFirm }) && other) {
    orders.selection.pick(other, isShifted);
  }
}

/**
 * Selects the seat's units in a box. What cannot move is left out, unless there is nothing else.
 * @param {Parts} parts
 * @param {[Point, Point]} corners In pixels.
 * @param {boolean} adds
 */
export function selectWithin({ session, orders, stage }, [a, b], adds) {
  const { catalogue } = session;
  if (!catalogue) return;
  const inside = orders.selection.own.filter((unit) => {
    const pixel = stage.camera.screen(catalogue.space.middle(unit));
    return [0, 1].every((axis) => (pixel[axis] - a[axis]) * (pixel[axis] - b[axis]) <= 0);
  });
  const mobile = inside.filter((unit) => moverOf(catalogue, unit));
  const kept = adds ? orders.selection.units : [];
  orders.modes.box = false;
  orders.selection.set([...kept, ...(mobile.length > 0 ? mobile : inside)]);
  session.changed();
}

/** @type {(parts: Parts, name: string | undefined) => void} Selects all of its type that are on screen. */
export function selectAlike({ session, orders, stage: { camera } }, name) {
  const [unit, space] = [session.units.get(name ?? ""), session.catalogue?.space];
  if (!unit || !space || !orders.selection.has(unit.name)) return;
  const alike = orders.selection.own.filter(
    (own) => own.type === unit.type && camera.shows(camera.screen(space.middle(own)), 0),
  );
  orders.selection.set([unit, ...alike]);
}

/**
 * Where there is time to think, a unit with several attacks is asked which.
 * @param {Parts} parts
 * @param {MouseEvent} event
 * @param {Unit} other
 * @returns {boolean} Whether it was.
 */
function offerAttacks({ session, orders, previews }, event, other) {
  const { catalogue } = session;
  const { unit, armed, selection } = orders;
  if (!catalogue?.takesTurns || !unit || armed || !session.areEnemies(unit, other)) return false;
  const attacks = orders.attacksOn(other);
  if (attacks.length < 2 || selection.units.length > 1) return false;
  orders.cursor.point(other.at, other.name);
  previews.whenAnswered(() => {
    if (orders.unit?.name !== unit.name) return;
    const known = new Map(previews.odds.map((odds) => [JSON.stringify(odds.order), odds]));
    /** @type {[Child, () => void][]} */
    const entries = attacks.map((order) => {
      const odds = known.get(JSON.stringify(order));
      const label = odds ? oddsRow({ catalogue }, odds, false) : orderName(catalogue, order);
      return [label, () => orders.attack(order, event.shiftKey)];
    });
    openMenu(event, entries);
  });
  return true;
}
