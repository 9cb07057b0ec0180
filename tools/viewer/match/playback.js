// Moving through time. The past is shown by seeking, one request at a time.

/** @import { Session } from "./session.js" */

const SHORTEST_GAP_MS = 20;

export class Playback {
  /** @type {number | null} The tick to show, or null to follow the match. */
  wanted = null;
  /** Whether the past is playing. */
  rolling = false;
  /** @type {number | null} A speed that is this page's alone. */
  #speed = null;
  /** @type {number | null} */
  #asked = null;
  #waiting = false;
  #askedAt = 0;
  #timer = 0;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    session.on("reset", () => {
      this.wanted = this.#asked = this.#speed = null;
      this.rolling = this.#waiting = false;
    });
    let isFirst = true;
    session.on("hello", () => (isFirst = true));
    session.on("frame", ({ past }) => {
      if (isFirst && session.status?.replay && session.seesAll) this.rewind();
      isFirst = false;
      if (past) this.#answered();
    });
    session.on("error", () => {
      if (!this.#waiting) return;
      this.rolling = false;
      this.#answered();
    });
  }

  get tick() {
    return this.wanted ?? this.#session.frame?.tick ?? 0;
  }

  get speed() {
    return this.#speed ?? this.#session.status?.speed ?? 1;
  }

  /** How long each tick is on show, in milliseconds. */
  get tickMs() {
    const { tickMs, status } = this.#session;
    return this.wanted === null ? tickMs : (tickMs * (status?.speed ?? 1)) / this.speed;
  }

  /** Whether ticks are going by on screen. */
  get running() {
    return this.wanted === null ? this.#session.status?.state === "playing" : this.rolling;
  }

  /** Whether the button for it should offer to play, rather than to pause. */
  get stopped() {
    return !this.running && !(this.wanted === null && this.#session.status?.state === "waiting");
  }

  /** Whether somebody has stopped it on the tick on show. */
  get isHeld() {
    return this.wanted === null ? this.#session.status?.state === "paused" : !this.rolling;
  }

  /** @param {number} speed */
  setSpeed(speed) {
    const isShared = this.#session.isAdmin && this.#session.status?.state !== "ended";
    this.#speed = isShared ? null : speed;
    if (isShared) this.#session.send({ type: "pace", speed });
    this.#session.changed();
  }

  /** @param {number} tick */
  seek(tick) {
    const { status, head, seesAll } = this.#session;
    if (!status || !seesAll) return;
    if (tick >= head) return this.follow();
    this.wanted = Math.max(status.first_tick, tick);
    this.rolling = false;
    this.#pump();
  }

  /** Goes back to the present. */
  follow() {
    if (this.#asked !== null) this.#session.send({ type: "seek", tick: null });
    this.wanted = this.#asked = null;
    this.rolling = this.#waiting = false;
    this.#session.changed();
  }

  /** Plays from the earliest tick. */
  rewind() {
    this.seek(0);
    this.rolling = this.wanted !== null;
  }

  /** @param {1 | -1} by */
  step(by) {
    if (by < 0 || this.wanted !== null) this.seek(this.tick + by);
    else if (this.#session.canEdit) this.#session.send({ type: "step" });
  }

  toggle() {
    const session = this.#session;
    if (this.wanted !== null) this.rolling = !this.rolling;
    else if (session.status?.state === "ended") this.rewind();
    else if (session.isAdmin) session.send({ type: this.stopped ? "play" : "pause" });
    else if (session.seesAll) this.wanted = this.tick;
    this.#askedAt = performance.now();
    this.#pump();
  }

  #answered() {
    this.#waiting = false;
    this.#pump();
  }

  #pump() {
    clearTimeout(this.#timer);
    this.#session.changed();
    if (this.#waiting || this.wanted === null) return;
    const isThere = this.wanted === this.#asked;
    if (isThere && !this.rolling) return;
    const since = performance.now() - this.#askedAt;
    const gap = Math.max(SHORTEST_GAP_MS, isThere ? this.tickMs : 0);
    if (since < gap) {
      this.#timer = setTimeout(() => this.#pump(), gap - since);
      return;
    }
    if (isThere) {
      // Ticks are skipped only at speeds that one request a tick could not keep up with.
      this.wanted += Math.max(1, Math.round(SHORTEST_GAP_MS / this.tickMs));
      if (this.wanted > this.#session.head) return this.follow();
    }
    this.#asked = this.wanted;
    this.#askedAt = performance.now();
    this.#waiting = true;
    this.#session.send({ type: "seek", tick: this.wanted });
  }
}
