// The keyboard. Letters are read by their place on it, so any layout has the same cross of four.

/** @import { Parts } from "../main.js" */
/** @import { Point } from "../match/protocol.js" */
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
/** How long a step waits for a second key, which makes it a diagonal. */
const CHORD_MS = 45;
const PAN_PIXELS = 48;

/** @param {Parts} parts */
export function bindKeys({ session, playback, orders, stage, why }) {
  /** @type {Set<string>} */
  const held = new Set();
  let chord = 0;

  /** @type {Record<string, () => unknown>} By the character that is typed. */
  const commands = {
    " ": () => playback.toggle(),
    ",": () => playback.step(-1),
    ".": () => playback.step(1),
    "+": () => stage.zoom(1.25),
    "=": () => stage.zoom(1.25),
    "-": () => stage.zoom(0.8),
    0: () => stage.fit(),
    "?": openHelp,
    x: () => orders.use("cancel"),
    n: selectNext,
    enter: () => orders.endTurn(),
    escape: () => [orders.arm(null), why.close(), closeMenu()],
  };

  function selectNext() {
    const all = [...session.units.values()];
    const units = session.hello?.seat ? all.filter((unit) => session.owns(unit)) : all;
    const next =
      units[(units.findIndex(({ name }) => name === session.selected) + 1) % units.length];
    if (!next) return;
    session.select(next.name);
    stage.reveal(next.name);
  }

  /** A path of one cell waits for the unit to be ready, so a tap is never lost. */
  function step() {
    clearTimeout(chord);
    chord = 0;
    const [x, y] = [0, 1].map((axis) => [...held].reduce((sum, key) => sum + WAYS[key][axis], 0));
    const { unit } = orders;
    const space = session.catalogue?.space;
    if (!unit || !space || (x === 0 && y === 0)) return;
    const cell = space.neighbour(unit.at, space.direction(Math.atan2(y, x)));
    if (space.contains(cell)) orders.walk([cell]);
  }

  addEventListener("keydown", (event) => {
    const { code, target } = event;
    const key = event.key.toLowerCase();
    if (!session.frame || event.ctrlKey || event.metaKey || event.altKey) return;
    if (isForPage(target, key)) return;
    const ability = orders.offered[Number(/^Digit([1-9])$/.exec(code)?.[1]) - 1];
    if (Object.hasOwn(WAYS, code) && !(orders.unit && orders.mover)) {
      stage.camera.pan(-WAYS[code][0] * PAN_PIXELS, -WAYS[code][1] * PAN_PIXELS);
      stage.wake();
    } else if (Object.hasOwn(WAYS, code)) {
      held.add(code);
      if (!event.repeat) chord ||= setTimeout(step, CHORD_MS);
    } else if (ability) orders.press(ability);
    else if (Object.hasOwn(commands, key)) commands[key]();
    else return;
    event.preventDefault();
  });
  addEventListener("keyup", ({ code }) => {
    if (chord) step();
    held.delete(code);
  });
  addEventListener("blur", () => held.clear());
  // A button that was clicked would otherwise keep Space and Enter to itself.
  addEventListener("click", ({ target, detail }) => {
    if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
  });
  session.on("frame", () => {
    if (held.size > 0 && !chord && (orders.mover?.ready_in ?? Infinity) <= 1) step();
  });
}

/** @type {(target: EventTarget | null, key: string) => boolean} Whether a control needs the key. */
function isForPage(target, key) {
  if (!(target instanceof Element)) return false;
  if (target.matches("[type=range]")) return key.startsWith("arrow");
  if (target.closest("input, select, dialog")) return true;
  return target.matches("button, a") && (key === " " || key === "enter");
}
