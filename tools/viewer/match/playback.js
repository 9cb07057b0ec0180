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
  /** @type {number | null} A tick to pass through first, so that the wanted one plays out from it. */
  #runUp = null;
  /** Whether it goes back to the present once the wanted tick has been shown. */
  #returns = false;
  /** The tick of the last frame. */
  #shown = -1;
  #waiting = false;
  #askedAt = 0;
  #timer = 0;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
    session.on("reset", () => {
      this.wanted = this.#asked = this.#runUp = this.#speed = null;
      this.rolling = this.#waiting = this.#returns = false;
    });
    let isFirst = true;
    session.on("hello", () => (isFirst = true));
    session.on("frame", ({ past, tick, events }) => {
      if (isFirst && session.status?.replay && session.seesAll) this.rewind();
      isFirst = false;
      // A frame has only the living, so the place of a killing hit is known from the one before.
      const hasJumped = tick !== this.#shown + 1 && tick !== this.#shown;
      this.#shown = tick;
      if (!past) return;
      const isStopped = tick === this.wanted && !this.rolling;
      if (isStopped && hasJumped && events.some(({ event }) => event === "died"))
        this.#runUp = tick - 1;
      else if (isStopped && this.#returns && this.#runUp === null) return this.follow();
      this.#answered();
    });
    session.on("error", () => {
      if (!this.#waiting) return;
      if (this.#returns) return this.follow();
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
    // The present comes without its events, so a match that has stopped is reached by way of the past.
    const hasStopped = status.state === "paused" || status.state === "ended";
    const isLive = this.wanted === null;
    if (tick >= head && (!hasStopped || isLive)) return this.follow();
    this.wanted = Math.min(head, Math.max(status.first_tick, tick));
    [this.rolling, this.#returns, this.#runUp] = [false, tick >= head, null];
    if (this.#returns && this.#asked === head && !this.#waiting) return this.follow();
    this.#pump();
  }

  /** Goes back to the present. */
  follow() {
    if (this.#asked !== null) this.#session.send({ type: "seek", tick: null });
    this.wanted = this.#asked = this.#runUp = null;
    this.rolling = this.#waiting = this.#returns = false;
    this.#session.changed();
  }

  /** Plays from the earliest tick. */
  rewind() {
    this.seek(0);
    this.rolling = this.wanted !== null && !this.#returns;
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
    const isThere = this.wanted === this.#asked && this.#runUp === null;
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
    [this.#asked, this.#runUp] = [this.#runUp ?? this.wanted, null];
    this.#askedAt = performance.now();
    this.#waiting = true;
    this.#session.send({ type: "seek", tick: this.#asked });
  }
}
