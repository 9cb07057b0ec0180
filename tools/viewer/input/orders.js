// What a seated person asks of their units, as orders. Whether one is allowed is the server's call.

/** @import { Frame, Offered, Point, Unit } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { angleTo, same } from "../draw/space.js";

/** Abilities with these effects are worked by a panel or a key, and are left out of the grid. */
const CHORES = ["equip", "unequip", "style", "select", "cancel"];
const HOVER_MS = 60;

export class Orders {
  /** @type {Map<string, Point[]>} What is left of each path that was ordered from this page. */
  paths = new Map();
  /** @type {Point | null} The position under the pointer. */
  hover = null;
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
    return this.#abilities.filter((ability) => !this.#effect(ability, ...CHORES));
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

  endTurn() {
    if (this.isAwaited) this.#session.send({ type: "ready" });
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
    const isEnemy = other?.team && other.team !== unit.team;
    if (armed && armed !== mover) {
      const aim = this.#aim(armed, unit, position, other);
      if (aim) this.fire({ ...aim, repeat });
    } else if (isEnemy) {
      const attack = this.offered.find((own) => this.#isAttack(own));
      if (!attack) return false;
      const aim = this.#aim(attack, unit, position, other);
      this.#order({ use: attack.name, ...aim, repeat: repeat || attack.aim === "unit" });
      if (this.#definition(attack).approach) this.paths.delete(unit.name);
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

  /** @param {Point | null} position Asks for the way there, if the pointer rests on it. */
  point(position) {
    if (String(position) === String(this.hover)) return;
    [this.hover, this.preview] = [position, null];
    clearTimeout(this.#hoverTimer);
    this.#hoverTimer = setTimeout(() => this.#askWay(), HOVER_MS);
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
    return isAimed && !this.#definition(ability).auto && this.#effect(ability, "damage");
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

  /** @param {Record<string, unknown>} order */
  #order(order) {
    if (this.unit) this.#session.send({ type: "order", unit: this.unit.name, ...order });
  }

  #askWay() {
    const { unit, hover: to, armed, mover } = this;
    const walks = mover?.aim === "step" && (!armed || armed === mover);
    if (unit && to && walks && this.#session.catalogue?.space.contains(to)) {
      this.#session.send({ type: "path", unit: unit.name, to });
    }
  }

  /** @param {Frame} frame Shortens each path by what has been walked. */
  #follow({ events }) {
    for (const [name, path] of this.paths) {
      const unit = this.#session.units.get(name);
      const moves = events.filter(({ event, unit: own }) => event === "moved" && own === name);
      const reached = unit ? path.findIndex((cell) => same(cell, unit.at)) : -1;
      const hasStrayed = moves.length > 0 && reached < 0;
      if (!unit || hasStrayed || reached === path.length - 1) this.paths.delete(name);
      else this.paths.set(name, path.slice(reached + 1));
    }
    if (events.some(({ event, unit }) => event === "moved" && unit === this.unit?.name)) {
      this.#askWay();
    }
  }
}
