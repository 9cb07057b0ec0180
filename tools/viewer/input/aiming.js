// What a position, or the unit there, means to an ability.

/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Offered, Point, Unit } from "../match/protocol.js" */
/** @import { Aim } from "./army.js" */
import { angleTo } from "../draw/space.js";
import { productOf, roleOf } from "../match/kit.js";

/** These go to the very place that is clicked, whoever stands there. */
const TO_PLACES = ["move", "attack_move", "rally", "build"];

/** @type {(catalogue: Catalogue, ability: string, input: string) => string | undefined} */
export const paramFor = (catalogue, ability, input) =>
  Object.entries(catalogue.get("ability", ability).params ?? {}).find(
    ([, param]) => param.input === input,
  )?.[0];

/** @type {(catalogue: Catalogue, ability: Offered) => Offered["aim"] | "bearing"} What a click gives it. */
export function aimOf(catalogue, { name, aim }) {
  if (TO_PLACES.includes(roleOf(catalogue, name))) return "place";
  return aim === "none" && paramFor(catalogue, name, "bearing") ? "bearing" : aim;
}

/** @type {(catalogue: Catalogue, ability: string | undefined) => Record<string, unknown>} */
export function defaultArgs(catalogue, ability) {
  const params = Object.entries(catalogue.get("ability", ability).params ?? {});
  return Object.fromEntries(
    params.map(([name, own]) => {
      return [name, own.default ?? own.choices?.[0] ?? (own.type === "number" ? 0 : undefined)];
    }),
  );
}

/**
 * @param {Catalogue} catalogue
 * @param {{unit: Unit, ability: Offered, args: object}} use
 * @param {Point} position
 * @param {Unit | undefined} other The unit there.
 * @returns {Aim | null} Null if the ability cannot be aimed there.
 */
export function aimAt(catalogue, { unit, ability, args }, position, other) {
  const { space } = catalogue;
  const [aim, rest] = [aimOf(catalogue, ability), { args: { ...args } }];
  const angle = angleTo(space.place(unit.at), space.place(position));
  if (aim === "none") return rest;
  if (aim === "unit") return other ? { ...rest, target: other.name } : null;
  if (aim === "bearing") {
    const bearing = Math.round((angle * 180) / Math.PI + 450) % 360;
    return { args: { ...args, [String(paramFor(catalogue, ability.name, "bearing"))]: bearing } };
  }
  if (!space.contains(position)) return null;
  if (aim === "step") return { ...rest, dir: space.direction(angle) };
  const isExact =
    TO_PLACES.includes(roleOf(catalogue, ability.name)) ||
    productOf(catalogue, { use: ability.name, args });
  return { ...rest, target: isExact ? position : (other?.at ?? position) };
}
