// The selected unit in full: its statuses, and each stat with its modifiers.

/** @import { Page, Panel } from "../main.js" */
/** @import { Inspected, Stat } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { numberField } from "../workbench/fields.js";
import { button, h } from "./dom.js";
import { card, icon, portrait, teamVars, title } from "./pieces.js";
import { change, figure, plainly, turns } from "./words.js";

/** @typedef {Pick<Inspected, "name" | "type" | "team" | "stats" | "statuses">} Account */

/** The stats that have had a row since this unit was selected. One that falls to 0 keeps it. */
let listed = { unit: "", stats: new Set(), isAll: false };

/** @type {Panel} */
export function inspector(page) {
  const { session, catalogue } = page;
  const unit = session.inspected ?? fromOutside(page);
  if (!unit) return [title("Inspector"), h("p.faint", {}, "Click a unit.")];
  const where = session.unit ? plainly(session.unit.at) : "gone";
  if (listed.unit !== unit.name) listed = { unit: unit.name, stats: new Set(), isAll: false };
  // Every unit has every stat, and those that it has nothing of would bury the rest.
  const stats = unit.stats.filter(({ name, value, max, base, modifiers }) => {
    if (catalogue.hides("stat", name)) return false;
    const isOwn = Object.hasOwn(catalogue.get("unit", unit.type).stats ?? {}, name);
    const has = isOwn || catalogue.get("stat", name).default || value || max || base;
    if (has || modifiers.length > 0 || listed.isAll) listed.stats.add(name);
    return listed.stats.has(name);
  });
  const listAll = () => {
    listed.isAll = true;
    session.changed();
  };
  const hasMore = unit.stats.some(
    ({ name }) => !listed.stats.has(name) && !catalogue.hides("stat", name),
  );
  const isModified = (/** @type {Stat} */ { max, modifiers }) =>
    2 * Number(max !== null) + Number(modifiers.length > 0);
  const rows = stats
    .toSorted((a, b) => isModified(b) - isModified(a))
    .map((stat) => row(page, unit.name, stat));
  return [
    h(
      "div.subject",
      { vars: teamVars(catalogue, unit.team) },
      portrait(catalogue, unit),
      h(
        "span.who",
        {},
        h("b.name", {}, unit.name),
        h(
          "span.faint",
          {},
          [catalogue.name("unit", unit.type), unit.team, where].filter(Boolean).join(" · "),
        ),
      ),
    ),
    h("p.faint", {}, catalogue.get("unit", unit.type).description),
    h("div.chips", {}, statuses(page, unit), circumstances(page)),
    h(
      "div.stats",
      { key: unit.name },
      rows,
      hasMore && session.canEdit && button("Show the stats at 0", listAll, { class: "chip" }),
    ),
  ];
}

/** @type {(page: Page) => Account | null} What a seat knows of a unit that is not its own. */
function fromOutside({ session: { unit } }) {
  if (!unit) return null;
  const stats = Object.entries(unit.stats ?? {}).map(([name, value]) => {
    return { name, value, max: unit.max?.[name] ?? null, base: value, modifiers: [] };
  });
  const statuses = (unit.statuses ?? []).map((name) => ({
    name,
    until: null,
    turns: null,
    giver: null,
  }));
  return { name: unit.name, type: unit.type, team: unit.team ?? null, stats, statuses };
}

/** @type {Panel} What is so of the unit without being a status. */
function circumstances({ session: { unit } }) {
  const riders = (unit?.passengers ?? []).map((name) => `carries ${name}`);
  const facts = [unit?.concealed && "concealed", unit?.blocks_sight && "blocks sight", ...riders];
  return facts.map((fact) => fact && h("span.chip", {}, fact));
}

/** @type {(page: Page, unit: Account) => Child} */
function statuses({ session, catalogue, bench }, unit) {
  const shown = unit.statuses.filter(({ name }) => !catalogue.hides("status", name));
  return shown.map(({ name, until, turns: left, giver }) =>
    h(
      bench.overview ? "button.chip" : "span.chip",
      {
        tip: () => card(catalogue, "status", name, { from: giver, "last tick": until }),
        onclick: () => bench.open("status", name),
      },
      icon(catalogue, "status", name, unit.team),
      catalogue.name("status", name),
      until !== null && h("span.faint", {}, until - (session.frame?.tick ?? 0)),
      left !== null && h("span.faint", {}, turns(left)),
    ),
  );
}

/** @type {(page: Page, unit: string, stat: Stat) => Child} */
function row({ session, catalogue, bench }, unit, { name, value, max, base, modifiers }) {
  // An admin sets a pool's current value, and any other stat's base.
  const editsBase = max === null && modifiers.length > 0;
  /** @type {(number: number, isEditable: boolean) => Child} */
  const amount = (number, isEditable) => {
    if (!isEditable || !session.canEdit) return h("span.amount", {}, figure(number));
    return numberField(catalogue.name("stat", name), Number(figure(number)), (value) => {
      session.send({ type: "set", unit, stat: name, value });
    });
  };
  const terms = modifiers.map((modifier) =>
    h(
      "div.term",
      {
        tip: () => card(catalogue, modifier.kind, modifier.from),
        onclick: () => bench.open(modifier.kind, modifier.from),
      },
      h(
        "span",
        {},
        catalogue.name(modifier.kind, modifier.from),
        h("span.faint", {}, ` ${modifier.kind}`),
      ),
      h("span.amount", {}, change(modifier)),
    ),
  );
  return h(
    "div.stat",
    { key: name, class: terms.length > 0 && "modified", "data-stat": name },
    h(
      "div.total",
      {},
      h("span", { tip: () => card(catalogue, "stat", name) }, catalogue.name("stat", name)),
      amount(value, !editsBase),
      max !== null && h("span.faint", {}, `/ ${figure(max)}`),
    ),
    terms.length > 0 && [h("div.term", {}, h("span", {}, "base"), amount(base, editsBase)), terms],
  );
}
