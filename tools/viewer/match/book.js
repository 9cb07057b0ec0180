// A seat's orders as the server holds them. The page keeps none of its own: it sends each, and is told.

/** @import { Finding, Inspected, Order, OrderRequest, PendingOrder, Point, RefusalDetail, Unit, Way } from "./protocol.js" */
/** @import { Session } from "./session.js" */
import { is } from "./events.js";
import { roleOf } from "./kit.js";

const REPORT_MS = 6000;
/** How often an answer about the same order is asked for again, while ticks go by. */
const RECHECK_MS = 250;
/** An order with one of these roles takes the place of whatever its units were doing. */
const ERRANDS = ["move", "attack_move", "attack", "hold", "stop"];

/**
 * Something that one unit is doing, or is to do.
 * @typedef {object} Task
 * @property {string} use
 * @property {string | Point | null} [target]
 * @property {Point[] | null} [path]
 * @property {string | null} [dir]
 * @property {Record<string, any>} [args]
 * @property {number | null} [held] It withdraws an order that the match has yet to get.
 * @property {number | null} [id] It cancels an order in the unit's queue.
 * @property {number | null} [starts] The first tick of its wind-up.
 * @property {number | null} [ends] The last.
 * @property {RefusalDetail | null} [waits]
 */

/** @type {(order: Order | OrderRequest) => string[]} */
export const unitsOf = (order) => [order.unit || [], order.units ?? []].flat();

export class OrderBook {
  /** @type {PendingOrder[]} */
  orders = [];
  /** @type {Inspected | null} The server's account of the unit that `command` named. */
  commanded = null;
  /** @type {Finding[]} What has lately been refused, or left waiting for its target. */
  report = [];
  /** @type {Map<string, PendingOrder[]>} */
  #byUnit = new Map();
  /** @type {{id: number, subject: string, at: number, answer?: Finding | null} | null} */
  #question = null;
  /** @type {Finding | null | undefined} */
  #answer;
  /** @type {{id: number, act: () => void} | null} */
  #onRefusal = null;
  /** @type {string | null | undefined} */
  #named;
  /** @type {Set<number>} The orders that have been sent, and not answered. */
  #open = new Set();
  #lastId = 0;
  #timer = 0;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    session.on("reset", () => {
      this.#list([]);
      this.report = [];
      this.#open.clear();
      this.commanded = this.#question = this.#onRefusal = null;
      this.#named = this.#answer = undefined;
    });
    session.on("pending", ({ orders }) => this.#list(orders));
    session.on("commanded", ({ unit }) => (this.commanded = unit));
    session.on("verdict", ({ id, findings }) => this.#hear(id, findings));
    session.on("frame", ({ events, past }) => {
      const refusals = events.filter((event) => is(event, "refused"));
      const own = refusals.filter(({ unit }) => !past && session.owns(session.units.get(unit)));
      this.#tell(
        own.map(({ unit, ability: use, reason }) => {
          return { order: { unit, use }, refused: true, why: { reason } };
        }),
      );
    });
  }

  /** What the server found of the order last asked about: null if nothing, and undefined until it says. */
  get answer() {
    return this.#answer;
  }

  /** @param {string | null} unit The one whose abilities the panels are to show. */
  command(unit) {
    if (unit === this.#named || !this.#session.hello?.seat) return;
    this.#named = unit;
    this.#session.send({ type: "command", unit });
  }

  /**
   * @param {OrderRequest[]} orders
   * @param {{way?: Way, onRefusal?: () => void}} how With a `way`, the server finds paths to their target.
   */
  intend(orders, { way, onRefusal } = {}) {
    if (orders.length === 0) return;
    if (!this.#session.connected) return this.refuse(orders[0], "disconnected");
    this.report = [];
    this.#session.send({ type: "intend", id: ++this.#lastId, orders, way });
    this.#open.add(this.#lastId);
    this.#onRefusal = onRefusal ? { id: this.#lastId, act: onRefusal } : null;
    this.#session.changed();
  }

  /** @type {(order: OrderRequest, reason: string) => void} For one that cannot even be sent. */
  refuse(order, reason) {
    this.#tell([{ order: { ...order, unit: unitsOf(order)[0] }, refused: true, why: { reason } }]);
  }

  /** @param {number} held */
  withdraw(held) {
    this.#session.send({ type: "withdraw", held });
  }

  /** @param {OrderRequest | null} order Has `answer` say what would become of it. One is asked at a time. */
  ask(order) {
    if (!order) {
      [this.#question, this.#answer] = [null, undefined];
      return;
    }
    const [subject, at, last] = [JSON.stringify(order), performance.now(), this.#question];
    const isOpen = last && last.answer === undefined;
    const isKnown = last?.subject === subject && (at - last.at < RECHECK_MS || !this.#isRunning);
    if (isOpen || isKnown) return;
    this.#question = { id: ++this.#lastId, subject, at };
    this.#session.send({ type: "check", id: this.#lastId, order });
  }

  /**
   * @param {Unit} unit
   * @returns {Task[]} In the order of doing.
   */
  tasksOf(unit) {
    const { catalogue, frame } = this.#session;
    if (!catalogue) return [];
    const pending = frame?.past ? [] : (this.#byUnit.get(unit.name) ?? []);
    const isErrand = (/** @type {Task} */ { use }) => ERRANDS.includes(roleOf(catalogue, use));
    const isRedirected = pending.some(
      ({ order, held }) => held && !order.queue && !order.args && isErrand(order),
    );
    const { orders = [] } = unit;
    /** @type {Task[]} */
    const shown = orders.filter(
      (/** @type {Task} */ task) =>
        !isRedirected && (task.id != null || task.ends || isErrand(task)),
    );
    const rest = pending
      .filter(({ order, held }) => held || !shown.some(({ use }) => use === order.use))
      .map(({ order, held, waits }) => ({ ...order, held, waits }));
    return [...rest.filter(({ held }) => !held), ...shown, ...rest.filter(({ held }) => held)];
  }

  get #isRunning() {
    return this.#session.status?.state === "playing";
  }

  /** @param {PendingOrder[]} orders */
  #list(orders) {
    this.orders = orders;
    this.#byUnit.clear();
    for (const pending of orders) {
      for (const name of unitsOf(pending.order)) {
        this.#byUnit.set(name, [...(this.#byUnit.get(name) ?? []), pending]);
      }
    }
  }

  /** @type {(id: number | null, findings: Finding[]) => void} */
  #hear(id, findings) {
    if (id !== null && this.#question?.id === id) {
      this.#answer = this.#question.answer = findings[0] ?? null;
    } else if (id === null || this.#open.delete(id)) {
      // One that is only early is listed as waiting, and is no news.
      this.#tell(findings.filter(({ refused, order }) => refused || order.repeat || order.queue));
      if (this.#onRefusal?.id === id && findings.some((it) => it.refused)) this.#onRefusal.act();
    }
  }

  /** @param {Finding[]} findings */
  #tell(findings) {
    if (findings.length === 0) return;
    this.report = findings;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.report = [];
      this.#session.changed();
    }, REPORT_MS);
    this.#session.changed();
  }
}
