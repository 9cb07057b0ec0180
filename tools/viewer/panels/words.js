// Names, numbers and events, as a person reads them.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Events, Forecast, GameEvent } from "../match/protocol.js" */
import { isListed } from "../match/events.js";
import { plainReason } from "./reasons.js";

/** @type {(name: unknown) => string} A definition's name, without its pack or its underscores. */
export const words = (name) => String(name).replace(/^.*:/, "").replaceAll("_", " ");

/** @type {(scenario: string) => string} A file in a pack is named as a shipped scenario is. */
export const scenarioName = (scenario) =>
  scenario.replace(/^(?:.*\/)?([^/]+)\/scenarios\/([^/]+)\.toml$/, "$1/$2");

/** @type {(value: number) => string} */
export const figure = (value) => String(Math.round(value * 100) / 100);

/** @param {number} chance Only what is certain reads as 0% or 100%. */
export function percent(chance) {
  const whole = Math.round(chance * 100);
  return `${chance > 0 && chance < 1 ? Math.min(99, Math.max(1, whole)) : whole}%`;
}

/** @type {(forecast: Forecast) => string} As in `3 × 4–6 damage`. */
export function blows({ least, most, shots, exact }) {
  const amount = least === most ? figure(most) : `${figure(least)}–${figure(most)}`;
  return `${exact ? "" : "about "}${shots > 1 ? `${shots} × ` : ""}${amount} damage`;
}

/** @type {(count: number) => string} */
export const turns = (count) => `${count} turn${count === 1 ? "" : "s"}`;

/**
 * @param {unknown} value Anything that content or an event holds.
 * @returns {string}
 */
