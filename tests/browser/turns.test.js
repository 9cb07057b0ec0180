// Two people who take turns in fog, on the pack in fort/.

import assert from "node:assert/strict";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Viewer, eventually, launch, says, serve } from "./harness.js";

const SCENARIO = fileURLToPath(new URL("fort/scenarios/gate.toml", import.meta.url));

let browser, server;
/** @type {Viewer} */
let red, blue;

before(async () => (browser = await launch()));
after(() => browser?.close());

beforeEach(async () => {
  server = await serve(SCENARIO, "--seat", "red", "--seat", "blue", "--seed", "0");
  const admin = new URLSearchParams(new URL(server.address).hash.slice(1)).get("token");
  const headers = { Authorization: `Bearer ${admin}` };
  const listed = await fetch(new URL("api/matches", server.address), { headers });
  const [{ tokens }] = await listed.json();
  const join = (seat) =>
    Viewer.open(browser, new URL(`#token=${tokens[seat]}`, server.address).href);
  [red, blue] = [await join("red"), await join("blue")];
  await says(red.page.locator("#banner"), "Round 1 of 9Your turnEnd turn");
});

afterEach(() => Promise.all([red.close(), blue.close()]).finally(server.stop));

/** @type {(viewer: Viewer, cell: [number, number], expected: RegExp) => Promise<void>} */
async function pointsAt(viewer, cell, expected) {
  await viewer.page.mouse.move(...(await viewer.pixel(cell)));
  await says(viewer.page.locator("#outlook"), expected);
}

test("a person sees costs and odds, walks, attacks, and hands the turn over", async () => {
  await says(blue.page.locator("#banner"), "Round 1 of 9red’s turn");
  await pointsAt(red, [2, 1], /mud · 2 to get there/);
  await pointsAt(red, [3, 1], /stab on bo100%6 damage.*floor · \d to get there/);
  await eventually(async () => (await red.paint("action", [0, 0]))[3] > 0, true);
  assert.equal((await red.paint("action", [6, 0]))[3], 0, "it is too far");
  await pointsAt(red, [4, 1], /stabout of reach.*shoot70%4 damage/);

  await red.click([3, 1]);
  await red.standsOn([3, 1]);
  await pointsAt(red, [4, 1], /stab100%6 damage/);
  await red.click([4, 1]);
  await red.page.getByRole("menuitem", { name: "stab" }).click();
  await says(blue.page.locator("[data-stat=hp]"), "hp14/ 20");
  await says(red.button("stab").locator(".wait"), "2t");
  assert.equal(await red.page.locator("[data-stat=tally]").count(), 0, "it is hidden");

  await red.page.keyboard.press("Enter");
  await says(red.page.locator("#banner"), "Round 1 of 9blue’s turn");
  await blue.button("End turn").click();
  await says(red.page.locator("#banner"), "Round 2 of 9Your turnEnd turn");
  await says(red.button("stab").locator(".wait"), "1t");
  assert.equal(await red.page.locator(".event[data-event=refused]").count(), 0);
});

test("recruiting spends the team's gold, which only that team reads, and an ally is no target", async () => {
  const gold = (viewer) => viewer.page.locator("[data-team-stat=gold]").allTextContents();
  await red.button("hire").click();
  await says(red.page.locator(".prompt"), /It costs 40 gold/);
  await red.click([1, 2]);
  await eventually(async () => (await gold(red))[0], "gold 60");
  assert.deepEqual(await gold(blue), ["gold 0"]);
  assert.deepEqual(await red.page.locator("#roster h2").allTextContents(), [
    "red · your side2",
    "green · ally1",
    "blue1",
  ]);
  await red.click([0, 4]);
  await says(red.page.locator(".subject .name"), "cy");
});

test("a cell that changes is drawn anew, and stays as it was for a team that does not see it", async () => {
  const isAsh = async (viewer, cell) => {
    const [ownRed, , ownBlue] = await viewer.paint("ground", cell);
    return ownRed > 2 * ownBlue;
  };
  await red.button("burn").click();
  await red.click([2, 1]);
  await eventually(() => isAsh(red, [2, 1]), true);
  await eventually(() => isAsh(blue, [2, 1]), true);

  await red.page.keyboard.press("Enter");
  await blue.button("End turn").waitFor();
  await blue.click([12, 3]);
  await says(blue.page.locator(".subject .name"), "ogg");
  await blue.button("burn").click();
  await blue.click([13, 0]);
  await eventually(() => isAsh(blue, [13, 0]), true);
  await blue.page.keyboard.press("Enter");
  await says(red.page.locator("#banner"), /Round 2/);
  assert.equal(await isAsh(red, [13, 0]), false);
});

test("what fog cuts from an event is left unsaid", async () => {
  await red.page.keyboard.press("Enter");
  await blue.button("End turn").waitFor();
  await blue.click([12, 3]);
  await blue.button("hurl").click();
  await blue.click([1, 1]);
  await says(red.page.locator(".event[data-event=damage]"), /^\d+ada is hurt for 3/);
  await blue.click([4, 1]);
  await blue.button("stab").waitFor();
  await blue.click([7, 1]);
  await blue.standsOn([7, 1]);
  await eventually(() => red.page.locator("#roster .unit").count(), 2);
  await blue.page.keyboard.press("Enter");
  await red.button("End turn").click();
  await says(blue.page.locator("#banner"), /Round 2 of 9Your turn/);
  // It comes back into sight, from a cell that red is not told.
  await blue.click([6, 1]);
  await eventually(() => red.page.locator("#roster .unit").count(), 3);
  for (const group of ["orders", "moves", "other"]) await red.button(group).click();
  await says(red.page.locator(".events"), /bo moves to \[6, 1\].*Round 2.*spent: ability hurl/);
  assert.doesNotMatch(await red.page.locator(".events").textContent(), /null|undefined|ogg/);
});
