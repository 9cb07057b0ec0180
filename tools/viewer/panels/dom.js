// Panels describe their elements, and this brings the page into line. Elements are kept where they
// can be, so that a click, a drag or typing survives the next tick. Text only ever becomes a text
// node or an attribute's value, never markup.

/**
 * Attributes, and: `on…` handlers; `key`, a change in which makes a new element; `made`, which is
 * called with a new element; `vars`, its CSS variables; `value`; and `tip`, its tooltip.
 * @typedef {Record<string, any>} Props
 */

/** @typedef {{tag: string, props: Props, children: Child[]}} Plan */
/** @typedef {Plan | string | number | boolean | null | undefined | Children} Child */
/** @typedef {{[index: number]: Child, length: number, flat: unknown}} Children */

const NOT_ATTRIBUTES = ["key", "made", "tip"];

/** @type {WeakMap<Node, Plan>} */
const plans = new WeakMap();

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @param {Element} element */
export const propsOf = (element) => plans.get(element)?.props ?? {};

/**
 * @param {string} tag With any classes, as in `span.faint.small`.
 * @param {Props} props
 * @param {Child[]} children
 * @returns {Plan}
 */
export function h(tag, props = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const all = [...classes, props.class].flat().filter(Boolean).join(" ");
  return { tag: name, props: { ...props, class: all || null }, children };
}

/** @type {(label: Child, onclick: (event: MouseEvent) => void, props?: Props) => Plan} */
export const button = (label, onclick, props = {}) =>
  h("button", { type: "button", onclick, ...props }, label);

/**
 * @template {string} T
 * @param {string} label
 * @param {[T, string][]} options Each value, and its text.
 * @param {string} value
 * @param {(value: T) => void} choose
 */
export function select(label, options, value, choose) {
  const onchange = (/** @type {{target: HTMLSelectElement}} */ { target }) => {
    choose(/** @type {T} */ (target.value));
    // The keys go back to the match.
    target.blur();
  };
  const choices = options.map(([own, text]) => h("option", { value: own }, text));
  return h("select", { "aria-label": label, title: label, value, onchange }, choices);
}

/**
 * @param {Element} parent
 * @param {Child} content
 */
export function render(parent, content) {
  const wanted = flatten(content);
  const nodes = [...parent.childNodes];
  for (const node of nodes.splice(wanted.length)) node.remove();
  wanted.forEach((plan, index) => {
    const node = typeof plan === "string" ? text(nodes[index], plan) : element(nodes[index], plan);
    if (!nodes[index]) parent.append(node);
    else if (node !== nodes[index]) nodes[index].replaceWith(node);
  });
}

/** @type {(child: Child) => (Plan | string)[]} What is left out keeps its place, as empty text. */
function flatten(child) {
  if (Array.isArray(child)) return child.flatMap(flatten);
  if (child == null || typeof child === "boolean") return [""];
  return [typeof child === "object" ? /** @type {Plan} */ (child) : String(child)];
}

/** @type {(node: Node | undefined, data: string) => Node} */
function text(node, data) {
  if (!(node instanceof Text)) return new Text(data);
  if (node.data !== data) node.data = data;
  return node;
}

/** @type {(node: Node | undefined, plan: Plan) => Node} */
function element(node, plan) {
  const old = node && plans.get(node);
  const isKept = old?.tag === plan.tag && old.props.key === plan.props.key;
  const own = /** @type {HTMLElement} */ (isKept ? node : document.createElement(plan.tag));
  const before = isKept ? old.props : {};
  render(own, plan.children);
  for (const name of Object.keys({ ...before, ...plan.props })) {
    const value = plan.props[name];
    if (value !== before[name] || name === "value") assign(own, name, value);
  }
  plans.set(own, plan);
  if (!isKept) plan.props.made?.(own);
  return own;
}

/** @type {(element: HTMLElement & Record<string, any>, name: string, value: any) => void} */
function assign(element, name, value) {
  if (NOT_ATTRIBUTES.includes(name)) return;
  if (name.startsWith("on")) {
    element[name] = value;
  } else if (name === "vars") {
    for (const [key, own] of Object.entries(value ?? {}))
      element.style.setProperty(`--${key}`, own);
  } else if (name === "value") {
    const isHeld = element.matches(element.type === "range" ? ":active" : ":focus");
    if (element.matches("option") || (!isHeld && element.value !== String(value))) {
      element.value = value;
    }
  } else if (name.startsWith("aria-") ? value == null : value == null || value === false) {
    element.removeAttribute(name);
  } else {
    element.setAttribute(name, value);
  }
}