export function plainly(value) {
  if (typeof value === "number") return figure(value);
  if (Array.isArray(value)) return `[${value.map(plainly).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
  if ("turns" in value && typeof value.turns === "number" && Object.keys(value).length === 1) {
    return turns(value.turns);
  }
  return Object.entries(value)
    .filter(([, own]) => own != null)
    .map(([key, own]) => `${words(key)} ${plainly(own)}`)
    .join(", ");
}

/** @type {(change: {set?: unknown, add?: unknown, mul?: unknown}) => string} As in `+5 ×1.2`. */
export function change({ set, add, mul }) {
  const sign = typeof add === "number" && add < 0 ? "" : "+";
  const terms = Object.entries({ "=": set, [sign]: add, "×": mul });
  return terms.flatMap(([mark, term]) => (term == null ? [] : mark + plainly(term))).join(" ");
}

/** @type {(word: string, name: unknown) => string} */
const maybe = (word, name) => (name == null ? "" : ` ${word} ${words(name)}`);

/** @type {(names: Catalogue, ability: string | null) => string} */
const using = (names, ability) => (ability ? ` with ${names.name("ability", ability)}` : "");

/** @type {(unit: string | null) => string} A unit that fog may have cut from an event. */
const who = (unit) => unit ?? "Somebody";

/** @type {(word: string, value: unknown) => string} */
const known = (word, value) => (value == null ? "" : ` ${word} ${plainly(value)}`);

/** @type {(side: string) => string} It reads well whether the name is of one or of many. */
export const victory = (side) => `Victory for ${side}`;

/** @type {(names: Catalogue, event: Events["refused"]) => string | undefined} What it may be short of. */
function lack(names, { reason, ability }) {
  const { pools = {}, items = {} } = names.get("ability", ability).cost ?? {};
  const all = [
    ...Object.keys(pools).map((name) => names.name("stat", name)),
    ...Object.keys(items).map((name) => names.name("item", name)),
  ];
  return reason === "cannot_pay" && all.length > 0
    ? `it is short of ${all.join(" or ")}`
    : undefined;
}

const ENDINGS = {
  last_team: "no other side is left",
  time: "time is up",
  script: "by the rules of the game",
  limit: "the match grew past its limits",
};

/** @type {{[Name in keyof Events]?: (event: Events[Name], names: Catalogue) => string}} */
const SENTENCES = {
  used: (e, names) =>
    `${e.unit} uses ${names.name("ability", e.ability)}${e.target ? ` on ${e.target}` : ""}`,
  refused: (e, names) =>
    `${e.unit} cannot use ${names.name("ability", e.ability)}: ${lack(names, e) ?? plainReason(e.reason)}`,
  moved: (e) => `${e.unit} moves${known("to", e.to)}${maybe("by", e.reason)}`,
  stopped: (e) => `${e.unit} is stopped by ${e.other ?? `a ${e.by}`}`,
  launched: (e, names) =>
    `${who(e.source)} launches ${names.name("ability", e.ability ?? "a shot")}`,
  missed: (e, names) =>
    `${who(e.source)} misses${e.target ? ` ${e.target}` : ""}${using(names, e.ability)}` +
    (e.reason === "roll" ? "" : `: ${plainReason(e.reason)}`) +
    (e.chance == null ? "" : `, with a ${percent(e.chance)} chance to hit`),
  damage: (e, names) =>
    (e.source ? `${e.source} hits ${e.target}` : `${e.target} is hurt`) +
    known("for", e.amount) +
    using(names, e.ability),
  healed: (e) => `${e.target} is healed${known("for", e.amount)}`,
  status_added: (e, names) => `${e.unit} gains ${names.name("status", e.status)}`,
  status_ended: (e, names) => `${e.unit} loses ${names.name("status", e.status)}`,
  equipped: (e, names) => `${e.unit} equips ${names.name("item", e.item)}`,
  unequipped: (e, names) => `${e.unit} takes off ${names.name("item", e.item)}`,
  spawned: (e) => `${e.unit} arrives${known("at", e.at)}`,
  transformed: (e, names) => `${e.unit} becomes ${names.name("unit", e.to)}`,
  loaded: (e) => `${who(e.carrier)} takes up ${e.unit ?? "somebody"}`,
  unloaded: (e) => `${who(e.carrier)} sets down ${e.unit ?? "somebody"}`,
  terrain_changed: (e, names) =>
    `The ${names.name("terrain", e.from)} at ${plainly(e.at)} becomes ${names.name("terrain", e.to)}`,
  turn_started: (e) => `Round ${e.round}: the turn of ${e.unit ?? e.team ?? "somebody"}`,
  turn_ended: (e) => `The turn of ${e.unit ?? e.team ?? "somebody"} ends`,
  died: (e) => `${e.unit} dies${e.source ? ` to ${e.source}` : ""}`,
  log: (e) => `${e.unit ?? "A script"}: ${e.message}`,
  fault: (e) => `Fault${e.file ? ` at ${e.file}:${e.line}` : ""}: ${e.message}`,
  admin: (e) => `An admin ${e.message}`,
  reload_failed: (e) => `Not reloaded: ${e.message.split("\n")[0]}`,
  reloaded: (e) => `Reloaded: ${e.changes?.join("; ") || "no changes"}`,
  ended: (e) => `${e.winner ? victory(e.winner) : "A draw"}: ${ENDINGS[e.reason]}`,
};

/** @type {<Name extends keyof Events>(name: Name, event: Events[Name], names: Catalogue) => string | undefined} */
const ownSentence = (name, event, names) => SENTENCES[name]?.(event, names);

/** @type {WeakMap<GameEvent, {wording: string, text: string}>} */
const told = new WeakMap();

/** @type {(event: GameEvent, catalogue: Catalogue) => string} */
export function sentence(event, catalogue) {
  const [before, wording] = [told.get(event), catalogue.language + catalogue.content.hash];
  let text = before?.wording === wording ? before.text : undefined;
  if (text === undefined) {
    const fields = {
      ...event,
      tick: null,
      event: null,
      use: null,
      id: null,
      cells: null,
      why: null,
    };
    if (isListed(event, SENTENCES)) text = ownSentence(event.event, event, catalogue);
    text ??= `${words(event.event)}: ${plainly(fields)}`;
    told.set(event, { wording, text });
  }
  return text;
}
