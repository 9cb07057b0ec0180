// The line over the stage that says why an order was refused, or what it is waiting for.

/** @import { Page, Panel } from "../../main.js" */
/** @import { Finding, Kind, RefusalDetail } from "../../match/protocol.js" */
import { unitsOf } from "../../match/book.js";
import { h } from "../dom.js";
import { detailedReason } from "../reasons.js";
import { figure, turns, words } from "../words.js";

/** @type {Map<string, Kind>} What a refusal's `name` is the name of, by its `case`. */
const KINDS = new Map([
  ["stat", "stat"],
  ["item", "item"],
  ["status", "status"],
  ["winding_up", "ability"],
]);

/** @type {(page: Pick<Page, "session" | "catalogue">, detail: RefusalDetail) => string} */
export function reasonOf({ session, catalogue }, detail) {
  const [has, needs] = [detail.has ?? 0, detail.needs ?? 0];
  const { ticks_per_second: rate, ticks_per_turn: turn } = catalogue.content;
  const inTurns = detail.case === "turns" || (session.status?.mode === "turns" && has >= turn);
  const count = detail.case === "turns" ? has : Math.floor(has / turn);
  const terrain = detail.at && session.terrainAt(detail.at);
  const isObstacle = terrain && catalogue.get("terrain", terrain).blocks_movement;
  const kind = KINDS.get(detail.case ?? "");
  return detailedReason(detail, {
    name: kind ? catalogue.name(kind, detail.name ?? "") : words(detail.name),
    has: figure(has),
    needs: figure(needs),
    wait: inTurns ? turns(count) : `${Math.ceil((has / rate) * 10) / 10} s`,
    ground: isObstacle ? `the ${catalogue.name("terrain", terrain)}` : "",
  });
}

/** @type {(page: Pick<Page, "session" | "catalogue">, finding: Finding) => string} */
export function findingText(page, { order, refused, why }) {
  const [unit] = unitsOf(order);
  const deed = order.use ? `use ${page.catalogue.name("ability", order.use)}` : "do that";
  return `${unit} ${refused ? "cannot" : "waits to"} ${deed}: ${reasonOf(page, why)}.`;
}

/** @type {Panel} */
export function refusal(page) {
  const { report } = page.orders.book;
  const first = report.find(({ refused }) => refused) ?? report[0];
  if (!first) return null;
  const others = new Set(report.flatMap(({ order }) => unitsOf(order))).size - 1;
  return h(
    "p",
    { class: !first.refused && "waits" },
    findingText(page, first),
    others > 0 && h("span.faint", {}, ` And ${others} more.`),
  );
}
