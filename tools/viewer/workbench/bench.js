// The workbench as the server holds it, and the requests that change it.

/** @import { Stage } from "../draw/stage.js" */
/** @import { Kind } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Overview, Tunable } from "./types.js" */
import { Refusal, ask } from "../match/server.js";
import { byId } from "../panels/dom.js";
import { Tools } from "./tools.js";

const PROGRESS_MS = 400;
/** The socket may tell of a change this long after its request has been answered. */
const ECHO_MS = 500;
const STORED = "quarrel workbench";

/** @typedef {"inspect" | "tune" | "board" | "test"} Tab */

export class Bench {
  /** @type {Overview | null} Only an admin has one. */
  overview = null;
  /** @type {{subject: string, list: Tunable[]} | null} */
  numbers = null;
  /** @type {{text: string, isError: boolean} | null} What came of the last request. */
  outcome = null;
  /** @type {Tab} */
  tab = "inspect";
  /** What the Tune tab shows: `rules`, or a definition such as `unit.archer`. */
  subject = "rules";
  /** @type {Record<string, string>} What has been typed into its forms. */
  typed = {};
  /** How many requests are under way. */
  waiting = 0;
  /** Requests go one at a time, so that the last answer is the newest. */
  #queue = Promise.resolve();
  #isRefreshDue = false;
  #editedAt = -Infinity;
  #timer = 0;
  /** @type {string | null} The unit that the subject last followed. */
  #followed = null;
  #session;

  /**
   * @param {Session} session
   * @param {Stage} stage
   */
  constructor(session, stage) {
    this.#session = session;
    this.tools = new Tools(session, stage, this);
    const stored = recall();
    Object.assign(this, stored);
    session.on("hello", () => this.#refresh());
    session.on("marks", ({ marks }) => {
      const isStep = (/** @type {string | null} */ message) => message === "stepped";
      if (marks.some(({ event, message }) => event !== "fault" && !isStep(message)))
        this.#refresh();
    });
    session.on("notices", () => session.status?.state === "ended" && this.#refresh());
    session.on("reset", () => {
      if (!session.hello) this.overview = this.numbers = this.outcome = null;
    });
    session.on("changed", () => {
      const { unit } = session;
      if (!unit || unit.name === this.#followed) return;
      const isRecalled = stored && this.#followed === null;
      this.#followed = unit.name;
      if (!isRecalled) this.show(this.tab, `unit.${unit.type}`);
    });
    addEventListener("keydown", (event) => {
      const isTyping = event.target instanceof Element && event.target.closest("input");
      const isUndo = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key === "z";
      if (isUndo && !isTyping && this.overview?.history.length) this.edit("undo");
    });
  }

  /** @type {(tab: Tab, subject?: string) => void} */
  show(tab, subject = this.subject) {
    if (tab !== this.tab) this.outcome = null;
    [this.tab, this.subject] = [tab, subject];
    remember({ tab, subject });
    if (tab === "tune") this.#refresh();
    this.#session.changed();
  }

  /** @type {(kind: Kind, name: string) => void} Shows a definition's numbers, to an admin. */
  open(kind, name) {
    if (!this.overview) return;
    this.show("tune", `${kind}.${name}`);
    // On a narrow screen it is further down.
    byId("design").scrollIntoView({ block: "start" });
  }

  /** Whether a reload that is heard of now is this page's own doing, which `outcome` tells of. */
  get isEditing() {
    return this.waiting > 0 || performance.now() < this.#editedAt + ECHO_MS;
  }

  /** @type {(path: string, value: string) => Promise<void>} */
  async tune(path, value) {
    const isDone = await this.edit("tune", { path, value });
    // In a run of changes, only the last is worth measuring.
    const isChanged = this.overview?.changes.some((change) => change.path === path);
    if (isDone && isChanged && this.waiting === 0) this.measure(path);
  }

  /** @type {(path: string, seeds?: number) => void} */
  measure(path, seeds) {
    this.edit("trial", { path, seeds });
  }

  /**
   * @param {string} action The last part of its route.
   * @param {object} [body]
   * @returns {Promise<boolean>} Whether it was done.
   */
  async edit(action, body = {}, method = "POST") {
    const route = this.#route(action);
    this.waiting += 1;
    this.#session.changed();
    try {
      await this.#inTurn(async () => {
        this.#take(await ask(method, route, body));
        if (this.overview?.done) this.outcome = { text: this.overview.done, isError: false };
      });
      return true;
    } catch (error) {
      this.outcome = { text: error instanceof Error ? error.message : "", isError: true };
      return false;
    } finally {
      this.waiting -= 1;
      this.#editedAt = performance.now();
      this.#refresh();
    }
  }

  /** @param {string[]} rest */
  #route(...rest) {
    return ["matches", this.#session.hello?.match ?? "", "workbench", ...rest];
  }

  /** @param {() => Promise<void>} work */
  #inTurn(work) {
    const done = this.#queue.then(work).finally(() => this.#session.changed());
    this.#queue = done.catch(() => {});
    return done;
  }

  /** @param {Overview} overview */
  #take(overview) {
    this.overview = overview;
    clearTimeout(this.#timer);
    if (!overview.changes.some(({ trial }) => trial?.state === "running")) return;
    this.#timer = setTimeout(() => this.#refresh(), PROGRESS_MS);
  }

  #refresh() {
    if (this.#isRefreshDue) return;
    this.#isRefreshDue = true;
    const refreshed = this.#inTurn(async () => {
      this.#isRefreshDue = false;
      const session = this.#session;
      if (!session.isAdmin || !session.connected) return;
      this.#take(await ask("GET", this.#route()));
      if (this.tab !== "tune") return;
      const [kind, name] = this.subject.split(".");
      const all = session.catalogue?.content.definitions[/** @type {Kind} */ (kind)];
      if (all && !Object.hasOwn(all, name)) this.subject = "rules";
      const { subject } = this;
      this.numbers = { subject, list: await ask("GET", this.#route("numbers", subject)) };
    });
    // A lost connection is told of elsewhere.
    refreshed.catch((error) => {
      if (error instanceof Refusal) this.outcome = { text: error.message, isError: true };
    });
  }
}

/** @param {{tab: Tab, subject: string}} place Is where F5 comes back to. */
function remember(place) {
  try {
    sessionStorage.setItem(STORED, JSON.stringify(place));
  } catch {
    // A browser may be set to store nothing.
  }
}

/** @returns {{tab: Tab, subject: string} | null} */
function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(STORED) ?? "null");
  } catch {
    return null;
  }
}
