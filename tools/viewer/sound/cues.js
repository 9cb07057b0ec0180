// What each event sounds like, where, and when.

/** @import { Scene } from "../draw/scene.js" */
/** @import { Clip, GameEvent, Kind, Point } from "../match/protocol.js" */
import { fieldOf, is, textOf } from "../match/events.js";

/** @typedef {{clip: Clip, place: Point | null, delay: number}} Noise One with no place is heard everywhere. */

/** These are heard when the blow behind them is seen to land. */
const LANDINGS = ["damage", "missed", "died"];

/**
 * @param {Scene} scene It has played the events' cues, and still has the bodies of the dead.
 * @param {GameEvent[]} events
 * @param {number} now
 * @returns {Noise[]}
 */
export function noisesOf(scene, events, now) {
  const { catalogue, bodies, landing } = scene;
  const heard = catalogue.soundedEvents;
  return events.flatMap((event) => {
    if (!heard.has(event.event)) return [];
    const isDone = is(event, "used") || is(event, "launched");
    const keys = isDone ? ["unit", "source"] : ["target", "unit", "source"];
    const name = keys.map((key) => textOf(event, key)).find(Boolean) ?? "";
    const body = bodies.get(name);
    if (is(event, "refused") && !(body && scene.isOwn(body.unit))) return [];
    /** @type {[Kind, string | undefined][]} */
    const parts = [
      ["ability", textOf(event, "ability")],
      ["status", textOf(event, "status")],
      ["item", textOf(event, "item")],
      ["terrain", is(event, "terrain_changed") ? event.to : undefined],
      ["unit", body?.unit.type],
    ];
    const own = parts.flatMap(([kind, name]) => clipOf(catalogue.art(kind, name)?.sounds, event));
    const clips = own.length > 0 ? own : clipOf(catalogue.content.art.sounds, event);
    const at = fieldOf(event, "at");
    const point = Array.isArray(at) && !isDone ? catalogue.space.place([at[0], at[1]]) : null;
    const place = point ?? body?.destination ?? null;
    // What happens to a unit that is not on show has no place to be heard from.
    if (!place && (name || at === null) && !event.event.startsWith("turn_")) return [];
    let delay = LANDINGS.includes(event.event) ? (landing.get(name) ?? 0) : 0;
    if (isDone && body) delay = Math.max(0, body.acting.blowAt - now);
    if (is(event, "spent") || is(event, "bounced")) delay = scene.tickMs;
    return clips.map((clip) => ({ clip, place, delay }));
  });
}

/** @type {(sounds: Record<string, Clip> | undefined, event: GameEvent) => Clip[]} */
const clipOf = (sounds, { event }) =>
  sounds && Object.hasOwn(sounds, event) ? [sounds[event]] : [];
