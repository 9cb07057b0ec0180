// The leader's abilities, as a grid of buttons, and what the armed one asks for.

/** @import { Page, Panel } from "../../main.js" */
/** @import { Offered } from "../../match/protocol.js" */
/** @import { Child } from "../dom.js" */
import { aimOf } from "../../input/aiming.js";
import { plainValue } from "../../match/catalogue.js";
import { productOf, roleFor, roleOf } from "../../match/kit.js";
import { button, h, select } from "../dom.js";
import { card, costs, icon, portrait } from "../pieces.js";
import { openMenu } from "../popups.js";
import { plainly, turns, words } from "../words.js";
import { reasonOf } from "./refusals.js";

/** These pass by themselves, so they do not grey an ability out. */
const PASSING = [null, "not_ready", "busy"];
/** With no picture of their own, these show what they make. */
const SPAWNS = ["build", "produce"];
const PROMPTS = {
  none: "",
  unit: "Pick a unit.",
  place: "Pick a place.",
  step: "Pick the way to go.",
  bearing: "Pick a direction.",
};
/** @type {Record<string, string>} */
const LETTERS = { attack_move: "A", hold: "H" };

/** @type {Panel} */
export const abilities = (page) => page.orders.offered.map((own, index) => tile(page, own, index));

/** @type {(page: Page, ability: Offered, index: number) => Child} */
function tile(page, ability, index) {
  const { session, catalogue, orders } = page;
  const { name, refusal, refusal_detail: detail, routed_to: routed, range } = ability;
  const { details } = orders;
  const unit = session.units.get(details?.name ?? "");
  const { requires, auto, cost } = catalogue.get("ability", name);
  const { left, part, inTurns } = catalogue.timer(unit, name, ability.ready_in);
  const role = roleOf(catalogue, name);
  const isLocked = refusal === "requirement";
  const price = Object.entries(cost?.pools ?? {}).find(
    ([pool]) => catalogue.get("stat", pool).of === "team",
  );
  const isDigitFree = index < 9 && orders.selection.group(index + 1).length === 0;
  const key = LETTERS[role] ?? (isDigitFree && index + 1);
  const tasks = unit && role === "produce" ? orders.book.tasksOf(unit) : [];
  const queued = tasks.filter(({ use }) => use === name).length;
  const team = details?.team;
  const hasPicture =
    catalogue.look("ability", name).icon || catalogue.art("ability", name)?.portrait;
  const product = !hasPicture && SPAWNS.includes(role) && productOf(catalogue, { use: name });
  const content = [
    product ? portrait(catalogue, { type: product, team }) : icon(catalogue, "ability", name, team),
    h("span.label", {}, catalogue.name("ability", name)),
    orders.unit && key && !isLocked && h("kbd", {}, key),
    isLocked
      ? h("span.lock", {}, plainly(requires?.stats ?? "locked"))
      : Boolean(left) && h("span.wait", {}, left, inTurns && "t"),
    !isLocked &&
      !left &&
      price &&
      h("span.count", { title: catalogue.name("stat", price[0]) }, plainValue(price[1], unit)),
    queued > 0 && h("span.queued", {}, queued),
  ];
  const oncontextmenu = (/** @type {MouseEvent} */ event) => {
    if (!orders.unit || !ability.selected_by) return;
    openMenu(event, [
      ["Use once", () => orders.arm(ability)],
      [details?.selected === name ? "Deselect" : "Select", () => orders.press(ability)],
    ]);
  };
  const present = {
    "now uses": routed && catalogue.name("ability", routed),
    range,
    "ready in": inTurns && left ? turns(left) : null,
    "not now": detail && reasonOf(page, detail),
    used: auto && "by itself",
  };
  const press = (/** @type {MouseEvent} */ { shiftKey }) =>
    orders.unit
      ? orders.press(ability, shiftKey || orders.modes.queue)
      : page.bench.open("ability", routed ?? name);
  return button(content, press, {
    class: ["tile", !PASSING.includes(refusal) && "barred", orders.armed?.name === name && "armed"],
    vars: { part: isLocked ? 0 : part },
    "aria-label": catalogue.name("ability", name),
    "aria-pressed": details?.selected === name,
    "aria-disabled": !orders.unit && page.bench.overview ? null : !orders.unit,
    oncontextmenu,
    tip: () => card(catalogue, "ability", name, present, { as: routed, stats: details?.stats }),
  });
}

/** @type {Panel} The armed ability's arguments, and what to do next. */
export function prompt({ catalogue, orders }) {
  const { armed, unit } = orders;
  if (!armed || !unit) return null;
  const { params = {}, cost } = catalogue.get("ability", armed.name);
  const aim = aimOf(catalogue, armed);
  const fields = Object.entries(params).map(([name, param]) =>
    h("label", {}, words(name), field(catalogue, name, param, orders.args)),
  );
  const repeats = (aim === "unit" || aim === "place") && !catalogue.takesTurns;
  const shifted = roleFor(catalogue, unit, armed.name) ? "you can pick several" : "it keeps going";
  const price = costs(catalogue, cost);
  return h(
    "div.prompt",
    { key: armed.name },
    h("b", {}, catalogue.name("ability", armed.name)),
    fields,
    price && h("span", {}, `It costs ${price}.`),
    PROMPTS[aim] && h("span.faint", {}, PROMPTS[aim]),
    repeats && h("span.faint.for-mouse", {}, `With Shift, ${shifted}.`),
    armed.aim === "none" &&
      aim !== "place" &&
      button("Use", () => orders.fire(), { class: "primary" }),
    button("×", () => orders.arm(null), { class: "quiet", "aria-label": "Put it away" }),
  );
}

/** @type {(catalogue: Page["catalogue"], name: string, param: Record<string, any>, args: Record<string, unknown>) => Child} */
function field(catalogue, name, { type, choices, min, max }, args) {
  const value = String(args[name] ?? "");
  if (choices) {
    const options = choices.map((/** @type {string} */ choice) => [
      choice,
      catalogue.name("unit", choice),
    ]);
    return select(words(name), options, value, (choice) => (args[name] = choice));
  }
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    args[name] = type === "number" ? Number(target.value) : target.value;
  };
  return h("input", { type, min, max, step: "any", value, oninput });
}
