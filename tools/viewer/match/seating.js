// An admin's seat stays taken when its page is reloaded or left, and the next page to come goes back into it.

/** @import { Session } from "./session.js" */

/** The server may hear from the new page before it learns that the old one has gone. */
const PATIENCE_MS = 2000;

/** @param {Session} session */
export function returnToSeat(session) {
  let [isNew, deadline] = [true, 0];
  session.on("changed", () => (isNew ||= !session.connected));
  session.on("hello", ({ role, seat }) => {
    deadline = isNew && role === "admin" && !seat ? performance.now() + PATIENCE_MS : 0;
    isNew = false;
  });
  session.on("status", ({ seats }) => {
    const left = seats.find(({ by_admin: byAdmin, connected }) => byAdmin && !connected);
    if (!left || performance.now() > deadline) return;
    deadline = 0;
    session.send({ type: "sit", seat: left.name });
  });
}
