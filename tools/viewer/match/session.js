// What this page knows of one match: the latest of each thing that the server has sent.

/** @import { ClientMessage, Frame, Hello, Mark, Messages, Point, Status, Unit } from "./protocol.js" */
import { Assets } from "./assets.js";
import { Catalogue } from "./catalogue.js";
import { Connection } from "./connection.js";

/** @typedef {Messages & {changed: null, reset: null, gone: string | null, selected: string | null}} Signals */

export class Session {
  /** @type {Hello | null} */
  hello = null;
  /** @type {Catalogue | null} */
  catalogue = null;
  /** @type {Status | null} */
  status = null;
  /** @type {Frame | null} */
  frame = null;
  /** @type {Mark[]} */
  marks = [];
  /** @type {Map<string, Unit>} The frame's units, by name. */
  units = new Map();
  /** @type {string | null} */
  selected = null;
  /** @type {string | null} The team whose knowledge a spectator has asked for. */
  watching = null;
  /** The last tick that is known to have been played. */
  head = 0;
  connected = false;

  #assets = new Assets(this);
  /** @type {Connection | null} */
  #connection = null;
  /** @type {Map<string, ((message: any) => void)[]>} */
  #handlers = new Map();

  /**
   * Besides the server's messages there are `changed`, after anything that panels show has;
   * `reset`, when what was seen so far no longer holds; `gone`, when the match has; and `selected`.
   * @template {keyof Signals} T
   * @param {T} type
   * @param {(message: Signals[T]) => void} handler
   */
  on(type, handler) {
    this.#handlers.set(type, [...(this.#handlers.get(type) ?? []), handler]);
  }

  /** @param {string | null} match */
  open(match) {
    this.close();
    this.#connection = new Connection(match, {
      message: (message) => this.#receive(message),
      lost: () => {
        this.connected = false;
        this.changed();
      },
      gone: (reason) => this.#emit("gone", reason),
    });
  }

  close() {
    this.#connection?.close();
    this.#forget();
  }

  /** @param {ClientMessage} message */
  send(message) {
    this.#connection?.send(message);
  }

  changed() {
    this.#emit("changed", null);
  }

  get isAdmin() {
    return this.hello?.role === "admin";
  }

  /** Whether it may seek, watch a team and ask why. */
  get seesAll() {
    return this.hello !== null && this.hello.role !== "player";
  }

  /** Whether an admin's changes would reach the tick on show. */
  get canEdit() {
    return this.isAdmin && this.status?.state !== "ended" && !this.frame?.past;
  }

  /** How long a tick lasts at the match's speed, in milliseconds. */
  get tickMs() {
    return 1000 / ((this.catalogue?.content.ticks_per_second ?? 10) * (this.status?.speed ?? 1));
  }

  get unit() {
    return this.selected === null ? undefined : this.units.get(this.selected);
  }

  /** The server's account of the selected unit, once it has come. */
  get inspected() {
    const inspected = this.frame?.inspected;
    return inspected?.name === this.selected ? inspected : null;
  }

  /** @param {{name: string, team?: string | null} | null | undefined} unit */
  owns(unit) {
    const seat = this.status?.seats.find(({ name }) => name === this.hello?.seat);
    if (!seat || !unit) return false;
    return seat.kind === "unit" ? unit.name === seat.name : unit.team === seat.team;
  }

  /** Where sides take turns, whether the one that is being played is this seat's. */
  get hasTurn() {
    const turn = this.frame?.view.turn;
    if (!turn || turn.is_over || this.frame?.past || !this.hello?.seat) return false;
    return turn.unit ? this.owns(this.units.get(turn.unit)) : turn.team === this.hello.team;
  }

  /** @param {string | null | undefined} team */
  allianceOf(team) {
    const teams = this.frame?.view.teams ?? {};
    return team && Object.hasOwn(teams, team) ? teams[team].alliance : team;
  }

  /** @type {(unit: Unit, other: Unit | undefined) => boolean} */
  areEnemies(unit, other) {
    return Boolean(other?.team) && this.allianceOf(other?.team) !== this.allianceOf(unit.team);
  }

  /**
   * @param {Point} cell
   * @returns {string | undefined} Its terrain, as it was last seen.
   */
  terrainAt([x, y]) {
    const changed = this.frame?.view.terrain?.find(({ at }) => at[0] === x && at[1] === y);
    const map = this.catalogue?.content.map;
    return changed?.terrain ?? map?.legend[[...(map.rows[y] ?? "")][x]];
  }

  /** @param {string | null} name */
  select(name) {
    this.selected = name;
    const allowed = this.seesAll || this.owns(this.unit);
    this.send({ type: "inspect", unit: allowed ? name : null });
    this.#emit("selected", name);
    this.changed();
  }

  /** @param {string | null} team */
  watch(team) {
    this.watching = team;
    this.send({ type: "watch", team });
    this.changed();
  }

  #forget() {
    this.hello = this.catalogue = this.status = this.frame = this.selected = this.watching = null;
    this.units.clear();
    this.marks = [];
    this.connected = false;
    this.#emit("reset", null);
    this.changed();
  }

  /** @param {Hello} hello */
  #greet(hello) {
    const seat = !this.connected && hello.role === "admin" ? this.hello?.seat : null;
    if (seat && !hello.seat) this.send({ type: "sit", seat });
    if (hello.seat) this.watching = null;
    if (this.watching) this.watch(this.watching);
    this.hello = hello;
    this.connected = true;
    this.frame = null;
    this.marks = [];
    this.head = 0;
    this.#emit("reset", null);
  }

  /** @param {Frame} frame */
  #show(frame) {
    const isFirst = this.frame === null;
    const hadTurn = this.hasTurn && this.frame?.view.turn?.unit === frame.view.turn?.unit;
    this.frame = frame;
    this.head = Math.max(this.head, frame.tick);
    this.units = new Map(frame.view.units?.map((unit) => [unit.name, unit]));
    if (this.hasTurn && !hadTurn && frame.view.turn?.unit) return this.select(frame.view.turn.unit);
    // A person whose turn comes has a unit of their own to hand.
    if (!isFirst && (hadTurn || !this.hasTurn || this.owns(this.unit))) return;
    const units = [...this.units.values()];
    const own = units.filter((unit) => this.owns(unit));
    const choices = own.length > 0 ? own : units.filter((unit) => unit.team);
    this.select((choices.find(({ name }) => name === this.selected) ?? choices[0])?.name ?? null);
  }

  /** @param {any} message */
  #receive(message) {
    if (message.type === "hello") this.#greet(message);
    if (message.type === "content") this.catalogue = new Catalogue(message, this.#assets);
    if (message.type === "marks") this.marks = this.marks.concat(message.marks);
    if (message.type === "frame") this.#show(message);
    if (message.type === "played") this.head = message.tick;
    if (message.type === "status") {
      this.status = message;
      this.head = message.tick;
    }
    this.#emit(message.type, message);
    this.changed();
  }

  /**
   * @param {string} type
   * @param {unknown} message
   */
  #emit(type, message) {
    for (const handler of this.#handlers.get(type) ?? []) handler(message);
  }
}
