// Names, numbers and events, as a person reads them.

/** @import { GameEvent } from "../match/protocol.js" */

/** @type {(name: unknown) => string} A definition's name, without its pack or its underscores. */
export const words = (name) => String(name).replace(/^.*:/, "").replaceAll("_", " ");

/** @type {(scenario: string) => string} A file in a pack is named as a shipped scenario is. */
export const scenarioName = (scenario) =>
  scenario.replace(/^(?:.*\/)?([^/]+)\/scenarios\/([^/]+)\.toml$/, "$1/$2");

/** @type {(value: number) => string} */
export const figure = (value) => String(Math.round(value * 100) / 100);

/**
 * @param {unknown} value Anything that content or an event holds.
 * @returns {string}
 */
export function plainly(value) {
  if (typeof value === "number") return figure(value);
  if (Array.isArray(value)) return `[${value.map(plainly).join(", ")}]`;
  if (value === null || typeof value !== "object") return String(value);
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

/** @type {Record<string, (event: GameEvent) => string>} */
const SENTENCES = {
  used: (e) => `${e.unit} uses ${words(e.ability)}${e.target ? ` on ${e.target}` : ""}`,
  refused: (e) => `${e.unit} cannot use ${words(e.ability)}: ${words(e.reason)}`,
  moved: (e) => `${e.unit} moves to ${plainly(e.to)}${maybe("by", e.reason)}`,
  stopped: (e) => `${e.unit} is stopped by ${e.other ?? "a wall"}`,
  launched: (e) => `${e.source} launches ${words(e.ability)}`,
  missed: (e) => `${e.source} misses ${e.target}${maybe("with", e.ability)}: ${words(e.reason)}`,
  damage: (e) =>
    `${e.source ? `${e.source} hits ${e.target}` : `${e.target} is hurt`} for ${figure(e.amount)}` +
    maybe("with", e.ability),
  healed: (e) => `${e.target} is healed for ${figure(e.amount)}`,
  status_added: (e) => `${e.unit} gains ${words(e.status)}`,
  status_ended: (e) => `${e.unit} loses ${words(e.status)}`,
  equipped: (e) => `${e.unit} equips ${words(e.item)}`,
  unequipped: (e) => `${e.unit} takes off ${words(e.item)}`,
  spawned: (e) => `${e.unit} arrives at ${plainly(e.at)}`,
  died: (e) => `${e.unit} dies${e.source ? ` to ${e.source}` : ""}`,
  log: (e) => `${e.unit ?? "A script"}: ${e.message}`,
  fault: (e) => `Fault${e.file ? ` at ${e.file}:${e.line}` : ""}: ${e.message}`,
  admin: (e) => `An admin ${e.message}`,
  reload_failed: (e) => `Not reloaded: ${e.message.split("\n")[0]}`,
  reloaded: (e) => `Reloaded: ${e.changes?.join("; ") || "no changes"}`,
  ended: (e) => `${e.winner ? `${e.winner} wins` : "A draw"}: ${words(e.reason)}`,
};

/** @type {WeakMap<GameEvent, string>} */
const told = new WeakMap();

/** @param {GameEvent} event */
export function sentence(event) {
  let text = told.get(event);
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
    text = Object.hasOwn(SENTENCES, event.event)
      ? SENTENCES[event.event](event)
      : `${words(event.event)}: ${plainly(fields)}`;
    told.set(event, text);
  }
  return text;
}
