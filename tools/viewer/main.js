// Wires the parts together, and follows the page's address between the lobby and a match.

import { Minimap } from "./command/minimap.js";
import { Stage } from "./draw/stage.js";
import { bindKeys } from "./input/keys.js";
import { Orders } from "./input/orders.js";
import { bindPointer } from "./input/pointer.js";
import { Previews } from "./input/previews.js";
import { Steering } from "./input/steering.js";
import { Journal } from "./match/journal.js";
import { Playback } from "./match/playback.js";
import { returnToSeat } from "./match/seating.js";
import { address, linkTo } from "./match/server.js";
import { Session } from "./match/session.js";
import { banner } from "./panels/banner.js";
import { byId, render } from "./panels/dom.js";
import { heading } from "./panels/heading.js";
import { inspector } from "./panels/inspector.js";
import { bindLayout } from "./panels/layout.js";
import { Lobby } from "./panels/lobby.js";
import { Log } from "./panels/log.js";
import { Notices } from "./panels/notices.js";
import { outlook } from "./panels/outlook.js";
import { abilities, prompt } from "./panels/play/abilities.js";
import { commands } from "./panels/play/commands.js";
import { equipment, styles } from "./panels/play/equipment.js";
import { pending } from "./panels/play/pending.js";
import { refusal } from "./panels/play/refusals.js";
import { refreshTooltip } from "./panels/popups.js";
import { corners, roster } from "./panels/roster.js";
import { timeline } from "./panels/timeline.js";
import { Why } from "./panels/why.js";
import { scenarioName } from "./panels/words.js";
import { Bench } from "./workbench/bench.js";
import { benchTabs, workbench } from "./workbench/panel.js";

/** Panels are text to read, so they change less often than the picture. */
const PANELS_EVERY_MS = { usually: 80, inCrowd: 300 };

const session = new Session();
const playback = new Playback(session);
const orders = new Orders(session);
const previews = new Previews(session, orders);
const journal = new Journal(session);
const stage = new Stage(byId("stage"), session, playback, orders, previews);
const steering = new Steering(session, orders, stage);
const notices = new Notices(byId("notices"), session, () => bench.isEditing);
const why = new Why(session, journal);
const log = new Log(session, journal);
const bench = new Bench(session, stage);
const lobby = new Lobby(byId("lobby"), notices);

export const parts = { session, playback, orders, previews, stage, steering, notices, why, bench };
/** @typedef {typeof parts} Parts */
/** @typedef {Parts & {catalogue: import("./match/catalogue.js").Catalogue}} Page */
/** @typedef {(page: Page) => import("./panels/dom.js").Child} Panel */

/** @type {Record<string, Panel>} By the id of the element that each fills. */
const PANELS = {
  heading,
  roster,
  abilities,
  commands,
  prompt,
  pending,
  refusal,
  styles,
  equipment,
  corners,
  banner,
  outlook,
  inspector,
  "bench-tabs": benchTabs,
  workbench,
  timeline,
  why: () => why.panel(),
  log: (page) => log.panel(page),
};

let paintedAt = 0;
let timer = 0;

function paintPanels() {
  [paintedAt, timer] = [performance.now(), 0];
  const { catalogue, status, frame } = session;
  // Between a greeting and its first frame, the panels stay as they were.
  if (catalogue && !frame) return;
  for (const [id, panel] of Object.entries(PANELS)) {
    render(byId(id), catalogue && panel({ ...parts, catalogue }));
  }
  document.title = status ? `${scenarioName(status.scenario)} · Quarrel` : "Quarrel";
  byId("stage").classList.toggle("aiming", orders.armed !== undefined);
  refreshTooltip();
}

function followAddress() {
  const { match, isLobby } = address();
  byId("home").setAttribute("href", linkTo(null));
  byId("match").hidden = isLobby;
  notices.clear();
  lobby.setOpen(isLobby);
  if (isLobby) session.close();
  else session.open(match);
}

session.on("changed", () => {
  const gap = PANELS_EVERY_MS[stage.scene?.isCrowded && playback.running ? "inCrowd" : "usually"];
  timer ||= setTimeout(paintPanels, paintedAt + gap - performance.now());
});
session.on("gone", (reason) => {
  history.replaceState(null, "", linkTo(null));
  followAddress();
  if (reason) notices.fail(reason);
});
bindPointer(byId("stage"), parts);
bindKeys(parts);
bindLayout(session);
returnToSeat(session);
new Minimap(byId("minimap"), parts);
addEventListener("hashchange", followAddress);
followAddress();
