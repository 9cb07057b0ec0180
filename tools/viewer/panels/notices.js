// What a reload changed, and whatever has gone wrong. What is still wrong is the server's to say.

/** @import { FaultGroup, Mark, Standing } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { Refusal, openNew } from "../match/server.js";
import { button, h, render } from "./dom.js";

const NOTICE_MS = 7000;

/**
 * @typedef {object} Notice
 * @property {string} tone
 * @property {string} heading
 * @property {string | null} [detail]
 * @property {[string, () => void]} [offer] A button's label, and what it does.
 * @property {string} [gist] Of one that stands. Once dismissed, it comes back only if this changes.
 * @property {number} [timer]
 */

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
  /** @type {Map<string, string | undefined>} The gist of each topic's notice, as it was dismissed. */
  #dismissed = new Map();
  #element;
  #session;

  /**
   * @param {HTMLElement} element
   * @param {Session} session
   * @param {() => boolean} isOwnReload Such a one needs no notice.
   */
  constructor(element, session, isOwnReload) {
    this.#element = element;
    this.#session = session;
    session.on("error", ({ code, message }) => {
      if (code === "token_needed") this.#show("error", { tone: "error", heading: message }, true);
      else this.#refused(code, message);
    });
    session.on("hello", () => this.#stand({ broken: null, unused: [], faults: [] }));
    session.on("notices", (standing) => this.#stand(standing));
    session.on("marks", ({ marks }) => {
      const reload = marks.findLast(({ event }) => event === "reloaded");
      if (!reload || session.frame === null) return;
      this.#dismiss("broken");
      if (!isOwnReload()) this.#show("reload", noticeOf(reload), false);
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
      if (error instanceof Refusal) this.#refused(error.code, error.message);
      else this.fail(error instanceof Error ? error.message : String(error));
    }
  }

  clear() {
    for (const topic of this.#shown.keys()) this.#dismiss(topic);
    this.#dismissed.clear();
  }

  /** @type {(code: string, message: string) => void} */
  #refused(code, message) {
    if (code !== "bad_content") return this.fail(message);
    const notice = { tone: "reload_failed", heading: "The files do not load", detail: message };
    this.#show("broken", { ...notice, gist: message }, true);
  }

  /** @param {Standing} standing */
  #stand({ broken, unused, faults }) {
    const all = {
      broken: broken === null ? null : this.#brokenNotice(broken),
      unused: unused.length > 0 ? this.#unusedNotice(unused.join("\n")) : null,
      fault: faults.length > 0 ? faultNotice(faults) : null,
    };
    if (all.unused || all.broken) this.#dismiss("reload");
    for (const [topic, notice] of Object.entries(all)) {
      if (!notice) this.#dismissed.delete(topic);
      if (!notice) this.#dismiss(topic);
      else if (this.#dismissed.get(topic) !== notice.gist) this.#show(topic, notice, true);
    }
  }

  /** @type {(detail: string) => Notice} */
  #brokenNotice(detail) {
    const isOver = this.#session.status?.state === "ended";
    const heading = isOver
      ? "The files do not load, so no new match can start"
      : "The reload failed, and the old rules play on";
    return { tone: "reload_failed", heading, detail, gist: detail };
  }

  /** @type {(detail: string) => Notice} */
  #unusedNotice(detail) {
    const session = this.#session;
    const { state, replay, match = "", first_tick: tick } = session.status ?? {};
    const restart = () => session.send({ type: "restart" });
    const branch = () => void this.attempt(() => openNew(["matches", match, "branch"], { tick }));
    /** @type {[string, string, () => void]} */
    const [heading, label, act] = replay
      ? [
          "The replay keeps its own rules. A match played from it will use these changes",
          "Play it again with them",
          branch,
        ]
      : state === "ended"
        ? ["This match has ended. The next will use these changes", "Play again with them", restart]
        : [
            "These changes are to the start, so only a new match will use them",
            "Restart with them",
            restart,
          ];
    const offer = session.isAdmin ? /** @type {[string, () => void]} */ ([label, act]) : undefined;
    return { tone: "unused", heading, detail, offer, gist: detail };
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
    const notices = [...this.#shown].map(([topic, { tone, heading, detail, offer, gist }]) => {
      const dismiss = () => {
        this.#dismissed.set(topic, gist);
        this.#dismiss(topic);
      };
      return h(
        "div.notice",
        { key: topic, "data-event": tone },
        h("b", {}, heading),
        button("×", dismiss, { class: "quiet", "aria-label": "Dismiss" }),
        detail && h("pre", {}, detail),
        offer && button(...offer, { class: "primary offer" }),
      );
    });
    render(this.#element, notices);
  }
}

/** @type {(faults: FaultGroup[]) => Notice} */
function faultNotice(faults) {
  const total = faults.reduce((sum, { count }) => sum + count, 0);
  const lines = faults.map(({ file, line, message, count, first_tick: first, last_tick: last }) => {
    const when = count === 1 ? `on tick ${first}` : `${count} times, on ticks ${first} to ${last}`;
    return `${file ? `${file}:${line}: ` : ""}${message}\n  ${when}`;
  });
  return {
    tone: "fault",
    heading: total === 1 ? "A script has failed" : `Scripts have failed ${total} times`,
    detail: lines.join("\n"),
    gist: faults.map(({ file, line, first_tick: first }) => `${file}:${line} ${first}`).join(),
  };
}
