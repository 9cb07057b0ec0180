// The tooltip of whatever is under the pointer or has the focus, and the context menu.

/** @import { Child } from "./dom.js" */
import { clamp } from "../draw/space.js";
import { button, byId, propsOf, render } from "./dom.js";

const GAP = 8;
const [tooltip, menu] = [byId("tooltip"), byId("menu")];

/** @type {Element | null} */
let subject = null;

/** @param {EventTarget | null} target */
function pointAt(target) {
  subject = target instanceof Element ? target : null;
  while (subject && !propsOf(subject).tip) subject = subject.parentElement;
  refreshTooltip();
}

export function refreshTooltip() {
  const tip = subject?.isConnected && !isMenuOpen() && propsOf(subject).tip;
  tooltip.hidden = !tip;
  if (!subject || !tip) return;
  render(tooltip, tip());
  const own = subject.getBoundingClientRect();
  const side = subject.closest("aside")?.getBoundingClientRect();
  if (!side || side.width > innerWidth / 2)
    moveTo(tooltip, own.left, own.top - tooltip.offsetHeight - GAP);
  else if (side.left < GAP) moveTo(tooltip, side.right + GAP, own.top);
  else moveTo(tooltip, side.left - tooltip.offsetWidth - GAP, own.top);
}

/**
 * @param {MouseEvent} event
 * @param {[Child, () => void][]} entries
 */
export function openMenu(event, entries) {
  event.preventDefault();
  const buttons = entries.map(([label, act]) => button(label, act, { role: "menuitem" }));
  render(menu, buttons);
  menu.showPopover();
  moveTo(menu, event.clientX, event.clientY);
  menu.querySelector("button")?.focus();
  refreshTooltip();
}

export const isMenuOpen = () => menu.matches(":popover-open");

export const closeMenu = () => menu.hidePopover();

/** @type {(element: HTMLElement, left: number, top: number) => void} It stays on the screen. */
function moveTo(element, left, top) {
  element.style.left = `${clamp(left, GAP, innerWidth - element.offsetWidth - GAP)}px`;
  element.style.top = `${clamp(top, GAP, innerHeight - element.offsetHeight - GAP)}px`;
}

addEventListener("pointerover", ({ target }) => pointAt(target));
// A finger shows one for as long as it is down.
addEventListener("pointerout", ({ pointerType }) => pointerType === "touch" && pointAt(null));
addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.matches(":focus-visible")) pointAt(target);
});
addEventListener("dragstart", () => pointAt(null));
addEventListener("click", closeMenu);
