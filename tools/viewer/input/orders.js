// What a seated person asks of their units, as orders. Whether one is allowed is the server's call.

/** @import { Task } from "../match/book.js" */
/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Offered, OrderRequest, Point, Unit } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
/** @import { Aim } from "./army.js" */
import { OrderBook } from "../match/book.js";
import { abilityFor, hasEffect, isAttack, moverOf, roleFor, roleOf } from "../match/kit.js";
import { aimAt, aimOf, defaultArgs } from "./aiming.js";
import { attackAll, byRole, moveAll, useAll } from "./army.js";
import { Cursor } from "./cursor.js";
import { Selection } from "./selection.js";

/** Abilities with these effects are worked by a panel or a key, and are left out of the grid. */
const CHORES = ["equip", "unequip", "style", "select", "cancel"];

export class Orders {
  /** @type {Record<string, unknown>} The arguments of the armed ability. */
  args = {};
  /** What stands in for Shift, for a right click on a tile and for a mouse's drag, on a screen that is touched. */
  modes = { queue: false, once: false, box: false };
  /** @type {{unit: string, ability: string} | null} */
  #armed = null;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    this.book = new OrderBook(session);
    this.selection = new Selection(session);
    this.cursor = new Cursor(session, () => this.#walker);
    session.on("reset", () => (this.#armed = null));
    session.on("changed", () => {
      if (!session.frame) return;
      this.book.command(this.selection.leader?.name ?? null);
      this.book.ask(this.proposal);
    });
  }

  /** The leader of the selection, if it can be given orders. */
  get unit() {
    const { frame, status } = this.#session;
    return frame?.past || status?.state === "ended" ? undefined : this.selection.leader;
  }

  /** The server's account of that unit. Without one, that of the unit that is looked at. */
  get details() {
    const { commanded } = this.book;
    const { inspected } = this.#session;
    const name = this.unit?.name ?? inspected?.name;
    return [inspected, commanded].find((account) => account && account.name === name) ?? null;
  }

  /** Its abilities, as the grid and the number keys have them. */
  get offered() {
    return this.#abilities.filter(({ name }) => {
      const { look, effects = {} } = this.#catalogue.get("ability", name);
      // The banner has a button for it.
      const onlyEndsTurn =
        Object.keys(effects).length === 1 && hasEffect(this.#catalogue, name, "end_turn");
      return !look?.hidden && !onlyEndsTurn && !hasEffect(this.#catalogue, name, ...CHORES);
    });
  }

  /** Whether the leader could carry out an order now, as far as turns go. */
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

  /** What the leader gets about with. */
  get mover() {
    return this.unit && moverOf(this.#catalogue, this.unit);
  }

  /** Whether one unit is selected, and it is moved a cell at a time. */
  get isOnFoot() {
    const gait = this.mover?.gait;
    return Boolean(gait) && gait !== "travel" && this.selection.units.length === 1;
  }

  /** @returns {OrderRequest | null} The order that the pointer is about to give, if it is worth checking. */
  get proposal() {
    const { unit, armed, mover, cursor } = this;
    if (unit && mover && cursor.sketch?.length) {
      return { unit: unit.name, use: mover.use, path: cursor.sketch };
    }
    if (!armed || armed.name === mover?.use || !cursor.position) return null;
    return this.aimed(armed, cursor.position, cursor.unit, this.args);
  }

  /** Whether the match is waiting for this seat, or would be if it were not paused. */
  get isAwaited() {
    const { status, hello } = this.#session;
    return Boolean(status?.waiting_for?.includes(hello?.seat ?? ""));
  }

  /** Whether this seat has a turn that it has yet to end. */
  get canEndTurn() {
    const { hasTurn, status } = this.#session;
    return this.isAwaited || (hasTurn && status?.state === "playing");
  }

  endTurn() {
    const session = this.#session;
    if (!this.canEndTurn) return;
    this.arm(null);
    session.send({ type: "ready" });
    if (session.isAdmin && session.status?.state === "paused") session.send({ type: "play" });
  }

  /** @param {keyof Orders["modes"]} mode */
  toggle(mode) {
    this.modes[mode] = !this.modes[mode];
    this.#session.changed();
  }

  /**
   * Selects it, if it is of the sort that is selected, or arms it.
   * @param {Offered} ability
   * @param {boolean} isShifted
   */
  press(ability, isShifted = false) {
    const { name, selected_by: by } = ability;
    if (!by || this.modes.once) {
      this.modes.once = false;
      return this.arm(this.armed?.name === name ? null : ability, isShifted);
    }
    const args = this.details?.selected === name ? {} : { [by.param]: name };
    this.give({ use: by.use, args });
  }

  /** @type {(role: string, isShifted: boolean) => void} Presses the first selected unit's ability for it. */
  pressRole(role, isShifted) {
    if (role === "hold") return this.#send(this.#byRole(role, {}, isShifted));
    const ability = this.#abilities.find(({ name }) => roleOf(this.#catalogue, name) === role);
    if (ability) this.press(ability, isShifted);
  }

  /**
   * @param {Offered | null} ability One with nothing to aim or fill in is used at once.
   * @param {boolean} isShifted
   */
  arm(ability, isShifted = false) {
    const { unit } = this;
    this.#armed = unit && ability ? { unit: unit.name, ability: ability.name } : null;
    this.cursor.way = null;
    this.args = ability ? defaultArgs(this.#catalogue, ability.name) : {};
    const isComplete = ability && aimOf(this.#catalogue, ability) === "none";
    if (isComplete && Object.keys(this.args).length === 0) this.fire({}, isShifted);
    this.#session.changed();
  }

  /**
   * Uses the armed ability. If that is refused, it is armed again for another try.
   * @param {Aim} aim
   * @param {boolean} isShifted One with a role is then queued and stays armed. Any other repeats.
   */
  fire(aim = {}, isShifted = false) {
    const { armed, args, unit } = this;
    if (!armed || !unit) return;
    const role = roleFor(this.#catalogue, unit, armed.name);
    const isAimed = Boolean(aim.target ?? aim.dir);
    const repeats = role ? role === "attack" && !this.#catalogue.takesTurns : isShifted && isAimed;
    const whole = { args, ...aim, repeat: repeats };
    const orders = useAll(this.#catalogue, this.selection.units, armed.name, whole, isShifted);
    const onRefusal = () => {
      if (!isAimed || this.#armed) return;
      [this.#armed, this.args] = [{ unit: unit.name, ability: armed.name }, args];
    };
    this.book.intend(
      orders.length > 0 ? orders : [{ unit: unit.name, use: armed.name, ...whole }],
      { onRefusal },
    );
    if (!(role && isShifted && isAimed)) this.arm(null);
  }

  /**
   * Uses whichever of the leader's abilities has an effect of that type.
   * @param {"equip" | "unequip" | "style"} type
   * @param {string} value Its one argument.
   */
  use(type, value) {
    const ability = this.#abilities.find(({ name }) => hasEffect(this.#catalogue, name, type));
    const [param] = Object.keys(this.#catalogue.get("ability", ability?.name).params ?? {});
    if (ability) this.give({ use: ability.name, args: param ? { [param]: value } : {} });
  }

  /**
   * Takes an order out of a unit's queue. The selected units that are sent along with it lose theirs too.
   * @type {(unit: Unit, task: Task) => void}
   */
  cancel(unit, task) {
    const stop = abilityFor(this.#catalogue, unit, "stop");
    const [param] = Object.keys(this.#catalogue.get("ability", stop).params ?? {});
    const queueOf = (/** @type {Unit} */ own) => (own.orders ?? []).filter(({ id }) => id != null);
    // Some may be further along than others, so it is counted from the end.
    const place = queueOf(unit).findIndex(({ id }) => id === task.id) - queueOf(unit).length;
    const isShared =
      this.selection.has(unit.name) && roleOf(this.#catalogue, task.use) !== "produce";
    const orders = (isShared && task.target ? this.selection.units : [unit]).flatMap((own) => {
      const twin = own === unit ? task : queueOf(own).at(place);
      return stop && twin?.use === task.use
        ? { unit: own.name, use: stop, args: { [param]: twin.id } }
        : [];
    });
    this.#send(orders);
  }

  /** Cancels all that the selected units are doing. */
  stop() {
    const use = this.#abilities.findLast(({ name }) => hasEffect(this.#catalogue, name, "cancel"));
    if (use) this.#send(useAll(this.#catalogue, this.selection.units, use.name, {}, false));
  }

  /**
   * Aims the armed ability. With none, it attacks an enemy or goes to a position.
   * @param {Point} position
   * @param {Unit | undefined} other The unit there.
   * @param {{isShifted: boolean, isFirm: boolean}} how A firm click, the right button's, is never a selection.
   * @returns {boolean} False if the click means nothing as an order.
   */
  click(position, other, { isShifted, isFirm }) {
    const { unit, armed, mover } = this;
    if (!unit) return false;
    if (armed && armed.name !== mover?.use) {
      const aim = aimAt(
        this.#catalogue,
        { unit, ability: armed, args: this.args },
        position,
        other,
      );
      if (aim) this.fire(aim, isShifted);
      else this.book.refuse({ unit: unit.name, use: armed.name }, "no_target");
      return true;
    }
    if (other && this.#session.areEnemies(unit, other)) {
      if (this.#attack(other, isShifted)) return true;
      if (isFirm) this.book.refuse({ unit: unit.name, use: "" }, "no_attack");
      return false;
    }
    if (other?.team && !armed) return isFirm && this.#join(other, isShifted);
    if (!this.#catalogue.space.contains(position)) return false;
    if (!isShifted) this.arm(null);
    return this.goTo(position, isShifted);
  }

  /** @type {(position: Point, isQueued: boolean) => boolean} */
  goTo(position, isQueued) {
    if (!this.unit) return false;
    const { orders, walks } = moveAll(this.#catalogue, this.selection.units, position, isQueued);
    this.book.intend(orders);
    this.book.intend(walks, { way: isQueued ? "next" : "now" });
    if (orders.length + walks.length > 0) return true;
    this.book.refuse({ unit: this.unit.name, use: "" }, "no_mover");
    return false;
  }

  /**
   * @param {Unit} enemy
   * @returns {OrderRequest[]} An order for each attack that the leader has, and each choice of argument.
   */
  attacksOn(enemy) {
    const { takesTurns } = this.#catalogue;
    const attacks = this.offered.filter(
      ({ name, aim }) => (aim === "unit" || aim === "place") && isAttack(this.#catalogue, name),
    );
    const usable = attacks.filter(({ refusal }) => !refusal);
    return (takesTurns && usable.length > 0 ? usable : attacks).flatMap((attack) => {
      const { params = {} } = this.#catalogue.get("ability", attack.name);
      const [param, own] = Object.entries(params)[0] ?? [];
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
    // Where sides take turns, a standing order would spend the next turn before its player could.
    const keepsOn = typeof order.target === "string" && !this.#catalogue.takesTurns;
    this.give({ ...order, repeat: repeat || keepsOn });
  }

  /**
   * The order that would aim an ability at a position, or at the unit there.
   * @type {(ability: Offered, position: Point, other: Unit | undefined, args: object) => OrderRequest | null}
   */
  aimed(ability, position, other, args) {
    const { unit } = this;
    const aim = unit && aimAt(this.#catalogue, { unit, ability, args }, position, other);
    return aim ? { unit: unit.name, use: ability.name, ...aim } : null;
  }

  /** @param {Point[]} path For the leader. */
  walk(path) {
    const { use, gait } = this.mover ?? {};
    if (!use || path.length === 0) return;
    this.give(gait === "step" ? { use, path } : { use, target: path.at(-1) });
  }

  /** @param {OrderRequest} order For the leader. */
  give(order) {
    if (this.unit) this.#send([{ unit: this.unit.name, ...order }]);
  }

  /** It is asked for only while there is a unit, and so a match. */
  get #catalogue() {
    return /** @type {Catalogue} */ (this.#session.catalogue);
  }

  get #abilities() {
    return this.details?.abilities ?? [];
  }

  /** The unit that a click on the ground would send along a path. */
  get #walker() {
    const { armed, mover } = this;
    const walks = this.mayAct && this.isOnFoot && mover?.gait === "step";
    return walks && (!armed || armed.name === mover.use) ? this.unit?.name : undefined;
  }

  /** @param {OrderRequest[]} orders */
  #send(orders) {
    if (this.unit) this.book.intend(orders);
  }

  /** @type {(role: string, aim: Aim, isQueued: boolean) => OrderRequest[]} */
  #byRole(role, aim, isQueued) {
    return byRole(this.#catalogue, this.selection.units, role, aim, isQueued);
  }

  /** @type {(enemy: Unit, isShifted: boolean) => boolean} Whether any of the selected has an attack. */
  #attack(enemy, isShifted) {
    const { units } = this.selection;
    const [own] = this.attacksOn(enemy);
    if (
      own &&
      units.length === 1 &&
      !(isShifted && abilityFor(this.#catalogue, units[0], "attack"))
    ) {
      this.attack(own, isShifted);
      return true;
    }
    // The leader's own account says better than its view whether an ability can be aimed.
    const attackers = own || !this.details ? units : units.slice(1);
    const orders = attackAll(this.#catalogue, attackers, enemy, isShifted);
    this.#send(orders);
    return orders.length > 0;
  }

  /** @type {(friend: Unit, isShifted: boolean) => boolean} They board it if they can, or else go to it. */
  #join(friend, isShifted) {
    if (this.selection.units.length === 1 && this.selection.has(friend.name)) return false;
    const { capacity } = this.#catalogue.get("unit", friend.type);
    const orders = capacity ? this.#byRole("board", { target: friend.name }, isShifted) : [];
    if (orders.length === 0) return this.goTo(friend.at, isShifted);
    this.#send(orders);
    return true;
  }
}
