// The orders that are under way or waiting, with a building's queue among them.

/** @import { Page, Panel } from "../../main.js" */
/** @import { Task } from "../../match/book.js" */
/** @import { Unit } from "../../match/protocol.js" */
/** @import { Child } from "../dom.js" */
import { clamp } from "../../draw/space.js";
import { unitsOf } from "../../match/book.js";
import { button, h } from "../dom.js";
import { orderName } from "../outlook.js";
import { icon, title } from "../pieces.js";
import { plainly } from "../words.js";
import { reasonOf } from "./refusals.js";

const MOST_ROWS = 40;
/** A seat with no more units than this is shown the orders of all. */
const FEW = 16;

/** @type {Panel} The leader's first. An order that several share is listed once. */
export function pending(page) {
  const { session, orders } = page;
  const { book, selection, unit: leader } = orders;
  if (!session.hello?.seat) return null;
  const isFew = selection.own.length <= FEW;
  const others = book.orders.flatMap(({ order, held, waits }) => {
    const names = unitsOf(order);
    const unit = session.units.get(names[0]);
    const isListed = unit && !names.includes(leader?.name ?? "") && (held || isFew);
    return isListed ? row(page, unit, { ...order, held, waits }) : [];
  });
  const own = leader ? book.tasksOf(leader).map((task) => row(page, leader, task)) : [];
  const rows = [...own, ...others];
  return [
    title("Orders", rows.length > 0 && h("span.faint", {}, rows.length)),
    h("div.tasks", {}, rows.length > 0 ? rows.slice(0, MOST_ROWS) : h("p.faint", {}, "None.")),
  ];
}

/** @type {(page: Page, unit: Unit, task: Task) => Child} */
function row(page, unit, task) {
  const { session, catalogue, orders } = page;
  const { use, target, path, dir, held, id, starts, ends, waits } = task;
  const group = unitsOf(task).length;
  const aim = path?.at(-1) ?? target ?? dir;
  const rounded = Array.isArray(aim) ? aim.map(Math.round) : aim;
  const text = `${orderName(catalogue, task)}${rounded ? ` → ${plainly(rounded)}` : ""}`;
  const tick = session.frame?.tick ?? 0;
  const part = ends ? clamp((tick - (starts ?? 0)) / (ends - (starts ?? 0))) : 0;
  const drop = () => (held ? orders.book.withdraw(held) : orders.cancel(unit, task));
  return h(
    "div.task",
    { vars: { part }, class: held && "held" },
    icon(catalogue, "ability", use, unit.team),
    h(
      "span.who",
      {},
      h(
        "span.name",
        { title: text },
        text,
        h("span.faint", {}, ` ${group > 1 ? `${group} units` : unit.name}`),
      ),
      waits && h("span.faint", {}, `Waits: ${reasonOf(page, waits)}`),
    ),
    Boolean(held || id != null) &&
      button("×", drop, { class: "quiet", "aria-label": `Cancel ${text}` }),
  );
}
