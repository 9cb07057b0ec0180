// A question that comes before something that cannot be undone.

import { button, byId, h, render } from "./dom.js";

/**
 * @param {string} question
 * @param {string} deed The label of the button that agrees.
 * @returns {Promise<boolean>}
 */
export function confirmed(question, deed) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("confirm"));
  const answers = [
    button("Cancel", () => dialog.close()),
    button(deed, () => dialog.close("yes"), { class: "primary" }),
  ];
  render(dialog, [h("p", {}, question), h("div.chips", {}, answers)]);
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
