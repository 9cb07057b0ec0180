// The line over the stage that says what the match is waiting for, or how it ended.

/** @import { Page, Panel } from "../main.js" */
import { confirmed } from "./confirm.js";
import { button, h } from "./dom.js";
import { teamVars } from "./pieces.js";
import { victory } from "./words.js";

/** @type {Panel} */
export function banner(page) {
  const { session, catalogue, playback, orders } = page;
  const { status, frame } = session;
  if (!session.connected) return h("b", {}, "The connection is lost. Trying again…");
  if (!status || !frame) return null;
  const { turn } = frame.view;
  const endTurn = () =>
    button("End turn", () => orders.endTurn(), { class: "primary", title: "Key: Enter" });
  const paused = status.state === "paused" && h("span.faint", {}, "Paused");
  if (status.next_match_in != null) {
    const countdown = h("b.countdown", {}, `A new match starts in ${status.next_match_in}…`);
    return [status.state === "ended" && result(page), countdown];
  }
  if (turn && (frame.past || status.state !== "ended")) {
    const { rounds } = catalogue.content.rules;
    const whose = session.hasTurn ? "Your turn" : `${turn.team ?? "Nobody"}’s turn`;
    const others = status.waiting_for.filter((seat) => seat !== turn.team && seat !== turn.unit);
    return [
      h("span.faint", {}, `Round ${turn.round}`, rounds && ` of ${rounds}`),
      h("b.turn", { vars: teamVars(catalogue, turn.team) }, whose, turn.unit && `: ${turn.unit}`),
      !frame.past && paused,
      orders.canEndTurn
        ? endTurn()
        : status.state === "waiting" && others.length > 0 && `Waiting for ${others.join(", ")}`,
    ];
  }
  if (frame.past) return null;
  if (status.state === "ended") {
    return [
      result(page),
      session.seesAll && button("Watch again", () => playback.rewind()),
      playAgain(page),
    ];
  }
  const isUnstarted =
    status.state === "paused" && frame.tick === status.first_tick && session.isAdmin;
  const start = (/** @type {boolean} */ isPrimary) =>
    button("Start", () => playback.toggle(), {
      class: isPrimary && "primary",
      title: "Key: Space",
    });
  if (orders.isAwaited) {
    const number = Math.floor(session.head / catalogue.content.ticks_per_turn) + 1;
    return [
      h("b", {}, `Turn ${number}: give your orders`),
      isUnstarted ? start(false) : paused,
      endTurn(),
    ];
  }
  if (status.state === "waiting" && status.waiting_for?.length) {
    return h("b", {}, `Waiting for ${status.waiting_for.join(", ")}`);
  }
  if (isUnstarted) {
    return [
      h("b", {}, session.hello?.seat ? "Ready when you are" : "Take a seat above, or just watch"),
      start(true),
    ];
  }
  if (session.hello?.seat && orders.selection.own.length === 0) {
    return h("b", {}, "You have no unit on the map");
  }
  return session.hello?.seat && !session.isAdmin && paused ? paused : null;
}

/** @type {Panel} */
function result({ session: { status }, catalogue }) {
  const winner = status?.winner;
  const otherwise = status?.unfinished ? "Unfinished: the replay stops here" : "No winner";
  return h("b.result", { vars: teamVars(catalogue, winner) }, winner ? victory(winner) : otherwise);
}

/** @type {Panel} An admin starts another match. Players get one when all of them have asked. */
function playAgain(page) {
  const { status, hello, isAdmin } = page.session;
  if (!status || status.replay) return null;
  if (isAdmin) return button("Play again", () => restart(page), { class: "primary" });
  if (!hello?.seat || !status.offers_rematch) return null;
  const asked = status.seats.filter((seat) => seat.wants_rematch).map(({ name }) => name);
  if (asked.includes(hello.seat)) return "Waiting for the others to ask too";
  const ask = () => page.session.send({ type: "rematch" });
  return [
    asked.length > 0 && h("span.faint", {}, `Asked for by ${asked.join(", ")}`),
    button("Play again", ask, { class: "primary" }),
  ];
}

/** @param {Page} page A match that is under way is not thrown away unasked, and its players get a countdown. */
export async function restart({ session }) {
  const { status, head } = session;
  const isUnderWay = status && status.state !== "ended" && head > status.first_tick;
  const question = "This match is still being played. Throw it away, and start a new one?";
  if (isUnderWay && !(await confirmed(question, "Start a new match"))) return;
  const hasPlayers =
    (isUnderWay || status?.state === "ended") && status?.seats.some(({ connected }) => connected);
  session.send({ type: hasPlayers ? "rematch" : "restart" });
}
