// The workbench's tabs, which only an admin has.

/** @import { Panel } from "../main.js" */
/** @import { Tab } from "./bench.js" */
import { button, h } from "../panels/dom.js";
import { board } from "./board.js";
import { numbers } from "./numbers.js";
import { testForm } from "./saving.js";

/** @type {[Tab, string, Panel | null][]} */
const TABS = [
  ["inspect", "Inspect", null],
  ["tune", "Tune", numbers],
  ["board", "Board", board],
  ["test", "Test", testForm],
];

/** @type {Panel} */
export function benchTabs({ bench }) {
  const { overview, outcome } = bench;
  if (!overview) return [];
  const counts = { inspect: 0, tune: overview.changes.length, board: 0, test: 0 };
  const tabs = TABS.map(([tab, label]) =>
    button([label, counts[tab] > 0 && h("span.count", {}, counts[tab])], () => bench.show(tab), {
      "aria-label": label,
      "aria-pressed": bench.tab === tab,
    }),
  );
  const last = overview.history.at(-1);
  const undo = button("↶", () => bench.edit("undo"), {
    "aria-label": "Undo",
    title: last ? `Undo: ${last}` : "There is nothing to undo",
    disabled: !last,
  });
  // It keeps its room when empty, so that what is below does not move under a finger.
  const hasRoom = bench.tab !== "inspect" || outcome?.isError;
  return [
    h("div.tabs", {}, tabs, undo),
    hasRoom && h("p.outcome", { role: "status", class: outcome?.isError && "bad" }, outcome?.text),
  ];
}

/** @type {Panel} */
export function workbench(page) {
  const [, , panel] = TABS.find(([tab]) => tab === page.bench.tab) ?? [];
  if (!page.bench.overview || !panel) return [];
  return h("div.sheet", { key: page.bench.tab }, panel(page));
}
