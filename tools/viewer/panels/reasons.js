// Why an order is refused, in a player's words.

/** @import { RefusalDetail } from "../match/protocol.js" */

/** Each follows a colon. Those at the end are the page's own. */
const PLAIN = {
  dead: "it or its target is dead",
  carried: "it or its target is a passenger",
  no_capacity: "there is no room aboard",
  no_passenger: "nobody is aboard",
  unknown_ability: "it does not have that ability",
  changed_sides: "it has changed sides",
  not_your_turn: "it is not its turn",
  disabled: "that is switched off in this match",
  invalid_state: "it is in no state to do that",
  not_ready: "that is not ready yet",
  busy: "it is busy",
  bad_argument: "that choice is not allowed",
  requirement: "it does not qualify",
  moving: "it is moving too fast",
  taken: "another unit is using that",
  bad_target: "that is the wrong sort of target",
  out_of_range: "the target is out of range",
  not_visible: "it has no sight of the target",
  blocked: "something is in the way",
  no_path: "no way leads there",
  cannot_pay: "it lacks what that costs",
  not_carried: "it does not have that item",
  no_slot: "it has nowhere to wear that",
  not_offered: "that style is not on offer",
  fault: "a script of the game failed",
  disconnected: "the connection is lost",
  no_target: "that needs a target, and there is none there",
  no_attack: "it has no attack that is aimed by an order",
  no_mover: "it cannot be sent to a place",
};

/** @type {(reason: string) => string} Content's own reasons are read as they are written. */
export const plainReason = (reason) =>
  new Map(Object.entries(PLAIN)).get(reason) ?? String(reason).replaceAll("_", " ");

/**
 * @param {RefusalDetail} detail
 * @param {{name: string, has: string, needs: string, wait: string, ground: string}} words Its fields, as read.
 * @returns {string}
 */
export function detailedReason(detail, { name, has, needs, wait, ground }) {
  const { reason, unit } = detail;
  const lacks = detail.has ? `it has too little ${name}, only ${has}` : `it has no ${name}`;
  /** @type {Record<string, string | false | null | undefined>} */
  const cases = {
    "dead ": unit && `${unit} is dead`,
    "carried ": unit && `${unit} is a passenger`,
    "not_ready ticks": `that is ready in ${wait}`,
    "not_ready turns": `that is ready in ${wait}`,
    "not_ready never": "it gets no uses of that in a turn",
    "not_ready phase": "that is done at a set point of the turn",
    "invalid_state status": `not while it has the status “${name}”`,
    "busy winding_up": `it is busy with ${name}`,
    "requirement stat": `it needs ${name} ${needs}, and has ${has}`,
    "requirement lacks_tag": `that needs ${name}`,
    "requirement has_tag": `that cannot be done with ${name}`,
    "bad_target nobody": "nobody is there",
    "bad_target own_position": "it cannot aim at its own place",
    "bad_target not_straight": "no step leads straight there",
    "bad_target side": `it is on the wrong side of ${unit}`,
    "bad_target unit": `that does not work on ${unit}`,
    "out_of_range too_far": `the target is out of range, ${has} away where it reaches ${needs}`,
    "out_of_range too_near": `the target is too near, ${has} away where it needs ${needs}`,
    "out_of_range beyond_step": "that is more than a step away",
    "blocked line": "something blocks the line of fire",
    "blocked barred": "it may not step there",
    "blocked room": unit
      ? `${unit} is in the way`
      : ground
        ? `${ground} is in the way`
        : "there is no room there",
    "not_visible line": "something blocks its line of sight",
    "cannot_pay stat": lacks,
    "cannot_pay item": lacks,
    "cannot_pay slot": `its ${name} slot is empty`,
  };
  return cases[`${reason} ${detail.case ?? ""}`] || plainReason(reason);
}
