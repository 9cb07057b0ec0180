// The orders that one gesture comes to, for several units of any sorts.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { OrderRequest, Point, Unit } from "../match/protocol.js" */
import { abilitiesOf, abilityFor, isAttack, moverOf, roleFor, roleOf } from "../match/kit.js";

/** One unit does these for all. */
const SINGLE = ["build", "produce"];
/** These are always put at the end of the unit's queue. */
const QUEUED = ["produce"];
/** These are carried out at once, and leave the queue as it is. */
const IMMEDIATE = ["", "stop", "rally"];

/** @typedef {Omit<OrderRequest, "unit" | "use">} Aim */

/**
 * One order for each ability, which its units share.
 * @param {Catalogue} catalogue
 * @param {Unit[]} units
 * @param {(unit: Unit) => string | undefined} abilityOf
 * @param {Aim} aim
 * @param {boolean} isQueued
 * @returns {OrderRequest[]}
 */
function shared(catalogue, units, abilityOf, aim, isQueued) {
  /** @type {Map<string, string[]>} */
  const users = new Map();
  for (const unit of units) {
    const use = abilityOf(unit);
    if (use) users.set(use, [...(users.get(use) ?? []), unit.name]);
  }
  return [...users].flatMap(([use, names]) => {
    const role = roleOf(catalogue, use);
    const queue = QUEUED.includes(role) || (isQueued && !IMMEDIATE.includes(role));
    const order = { use, ...aim, ...(queue && { queue }) };
    if (names.length === 1 || SINGLE.includes(role)) return { ...order, unit: names[0] };
    return role ? { ...order, units: names } : names.map((unit) => ({ ...order, unit }));
  });
}

/**
 * Each of the units that has an ability uses it. Where that has a role, each uses its own for that role.
 * @type {(catalogue: Catalogue, units: Unit[], ability: string, aim: Aim, isQueued: boolean) => OrderRequest[]}
 */
export function useAll(catalogue, units, ability, aim, isQueued) {
  const role = roleFor(catalogue, units[0], ability);
  const abilityOf = (/** @type {Unit} */ unit) => {
    if (abilitiesOf(catalogue, unit).includes(ability)) return ability;
    return role && !SINGLE.includes(role) ? abilityFor(catalogue, unit, role) : undefined;
  };
  return shared(catalogue, units, abilityOf, aim, isQueued && role !== "");
}

/** @type {(catalogue: Catalogue, units: Unit[], role: string, aim: Aim, isQueued: boolean) => OrderRequest[]} */
export const byRole = (catalogue, units, role, aim, isQueued) =>
  shared(catalogue, units, (unit) => abilityFor(catalogue, unit, role), aim, isQueued);

/** @type {(catalogue: Catalogue, units: Unit[], enemy: Unit, isQueued: boolean) => OrderRequest[]} */
export function attackAll(catalogue, units, enemy, isQueued) {
  const attackOf = (/** @type {Unit} */ unit) =>
    abilityFor(catalogue, unit, "attack") ??
    abilitiesOf(catalogue, unit).find((name) => isAttack(catalogue, name));
  // Where sides take turns, a standing order would spend the next turn before its player could.
  const aim = { target: enemy.name, repeat: !catalogue.takesTurns };
  return shared(catalogue, units, attackOf, aim, isQueued);
}

/**
 * Sends units to a position. One that cannot move sets its rally point there, unless others go.
 * @param {Catalogue} catalogue
 * @param {Unit[]} units
 * @param {Point} target
 * @param {boolean} isQueued
 * @returns {{orders: OrderRequest[], walks: OrderRequest[]}} The server is to find the ways of `walks`.
 */
export function moveAll(catalogue, units, target, isQueued) {
  const orders = byRole(catalogue, units, "move", { target }, isQueued);
  const walks = [];
  for (const unit of units) {
    const { use = "", gait } = moverOf(catalogue, unit) ?? {};
    const order = { unit: unit.name, use };
    if (gait === "teleport") orders.push({ ...order, target });
    else if (gait === "step" && catalogue.space.isPlane) orders.push({ ...order, path: [target] });
    else if (gait === "step") walks.push({ ...order, target });
  }
  if (orders.length + walks.length > 0) return { orders, walks };
  return { orders: byRole(catalogue, units, "rally", { target }, false), walks };
}
