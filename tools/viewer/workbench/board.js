// The Board tab: the tools that edit a scenario's start, and the selected unit's team and gear.

/** @import { Page, Panel } from "../main.js" */
/** @import { Child } from "../panels/dom.js" */
/** @import { Tool } from "./tools.js" */
import { button, h, select } from "../panels/dom.js";
import { title } from "../panels/pieces.js";
import { words } from "../panels/words.js";
import { saveForm } from "./saving.js";

/** @type {[Tool, string, string][]} Each with its label and its hint. */
const TOOLS = [
  ["move", "Move", "Drag a unit to move it, or click one to equip it."],
  ["place", "Place", "Click where a new unit is to stand."],
  ["paint", "Paint", "Click or drag over the map."],
  ["remove", "Remove", "Click a unit to take it off."],
];
const SPARE_TEAMS = ["red", "blue", "green", "yellow"];

/** @type {Panel} */
export function board(page) {
  const { session, bench } = page;
  if (session.status?.replay)
    return h("p.faint", {}, "A replay cannot be edited. Play on from a tick first.");
  const isEdited = bench.overview?.board_edited;
  const discard = isEdited && button("Discard the board", () => bench.edit("discard_board"));
  const saving = [title("Save"), saveForm(page, "scenario")];
  if (bench.tools.canEdit) return [toolbox(page), outfit(page), saving, discard];
  /** @type {(label: string, onShow: boolean) => Child} */
  const open = (label, onShow) =>
    button(label, () => bench.edit("open_board", { on_show: onShow }), {
      class: !onShow && "primary",
    });
  return [
    h(
      "p",
      {},
      "Paint terrain, and place, move and equip units. The match starts again, paused, with each change.",
    ),
    open(isEdited ? "Go on editing" : "Edit the start", false),
    session.head > 0 && !session.frame?.past && open("Edit the board as it stands", true),
    isEdited && [saving, discard],
  ];
}

/** @type {(page: Page) => [string, string][]} */
function teams({ catalogue }) {
  const names = [...new Set([...catalogue.content.teams, ...SPARE_TEAMS])];
  return [...names, ""].map((team) => [team, team || "no team"]);
}

/** @type {Panel} */
function toolbox(page) {
  const { session, catalogue, bench } = page;
  const { tools } = bench;
  const choices = TOOLS.map(([tool, label]) =>
    button(label, () => tools.choose({ tool }), { "aria-pressed": tools.tool === tool }),
  );
  /** @type {(kind: "unit" | "terrain") => [string, string][]} */
  const all = (kind) =>
    Object.entries(catalogue.content.definitions[kind])
      .filter(([, { disabled }]) => !disabled)
      .map(([name]) => [name, catalogue.name(kind, name)]);
  const [types, terrains] = [all("unit"), all("terrain")];
  /** @type {(options: [string, string][], value: string | null) => boolean} */
  const has = (options, value) => options.some(([own]) => own === value);
  if (!has(types, tools.type)) tools.type = session.unit?.type ?? types[0]?.[0];
  if (!has(terrains, tools.terrain)) tools.terrain = (terrains[1] ?? terrains[0])[0];
  if (!has(teams(page), tools.team)) tools.team = teams(page)[0][0];
  const swatches = terrains.map(([terrain, label]) =>
    button(label, () => tools.choose({ terrain }), {
      class: "swatch",
      vars: { colour: catalogue.look("terrain", terrain).colour ?? "transparent" },
      "aria-pressed": tools.terrain === terrain,
    }),
  );
  return [
    h("div.tabs", {}, choices),
    h("p.faint", {}, TOOLS.find(([tool]) => tool === tools.tool)?.[2]),
    h(
      "div.line.wrapping",
      { key: tools.tool },
      tools.tool === "paint" && swatches,
      tools.tool === "place" && [
        select("Type of the new unit", types, tools.type, (type) => tools.choose({ type })),
        select("Team of the new unit", teams(page), tools.team ?? "", (team) =>
          tools.choose({ team }),
        ),
      ],
    ),
  ];
}

/** @type {Panel} */
function outfit(page) {
  const { session, catalogue, bench } = page;
  const { inspected } = session;
  if (!inspected?.alive || bench.tools.tool !== "move") return null;
  /** @type {(type: string, fields: object) => void} */
  const edit = (type, fields) =>
    void bench.edit("board", { type, unit: inspected.name, ...fields });
  const items = Object.entries(catalogue.content.definitions.item).filter(
    ([, own]) => !own.disabled,
  );
  /** @type {(slot: string | undefined) => [string, string][]} */
  const fitting = (slot) =>
    items
      .filter(([, own]) => own.slot === slot)
      .map(([name]) => [name, catalogue.name("item", name)]);
  /** @type {(label: string, control: Child) => Child} */
  const line = (label, control) => h("div.line", {}, h("span", {}, label), control);
  const slots = inspected.slots.map((slot) => {
    const worn = inspected.equipped[slot] ?? "";
    const wear = (/** @type {string} */ item) =>
      edit(item ? "equip" : "unequip", { item: item || worn });
    return line(
      words(slot),
      select(`Slot ${words(slot)}`, [["", "empty"], ...fitting(slot)], worn, wear),
    );
  });
  const carried = Object.entries(inspected.items)
    .filter(([item]) => !Object.values(inspected.equipped).includes(item))
    .map(([item, count]) =>
      button(`${count} ${catalogue.name("item", item)} ×`, () => edit("unequip", { item }), {
        class: "chip",
        "aria-label": `Take ${catalogue.name("item", item)}`,
      }),
    );
  const loose = fitting(undefined);
  return [
    title(inspected.name),
    line(
      "team",
      select("Team", teams(page), inspected.team ?? "", (team) =>
        edit("team", { team: team || null }),
      ),
    ),
    slots,
    loose.length > 0 &&
      line(
        "carries",
        select("Add an item", [["", "Add…"], ...loose], "", (item) => edit("equip", { item })),
      ),
    h("div.chips", {}, carried),
  ];
}
