// Telling events apart, in ways that let the type checker know their fields.

/** @import { Events, GameEvent, OtherEvent } from "./protocol.js" */

/**
 * @template {keyof Events} Name
 * @param {GameEvent} event
 * @param {Name} name
 * @returns {event is Events[Name]}
 */
export const is = (event, name) => event.event === name;

/**
 * @param {GameEvent} event
 * @param {{[Name in keyof Events]?: unknown}} table
 * @returns {event is Events[keyof Events]} Whether the table has an entry for its kind.
 */
export const isListed = (event, table) => Object.hasOwn(table, event.event);

/** @type {(event: OtherEvent, key: string) => unknown} A field of an event of any kind. */
export const fieldOf = (event, key) => event[key];

/** @type {(event: GameEvent, key: string) => string} It is empty if the field holds no text. */
export function textOf(event, key) {
  const value = fieldOf(event, key);
  return typeof value === "string" ? value : "";
}

/** @type {(event: GameEvent) => boolean} Whether a place that it happened at is hidden by fog. */
export const lacksPlace = (event) =>
  fieldOf(event, "from") === null ||
  (fieldOf(event, "at") === null && !is(event, "used")) ||
  (fieldOf(event, "to") === null && is(event, "moved"));
