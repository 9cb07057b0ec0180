// The top of the page: what is playing, whose eyes it is seen through, and the match's own tools.

/** @import { Page, Panel } from "../main.js" */
/** @import { Status } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { request } from "../match/server.js";
import { restart } from "./banner.js";
import { button, h, select } from "./dom.js";
import { openHelp } from "./help.js";
import { preferences } from "./preferences.js";
import { scenarioName } from "./words.js";

/** @type {[Status["mode"], string][]} */
const MODES = [
  ["real_time", "Real time"],
  ["turns", "Turn by turn"],
  ["lockstep", "Lockstep"],
];

/** @type {Panel} */
export function heading(page) {
  const { session, notices } = page;
  const { status, frame } = session;
  if (!status) return null;
  const state = frame?.past ? "past" : status.state;
  const isOpen = session.isAdmin && !status.replay;
  const reload = () => session.send({ type: "reload" });
  return [
    h("h1.name", { title: status.scenario }, scenarioName(status.scenario)),
    h("span.state", { "data-state": state }, status.replay ? "replay" : state),
    h("span.about.faint", {}, status.description),
    eyes(page),
    seating(page, status),
    isOpen && select("Mode", MODES, status.mode, (mode) => session.send({ type: "pace", mode })),
    isOpen && button("Reload", reload, { title: "Load the packs again" }),
    isOpen && button("Restart", () => restart(page)),
    session.seesAll && button("Save replay", () => notices.attempt(() => download(status.match))),
    preferences(page),
    button("?", openHelp, { "aria-label": "Help", title: "Mouse and keys" }),
  ];
}

/** @type {Panel} */
function eyes({ session, catalogue }) {
  if (!session.seesAll || session.hello?.seat) return null;
  /** @type {[string, string][]} */
  const teams = catalogue.content.teams.map((team) => [team, `As ${team} sees it`]);
  return select("Fog", [["", "See everything"], ...teams], session.watching ?? "", (team) =>
    session.watch(team || null),
  );
}

/** @type {(page: Page, status: Status) => Child} */
function seating({ session }, status) {
  const seat = session.hello?.seat;
  if (seat && !session.isAdmin) return h("b.seat", {}, `Playing ${seat}`);
  if (seat)
    return button(`Leave ${seat}`, () => session.send({ type: "leave" }), { class: "seat" });
  if (!session.isAdmin || status.state === "ended") return null;
  /** @type {[string, string][]} */
  const free = status.seats
    .filter(({ connected }) => !connected)
    .map(({ name, team, kind }) => [
      name,
      kind === "team" ? `All of ${name}` : `${name} (${team})`,
    ]);
  const sit = (/** @type {string} */ name) => session.send({ type: "sit", seat: name });
  return h("span.primary.seat", {}, select("Seat", [["", "Take a seat…"], ...free], "", sit));
}

/** @param {string} match */
async function download(match) {
  const response = await request("GET", ["matches", match, "replay"]);
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: `${match}.replay` }).click();
  URL.revokeObjectURL(href);
}
