// What a seated person asks of their units, as orders. Whether one is allowed is the server's call.

/** @import { Frame, GameEvent, Offered, OrderRequest, Point, Unit } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { angleTo, same } from "../draw/space.js";
import { is } from "../match/events.js";

/** Abilities with these effects are worked by a panel or a key, and are left out of the grid. */
const CHORES = ["equip", "unequip", "style", "select", "cancel"];
const HOVER_MS = 60;

export class Orders {
  /** @type {Map<string, Point[]>} What is left of each path that was ordered from this page. */
  paths = new Map();
  /** @type {Point | null} The position under the pointer. */
  hover = null;
  /** @type {string | undefined} The name of the unit there. */
  #hovered;
  /** @type {Point[] | null} The path that a click, or the end of a drag, would order. */
  preview = null;
  /** @type {Record<string, unknown>} The arguments of the armed ability. */
  args = {};
  /** @type {{unit: string, ability: string} | null} */
  #armed = null;
  /** @type {Map<string, Point>} Where each unit is to go, once the server has found the way. */
  #goals = new Map();
  #hoverTimer = 0;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    session.on("reset", () => {
      this.paths.clear();
      this.#goals.clear();
      this.#armed = this.preview = null;
    });
    session.on("frame", (frame) => frame.past || this.#follow(frame));
    session.on("path", ({ unit, to, path }) => {
      if (unit !== this.unit?.name) return;
      if (String(this.#goals.get(unit)) === String(to)) {
        this.#goals.delete(unit);
        if (path) this.walk(path);
      } else if (this.hover && same(this.hover, to)) this.preview = path;
    });
  }

  /** The selected unit, if it can be given orders. */
  get unit() {
    const { unit, frame, status } = this.#session;
    return this.#session.owns(unit) && !frame?.past && status?.state !== "ended" ? unit : undefined;
  }

  /** The selected unit's abilities, as the grid and the number keys have them. */
  get offered() {
    return this.#abilities.filter((ability) => {
      const { look, effects = {} } = this.#definition(ability);
      // The banner has a button for it.
      const onlyEndsTurn = Object.keys(effects).length === 1 && this.#effect(ability, "end_turn");
      return !look?.hidden && !onlyEndsTurn && !this.#effect(ability, ...CHORES);
    });
  }

  /** The unit under the pointer. */
  get hovered() {
    return this.#session.units.get(this.#hovered ?? "");
  }

  /** Whether the selected unit could carry out an order now, as far as turns go. */
  get mayAct() {
    const { hasTurn, frame } = this.#session;
    const turn = frame?.view.turn;
    return (
      Boolean(this.unit) &&
      (!turn || (hasTurn && (turn.unit ?? this.unit?.name) === this.unit?.name))
    );
  }

  /** The ability that the next click aims. */
  get armed() {
    const armed = this.#armed?.unit === this.unit?.name ? this.#armed : null;
    return this.#abilities.find(({ name }) => name === armed?.ability);
  }

  /** The ability that it gets about with: its first that steps, or else its first that jumps. */
  get mover() {
    return (
      this.#abilities.find(({ aim }) => aim === "step") ??
      this.#abilities.find((ability) => this.#effect(ability, "teleport"))
    );
  }

  /** Whether the match is waiting for this seat. */
  get isAwaited() {
    const { status, hello } = this.#session;
    return status?.state === "waiting" && Boolean(status.waiting_for?.includes(hello?.seat ?? ""));
  }

  /** Whether this seat has a turn that it has yet to end. */
  get canEndTurn() {
    const { hasTurn, status } = this.#session;
    return this.isAwaited || (hasTurn && status?.state === "playing");
  }

  endTurn() {
    if (!this.canEndTurn) return;
    this.arm(null);
    this.#session.send({ type: "ready" });
  }

  /** @param {Offered} ability Selects it, if it is of the sort that is selected, or arms it. */
  press(ability) {
    const { name, selected_by: by } = ability;
    if (!by) return this.arm(this.armed === ability ? null : ability);
    const args = this.#session.inspected?.selected === name ? {} : { [by.param]: name };
    this.#order({ use: by.use, args });
  }

  /** @param {Offered | null} ability One with nothing to aim or fill in is used at once. */
  arm(ability) {
    const { unit } = this;
    this.#armed = unit && ability ? { unit: unit.name, ability: ability.name } : null;
    this.preview = null;
    const params = Object.entries(this.#definition(ability).params ?? {});
    this.args = Object.fromEntries(
      params.map(([name, own]) => {
        return [name, own.default ?? own.choices?.[0] ?? (own.type === "number" ? 0 : undefined)];
      }),
    );
    if (ability?.aim === "none" && params.length === 0) this.fire();
    this.#session.changed();
  }

  /** @param {Record<string, unknown>} aim Uses the armed ability. */
  fire(aim = {}) {
    if (this.armed) this.#order({ use: this.armed.name, args: this.args, ...aim });
    this.arm(null);
  }

  /**
   * Uses whichever of the unit's abilities has an effect of that type.
   * @param {"equip" | "unequip" | "style" | "cancel"} type
   * @param {string} [value] Its one argument.
   */
  use(type, value) {
    const ability = this.#abilities.find((own) => this.#effect(own, type));
    if (!ability || !this.unit) return;
    const [param] = Object.keys(this.#definition(ability).params ?? {});
    this.#order({ use: ability.name, args: param ? { [param]: value } : {} });
    if (type === "cancel") this.paths.delete(this.unit.name);
  }

  /**
   * Aims the armed ability. With none, it attacks an enemy or walks to a position.
   * @param {Point} position
   * @param {Unit | undefined} other The unit there.
   * @param {boolean} repeat
   * @returns {boolean} False if the click means nothing as an order.
   */
  click(position, other, repeat) {
    const { unit, armed, mover } = this;
    const { catalogue } = this.#session;
    if (!unit || !catalogue) return false;
    if (armed && armed !== mover) {
      const aim = this.#aim(armed, unit, position, other);
      if (aim) this.fire({ ...aim, repeat });
    } else if (other && this.#session.areEnemies(unit, other)) {
      const [order] = this.attacksOn(other);
      if (!order) return false;
      this.attack(order, repeat);
    } else if (other?.team || !mover || !catalogue.space.contains(position)) {
      return false;
    } else {
      this.arm(null);
      if (mover.aim !== "step") this.walk([position]);
      else {
        this.#goals.set(unit.name, position);
        this.#session.send({ type: "path", unit: unit.name, to: position });
      }
    }
    return true;
  }

  /**
   * @param {Unit} enemy
   * @returns {OrderRequest[]} An order for each attack that the unit has, and each choice of argument.
   */
  attacksOn(enemy) {
    const { takesTurns } = this.#session.catalogue ?? {};
    const attacks = this.offered.filter((own) => this.#isAttack(own));
    const usable = attacks.filter(({ refusal }) => !refusal);
    return (takesTurns && usable.length > 0 ? usable : attacks).flatMap((attack) => {
      const [param, own] = Object.entries(this.#definition(attack).params ?? {})[0] ?? [];
      /** @type {Record<string, unknown>[]} */
      const choices = (takesTurns &&
        own?.choices?.map((/** @type {string} */ word) => ({ [String(param)]: word }))) || [{}];
      return choices.flatMap((args) => this.aimed(attack, enemy.at, enemy, args) ?? []);
    });
  }

  /**
   * @param {OrderRequest} order One of `attacksOn`.
   * @param {boolean} repeat
   */
  attack(order, repeat) {
    const { catalogue } = this.#session;
    // Where sides take turns, a standing order would spend the next turn before its player could.
    const keepsOn = typeof order.target === "string" && !catalogue?.takesTurns;
    this.#order({ ...order, repeat: repeat || keepsOn });
    if (catalogue?.get("ability", order.use).approach) this.paths.delete(order.unit ?? "");
  }

  /**
   * The order that would aim an ability at a position, or at the unit there.
   * @type {(ability: Offered, position: Point, other: Unit | undefined, args: object) => OrderRequest | null}
   */
  aimed(ability, position, other, args) {
    const { unit } = this;
    const aim = unit && this.#aim(ability, unit, position, other);
    return aim ? { unit: unit.name, use: ability.name, args: { ...args }, ...aim } : null;
  }

  /** @param {Point[]} path */
  walk(path) {
    const { unit, mover } = this;
    this.preview = null;
    if (!unit || !mover || path.length === 0) return;
    if (mover.aim !== "step") return this.#order({ use: mover.name, target: path.at(-1) });
    this.#order({ use: mover.name, path });
    this.paths.set(unit.name, path);
    this.#session.changed();
  }

  /**
   * Asks for the way to a position, if the pointer rests on it.
   * @param {Point | null} position
   * @param {string} [unit] The name of the unit there.
   */
  point(position, unit) {
    if (String(position) === String(this.hover) && unit === this.#hovered) return;
    this.#hovered = unit;
    [this.hover, this.preview] = [position, null];
    clearTimeout(this.#hoverTimer);
    this.#hoverTimer = setTimeout(() => this.#askWay(), HOVER_MS);
    this.#session.changed();
  }

  /** @param {Point[]} path One that is being drawn by hand. */
  sketch(path) {
    [this.hover, this.preview] = [null, path];
  }

  get #abilities() {
    return this.#session.inspected?.abilities ?? [];
  }

  /** @param {Offered | null} ability */
  #definition(ability) {
    return this.#session.catalogue?.get("ability", ability?.name) ?? {};
  }

  /** @type {(ability: Offered, ...types: string[]) => boolean} */
  #effect(ability, ...types) {
    return Object.values(this.#definition(ability).effects ?? {}).some(({ type }) =>
      types.includes(type),
    );
  }

  /** @param {Offered} ability */
  #isAttack(ability) {
    const isAimed = ability.aim === "unit" || ability.aim === "place";
    const harms = Boolean(this.#session.catalogue?.harms(ability.name));
    return isAimed && !this.#definition(ability).auto && harms;
  }

  /** @type {(ability: Offered, unit: Unit, position: Point, other?: Unit) => object | null} */
  #aim({ aim }, unit, position, other) {
    const space = this.#session.catalogue?.space;
    if (aim === "none") return {};
    if (aim === "unit") return other ? { target: other.name } : null;
    if (!space?.contains(position)) return null;
    if (aim === "place") return { target: other?.at ?? position };
    return { dir: space.direction(angleTo(space.place(unit.at), space.place(position))) };
  }

  /** @param {OrderRequest} order */
  #order(order) {
    if (this.unit) this.#session.send({ type: "order", unit: this.unit.name, ...order });
  }

  #askWay() {
    const { unit, hover: to, armed, mover } = this;
    const walks = this.mayAct && mover?.aim === "step" && (!armed || armed === mover);
    if (unit && to && walks && this.#session.catalogue?.space.contains(to)) {
      this.#session.send({ type: "path", unit: unit.name, to });
    }
  }

  /** @param {Frame} frame Shortens each path by what has been walked. */
  #follow({ events }) {
    const moves = events.filter((event) => is(event, "moved"));
    for (const [name, path] of this.paths) {
      const unit = this.#session.units.get(name);
      const reached = unit ? path.findIndex((cell) => same(cell, unit.at)) : -1;
      const hasStrayed = reached < 0 && moves.some((move) => move.unit === name);
      const isCutShort =
        this.#session.catalogue?.takesTurns && events.some((event) => endsPath(event, name));
      if (!unit || hasStrayed || isCutShort || reached === path.length - 1) this.paths.delete(name);
      else this.paths.set(name, path.slice(reached + 1));
    }
    if (moves.some((move) => move.unit === this.unit?.name)) this.#askWay();
  }
}

/** @type {(event: GameEvent, unit: string) => boolean} Where sides take turns, none is taken up again. */
const endsPath = (event, unit) =>
  is(event, "turn_ended") ||
  ((is(event, "refused") || is(event, "stopped")) && event.unit === unit);
