// The small things that several panels show.

/** @import { Catalogue, Dial } from "../match/catalogue.js" */
/** @import { Kind, Unit } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { contextOf } from "../draw/brush.js";
import { css } from "../draw/colour.js";
import { picture, shapeNamed } from "../draw/shapes.js";
import { clamp } from "../draw/space.js";
import { likeness } from "../draw/sprites/props.js";
import { h } from "./dom.js";
import { change, figure, plainly, turns, words } from "./words.js";

const PORTRAIT_PIXELS = 96;

/** @type {(text: Child, ...tools: Child[]) => Child} */
export const title = (text, ...tools) => h("h2", {}, h("span", {}, text), tools);

/** @type {(catalogue: Catalogue, team: string | null | undefined) => {colour: string}} */
export const teamVars = (catalogue, team) => ({ colour: css(catalogue.teamColour(team)) });

/** @type {(catalogue: Catalogue, kind: Kind, name: string, team?: string | null) => Child} */
export function icon(catalogue, kind, name, team) {
  const colour = catalogue.colour(catalogue.look(kind, name), team);
  const picture = likeness(catalogue, kind, name, colour);
  const face = picture ? h("canvas", picture) : catalogue.icon(kind, name);
  return h("span.icon", { vars: { colour: css(colour) }, "aria-hidden": true }, face);
}

/** @type {(catalogue: Catalogue, unit: {type: string, team?: string | null}) => Child} */
export function portrait(catalogue, { type, team }) {
  const look = catalogue.look("unit", type);
  const colour = catalogue.colour(look, team);
  const made = (/** @type {HTMLCanvasElement} */ canvas) => {
    canvas.width = canvas.height = PORTRAIT_PIXELS;
    const { parts, turret } = shapeNamed(look.shape);
    for (const layer of turret ? [parts, turret] : [parts]) {
      const image = picture(layer, colour, PORTRAIT_PIXELS / 3);
      contextOf(canvas).drawImage(image, 0, 0, PORTRAIT_PIXELS, PORTRAIT_PIXELS);
    }
  };
  const own = likeness(catalogue, "unit", type, colour);
  return h("canvas.portrait", own ?? { key: `${look.shape} ${colour}`, made });
}

/** @type {(catalogue: Catalogue, unit: Unit, pool: string) => Child} */
export function meter(catalogue, unit, pool) {
  const [value, most] = [unit.stats?.[pool], unit.max?.[pool]];
  if (value === undefined || !most) return null;
  const colour = css(catalogue.colour(catalogue.look("stat", pool), unit.team));
  const label = `${catalogue.name("stat", pool)}: ${figure(value)} of ${figure(most)}`;
  return h("span.meter", { vars: { colour, part: clamp(value / most) }, title: label });
}

/** @type {(catalogue: Catalogue, unit: Unit, dial: Dial) => Child} */
function dial(catalogue, unit, { name, left, part, inTurns }) {
  const colour = css(catalogue.colour(catalogue.look("ability", name), unit.team));
  const wait = inTurns && left ? turns(left) : `${left ?? "∞"} ticks`;
  const label = `${catalogue.name("ability", name)}: ${left === 0 ? "ready" : `${wait} to wait`}`;
  const props = { class: left === 0 && "ready", vars: { colour, part }, title: label };
  return h("span.dial", props, catalogue.icon("ability", name));
}

/** @type {(catalogue: Catalogue, unit: Unit) => Child} */
export function dials(catalogue, unit) {
  const own = catalogue.dials(unit).map((one) => dial(catalogue, unit, one));
  return h("span.dials", {}, own);
}

/** @type {(name: string, shown: string, count: any) => string} A count as content writes it, and of what. */
function amount(name, shown, count) {
  if (typeof count === "number") return `${figure(count)} ${shown}`;
  if (count.stat === name && Object.keys(count).length === 1) return `all ${shown}`;
  return `${shown} by ${words(count.from ?? count.stat ?? "a formula")}`;
}

/** @type {(catalogue: Catalogue, cost: Record<string, object> | undefined) => string} An ability's, in words. */
export function costs(catalogue, cost) {
  /** @type {(table: object | undefined, kind?: Kind) => string[]} */
  const amounts = (table, kind) =>
    Object.entries(table ?? {}).map(([name, count]) =>
      amount(name, kind ? catalogue.name(kind, name) : words(name), count),
    );
  return [amounts(cost?.pools, "stat"), amounts(cost?.items, "item"), amounts(cost?.slots)]
    .flat()
    .join(", ");
}

/** @type {(catalogue: Catalogue, modifiers: object | undefined) => [string, string][]} */
export const changes = (catalogue, modifiers) =>
  Object.entries(modifiers ?? {}).map(([stat, own]) => [
    catalogue.name("stat", own.of ?? stat),
    change(own),
  ]);

/** @type {(catalogue: Catalogue, written: any, stats?: {name: string, value: number}[]) => unknown} */
function cooldownOf(catalogue, written, stats) {
  const isStat = written?.stat && Object.keys(written).length === 1;
  const ticks = isStat ? stats?.find(({ name }) => name === written.stat)?.value : written;
  if (typeof ticks !== "number") return written?.turns || !written ? written : "it varies";
  const seconds = figure(ticks / catalogue.content.ticks_per_second);
  return `${figure(ticks)} tick${ticks === 1 ? "" : "s"} (${seconds} s)`;
}

/**
 * A tooltip that tells what content says of a definition.
 * @param {Catalogue} catalogue
 * @param {Kind} kind
 * @param {string} name
 * @param {Record<string, unknown>} present What is so at the moment, by its label.
 * @param {{as?: string | null, stats?: {name: string, value: number}[]}} user What an order for an ability
 *   would be routed to, whose facts are then told, and the stats that those may name.
 * @returns {Child}
 */
export function card(catalogue, kind, name, present = {}, { as, stats } = {}) {
  const { description } = catalogue.get(kind, name);
  const { cadence, cost, requires, modifiers, adjust, data } = catalogue.get(kind, as ?? name);
  const rows = [
    ...Object.entries(present),
    ["cooldown", cooldownOf(catalogue, cadence?.cooldown, stats)],
    ["needs", plainly(requires?.stats ?? {})],
    ["costs", costs(catalogue, cost)],
    ...changes(catalogue, modifiers),
    ...changes(catalogue, adjust),
    ...Object.entries(data ?? {}).filter(([, value]) => typeof value !== "object"),
  ].filter(([, value]) => value != null && value !== "");
  const facts = rows.map(([label, value]) => [
    h("dt", {}, words(label)),
    h("dd", {}, plainly(value)),
  ]);
  return [
    h("h3", {}, icon(catalogue, kind, name), catalogue.name(kind, name)),
    description && h("p", {}, description),
    h("dl", {}, facts),
  ];
}
