// What a change does: win rates without it and with it.

/** @import { Page } from "../main.js" */
/** @import { Child } from "../panels/dom.js" */
/** @import { Change, Rate, Trial } from "./types.js" */
import { button, h } from "../panels/dom.js";
import { teamVars } from "../panels/pieces.js";
import { figure, percent } from "../panels/words.js";

const MOST_SEEDS = 10_000;

/** @type {(page: Page, change: Change) => Child} */
export function trial(page, { path, trial: own }) {
  const { bench } = page;
  /** @type {(label: string, seeds?: number) => Child} */
  const start = (label, seeds) => button(label, () => bench.measure(path, seeds));
  if (!own) return h("div.trial", {}, start("Measure win rates"));
  const { state, played, seeds, stale } = own;
  if (state === "running") {
    return h(
      "div.trial.line",
      {},
      h("progress", { max: seeds, value: played, "aria-label": "Matches played" }),
      h("span.faint", {}, `${played} of ${seeds}`),
      button("Cancel", () => bench.edit("trial", {}, "DELETE")),
    );
  }
  const note = {
    done: `${played} matches each way`,
    cancelled: `Cancelled after ${played} of ${seeds}`,
    out_of_time: `Out of time after ${played} of ${seeds}`,
    failed: own.problem,
  }[state];
  const canGrow = state === "done" && !stale && seeds < MOST_SEEDS;
  return h(
    "div.trial",
    { "data-trial": state },
    table(page, own),
    h(
      "div.line",
      {},
      h("span.faint", {}, note, stale && ", before later changes"),
      canGrow ? start("More", Math.min(MOST_SEEDS, seeds * 5)) : start("Again", seeds),
    ),
  );
}

/** @type {(page: Page, trial: Trial) => Child} */
function table({ catalogue }, { before, after, changes, time_unit: unit }) {
  if (!before || !after) return null;
  /** @type {(rate: Rate | undefined) => Child} */
  const cell = (rate) =>
    h(
      "td",
      { title: rate && `${percent(rate.low)} to ${percent(rate.high)}` },
      percent(rate?.rate ?? 0),
    );
  const teams = Object.keys({ ...before.win_rates, ...after.win_rates }).map((team) => {
    const { rate = 0, low = 0, high = 0 } = changes?.[team] ?? {};
    const verdict = low > 0 ? "better" : high < 0 ? "worse" : rate === 0 ? "" : "unclear";
    return h(
      "tr",
      { vars: teamVars(catalogue, team), "data-team": team },
      h("th", {}, team),
      cell(before.win_rates[team]),
      cell(after.win_rates[team]),
      h("td.faint", {}, verdict),
    );
  });
  const hasDraws = before.draw_rate.rate > 0 || after.draw_rate.rate > 0;
  const lengths = [before, after].map((side) => h("td", {}, figure(side.mean_length)));
  return h(
    "table",
    {},
    h("tr.faint", {}, h("th", {}, "wins"), h("td", {}, "before"), h("td", {}, "after"), h("td")),
    teams,
    hasDraws && h("tr", {}, h("th", {}, "draws"), cell(before.draw_rate), cell(after.draw_rate)),
    h("tr.faint", {}, h("th", {}, unit), lengths),
  );
}
