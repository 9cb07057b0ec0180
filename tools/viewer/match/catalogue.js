// The definitions in play, and how each looks.

/** @import { Assets } from "./assets.js" */
/** @import { Content, Definition, DefinitionArt, Figure, Kind, Look, Unit } from "./protocol.js" */
/** @import { Colour } from "../draw/colour.js" */
import { parse } from "../draw/colour.js";
import { Space } from "../draw/space.js";
import { words } from "../panels/words.js";
import { languageAmong } from "./preferences.js";

const NEUTRAL = "#aab4c5";
// A team that is named for one of these gets it. The others share out the rest in order.
const TEAM_COLOURS = new Map([
  ["blue", "#4da3ff"],
  ["red", "#ff5d5d"],
  ["green", "#4fd98b"],
  ["yellow", "#ffd54a"],
  ["purple", "#b98cff"],
  ["orange", "#ff9a4d"],
  ["cyan", "#45dbe6"],
  ["pink", "#ff85c8"],
]);

/** @typedef {{name: string, left: number | null, part: number, inTurns?: boolean}} Dial */

export class Catalogue {
  /** @type {Map<string | null | undefined, Colour>} */
  #teams = new Map();
  /** @type {WeakSet<Figure>} Those whose pictures are all here. */
  #complete = new WeakSet();
  /** The content's, with their words in the chosen language. */
  #definitions;
  /** Empty for the packs' own. */
  language = "";

  /**
   * @param {Content} content
   * @param {Assets} assets
   */
  constructor(content, assets) {
    this.content = content;
    this.assets = assets;
    assets.want(content.art.files);
    const arts = Object.values(content.art.looks).flatMap((all) => Object.values(all));
    /** The names of the events that anything has a sound for. */
    this.soundedEvents = new Set([content.art, ...arts].flatMap((it) => Object.keys(it.sounds)));
    this.#definitions = content.definitions;
    this.translate();
    this.space = new Space(content.map);
    const spare = [...TEAM_COLOURS].filter(([name]) => !content.teams.includes(name));
    let next = 0;
    for (const team of content.teams) {
      const colour = TEAM_COLOURS.get(team) ?? spare[next++]?.[1] ?? `hsl(${next * 137} 75% 65%)`;
      this.#teams.set(team, parse(colour));
    }
  }

  /**
   * @param {Kind} kind
   * @param {string | null | undefined} name
   * @returns {Definition} An empty one, if there is none of that name.
   */
  get(kind, name) {
    const all = this.#definitions[kind];
    return name && Object.hasOwn(all, name) ? all[name] : {};
  }

  /** @type {(kind: Kind, name: string) => string} What a person calls it, in their language. */
  name(kind, name) {
    return this.get(kind, name).display_name ?? words(name);
  }

  /** Takes up the language that is now preferred. What `pt-br` lacks is taken from `pt`. */
  translate() {
    const { definitions, art } = this.content;
    this.language = languageAmong(Object.keys(art.translations));
    this.#definitions = { ...definitions };
    for (const language of new Set([this.language.split("-")[0], this.language])) {
      for (const kind of /** @type {Kind[]} */ (Object.keys(definitions))) {
        const own = Object.entries(art.translations[language]?.[kind] ?? {}).map(
          ([name, wording]) => [name, { ...this.get(kind, name), ...wording }],
        );
        this.#definitions[kind] = { ...this.#definitions[kind], ...Object.fromEntries(own) };
      }
    }
  }

  /** @type {(kind: Kind, name: string | null | undefined) => DefinitionArt | undefined} */
  art(kind, name) {
    const all = this.content.art.looks[kind];
    return all && name && Object.hasOwn(all, name) ? all[name] : undefined;
  }

  /**
   * @param {Kind} kind
   * @param {string | null | undefined} name
   * @param {"sprite" | "impact"} which
   * @returns {Figure | undefined} None until its pictures have come.
   */
  sprite(kind, name, which = "sprite") {
    const figure = this.art(kind, name)?.[which];
    return figure && this.hasCome(figure) ? figure : undefined;
  }

