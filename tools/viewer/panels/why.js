// The steps that led to a hit's amount, or to a refusal.

/** @import { Journal } from "../match/journal.js" */
/** @import { GameEvent, Step } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { is } from "../match/events.js";
import { button, h } from "./dom.js";
import { title } from "./pieces.js";
import { sentence } from "./words.js";

/** @param {GameEvent} event */
const hasSteps = (event) => is(event, "damage") || is(event, "refused") || is(event, "missed");

export class Why {
  /** @type {GameEvent | null} */
  #event = null;
  /** @type {Step[] | null} Null until the server has answered. */
  #steps = null;
  /** @type {GameEvent[] | undefined} */
  #peers;
  #session;

  /**
   * @param {Session} session
   * @param {Journal} journal
   */
  constructor(session, journal) {
    this.#session = session;
    session.on("reset", () => this.close());
    session.on("error", () => this.#steps ?? this.close());
    session.on("why", ({ tick, events }) => {
      if (this.#event?.tick !== tick) return;
      const twin = journal.twin(this.#event, events, this.#peers);
      this.#steps = twin && hasSteps(twin) ? (twin.why ?? []) : [];
    });
  }

  /** @param {GameEvent} event */
  explains(event) {
    return (
      this.#session.seesAll && hasSteps(event) && (!is(event, "missed") || event.reason === "roll")
    );
  }

  /**
   * @param {GameEvent} event
   * @param {GameEvent[]} [peers] The events that it is among, in order, unless those are a frame's.
   */
  ask(event, peers) {
    [this.#event, this.#peers, this.#steps] = [event, peers, null];
    this.#session.send({ type: "why", tick: event.tick });
    this.#session.changed();
  }

  close() {
    this.#event = null;
    this.#session.changed();
  }

  panel() {
    if (!this.#event) return null;
    const steps = this.#steps?.map(({ text, value, file, line }) =>
      h(
        "li",
        {},
        h(
          "span.who",
          {},
          h("span", {}, withNames(text)),
          file && h("code.faint", {}, line ? `${file}:${line}` : file),
        ),
        h("b", {}, value),
      ),
    );
    const nothing = steps ? "There are no steps to tell." : "Playing that tick again…";
    const close = button("×", () => this.close(), { class: "quiet", "aria-label": "Close" });
    return [
      title(`Why · tick ${this.#event.tick}`, close),
      h("h3", {}, this.#session.catalogue && sentence(this.#event, this.#session.catalogue)),
      steps?.length ? h("ol", {}, steps) : h("p.faint", {}, nothing),
    ];
  }
}

/** @param {string} text Its names are between backticks. */
const withNames = (text) =>
  text.split("`").map((part, index) => (index % 2 ? h("b", {}, part) : part));
