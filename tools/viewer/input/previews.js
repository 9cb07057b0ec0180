// What the selected unit could do, as the server tells it: the cells in reach, and the odds of attacks.

/** @import { Forecast, Frame, OrderRequest, Point, Unit } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Orders } from "./orders.js" */

import { distance, same } from "../draw/space.js";

/** How long it waits to ask something new, to ask the same of a later frame, and for an answer. */
const WAIT_MS = { first: 50, again: 250, longest: 1000 };
const MOST_QUESTIONS = 8;

/**
 * @typedef {object} Question
 * @property {OrderRequest} order
 * @property {string} victim
 * @property {Point} [from] Where the unit is supposed to stand.
 */

/** @typedef {Question & {forecast: Forecast | null}} Odds Its forecast is null if there is none. */

export class Previews {
  /** @type {{unit: string, cells: Map<string, {at: Point, cost: number}>, from?: Point} | null} */
  #reach = null;
  /** @type {Map<number, Question>} Those that are yet to be answered, by their `id`. */
  #open = new Map();
  /** @type {Map<string, Forecast | null>} By the question, as JSON. */
  #answers = new Map();
  /** @type {{subject: string, frame: Frame | null, walker?: string}} */
  #asked = { subject: "", frame: null };
  #lastId = 0;
  #timer = 0;
  #dueAt = 0;
  #session;
  #orders;

  /**
   * @param {Session} session
   * @param {Orders} orders
   */
  constructor(session, orders) {
    this.#session = session;
    this.#orders = orders;
    session.on("reset", () => {
      this.#reach = null;
      this.#open.clear();
      this.#answers.clear();
    });
    session.on("changed", () => this.#schedule());
    session.on("reachable", ({ unit, cells }) => {
      const byPlace = new Map(cells.map((cell) => [String(cell.at), cell]));
      this.#reach = { unit, cells: byPlace, from: cells[0]?.at };
    });
    session.on("forecast", ({ id, forecast }) => {
      const question = this.#open.get(id ?? 0);
      if (question) this.#answers.set(JSON.stringify(question), forecast);
    });
  }

  /** The cells that the unit can afford to walk to, by their place as text. */
  get reach() {
    const [walker, reach] = [this.#walker, this.#reach];
    return reach?.from && walker?.name === reach.unit && same(walker.at, reach.from)
      ? reach.cells
      : null;
  }

  /** @returns {Odds[]} Those of what is under the pointer, as far as they have come. */
  get odds() {
    return this.#questions().flatMap((question) => {
      const forecast = this.#answers.get(JSON.stringify(question));
      return forecast === undefined ? [] : { ...question, forecast };
    });
  }

  /** @param {() => void} then Is called once the odds have come, or are too long in coming. */
  whenAnswered(then) {
    const deadline = performance.now() + WAIT_MS.longest;
    const check = () => {
      const isDone = this.odds.length === this.#questions().length || performance.now() > deadline;
      if (isDone) then();
      else setTimeout(check, WAIT_MS.first);
    };
    setTimeout(check);
  }

  /** The selected unit, if it may walk now and pays for its steps. Otherwise all would be in reach. */
  get #walker() {
    const { unit, mover, mayAct } = this.#orders;
    const pools = this.#session.catalogue?.get("ability", mover?.use).cost?.pools ?? {};
    return mayAct && mover?.gait === "step" && Object.keys(pools).length > 0 ? unit : undefined;
  }

  /** @returns {Question[]} */
  #questions() {
    const orders = this.#orders;
    const { unit, armed, mover } = orders;
    const { position: hover, unit: hovered } = orders.cursor;
    const { catalogue } = this.#session;
    if (!unit || !hover || !catalogue?.space.contains(hover)) return [];
    const isEnemy = (/** @type {Unit} */ other) => this.#session.areEnemies(unit, other);
    if (armed && armed.name !== mover?.use) {
      const order = orders.aimed(armed, hover, hovered, orders.args);
      if (!order || !catalogue.harms(armed.name)) return [];
      const isDirect = armed.aim === "unit" && !catalogue.get("ability", armed.name).delivery;
      const victims = this.#nearest(hover, (other) => !isDirect || other === hovered);
      return victims.map(({ name }) => ({ order, victim: name }));
    }
    if (hovered && isEnemy(hovered)) {
      const attacks = orders.attacksOn(hovered).slice(0, MOST_QUESTIONS);
      return attacks.map((order) => ({ order, victim: hovered.name }));
    }
    if (!this.reach?.has(String(hover))) return [];
    return this.#nearest(hover, isEnemy).flatMap((enemy) =>
      orders
        .attacksOn(enemy)
        .slice(0, 1)
        .map((order) => ({ order, victim: enemy.name, from: hover })),
    );
  }

  /** @type {(position: Point, wanted: (unit: Unit) => boolean) => Unit[]} */
  #nearest(position, wanted) {
    return [...this.#session.units.values()]
      .filter(wanted)
      .sort((a, b) => distance(a.at, position) - distance(b.at, position))
      .slice(0, MOST_QUESTIONS);
  }

  #schedule() {
    const isNew = this.#subject() !== this.#asked.subject;
    if (!isNew && this.#session.frame === this.#asked.frame) return;
    const wait = isNew ? WAIT_MS.first : WAIT_MS.again;
    if (this.#timer && this.#dueAt <= performance.now() + wait) return;
    clearTimeout(this.#timer);
    this.#dueAt = performance.now() + wait;
    this.#timer = setTimeout(() => this.#ask(), wait);
  }

  #subject() {
    return JSON.stringify([this.#walker?.name, this.#questions()]);
  }

  #ask() {
    const session = this.#session;
    const [walker, questions] = [this.#walker?.name, this.#questions()];
    if (walker && (walker !== this.#asked.walker || session.frame !== this.#asked.frame)) {
      session.send({ type: "reachable", unit: walker });
    }
    this.#timer = 0;
    this.#asked = { subject: this.#subject(), frame: session.frame, walker };
    // An answer stays on show until the next one to the same question comes.
    const kept = new Set(questions.map((question) => JSON.stringify(question)));
    this.#answers = new Map([...this.#answers].filter(([key]) => kept.has(key)));
    this.#open = new Map([...this.#open].filter(([id]) => id > this.#lastId - 4 * MOST_QUESTIONS));
    for (const question of questions) {
      this.#open.set(++this.#lastId, question);
      session.send({ type: "forecast", id: this.#lastId, ...question });
    }
  }
}
