// The matches that are running, the scenarios that can be started, and a way in for replay files.

/** @import { Status } from "../match/protocol.js" */
/** @import { Child } from "./dom.js" */
/** @import { Notices } from "./notices.js" */
import { Refusal, Silence, address, ask, linkTo, openNew, request } from "../match/server.js";
import { button, h, render } from "./dom.js";
import { title } from "./pieces.js";
import { scenarioName } from "./words.js";

const REFRESH_MS = 2000;
/** What a server takes unless its configuration says otherwise. */
const USUAL_UPLOAD_BYTES = 64 << 20;

/** @typedef {{name: string, description: string | null}} Scenario */

export class Lobby {
  /** @type {Status[]} */
  #matches = [];
  /** @type {Scenario[] | null} Only an admin is told of them. */
  #scenarios = null;
  /** @type {string | null} The scenario that the server is loading. */
  #starting = null;
  /** @type {string | null} Why the server cannot be asked. */
  #trouble = null;
  #timer = 0;
  #element;
  #notices;

  /**
   * @param {HTMLElement} element
   * @param {Notices} notices
   */
  constructor(element, notices) {
    this.#element = element;
    this.#notices = notices;
    addEventListener("dragover", (event) => {
      if (event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    addEventListener("drop", (event) => {
      event.preventDefault();
      this.#openReplay(event.dataTransfer?.files[0]);
    });
  }

  /** @param {boolean} isOpen */
  setOpen(isOpen) {
    this.#element.hidden = !isOpen;
    clearInterval(this.#timer);
    if (!isOpen) return;
    this.#timer = setInterval(() => this.#refresh(), REFRESH_MS);
    this.#refresh();
    if (address().token) this.#listScenarios();
  }

  async #listScenarios() {
    try {
      this.#scenarios = await ask("GET", ["scenarios"]);
    } catch {
      this.#scenarios = null;
    }
    this.#paint();
  }

  async #refresh() {
    try {
      this.#matches = await ask("GET", ["matches"]);
      if (this.#trouble && address().token) this.#listScenarios();
      this.#trouble = null;
    } catch (error) {
      [this.#matches, this.#scenarios] = [[], null];
      this.#trouble = error instanceof Error ? error.message : String(error);
      // Asking again with the same token would only be refused again.
      if (error instanceof Refusal && error.code === "token_needed") clearInterval(this.#timer);
    }
    this.#paint();
  }

  /** @type {(scenario: string, paused: boolean) => Promise<void>} */
  async #start(scenario, paused) {
    this.#starting = scenario;
    this.#paint();
    await this.#notices.attempt(() => openNew(["matches"], { scenario, paused }));
    this.#starting = null;
    this.#paint();
  }

  /** @param {File | undefined} file */
  #openReplay(file) {
    if (!file) return;
    const explain = (/** @type {unknown} */ error) => {
      // A server that stops reading a body may break the connection before its answer is read.
      const isCutOff = error instanceof Silence && file.size > USUAL_UPLOAD_BYTES;
      if (!isCutOff && !(error instanceof Refusal && error.code === "too_large")) throw error;
      throw new Error(
        `That replay has ${Math.ceil(file.size / 2 ** 20)} MB, which is more than this server takes.\n` +
          "Raise `limits.upload_bytes` in its configuration, or read it with `quarrel replay`.",
      );
    };
    this.#notices.attempt(() => openNew(["replays"], file).catch(explain));
  }

  #paint() {
    /** @type {(heading: string, haveEnded: boolean) => Child} */
    const matches = (heading, haveEnded) => {
      const own = this.#matches.filter(({ state }) => (state === "ended") === haveEnded);
      const cards = own.map((status) => this.#match(status));
      return h("div", {}, own.length > 0 && [title(heading), h("div.cards", {}, cards)]);
    };
    const hint =
      this.#trouble ?? "To start a match, open the admin’s address that the server printed.";
    render(this.#element, [
      h("h1", {}, "Pick a fight"),
      h(
        "p.faint",
        {},
        "Each game here is a pack of TOML and Lua. To make one your own: ",
        h("code", {}, "quarrel new pack mine --from PACK"),
      ),
      matches("Running now", false),
      matches("Ended", true),
      this.#scenarios
        ? [title("Scenarios", this.#replayPicker()), this.#packs(this.#scenarios)]
        : h("p.faint.hint", {}, hint),
    ]);
  }

  /** @type {(status: Status) => Child} */
  #match({ match, scenario, state, tick, replay }) {
    const end = () =>
      this.#notices.attempt(() =>
        request("DELETE", ["matches", match]).then(() => this.#refresh()),
      );
    return h(
      "div.card.running",
      { key: match },
      h(
        "a.who",
        { href: linkTo(match) },
        h("b.name", {}, scenarioName(scenario)),
        h("span.faint", {}, `${match} · tick ${tick}`),
      ),
      h("span.state", { "data-state": state }, replay ? "replay" : state),
      this.#scenarios && button("×", end, { class: "quiet", "aria-label": `End ${match}` }),
    );
  }

  /** @type {(scenarios: Scenario[]) => Child} */
  #packs(scenarios) {
    const packOf = (/** @type {string} */ name) => name.split("/")[0];
    const packs = [...new Set(scenarios.map(({ name }) => packOf(name)))];
    const siblings = (/** @type {string} */ own) =>
      scenarios.filter(({ name }) => packOf(name) === packOf(own)).length;
    // Smaller packs come first, so that one with many scenarios hides no other.
    const inOrder = scenarios.toSorted(
      (a, b) =>
        siblings(a.name) - siblings(b.name) ||
        packOf(a.name).localeCompare(packOf(b.name)) ||
        a.name.localeCompare(b.name, "en", { numeric: true }),
    );
    const cards = inOrder.map(({ name: scenario, description }) => {
      const pack = packOf(scenario);
      /** @type {(label: string, paused: boolean) => Child} */
      const start = (label, paused) =>
        button(label, () => this.#start(scenario, paused), { disabled: this.#starting !== null });
      return h(
        "div.card.scenario",
        { vars: { hue: 40 + packs.indexOf(pack) * 137 }, "data-scenario": scenario },
        h("span.pack", {}, pack),
        h("h3", {}, scenario.slice(pack.length + 1)),
        h("p.faint", {}, this.#starting === scenario ? "Starting…" : description),
        h("div.chips", {}, start("Watch", false), start("Play", true)),
      );
    });
    return h("div.cards", {}, cards);
  }

  #replayPicker() {
    const onchange = (/** @type {{target: HTMLInputElement}} */ { target }) => {
      this.#openReplay(target.files?.[0]);
      target.value = "";
    };
    return h("label.picker", {}, "Open a replay…", h("input", { type: "file", onchange }));
  }
}
