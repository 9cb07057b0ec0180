// The boxes that the workbench and the inspector are typed into.

/** @import { Child, Props } from "../panels/dom.js" */
/** @import { Bench } from "./bench.js" */
import { h } from "../panels/dom.js";

/** @type {WeakMap<HTMLInputElement, string>} What each had as it got the focus, or last sent. */
const settled = new WeakMap();

/**
 * Enter, leaving it or an arrow key sends its number. Escape takes back what was typed.
 * @param {string} label
 * @param {number} value
 * @param {(value: number) => void} send
 * @returns {Child}
 */
export function numberField(label, value, send) {
  /** @typedef {{target: HTMLInputElement, key?: string}} Typing */
  const onchange = (/** @type {Typing} */ { target }) => {
    if (target.value === settled.get(target)) return;
    if (!Number.isFinite(target.valueAsNumber)) return void (target.value = String(value));
    settled.set(target, target.value);
    send(target.valueAsNumber);
  };
  const onkeydown = (/** @type {Typing} */ { target, key }) => {
    if (key === "Escape") target.value = settled.get(target) ?? String(value);
    if (key === "Escape" || key === "Enter") target.blur();
  };
  const onfocus = (/** @type {Typing} */ { target }) => settled.set(target, target.value);
  const props = { type: "number", step: "any", "aria-label": label, value };
  return h("input.amount", { ...props, onchange, onkeydown, onfocus });
}

/** @type {(bench: Bench, name: string, label: string, props?: Props) => Child} */
export function textField(bench, name, label, props = {}) {
  const oninput = (/** @type {{target: HTMLInputElement}} */ { target }) => {
    bench.typed[name] = target.value;
  };
  const plain = { autocapitalize: "off", autocomplete: "off", spellcheck: "false" };
  const value = bench.typed[name] ?? "";
  return h("input", {
    ...plain,
    "aria-label": label,
    placeholder: label,
    value,
    oninput,
    ...props,
  });
}

/** @type {(send: () => void, ...children: Child[]) => Child} */
export function form(send, ...children) {
  const onsubmit = (/** @type {Event} */ event) => {
    event.preventDefault();
    send();
  };
  return h("form.line", { onsubmit }, children);
}
