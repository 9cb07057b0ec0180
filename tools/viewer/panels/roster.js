// Who is in the match: the list by team, and the cards in the corners of the stage.

/** @import { Page, Panel } from "../main.js" */
/** @import { Unit } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { button, h } from "./dom.js";
import { card, dials, meter, portrait, teamVars, title } from "./pieces.js";
import { figure } from "./words.js";

const MOST_LISTED = 10;
const CORNERS = 4;

/** @type {Panel} */
export function roster(page) {
  const { session, catalogue } = page;
  const all = [...session.units.values()];
  const own = session.hello?.team;
  const isAlly = (/** @type {string} */ team) =>
    session.allianceOf(team) === session.allianceOf(own);
  const nearness = (/** @type {string} */ team) => Number(team === own) + Number(isAlly(team));
  const teams = catalogue.content.teams.toSorted((a, b) => nearness(b) - nearness(a));
  return teams.map((team) => {
    const units = all.filter((unit) => unit.team === team);
    const counted = session.frame?.crowd?.teams.find(({ name }) => name === team)?.units;
    const [count, listed] = [counted ?? units.length, Math.min(units.length, MOST_LISTED)];
    const alliance = session.allianceOf(team);
    const side = team === own ? "your side" : isAlly(team) ? "ally" : alliance !== team && alliance;
    return h(
      "div.team",
      { vars: teamVars(catalogue, team) },
      title([team, side && ` · ${side}`], h("span.faint", {}, count)),
      teamStats(page, team),
      units.slice(0, MOST_LISTED).map((unit) => row(page, unit)),
      count > listed && listed > 0 && h("p.faint", {}, `and ${count - listed} more`),
    );
  });
}

/** @type {(page: Page, team: string) => Child} Those that the viewer may read. */
function teamStats({ session, catalogue }, team) {
  const chips = Object.entries(session.frame?.view.teams?.[team]?.stats ?? {}).map(
    ([name, value]) =>
      h(
        "span.chip",
        { "data-team-stat": name, tip: () => card(catalogue, "stat", name) },
        `${catalogue.name("stat", name)} `,
        h("b", {}, figure(value)),
      ),
  );
  return chips.length > 0 && h("div.chips", {}, chips);
}

/** @type {(page: Page, unit: Unit) => Child} */
function row({ session, catalogue, orders, stage }, unit) {
  const choose = (/** @type {MouseEvent} */ { shiftKey }) => {
    orders.selection.pick(unit, shiftKey || orders.modes.queue);
    stage.reveal(unit.name);
  };
  const content = [
    portrait(catalogue, unit),
    h("span.who", {}, h("span.name", {}, unit.name), meter(catalogue, unit, "hp")),
    dials(catalogue, unit),
  ];
  const refilled = Object.keys(unit.max).filter(
    (pool) => catalogue.get("stat", pool).refill === "turn",
  );
  const isSpent =
    unit.team === session.frame?.view.turn?.team &&
    refilled.length > 0 &&
    refilled.every((pool) => unit.stats[pool] <= 0);
  return button(content, choose, {
    class: ["unit", isSpent && "spent"],
    "aria-pressed": unit.name === session.selected || orders.selection.has(unit.name),
  });
}

/** @type {Panel} A few fighters have a corner each. Among many, or in turns, only the selected one does. */
export function corners({ session, catalogue }) {
  const fighters = [...session.units.values()].filter((unit) => unit.team);
  const shown =
    fighters.length <= CORNERS && !catalogue.takesTurns
      ? fighters
      : session.unit
        ? [session.unit]
        : [];
  return shown.map((unit) => {
    const pools = Object.keys(unit.max ?? {})
      .filter((pool) => unit.max?.[pool])
      .toSorted((a, b) => Number(b === "hp") - Number(a === "hp"))
      .map((pool) => [
        h("span.faint", {}, catalogue.name("stat", pool)),
        meter(catalogue, unit, pool) ?? h("span"),
        h("span", {}, Math.round(unit.stats?.[pool] ?? 0)),
      ]);
    return h(
      "div.corner",
      { vars: teamVars(catalogue, unit.team) },
      h("b.name", {}, unit.name),
      h("div.pools", {}, pools),
      dials(catalogue, unit),
    );
  });
}
