// What a unit can be ordered to do, as far as its view and the definitions tell.

/** @import { Catalogue } from "./catalogue.js" */
/** @import { Point, Unit } from "./protocol.js" */

/** @type {(catalogue: Catalogue, ability: string | undefined) => {role?: string, unit?: string | null}} */
function entry({ content }, ability) {
  const roles = content.roles ?? {};
  return ability && Object.hasOwn(roles, ability) ? roles[ability] : {};
}

/** @type {(catalogue: Catalogue, ability: string | undefined) => string} It is empty for most. */
export const roleOf = (catalogue, ability) => entry(catalogue, ability).role ?? "";

/** @type {(catalogue: Catalogue, ability: string, ...types: string[]) => boolean} */
export const hasEffect = (catalogue, ability, ...types) =>
  Object.values(catalogue.get("ability", ability).effects ?? {}).some(({ type }) =>
    types.includes(type),
  );

/** @type {(catalogue: Catalogue, unit: Unit) => string[]} Innate ones last. */
export function abilitiesOf(catalogue, unit) {
  const all = Object.entries(catalogue.content.definitions.ability);
  const innate = all.filter(([, own]) => own.innate && !own.abstract).map(([name]) => name);
  return [...new Set([...Object.keys(unit.cooldowns ?? {}), ...innate])];
}

/** @type {(catalogue: Catalogue, unit: Unit, role: string) => string | undefined} */
export const abilityFor = (catalogue, unit, role) =>
  abilitiesOf(catalogue, unit).find((name) => roleOf(catalogue, name) === role);

/**
 * @param {Catalogue} catalogue
 * @param {Unit} unit
 * @returns {{use: string, gait: "travel" | "step" | "teleport"} | undefined} What it gets about with.
 */
export function moverOf(catalogue, unit) {
  const travel = abilityFor(catalogue, unit, "move");
  if (travel) return { use: travel, gait: "travel" };
  for (const gait of /** @type {const} */ (["step", "teleport"])) {
    const use = abilitiesOf(catalogue, unit).find((name) => hasEffect(catalogue, name, gait));
    if (use) return { use, gait };
  }
  return undefined;
}

/** @type {(catalogue: Catalogue, ability: string) => boolean} Whether a click on an enemy may use it. */
export const isAttack = (catalogue, ability) =>
  roleOf(catalogue, ability) === "attack" ||
  (catalogue.harms(ability) && !catalogue.get("ability", ability).auto);

/**
 * @param {Catalogue} catalogue
 * @param {{use: string, args?: Record<string, any>}} order
 * @returns {string | undefined} The type of unit that it would put on the map.
 */
export function productOf(catalogue, { use, args }) {
  const { effects = {}, params } = catalogue.get("ability", use);
  const named = Object.values(effects).find(({ type }) => type === "spawn")?.unit;
  return named?.arg ? (args?.[named.arg] ?? params?.[named.arg]?.default) : named;
}

/** @type {(catalogue: Catalogue, type: string) => Point | undefined} A building's width and height. */
export const boxOf = (catalogue, type) =>
  catalogue.space.isPlane ? catalogue.get("unit", type).body?.box : undefined;

/**
 * An ability's role, unless the unit has an earlier one for attacking. A spell beside a sword is then
 * an ability like any other, which is used once.
 * @type {(catalogue: Catalogue, unit: Unit, ability: string) => string}
 */
export function roleFor(catalogue, unit, ability) {
  const role = roleOf(catalogue, ability);
  return role === "attack" && abilityFor(catalogue, unit, role) !== ability ? "" : role;
}
