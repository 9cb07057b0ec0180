// What the selected unit wears and carries, and the styles that this offers it.

/** @import { Page, Panel } from "../../main.js" */
/** @import { Child, Props } from "../dom.js" */
import { button, h, select } from "../dom.js";
import { card, changes, icon, title } from "../pieces.js";
import { words } from "../words.js";

/** @type {{item: string, isWorn: boolean} | null} */
let dragged = null;

/** @type {Panel} */
export function styles({ catalogue, orders }) {
  const inspected = orders.details;
  if (!inspected?.styles.length) return null;
  const choices = inspected.styles.map(({ name, style }) => {
    const text = h("b.label", {}, catalogue.get("style", style).display_name ?? words(name));
    return button([icon(catalogue, "style", style), text], () => orders.use("style", name), {
      class: "style",
      "aria-pressed": inspected.style === name,
      "aria-disabled": !orders.unit,
      tip: () => card(catalogue, "style", style),
    });
  });
  return [title("Style"), h("div.styles", {}, choices)];
}

/** @type {Panel} */
export function equipment(page) {
  const inspected = page.orders.details;
  if (!inspected) return null;
  const worn = Object.values(inspected.equipped);
  const carried = Object.keys(inspected.items).filter((item) => !worn.includes(item));
  if (inspected.slots.length + carried.length === 0) return null;
  const slots = inspected.slots.map((name) => slot(page, name, inspected.equipped[name]));
  const things = carried.map((item) => thing(page, item, false));
  const bag = dropTarget(page, "unequip", ({ isWorn }) => isWorn);
  return [
    title("Equipment", gifts(page, inspected.name)),
    h("div.slots", {}, slots),
    h("div.bag", bag, things.length > 0 ? things : h("span.faint", {}, "It carries nothing else.")),
  ];
}

/** @type {(page: Page, name: string, item: string | undefined) => Child} */
function slot(page, name, item) {
  const fits = (/** @type {{item: string}} */ held) =>
    page.catalogue.get("item", held.item).slot === name;
  return h(
    "div.slot",
    { "data-slot": name, ...dropTarget(page, "equip", fits) },
    item ? thing(page, item, true) : h("span.faint", {}, words(name)),
  );
}

/** @type {(page: Page, item: string, isWorn: boolean) => Child} */
function thing({ catalogue, orders, bench }, item, isWorn) {
  const count = orders.details?.items[item] ?? 1;
  const { slot, modifiers } = catalogue.get("item", item);
  const [stat, amount] = changes(catalogue, modifiers).find(([, text]) => /^[+-]/.test(text)) ?? [];
  const canMove = Boolean(orders.unit && slot);
  const content = [
    icon(catalogue, "item", item),
    isWorn && h("span.label", {}, catalogue.name("item", item)),
    isWorn && amount && h("span.bonus", { title: stat }, amount),
    count !== 1 && h("span.count", {}, count),
  ];
  const press = () =>
    orders.unit
      ? canMove && orders.use(isWorn ? "unequip" : "equip", item)
      : bench.open("item", item);
  return button(content, press, {
    class: "thing",
    "aria-label": catalogue.name("item", item),
    "aria-disabled": !orders.unit && bench.overview ? null : !canMove,
    draggable: canMove && "true",
    ondragstart: (/** @type {DragEvent} */ event) => {
      event.dataTransfer?.setData("text/plain", item);
      dragged = { item, isWorn };
    },
    ondragend: () => (dragged = null),
    tip: () => card(catalogue, "item", item, { slot, count }),
  });
}

/**
 * @param {Page} page
 * @param {"equip" | "unequip"} effect
 * @param {(held: NonNullable<typeof dragged>) => boolean} accepts
 * @returns {Props}
 */
function dropTarget({ orders }, effect, accepts) {
  return {
    ondragover: (/** @type {DragEvent} */ event) => {
      if (dragged && accepts(dragged)) event.preventDefault();
    },
    ondrop: (/** @type {DragEvent} */ event) => {
      event.preventDefault();
      if (dragged) orders.use(effect, dragged.item);
      dragged = null;
    },
  };
}

/** @type {(page: Page, unit: string) => Child} An admin can hand over any item. */
function gifts({ session, catalogue }, unit) {
  if (!session.canEdit) return null;
  /** @type {[string, string][]} */
  const items = Object.keys(catalogue.content.definitions.item).map((item) => [
    item,
    catalogue.name("item", item),
  ]);
  return select("Give an item", [["", "Give…"], ...items], "", (item) => {
    session.send({ type: "give", unit, item });
    session.changed();
  });
}
