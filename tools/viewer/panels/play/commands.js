// What is selected, the control groups, and buttons for what a mouse and keys do otherwise.

/** @import { Page, Panel } from "../../main.js" */
/** @import { Point, Unit } from "../../match/protocol.js" */
/** @import { Child } from "../dom.js" */
import { recall } from "../../input/keys.js";
import { button, h } from "../dom.js";
import { card, portrait } from "../pieces.js";

const DIGITS = [1, 2, 3, 4, 5, 6, 7, 8, 9];
/** @type {[string, string, Point][]} */
const PAD = [
  ["Turn left", "◀", [-1, 0]],
  ["Forward", "▲", [0, -1]],
  ["Back", "▼", [0, 1]],
  ["Turn right", "▶", [1, 0]],
];

/** @type {Panel} */
export function commands(page) {
  const { orders, steering } = page;
  const { unit, selection, modes } = orders;
  if (!unit) return null;
  const hasMany = selection.own.length > 1;
  /** @type {(mode: keyof typeof modes, label: string, title: string, classes?: string) => Child} */
  const toggle = (mode, label, title, classes) =>
    button(label, () => orders.toggle(mode), {
      "aria-pressed": modes[mode],
      title,
      class: classes,
    });
  return [
    funds(page),
    h("div.chips.selection", {}, selected(page), hasMany && groups(page), privateStats(page)),
    h(
      "div.chips.modes",
      {},
      steering.drive && pad(page),
      hasMany && toggle("box", "Box", "The next drag selects the units in a box", "for-touch"),
      !steering.drive &&
        toggle(
          "queue",
          "Queue",
          "As if Shift were held: orders wait their turn, and units are added",
        ),
      orders.offered.some((it) => it.selected_by) &&
        toggle("once", "Once", "The next ability is used once, and not selected"),
      button("Stop", () => orders.stop(), { title: "Key: X" }),
    ),
  ];
}

/** @type {Panel} The team's pools, such as its money, which the tiles' prices are in. */
function funds({ session, catalogue }) {
  const { stats = {} } = session.frame?.view.teams?.[session.hello?.team ?? ""] ?? {};
  const pools = Object.entries(stats).filter(([name]) => catalogue.get("stat", name).pool);
  return pools.map(([name, value]) =>
    h("span.chip.funds", {}, catalogue.name("stat", name), h("b", {}, Math.floor(value))),
  );
}

/** @type {Panel} One chip for each type. A click keeps only that type, and with Shift drops it. */
function selected({ catalogue, orders }) {
  const { units } = orders.selection;
  /** @type {Map<string, Unit[]>} */
  const types = new Map();
  for (const unit of units) types.set(unit.type, [...(types.get(unit.type) ?? []), unit]);
  return [...types].map(([type, own]) => {
    const narrow = (/** @type {MouseEvent} */ { shiftKey }) =>
      orders.selection.set(shiftKey ? units.filter((unit) => unit.type !== type) : own);
    const label = units.length === 1 ? own[0].name : own.length;
    return button([portrait(catalogue, own[0]), label], narrow, {
      class: "chip kind",
      title: catalogue.name("unit", type),
      "aria-label": `Selected: ${own.length} ${catalogue.name("unit", type)}`,
    });
  });
}

/** @type {Panel} */
function groups(page) {
  const { selection } = page.orders;
  const free = DIGITS.find((digit) => selection.group(digit).length === 0);
  const chips = DIGITS.map((digit) => {
    const { length } = selection.group(digit);
    const props = { class: "chip group", "aria-label": `Group ${digit}`, title: `Key: ${digit}` };
    const content = [h("kbd", {}, digit), h("span.faint", {}, `×${length}`)];
    return length > 0 && button(content, () => recall(page, digit), props);
  });
  const title = `Make these a control group. Key: Ctrl+${free}`;
  const props = { class: "chip", "aria-label": "New group", title };
  return [chips, free && button("+ group", () => selection.assign(free), props)];
}

/** @type {Panel} What only the player of one selected unit is told, such as its experience. */
function privateStats({ catalogue, orders }) {
  const [unit, another] = orders.selection.units;
  const isPrivate = (/** @type {string} */ name) =>
    catalogue.get("stat", name).audience === "owner";
  const stats = Object.entries(another ? {} : unit.stats);
  return stats.map(([name, value]) => {
    const tip = () => card(catalogue, "stat", name);
    return (
      value !== 0 &&
      isPrivate(name) &&
      h("span.chip", { tip }, catalogue.name("stat", name), h("b", {}, Math.floor(value)))
    );
  });
}

/** @type {Panel} */
function pad({ steering }) {
  return PAD.map(([label, arrow, way]) => {
    const release = () => steering.release(label);
    return button(arrow, () => {}, {
      class: "pad",
      "aria-label": label,
      onpointerdown: () => steering.hold(label, way),
      onpointerup: release,
      onpointerleave: release,
      onpointercancel: release,
      oncontextmenu: (/** @type {Event} */ event) => event.preventDefault(),
    });
  });
}
