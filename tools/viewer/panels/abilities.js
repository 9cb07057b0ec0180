// The selected unit's abilities, as a grid of buttons.

/** @import { Page, Panel } from "../main.js" */
/** @import { Offered, Order } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { plainValue } from "../match/catalogue.js";
import { button, h, select } from "./dom.js";
import { card, costs, icon, title } from "./pieces.js";
import { openMenu } from "./popups.js";
import { plainly, turns, words } from "./words.js";

/** These pass by themselves, so they do not grey an ability out. */
const PASSING = [null, "not_ready", "busy"];
const PROMPTS = {
  none: "",
  unit: "Click a unit.",
  place: "Click a place.",
  step: "Click the way to go.",
};

/** @type {Panel} */
export function abilities(page) {
  const { orders, session } = page;
  if (orders.offered.length === 0) return null;
  // A path that has been walked to its end stands until the next tick.
  const isUnderWay = (/** @type {Order} */ { path }) =>
    !path || (path.length > 0 && String(path) !== String(session.unit?.at));
  const canStop = orders.unit && session.inspected?.standing.some(isUnderWay);
  const tiles = orders.offered.map((ability, index) => tile(page, ability, index));
  return [
    title("Abilities", canStop && button("Stop", () => orders.use("cancel"), { title: "Key: X" })),
    h("div.grid", {}, tiles),
    orders.armed && aiming(page, orders.armed),
  ];
}

/** @type {(page: Page, ability: Offered, index: number) => Child} */
function tile({ session, catalogue, orders }, ability, index) {
  const { name, refusal, range } = ability;
  const { unit, inspected } = session;
  const { requires, auto, cost } = catalogue.get("ability", name);
  const { left, part, inTurns } = catalogue.timer(unit, name, ability.ready_in);
  const isLocked = refusal === "requirement";
  const price = Object.entries(cost?.pools ?? {}).find(
    ([pool]) => catalogue.get("stat", pool).of === "team",
  );
  const content = [
    icon(catalogue, "ability", name, inspected?.team),
    h("span.label", {}, words(name)),
    orders.unit && index < 9 && !isLocked && h("kbd", {}, index + 1),
    isLocked
      ? h("span.lock", {}, plainly(requires?.stats ?? "locked"))
      : Boolean(left) && h("span.wait", {}, left, inTurns && "t"),
    !isLocked &&
      !left &&
      price &&
      h("span.count", { title: words(price[0]) }, plainValue(price[1], unit)),
  ];
  const oncontextmenu = (/** @type {MouseEvent} */ event) => {
    if (!orders.unit || !ability.selected_by) return;
    openMenu(event, [
      ["Use once", () => orders.arm(ability)],
      [inspected?.selected === name ? "Deselect" : "Select", () => orders.press(ability)],
    ]);
  };
  const present = {
    range,
    "ready in": inTurns && left ? turns(left) : null,
    "not now": refusal && words(refusal),
    used: auto && "by itself",
  };
  return button(content, () => orders.press(ability), {
    class: ["tile", !PASSING.includes(refusal) && "barred", orders.armed === ability && "armed"],
    vars: { part: isLocked ? 0 : part },
    "aria-label": words(name),
    "aria-pressed": inspected?.selected === name,
    "aria-disabled": !orders.unit,
    oncontextmenu,
    tip: () => card(catalogue, "ability", name, present),
  });
}

/** @type {(page: Page, ability: Offered) => Child} Its arguments, and what to do next. */
function aiming({ catalogue, orders }, ability) {
  const fields = Object.entries(catalogue.get("ability", ability.name).params ?? {}).map(
    ([name, param]) => h("label", {}, words(name), field(name, param, orders.args)),
  );
  const repeats = ability.aim !== "step" && !catalogue.takesTurns;
  const next =
    ability.aim === "none"
      ? button("Use", () => orders.fire(), { class: "primary" })
      : h("p.faint", {}, PROMPTS[ability.aim], repeats && " With Shift, it keeps going.");
  const price = costs(catalogue.get("ability", ability.name).cost);
  return h(
    "div.prompt",
    { key: ability.name },
    fields,
    price && h("p", {}, `It costs ${price}.`),
    next,
  );
}

/** @type {(name: string, param: Record<string, any>, args: Record<string, unknown>) => Child} */
function field(name, { type, choices, min, max }, args) {
  const value = String(args[name] ?? "");
  if (choices) {
    const options = choices.map((/** @type {string} */ choice) => [choice, words(choice)]);
    return select(words(name), options, value, (choice) => (args[name] = choice));
  }
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    args[name] = type === "number" ? Number(target.value) : target.value;
  };
  return h("input", { type, min, max, step: "any", value, oninput });
}
