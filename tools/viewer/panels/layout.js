// The little of the page's layout that its styles cannot do alone.

/** @import { Session } from "../match/session.js" */
import { byId } from "./dom.js";

/** @param {Session} session */
export function bindLayout(session) {
  // The bar grows to hold the most that it has had to, so that the stage does not move with the selection.
  const bar = byId("bar");
  const relax = () => bar.style.removeProperty("--tallest");
  new ResizeObserver(() => {
    requestAnimationFrame(() => bar.style.setProperty("--tallest", `${bar.offsetHeight}px`));
  }).observe(bar);
  session.on("hello", relax);
  addEventListener("resize", relax);

  const more = byId("more");
  const isOpen = () => more.getAttribute("aria-expanded") === "true";
  more.onclick = () => more.setAttribute("aria-expanded", String(!isOpen()));
}
