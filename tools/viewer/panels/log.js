// The events up to the tick on show, newest first.

/** @import { Page } from "../main.js" */
/** @import { Journal } from "../match/journal.js" */
/** @import { GameEvent } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
import { is, textOf } from "../match/events.js";
import { button, h } from "./dom.js";
import { title } from "./pieces.js";
import { sentence } from "./words.js";

const MOST_ROWS = 60;
/** Any other event, content's included, is in `other`. */
const GROUPS = {
  hits: ["damage", "healed", "missed", "died", "spawned", "transformed", "turn_started", "ended"],
  statuses: ["status_added", "status_ended"],
  refusals: ["refused", "interrupted"],
  scripts: ["log", "fault", "reloaded", "reload_failed"],
  orders: ["used", "selected", "equipped", "unequipped", "channel_ended", "admin"],
  moves: ["moved", "stopped", "coin_toss", "loaded", "unloaded"],
  other: [],
};
const GROUP_OF = new Map(
  Object.entries(GROUPS).flatMap(([group, events]) => events.map((event) => [event, group])),
);

export class Log {
  #groups = new Set(["hits", "statuses", "refusals", "scripts"]);
  #search = "";
  /** @type {GameEvent[]} */
  #rows = [];
  /** Rows that moved under the pointer could not be clicked. */
  #isHeld = false;
  #journal;

  /** @param {Journal} journal */
  constructor(journal) {
    this.#journal = journal;
  }

  /** @param {Page} page */
  panel(page) {
    const { session, catalogue, playback } = page;
    if (!this.#isHeld || !playback.running) {
      const search = this.#search.toLowerCase();
      const wanted = (/** @type {GameEvent} */ event) =>
        this.#groups.has(GROUP_OF.get(event.event) ?? "other") &&
        !catalogue.hides("status", textOf(event, "status")) &&
        !catalogue.hides("stat", textOf(event, "stat")) &&
        !(is(event, "used") && catalogue.hides("ability", event.ability)) &&
        (!search || `${event.event} ${sentence(event)}`.toLowerCase().includes(search));
      this.#rows = this.#journal.latest(session.frame?.tick ?? 0, MOST_ROWS, wanted);
    }
    const filters = Object.keys(GROUPS).map((group) => {
      const toggle = () => {
        if (!this.#groups.delete(group)) this.#groups.add(group);
        session.changed();
      };
      return button(group, toggle, { class: "chip", "aria-pressed": this.#groups.has(group) });
    });
    const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      this.#search = target.value;
      session.changed();
    };
    const hold = {
      onpointerenter: () => (this.#isHeld = true),
      onpointerleave: () => (this.#isHeld = false),
    };
    const search = { type: "search", placeholder: "Filter", "aria-label": "Filter the events" };
    const rows = this.#rows.map((event) => row(page, event));
    return [
      title("Events", h("input", { ...search, value: this.#search, oninput })),
      h("div.chips", {}, filters),
      h("div.events", hold, rows.length > 0 ? rows : h("p.faint", {}, "None so far.")),
    ];
  }
}

/** @type {(page: Page, event: GameEvent) => Child} */
function row({ playback, why }, event) {
  const isExplained = why.explains(event);
  const content = [
    h("span.tick", {}, event.tick),
    h("span", {}, sentence(event)),
    isExplained && h("span.ask", {}, "why?"),
  ];
  const act = () => (isExplained ? why.ask(event) : playback.seek(event.tick));
  return button(content, act, { class: "event", "data-event": event.event });
}
