// Which of a seat's units are under command, and its control groups. Looking at another unit leaves them so.

/** @import { Unit } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */

export class Selection {
  /** @type {string[]} The first leads: the panels show its abilities. */
  #names = [];
  /** @type {Map<number, string[]>} By the digit that recalls each. */
  #groups = new Map();
  /** Whether what was stored for this match and seat has been read. */
  #isRestored = false;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    session.on("reset", () => {
      [this.#names, this.#groups, this.#isRestored] = [[], new Map(), false];
    });
    session.on("selected", (name) => {
      if (name === null || !session.owns(session.units.get(name)) || !this.#isRestored) return;
      const others = this.has(name) ? this.#names.filter((own) => own !== name) : [];
      this.#names = [name, ...others];
      this.#store();
    });
    session.on("frame", ({ past }) => past || this.#follow());
  }

  get units() {
    return this.#present(this.#names);
  }

  /** @returns {Unit | undefined} */
  get leader() {
    const unit = this.#session.units.get(this.#names[0]);
    return this.#session.owns(unit) ? unit : undefined;
  }

  /** All of the seat's units that are on the map. */
  get own() {
    return [...this.#session.units.values()].filter((unit) => this.#session.owns(unit));
  }

  /** @param {string} name */
  has(name) {
    return this.#names.includes(name);
  }

  /** @param {Unit[]} units If there are none, it stays as it is. */
  set(units) {
    if (units.length === 0) return;
    this.#names = [...new Set(units.map(({ name }) => name))];
    this.#session.select(this.#names[0]);
  }

  /**
   * What a click on a unit does. Another side's is only looked at.
   * @param {Unit} unit
   * @param {boolean} toggles It joins the others, or leaves them.
   */
  pick(unit, toggles) {
    if (!this.#session.owns(unit)) return this.#session.select(unit.name);
    const others = toggles ? this.units.filter(({ name }) => name !== unit.name) : [];
    this.set(toggles && this.has(unit.name) ? others : [...others, unit]);
  }

  /** @param {number} digit */
  group(digit) {
    return this.#present(this.#groups.get(digit) ?? []);
  }

  /** @param {number} digit */
  assign(digit) {
    this.#groups.set(digit, this.#names);
    this.#store();
    this.#session.changed();
  }

  /** @param {string[]} names */
  #present(names) {
    const { units } = this.#session;
    return names.flatMap((name) => units.get(name) ?? []).filter((it) => this.#session.owns(it));
  }

  /** When the last of the selected is lost, command passes to another unit. */
  #follow() {
    const session = this.#session;
    if (!session.hello?.seat) return;
    if (!this.#isRestored) this.#restore();
    if (this.units.length === this.#names.length && this.leader) return;
    const wasLookedAt = this.#names.length === 0 || session.selected === this.#names[0];
    const heirs = session.unit && session.owns(session.unit) ? [session.unit] : this.own;
    const left = this.units.length > 0 ? this.units : heirs.slice(0, 1);
    this.#names = left.map(({ name }) => name);
    if (wasLookedAt) this.set(left);
  }

  get #subject() {
    const { hello, status } = this.#session;
    return `${hello?.match} ${status?.round} ${hello?.seat}`;
  }

  /** The server has no use for these, so the tab keeps them through a reload. */
  #store() {
    const kept = { subject: this.#subject, names: this.#names, groups: [...this.#groups] };
    try {
      sessionStorage.setItem("selection", JSON.stringify(kept));
    } catch {
      // A browser may forbid storage, and then they last as long as the page.
    }
  }

  #restore() {
    this.#isRestored = true;
    try {
      const kept = JSON.parse(sessionStorage.getItem("selection") ?? "{}");
      if (kept.subject !== this.#subject) return;
      this.#groups = new Map(kept.groups);
      if (!this.#session.frame?.view.turn?.unit) this.set(this.#present(kept.names));
    } catch {
      // Likewise.
    }
  }
}
