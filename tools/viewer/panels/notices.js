// What a reload changed or why it could not, and whatever else has gone wrong.

/** @import { Mark } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { button, h, render } from "./dom.js";

const NOTICE_MS = 7000;

/** @typedef {{tone: string, heading: string, detail?: string | null, timer?: number}} Notice */

/** @type {(mark: Mark) => Notice} */
export function noticeOf({ tick, event, message, changes }) {
  const headings = {
    reloaded: `Rules reloaded at tick ${tick}`,
    reload_failed: "The reload failed, and the old rules play on",
    fault: `A script failed at tick ${tick}`,
  };
  return {
    tone: event,
    heading: new Map(Object.entries(headings)).get(event) ?? `An admin stepped in at tick ${tick}`,
    detail: changes ? changes.join("\n") || "Nothing changed." : message,
  };
}

export class Notices {
  /** @type {Map<string, Notice>} Each topic has room for one, its latest. */
  #shown = new Map();
  #element;

  /**
   * @param {HTMLElement} element
   * @param {Session} session
   */
  constructor(element, session) {
    this.#element = element;
    session.on("error", ({ code, message }) => {
      if (code === "token_needed") this.#show("error", { tone: "error", heading: message }, true);
      else this.fail(message);
    });
    session.on("marks", ({ marks }) => {
      const isNews = session.frame !== null;
      const reload = marks.findLast(({ event }) => event.startsWith("reload"));
      // A mistake stays up until it is mended, even for someone who joins later.
      const stands = reload?.event === "reload_failed" && !session.status?.replay;
      if (reload && (isNews || stands)) this.#show("reload", noticeOf(reload), stands);
      const fault = marks.findLast(({ event }) => event === "fault");
      if (fault && isNews) this.#show("fault", noticeOf(fault), false);
    });
  }

  /** @param {string} message Its first line is the heading. */
  fail(message) {
    const [heading, ...rest] = message.split("\n");
    this.#show("error", { tone: "error", heading, detail: rest.join("\n") }, rest.length > 0);
  }

  /** @param {() => Promise<unknown>} work If it fails, that is shown. */
  async attempt(work) {
    try {
      await work();
    } catch (error) {
      this.fail(error instanceof Error ? error.message : String(error));
    }
  }

  clear() {
    for (const topic of this.#shown.keys()) this.#dismiss(topic);
  }

  /** @type {(topic: string, notice: Notice, stays: boolean) => void} */
  #show(topic, notice, stays) {
    clearTimeout(this.#shown.get(topic)?.timer);
    const timer = stays ? undefined : setTimeout(() => this.#dismiss(topic), NOTICE_MS);
    this.#shown.set(topic, { ...notice, timer });
    this.#paint();
  }

  /** @param {string} topic */
  #dismiss(topic) {
    clearTimeout(this.#shown.get(topic)?.timer);
    this.#shown.delete(topic);
    this.#paint();
  }

  #paint() {
    const notices = [...this.#shown].map(([topic, { tone, heading, detail }]) =>
      h(
        "div.notice",
        { key: topic, "data-event": tone },
        h("b", {}, heading),
        button("×", () => this.#dismiss(topic), { class: "quiet", "aria-label": "Dismiss" }),
        detail && h("pre", {}, detail),
      ),
    );
    render(this.#element, notices);
  }
}
