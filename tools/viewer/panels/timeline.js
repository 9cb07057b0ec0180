// Pause, step and speed, and the track that scrubs through the match.

/** @import { Page, Panel } from "../main.js" */
/** @import { Mark } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { clamp } from "../draw/space.js";
import { openNew } from "../match/server.js";
import { button, h, select } from "./dom.js";
import { noticeOf } from "./notices.js";

const SPEEDS = [0.1, 0.25, 0.5, 1, 2, 4, 8, 16];
/** Marks of one sort that are closer than this share of the track are drawn as one. */
const MARK_WIDTH = 1 / 200;

/** @type {Panel} */
export function timeline(page) {
  const { session, playback, notices } = page;
  const { status, seesAll } = session;
  if (!status) return null;
  const { tick } = playback;
  const isPast = playback.wanted !== null;
  const last = isPast || status.state === "ended" ? session.head : status.last_tick;
  const clock = h("span.clock", {}, "tick ", h("output", {}, session.frame?.tick), ` / ${last}`);
  if (!seesAll && !session.isAdmin) return clock;

  /** @type {(shape: string, label: string, act: () => void, can: boolean) => Child} */
  const key = (shape, label, act, can) =>
    button(null, act, { class: ["key", shape], title: label, "aria-label": label, disabled: !can });
  const canGoBack = seesAll && tick > status.first_tick;
  const [shape, label] = playback.stopped ? ["play", "Play"] : ["pause", "Pause"];
  /** @type {[string, string][]} */
  const speeds = [...new Set([...SPEEDS, playback.speed])].map((own) => [String(own), `${own}×`]);
  // The second click of a double one may land on the new match's button.
  const branch = (/** @type {MouseEvent} */ { detail }) =>
    detail < 2 &&
    notices.attempt(() => openNew(["matches", status.match, "branch"], { tick, paused: true }));
  return [
    key("back", "Step back", () => playback.step(-1), canGoBack),
    key(shape, label, () => playback.toggle(), true),
    key("forward", "Step", () => playback.step(1), isPast || session.canEdit),
    select("Speed", speeds, String(playback.speed), (speed) => playback.setSpeed(Number(speed))),
    track(page, status.first_tick),
    clock,
    button(status.state === "ended" ? "End" : "Live", () => playback.seek(Infinity), {
      disabled: !isPast,
      title: "Go to the latest tick",
    }),
    session.isAdmin &&
      button("Play on from here", branch, {
        class: isPast && "primary",
        disabled: status.state === "ended" && !isPast,
        title: "Start a new match from this tick, with the current rules",
      }),
  ];
}

/** @type {(page: Page, first: number) => Child} */
function track({ session, playback }, first) {
  const share = (/** @type {number} */ tick) => clamp((tick - first) / (session.head - first || 1));
  const placeOf = (/** @type {Mark} */ { tick }) => Math.round(share(tick) / MARK_WIDTH);
  const apart = new Map(session.marks.map((mark) => [`${mark.event} ${placeOf(mark)}`, mark]));
  const marks = [...apart.values()].map((mark) => {
    const { heading } = noticeOf(mark);
    // It may cover others, so it tells of all that happened at its place.
    const details = () => {
      const here = session.marks.filter((other) => placeOf(other) === placeOf(mark));
      const lines = here.map((own) => (own.changes?.length === 0 ? "" : noticeOf(own).detail));
      return [...new Set(lines.filter(Boolean))].join("\n") || noticeOf(mark).detail;
    };
    return button(null, () => playback.seek(mark.tick), {
      class: "mark",
      vars: { part: share(mark.tick) },
      "data-event": mark.event,
      "aria-label": heading,
      tip: () => [h("h3", {}, heading), h("pre", {}, details())],
    });
  });
  const slider = h("input", {
    type: "range",
    "aria-label": "Timeline",
    min: first,
    max: session.head,
    value: playback.tick,
    disabled: !session.seesAll,
    vars: { part: share(playback.tick) },
    oninput: (/** @type {{target: HTMLInputElement}} */ { target }) =>
      playback.seek(Number(target.value)),
  });
  return h("div.track", {}, slider, h("div.marks", {}, marks));
}
