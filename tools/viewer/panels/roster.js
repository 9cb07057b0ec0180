// Who is in the match: the list by team, and the cards in the corners of the stage.

/** @import { Page, Panel } from "../main.js" */
/** @import { Unit } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { button, h } from "./dom.js";
import { dials, meter, portrait, teamVars, title } from "./pieces.js";
import { words } from "./words.js";

const MOST_LISTED = 10;
const CORNERS = 4;

/** @type {Panel} */
export function roster(page) {
  const { session, catalogue } = page;
  const all = [...session.units.values()];
  const own = session.hello?.team;
  const teams = catalogue.content.teams.toSorted((a, b) => Number(b === own) - Number(a === own));
  return teams.map((team) => {
    const units = all.filter((unit) => unit.team === team);
    return h(
      "div.team",
      { vars: teamVars(catalogue, team) },
      title([team, team === own && " · your side"], h("span.faint", {}, units.length)),
      units.slice(0, MOST_LISTED).map((unit) => row(page, unit)),
      units.length > MOST_LISTED && h("p.faint", {}, `and ${units.length - MOST_LISTED} more`),
    );
  });
}

/** @type {(page: Page, unit: Unit) => Child} */
function row({ session, catalogue, stage }, unit) {
  const choose = () => {
    session.select(unit.name);
    stage.reveal(unit.name);
  };
  const content = [
    portrait(catalogue, unit),
    h("span.who", {}, h("span.name", {}, unit.name), meter(catalogue, unit, "hp")),
    dials(catalogue, unit),
  ];
  return button(content, choose, { class: "unit", "aria-pressed": unit.name === session.selected });
}

/** @type {Panel} A few fighters have a corner each. Among many, only the selected one does. */
export function corners({ session, catalogue }) {
  const fighters = [...session.units.values()].filter((unit) => unit.team);
  const shown = fighters.length <= CORNERS ? fighters : session.unit ? [session.unit] : [];
  return shown.map((unit) => {
    const pools = Object.keys(unit.max ?? {})
      .filter((pool) => unit.max?.[pool])
      .toSorted((a, b) => Number(b === "hp") - Number(a === "hp"))
      .map((pool) => [
        h("span.faint", {}, words(pool)),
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
