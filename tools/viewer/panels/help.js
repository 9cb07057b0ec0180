// The list of what the mouse and keys do.

import { button, byId, h, render } from "./dom.js";
import { title } from "./pieces.js";

const HELP = {
  Looking: [
    ["Click a unit", "Select it"],
    ["Click a hit", "Ask why"],
    ["Drag, wheel", "Pan, zoom"],
    ["+  −  0", "Zoom in, zoom out, fit the map"],
    ["Space", "Pause or play"],
    [",  .", "Step back, step forward"],
  ],
  "In a seat": [
    ["Click the ground", "Walk there"],
    ["Drag from your unit", "Draw its path"],
    ["W A S D, arrows", "Step. Hold two for a diagonal"],
    ["Click an enemy", "Attack it"],
    ["Point at an enemy", "See the chance to hit, and the damage"],
    ["1 to 9", "Pick an ability, and then click to aim it"],
    ["Right click, Esc", "Put the ability away"],
    ["Right click a unit", "Look at it, in a game of turns"],
    ["N", "Next unit"],
    ["X", "Stop"],
    ["Enter", "End the turn"],
  ],
};

export function openHelp() {
  const dialog = /** @type {HTMLDialogElement} */ (byId("help"));
  const lists = Object.entries(HELP).map(([heading, rows]) => {
    const entries = rows.map(([input, effect]) => [h("dt", {}, input), h("dd", {}, effect)]);
    return [title(heading), h("dl", {}, entries)];
  });
  render(dialog, [lists, button("Close", () => dialog.close())]);
  dialog.showModal();
}
