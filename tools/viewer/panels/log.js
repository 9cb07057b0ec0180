// The events up to the tick on show, newest first. For those who see everything, they come from the
// server's recording. A seat has only what its frames have told it, and its gaps are marked.

/** @import { Page } from "../main.js" */
/** @import { Journal } from "../match/journal.js" */
/** @import { GameEvent } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Child } from "./dom.js" */
import { Archive } from "../match/archive.js";
import { is, textOf } from "../match/events.js";
import { button, h } from "./dom.js";
import { title } from "./pieces.js";
import { sentence } from "./words.js";

const ROWS_AT_ONCE = 60;
/** While ticks go by, the server is asked about those that the page has missed only this often. */
const CATCH_UP_MS = 2000;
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

/** @typedef {GameEvent | string} Row An event, or what is missing at that place. */

export class Log {
  #groups = new Set(["hits", "statuses", "refusals", "scripts"]);
  #search = "";
  #most = ROWS_AT_ONCE;
  /** @type {Row[]} */
  #rows = [];
  /** @type {Archive | null} Of the present filters. */
  #archive = null;
  #caughtUpAt = 0;
  /** Rows that moved under the pointer could not be clicked. */
  #isHeld = false;
  #session;
  #journal;

  /**
   * @param {Session} session
   * @param {Journal} journal
   */
  constructor(session, journal) {
    this.#session = session;
    this.#journal = journal;
    session.on("reset", () => this.#startAgain());
  }

  /** A search goes through the whole match, wherever the page has turned back to. */
  get #lastTick() {
    return this.#search ? this.#session.head : (this.#session.frame?.tick ?? 0);
  }

  #startAgain() {
    [this.#archive, this.#most, this.#isHeld] = [null, ROWS_AT_ONCE, false];
    this.#session.changed();
  }

  /** @type {(page: Page) => (event: GameEvent) => boolean} */
  #filter({ catalogue }) {
    const [search, groups] = [this.#search.toLowerCase(), new Set(this.#groups)];
    return (event) =>
      groups.has(GROUP_OF.get(event.event) ?? "other") &&
      !catalogue.hides("status", textOf(event, "status")) &&
      !catalogue.hides("stat", textOf(event, "stat")) &&
      !(is(event, "used") && catalogue.hides("ability", event.ability)) &&
      (!search || `${event.event} ${sentence(event, catalogue)}`.toLowerCase().includes(search));
  }

  /** @type {(page: Page, after: number) => Row[]} What frames have told of the ticks after that one. */
  #seen(page, after) {
    const wanted = this.#filter(page);
    /** @type {Row[]} */
    const rows = [];
    let next = this.#lastTick;
    const noteGap = (/** @type {number} */ from) => {
      const which = from === next ? `tick ${from}` : `ticks ${from} to ${next}`;
      if (from <= next) rows.push(`This page was not shown ${which}.`);
    };
    for (const [tick, events] of this.#journal.ticks(next)) {
      if (tick <= after) break;
      noteGap(tick + 1);
      for (let index = events.length - 1; index >= 0; index--) {
        if (wanted(events[index]) && rows.push(events[index]) > this.#most) return rows;
      }
      next = tick - 1;
    }
    noteGap(after + 1);
    return rows;
  }

  /** @type {(page: Page) => Row[]} It sets the server to work on whatever is missing. */
  #recorded(page) {
    const { session, playback, stage } = page;
    const [tick, first] = [this.#lastTick, session.status?.first_tick ?? 0];
    if (this.#archive && tick + 1 < this.#archive.from) this.#archive = null;
    const kinds = [...GROUP_OF]
      .filter(([, group]) => this.#groups.has(group))
      .map(([kind]) => kind);
    const match = session.hello?.match ?? "";
    const archive = (this.#archive ??= new Archive(
      match,
      tick,
      this.#groups.has("other") ? [] : kinds,
      this.#filter(page),
    ));
    // A frame also brings what an admin did after the tick before, which the server may have given.
    const known = new Set(
      archive.found.filter((own) => own.tick === archive.to).map((own) => JSON.stringify(own)),
    );
    const isNew = (/** @type {Row} */ row) =>
      typeof row === "string" || row.tick > archive.to || !known.has(JSON.stringify(row));
    const fresh = this.#seen(page, archive.to).filter(isNew);
    /** @type {Row[]} */
    const rows = [
      ...fresh,
      ...archive.found.filter((event) => event.tick <= tick).slice(0, this.#most + 1),
    ];
    const lacksEarlier = rows.length <= this.#most && archive.from > first && session.head > first;
    const hasGap = fresh.some((row) => typeof row === "string");
    const isTime =
      (!playback.running && (tick < session.head || session.status?.state !== "playing")) ||
      (hasGap && performance.now() > this.#caughtUpAt + CATCH_UP_MS);
    const isRushing = playback.running && stage.scene?.isCrowded && !this.#search;
    if (!archive.isBusy && !archive.problem && !isRushing && session.connected) {
      const done = () => session.changed();
      if (lacksEarlier) archive.goBack(first).then(done);
      else if (tick > archive.to && isTime) {
        this.#caughtUpAt = performance.now();
        archive.goOn(tick).then(done);
      }
    }
    if (lacksEarlier)
      rows.push(
        archive.problem ?? (isRushing ? "Pause to list earlier events." : "Looking further back…"),
      );
    return rows;
  }

  /** @param {Page} page */
  panel(page) {
    const { session, playback } = page;
    if (!this.#isHeld || !playback.running) {
      const isPlaying = session.hello?.seat && session.status?.state !== "ended";
      const isThroughFog = !session.seesAll || isPlaying || session.watching;
      this.#rows = isThroughFog
        ? this.#seen(page, session.status?.first_tick ?? 0)
        : this.#recorded(page);
    }
    const filters = Object.keys(GROUPS).map((group) => {
      const toggle = () => {
        if (!this.#groups.delete(group)) this.#groups.add(group);
        this.#startAgain();
      };
      return button(group, toggle, { class: "chip", "aria-pressed": this.#groups.has(group) });
    });
    const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      this.#search = target.value;
      this.#startAgain();
    };
    const hold = {
      onpointerenter: () => (this.#isHeld = true),
      onpointerleave: () => (this.#isHeld = false),
    };
    const search = { type: "search", placeholder: "Filter", "aria-label": "Filter the events" };
    const showMore = () => {
      [this.#most, this.#isHeld] = [this.#most * 2, false];
      session.changed();
    };
    const rows = this.#rows.slice(0, this.#most).map((own) => row(page, own, this.#rows));
    if (this.#rows.length > this.#most)
      rows.push(button("Earlier events", showMore, { class: "gap" }));
    return [
      title("Events", h("input", { ...search, value: this.#search, oninput })),
      h("div.chips", {}, filters),
      h("div.events", hold, rows.length > 0 ? rows : h("p.faint", {}, "None so far.")),
    ];
  }
}

/** @type {(page: Page, event: Row, all: Row[]) => Child} */
function row({ playback, why, catalogue }, event, all) {
  if (typeof event === "string") return h("p.gap", {}, event);
  const isExplained = why.explains(event);
  const content = [
    h("span.tick", {}, event.tick),
    h("span", {}, sentence(event, catalogue)),
    isExplained && h("span.ask", {}, "why?"),
  ];
  const act = () => {
    playback.seek(event.tick);
    if (isExplained) why.ask(event, all.filter((own) => typeof own !== "string").reverse());
  };
  return button(content, act, {
    class: ["event", event.tick > playback.tick && "faint"],
    "data-event": event.event,
  });
}
