// The line over the stage that says what the match is waiting for, or how it ended.

/** @import { Panel } from "../main.js" */
import { button, h } from "./dom.js";
import { teamVars } from "./pieces.js";

/** @type {Panel} */
export function banner({ session, catalogue, playback, orders }) {
  const { status, frame } = session;
  if (!session.connected) return h("b", {}, "The connection is lost. Trying again…");
  if (!status || !frame) return null;
  const { turn } = frame.view;
  const endTurn = () =>
    button("End turn", () => orders.endTurn(), { class: "primary", title: "Key: Enter" });
  if (turn && (frame.past || status.state !== "ended")) {
    const { rounds } = catalogue.content.rules;
    const whose = session.hasTurn ? "Your turn" : `${turn.team ?? "Nobody"}’s turn`;
    const others = status.waiting_for.filter((seat) => seat !== turn.team && seat !== turn.unit);
    return [
      h("span.faint", {}, `Round ${turn.round}`, rounds && ` of ${rounds}`),
      h("b.turn", { vars: teamVars(catalogue, turn.team) }, whose, turn.unit && `: ${turn.unit}`),
      orders.canEndTurn
        ? endTurn()
        : status.state === "waiting" && others.length > 0 && `Waiting for ${others.join(", ")}`,
    ];
  }
  if (frame.past) return null;
  if (status.state === "ended") {
    const { winner, replay } = status;
    const restart = () => session.send({ type: "restart" });
    return [
      h(
        "b.result",
        { vars: teamVars(catalogue, winner) },
        winner
          ? `${winner} wins`
          : status.unfinished
            ? "Unfinished: the replay stops here"
            : "No winner",
      ),
      session.seesAll && button("Watch again", () => playback.rewind()),
      session.isAdmin && !replay && button("Play again", restart, { class: "primary" }),
    ];
  }
  if (orders.isAwaited) {
    const number = Math.floor(session.head / catalogue.content.ticks_per_turn) + 1;
    return [h("b", {}, `Turn ${number}: give your orders`), endTurn()];
  }
  if (status.state === "waiting" && status.waiting_for?.length) {
    return h("b", {}, `Waiting for ${status.waiting_for.join(", ")}`);
  }
  if (status.state === "paused" && frame.tick === status.first_tick && session.isAdmin) {
    return [
      h("b", {}, session.hello?.seat ? "Ready when you are" : "Take a seat above, or just watch"),
      button("Start", () => playback.toggle(), { class: "primary", title: "Key: Space" }),
    ];
  }
  return null;
}
