// The Tune tab: one definition's numbers with where each came from, and the changes that are not kept yet.

/** @import { Page, Panel } from "../main.js" */
/** @import { Kind } from "../match/protocol.js" */
/** @import { Child } from "../panels/dom.js" */
/** @import { Change, Origin, Tunable } from "./types.js" */
import { button, h, select } from "../panels/dom.js";
import { title } from "../panels/pieces.js";
import { form, numberField, textField } from "./fields.js";
import { trial } from "./trial.js";

/** @type {Kind[]} */
const KINDS = ["unit", "ability", "status", "item", "style", "terrain", "stat"];
/** @type {Record<string, string>} What each step of a value's history did. */
const DEEDS = { define: "is", extends: "is", set: "set to", add: "added, to", mul: "scaled, to" };

/** @type {Panel} */
export function numbers(page) {
  const { bench, catalogue } = page;
  const { subject, overview } = bench;
  if (!overview) return null;
  const subjects = KINDS.flatMap((kind) =>
    Object.keys(catalogue.content.definitions[kind]).map(
      (name) => /** @type {[string, string]} */ ([`${kind}.${name}`, `${kind}: ${name}`]),
    ),
  );
  const list = bench.numbers?.subject === subject ? bench.numbers.list : null;
  const elsewhere = overview.changes.filter(({ path }) => !list?.some((own) => own.path === path));
  const setOther = () => bench.tune(`${subject}.${bench.typed.key.trim()}`, bench.typed.value);
  return [
    select("Definition", [["rules", "rules"], ...subjects], subject, (own) =>
      bench.show("tune", own),
    ),
    h("div.chips", {}, related(page)),
    h(
      "div",
      { key: subject },
      list?.map((number) => row(page, number)),
    ),
    list?.length === 0 && h("p.faint", {}, "It has no number of its own."),
    form(
      setOther,
      textField(bench, "key", "Another key", { required: true, placeholder: "Other key" }),
      textField(bench, "value", "Value", { required: true }),
      h("button", {}, "Set"),
    ),
    overview.changes.length > 0 && [
      title(`Not kept yet: ${overview.changes.length}`),
      h(
        "div.tabs",
        {},
        button("Keep all", () => bench.edit("keep"), { disabled: overview.read_only !== null }),
        button("Discard all", () => bench.edit("discard")),
      ),
      elsewhere.map((change) => otherRow(page, change)),
    ],
    overview.read_only && h("p.faint", {}, `Nothing can be kept: ${overview.read_only}.`),
  ];
}

/** @type {Panel} The selected unit's type and all that it has, and whatever the subject names. */
function related({ session, catalogue, bench }) {
  const { inspected } = session;
  const { definitions } = catalogue.content;
  const found = new Set(inspected ? [`unit.${inspected.type}`] : []);
  /** @type {(kind: Kind, name: string) => void} */
  const note = (kind, name) => {
    if (Object.hasOwn(definitions[kind], name)) found.add(`${kind}.${name}`);
  };
  /** @type {(value: unknown, key: string) => void} */
  const search = (value, key) => {
    if (Array.isArray(value)) value.forEach((own) => search(own, key));
    else if (value && typeof value === "object") {
      for (const [inner, own] of Object.entries(value)) search(own, inner);
    } else if (typeof value === "string") {
      const kind =
        key === "abilities" || key === "to" ? "ability" : KINDS.find((own) => own === key);
      if (kind && kind !== "stat") note(kind, value);
    }
  };
  for (const { name } of inspected?.abilities ?? []) {
    if (!catalogue.get("ability", name).innate) note("ability", name);
  }
  for (const { name } of inspected?.statuses ?? []) note("status", name);
  for (const name of Object.values(inspected?.equipped ?? {})) note("item", name);
  const [kind, name] = bench.subject.split(".");
  if (name) search(catalogue.get(/** @type {Kind} */ (kind), name), "");
  const nameOf = (/** @type {string} */ subject) => {
    const [kind, name] = subject.split(".");
    return catalogue.name(/** @type {Kind} */ (kind), name);
  };
  return [...found].map((subject) =>
    button(nameOf(subject), () => bench.show("tune", subject), {
      class: "chip",
      title: subject,
      "aria-pressed": subject === bench.subject,
    }),
  );
}

/** @type {(page: Page, number: Tunable) => Child} */
function row(page, { path, value, steps }) {
  const { bench } = page;
  const key = path.slice(bench.subject.length + 1);
  const change = bench.overview?.changes.find((own) => own.path === path);
  const fields = Array.isArray(value)
    ? value.map((own, index) =>
        numberField(`${key} ${index + 1}`, own, (typed) => {
          bench.tune(path, `[${value.with(index, typed).join(", ")}]`);
        }),
      )
    : numberField(key, value, (typed) => bench.tune(path, String(typed)));
  const written = change ? steps.filter(({ file }) => file !== "--set") : steps;
  // It may break at each dot.
  const label = key.split(/(?<=\.)/).map((part) => [part, h("wbr")]);
  return h(
    "div.number",
    { key: path, class: change && "changed", "data-path": path },
    h("div.total", {}, h("span", {}, label), fields),
    h(
      "div",
      {},
      written.map((step) => origin(step, written.length > 1)),
    ),
    change && unkept(page, change),
  );
}

/** @type {(step: Origin, isOneOfSeveral: boolean) => Child} */
function origin({ file, line, op, value, text }, isOneOfSeveral) {
  // Its pack's folder may lie anywhere.
  const short = file
    .split("/")
    .slice(file.startsWith("/") ? -3 : 0)
    .join("/");
  return h(
    "div.origin.faint",
    { title: `${file}:${line}\n${text}` },
    h("code", {}, file === "--set" ? file : `${short}:${line}`),
    isOneOfSeveral && h("span", {}, `${DEEDS[op] ?? op} ${JSON.stringify(value)}`),
  );
}

/** @type {(page: Page, change: Change) => Child} A change to something that is not on show. */
function otherRow(page, change) {
  const { path, value } = change;
  return h(
    "div.number.changed",
    { key: path, "data-path": path },
    h("div.total", {}, h("span", {}, path), h("span.amount", {}, value)),
    unkept(page, change),
  );
}

/** @type {(page: Page, change: Change) => Child} */
function unkept(page, change) {
  const { bench } = page;
  const { path, was } = change;
  return [
    h(
      "div.line",
      {},
      h("span.was", {}, was === null ? "was unset" : `was ${JSON.stringify(was)}`),
      button("Keep", () => bench.edit("keep", { path }), {
        class: "primary",
        title: bench.overview?.read_only ?? "Write it to its file",
        disabled: Boolean(bench.overview?.read_only),
      }),
      button("Discard", () => bench.edit("discard", { path })),
    ),
    trial(page, change),
  ];
}
