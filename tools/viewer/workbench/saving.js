// Saving a board as a scenario, and a stretch of play as a test.

/** @import { Page, Panel } from "../main.js" */
/** @import { Child } from "../panels/dom.js" */
import { button, h, select } from "../panels/dom.js";
import { form, textField } from "./fields.js";

/** @type {(page: Page, what: "scenario" | "test", more?: () => object) => Child} */
export function saveForm({ bench }, what, more = () => ({})) {
  const { packs = [], read_only: why } = bench.overview ?? {};
  if (why) return h("p.faint", {}, `No ${what} can be saved: ${why}.`);
  const pack = packs.includes(bench.typed.pack) ? bench.typed.pack : (packs.at(-1) ?? "");
  const choose = (/** @type {string} */ own) => {
    bench.typed.pack = own;
    bench.show(bench.tab);
  };
  const save = () =>
    bench.edit(`save_${what}`, { name: bench.typed[what].trim(), pack, ...more() });
  return [
    packs.length > 1 &&
      select(
        "Pack",
        packs.map((own) => [own, own]),
        pack,
        choose,
      ),
    form(
      save,
      textField(bench, what, `Name of the ${what}`, { required: true, placeholder: "Name" }),
      h("button.primary", { disabled: bench.waiting > 0 }, `Save ${what}`),
    ),
    h("p.faint", {}, "It goes in ", h("code", {}, `${pack}/${what}s/`), "."),
  ];
}

/** @type {Panel} */
export function testForm(page) {
  const { session, playback, bench } = page;
  const first = (session.status?.first_tick ?? 0) + 1;
  if (session.head < first)
    return h("p.faint", {}, "Play some ticks, and then save them as a test.");
  /** @type {(name: string, label: string, usual: number) => Child} */
  const end = (name, label, usual) => {
    const take = () => {
      bench.typed[name] = String(Math.max(first, playback.tick));
      session.changed();
    };
    const props = { type: "number", min: first, max: session.head, placeholder: usual };
    return h(
      "div.line",
      {},
      h("span", {}, label),
      textField(bench, name, label, props),
      button("On show", take, { title: "Use the tick on show", "aria-label": `${label} on show` }),
    );
  };
  const tick = (/** @type {string} */ name) =>
    bench.typed[name] ? Number(bench.typed[name]) : undefined;
  return [
    h(
      "p",
      {},
      "A test plays these ticks again, with the orders that people gave, and expects the same hits and the same end.",
    ),
    end("from", "First tick", first),
    end("to", "Last tick", session.head),
    saveForm(page, "test", () => ({ from: tick("from"), to: tick("to") })),
  ];
}
