// The list of what the mouse and keys do.

import { button, byId, h, render } from "./dom.js";
import { title } from "./pieces.js";

const HELP = {
  Looking: [
    ["Click a unit", "Look at it. In a seat, hold Alt for an enemy"],
    ["Click a hit", "Ask why"],
    ["Drag, wheel", "Pan, zoom. With an army, drag with the right button"],
    ["Click the minimap", "Look there"],
    ["+  −  0", "Zoom in, zoom out, fit the map"],
    ["Space", "Pause or play"],
    [",  .", "Step back, step forward"],
  ],
  "In a seat": [
    ["Click the ground", "Go there, or set a building’s rally point"],
    ["Click an enemy", "Attack it"],
    ["Point at an enemy", "See the chance to hit, and the damage"],
    ["Drag from your unit", "Draw its path, on a grid"],
    ["W A S D, arrows", "Step, or drive a vehicle"],
    ["1 to 9", "Pick an ability, and then click to aim it"],
    ["Right click, Esc", "Put the ability away"],
    ["N", "Next unit"],
    ["X", "Stop"],
    ["Enter", "End the turn"],
  ],
  "With an army": [
    ["Drag", "Select the units in a box. Shift adds them"],
    ["Double click, Ctrl+A", "Select all of that type, or all that can move"],
    ["Ctrl+1 to 9", "Make a control group. Its digit then selects it"],
    ["Right click", "Move, attack or board, on the minimap too"],
    ["Shift+click", "Add a waypoint"],
    ["A  S  H", "Attack-move, stop, hold"],
  ],
  "By touch": [
    ["Tap", "As a click"],
    ["Drag, pinch", "Pan, zoom"],
    ["Hold", "Look at a unit, or see the odds"],
    ["Hold, then drag", "Select the units in a box"],
    ["Queue", "As if Shift were held"],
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
