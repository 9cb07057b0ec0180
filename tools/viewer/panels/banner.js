// The line over the stage that says what the match is waiting for, or how it ended.

/** @import { Panel } from "../main.js" */
import { button, h } from "./dom.js";
import { teamVars } from "./pieces.js";

/** @type {Panel} */
export function banner({ session, catalogue, playback, orders }) {
  const { status, frame } = session;
  if (!session.connected) return h("b", {}, "The connection is lost. Trying again…");
  if (!status || !frame || frame.past) return null;
  if (status.state === "ended") {
    const { winner, replay } = status;
    const restart = () => session.send({ type: "restart" });
    return [
      h("b.result", { vars: teamVars(catalogue, winner) }, winner ? `${winner} wins` : "No winner"),
      session.seesAll && button("Watch again", () => playback.rewind()),
      session.isAdmin && !replay && button("Play again", restart, { class: "primary" }),
    ];
  }
  if (orders.isAwaited) {
    const turn = Math.floor(session.head / catalogue.content.ticks_per_turn) + 1;
    return [
      h("b", {}, `Turn ${turn}: give your orders`),
      button("End turn", () => orders.endTurn(), { class: "primary", title: "Key: Enter" }),
    ];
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
