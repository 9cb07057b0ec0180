// The keyboard. Letters are read by their place on it, so any layout has the same cross of four.

/** @import { Parts } from "../main.js" */
/** @import { Point } from "../match/protocol.js" */
import { abilityFor, moverOf } from "../match/kit.js";
import { openHelp } from "../panels/help.js";
import { closeMenu } from "../panels/popups.js";

/** @type {Record<string, Point>} */
const WAYS = {
  KeyW: [0, -1],
  KeyA: [-1, 0],
  KeyS: [0, 1],
  KeyD: [1, 0],
  ArrowUp: [0, -1],
  ArrowLeft: [-1, 0],
  ArrowDown: [0, 1],
  ArrowRight: [1, 0],
};

/** @param {Parts} parts */
export function bindKeys(parts) {
  const { session, playback, orders, steering, stage, why } = parts;
  const { selection } = orders;

  /** @type {Record<string, (isShifted: boolean) => unknown>} By the character that is typed. */
  const commands = {
    " ": () => playback.toggle(),
    ",": () => playback.step(-1),
    ".": () => playback.step(1),
    "+": () => stage.zoom(1.25),
    "=": () => stage.zoom(1.25),
    "-": () => stage.zoom(0.8),
    0: () => stage.fit(),
    "?": openHelp,
    x: () => orders.stop(),
    h: (isShifted) => orders.unit && orders.pressRole("hold", isShifted),
    n: selectNext,
    enter: () => orders.endTurn(),
    escape: () => [orders.arm(null), why.close(), closeMenu()],
  };

  /** @type {typeof commands} These take over two letters of the cross, for units that it does not move. */
  const armyCommands = {
    a: (isShifted) => orders.pressRole("attack_move", isShifted),
    s: () => orders.stop(),
  };

  function selectNext() {
    const units = session.hello?.seat ? selection.own : [...session.units.values()];
    const current = selection.leader?.name ?? session.selected;
    const next = units[(units.findIndex(({ name }) => name === current) + 1) % units.length];
    if (!next) return;
    selection.pick(next, false);
    stage.reveal(next.name);
  }

  /** @type {(event: KeyboardEvent, digit: number) => boolean} Whether it meant something. */
  function pressDigit({ ctrlKey, metaKey, shiftKey }, digit) {
    const ability = orders.offered[digit - 1];
    if (ctrlKey || metaKey) {
      if (orders.unit) selection.assign(digit);
      return Boolean(orders.unit);
    } else if (selection.group(digit).length > 0 && !shiftKey) recall(parts, digit);
    else if (ability) orders.press(ability);
    else return false;
    return true;
  }

  /** @type {(event: KeyboardEvent, key: string) => boolean} Likewise. */
  function press(event, key) {
    const { code, ctrlKey, metaKey, shiftKey } = event;
    const { catalogue } = session;
    const digit = Number(/^Digit([1-9])$/.exec(code)?.[1]);
    if (!catalogue) return false;
    if (digit) return pressDigit(event, digit);
    if (ctrlKey || metaKey) {
      if (key !== "a" || !orders.unit) return false;
      selection.set(selection.own.filter((unit) => moverOf(catalogue, unit)));
      return true;
    }
    const isArmy =
      orders.unit &&
      !steering.movesUnit &&
      (selection.units.length > 1 || abilityFor(catalogue, orders.unit, "move"));
    if (isArmy && Object.hasOwn(armyCommands, key)) {
      if (!event.repeat) armyCommands[key](shiftKey);
    } else if (Object.hasOwn(WAYS, code) && !(isArmy && code.startsWith("Key"))) {
      steering.hold(code, WAYS[code]);
    } else if (Object.hasOwn(commands, key)) commands[key](shiftKey);
    else return false;
    return true;
  }

  addEventListener("keydown", (event) => {
    const key = event.key.toLowerCase();
    if (!session.frame || event.altKey || isForPage(event.target, key)) return;
    if (press(event, key)) event.preventDefault();
  });
  addEventListener("keyup", ({ code }) => steering.release(code));
  // A button that was clicked would otherwise keep Space and Enter to itself.
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
  });
}

/**
 * Selects a control group. If it is selected already, the picture goes to it.
 * @param {Pick<Parts, "orders" | "stage">} parts
 * @param {number} digit
 */
export function recall({ orders: { selection }, stage }, digit) {
  const units = selection.group(digit);
  const isSelected =
    units.length === selection.units.length && units.every(({ name }) => selection.has(name));
  const place = stage.scene?.bodies.get(units[0]?.name)?.place;
  if (isSelected && place) stage.camera.lookAt(place);
  selection.set(units);
}

/** @type {(target: EventTarget | null, key: string) => boolean} Whether a control needs the key. */
function isForPage(target, key) {
  if (!(target instanceof Element)) return false;
  if (target.matches("[type=range]")) return key.startsWith("arrow");
  if (target.closest("input, select, textarea, dialog")) return true;
  return target.matches("button, a") && (key === " " || key === "enter");
}