  /** @param {Figure} figure Whether all its pictures are here. */
  hasCome(figure) {
    if (this.#complete.has(figure)) return true;
    const has = (/** @type {{file: number}} */ { file }) =>
      this.assets.get(this.content.art.files[file]).image;
    const reels = Object.values(figure.reels).flat();
    if (!has(figure.still) || !reels.every(({ cels }) => cels.every(has))) return false;
    this.#complete.add(figure);
    return true;
  }

  /**
   * @param {Kind} kind
   * @param {string | null | undefined} name
   * @returns {Look}
   */
  look(kind, name) {
    return this.get(kind, name).look ?? {};
  }

  /**
   * @param {Kind} kind
   * @param {string} name
   * @returns {string} Its icon, or else its initial.
   */
  icon(kind, name) {
    return this.look(kind, name).icon ?? [...name.replace(/^.*:/, "")][0]?.toUpperCase() ?? "?";
  }

  /** @type {(kind: Kind, name: string | null | undefined) => boolean} It is for bookkeeping. */
  hides(kind, name) {
    return Boolean(this.look(kind, name).hidden) && !(kind === "stat" && name === "hp");
  }

  /** Whether sides or units take turns, rather than all play together. */
  get takesTurns() {
    return (this.content.rules.turns ?? "together") !== "together";
  }

  /** @param {string} ability Whether it, or one that it uses, deals damage or has its own forecast. */
  harms(ability) {
    return this.#chain(ability).some(
      (own) => own.hooks?.forecast || effectsOf(own).some(({ type }) => type === "damage"),
    );
  }

  /**
   * @param {string} ability
   * @returns {{radius?: unknown, arc?: unknown, metric?: string} | undefined} Its area, or that of one that it uses.
   */
  areaOf(ability) {
    return this.#chain(ability).find(({ delivery }) => delivery?.type === "area")?.delivery;
  }

  /** @param {string} ability Its definition, and those of the abilities that it leads to. */
  #chain(ability) {
    const names = new Set([ability]);
    for (const name of names) {
      for (const effect of effectsOf(this.get("ability", name))) {
        if (effect.type === "use") names.add(effect.ability);
      }
    }
    return [...names].map((name) => this.get("ability", name));
  }

  /**
   * @param {string} art
   * @returns {Look | undefined} The look that has that picture.
   */
  lookOfArt(art) {
    const definitions = Object.values(this.content.definitions).flatMap(Object.values);
    return definitions.find(({ look }) => look?.art === art)?.look;
  }

  /** @param {string | null | undefined} team */
  teamColour(team) {
    return this.#teams.get(team) ?? parse(NEUTRAL);
  }

  /**
   * @param {Look} look
   * @param {string | null} [team]
   * @returns {Colour} The look's own colour, or else the team's.
   */
  colour(look, team) {
    return look.colour ? parse(look.colour) : this.teamColour(team);
  }

  /**
   * How far one of a unit's abilities is from being ready, for drawing.
   * @param {Unit | undefined} unit
   * @param {string} name
   * @param {number | null | undefined} ticks Until it is ready, as the server counts them.
   * @returns {Dial} `part` runs from 0 to 1, when it can be ordered.
   */
  timer(unit, name, ticks) {
    const turns = unit?.cooldown_turns?.[name];
    if (turns) {
      const period = this.get("ability", name).cadence?.cooldown?.turns ?? 0;
      return { name, left: turns, part: 1 - turns / Math.max(period, turns), inTurns: true };
    }
    if (ticks === null) return { name, left: null, part: 0 };
    // An order is for the next tick.
    const left = Math.max(0, (ticks ?? 0) - 1);
    const { cooldown, per_turn: uses } = this.get("ability", name).cadence ?? {};
    const period = uses
      ? this.content.ticks_per_turn / (plainValue(uses, unit) || 1)
      : plainValue(cooldown, unit);
    return { name, left, part: 1 - left / Math.max(period ?? 0, left + 1) };
  }

  /**
   * @param {Unit} unit
   * @returns {Dial[]} One for each of its timers.
   */
  dials(unit) {
    /** @type {Map<string, string>} */
    const timers = new Map();
    const names = new Set(this.get("unit", unit.type).abilities);
    for (const name of Object.keys(unit.cooldowns ?? {})) names.add(name);
    for (const name of names) {
      if (this.hides("ability", name)) continue;
      const { cooldown, per_turn: uses, timer = name } = this.get("ability", name).cadence ?? {};
      if ((uses || (cooldown && cooldown !== 1)) && !timers.has(timer)) timers.set(timer, name);
    }
    return [...timers.values()].map((name) => this.timer(unit, name, unit.cooldowns?.[name]));
  }
}

/**
 * @param {any} value A value as content writes it.
 * @param {Unit | undefined} unit
 * @returns {number | undefined} Its number, if it is a literal or just names a stat.
 */
export function plainValue(value, unit) {
  return typeof value === "number" ? value : unit?.stats?.[value?.stat];
}

/** @type {(ability: Definition) => Definition[]} Its own, and those where its shot ends. */
const effectsOf = ({ effects, delivery }) =>
  [effects, delivery?.on_end].flatMap((table) => Object.values(table ?? {}));
