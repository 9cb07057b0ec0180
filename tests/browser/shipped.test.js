// The shipped packs, started from the lobby, watched and played.

import assert from "node:assert/strict";
import { after, afterEach, before, test } from "node:test";
import { Viewer, eventually, launch, says, serve } from "./harness.js";

let browser, server, page;
/** @type {Viewer} */
let viewer;

before(async () => {
  [browser, server] = await Promise.all([launch(), serve()]);
  viewer = await Viewer.open(browser, server.address);
  page = viewer.page;
});
afterEach(() => assert.deepEqual(viewer.complaints.splice(0), []));
after(() => Promise.all([browser?.close(), server?.stop()]));

test("every pack draws its ground and its units, and plays", async (t) => {
  await says(page.locator('[data-scenario="arena/duel"] p'), /among pillars/);
  const offered = await page
    .locator("[data-scenario]")
    .evaluateAll((cards) => cards.map((card) => card.dataset.scenario));
  // One for each pack. The other hordes are too large for a debug build.
  const byPack = [...offered, "horde/melee-2k"].map((name) => [name.split("/")[0], name]);
  const scenarios = [...new Map(byPack).values()];
  assert.ok(scenarios.length >= 6, `only ${scenarios}`);
  for (const scenario of scenarios) {
    await t.test(scenario, async () => {
      await viewer.start(scenario);
      const where = await page.locator(".subject .faint").textContent();
      const cell = JSON.parse(/\[.*\]/.exec(where)[0]);
      for (const layer of ["ground", "action"]) {
        await eventually(async () => (await viewer.paint(layer, cell))[3] > 200, true);
      }
      await page.getByLabel("Speed", { exact: true }).selectOption("16");
      await viewer.button("Start").click();
      // A page that is short of time skips frames, and might miss every hit.
      await page.locator(".event[data-event=damage], #banner .result").first().waitFor();
      assert.equal(await page.locator(".notice").count(), 0);
      await page.locator("#home").click();
      const card = page.locator(".card.running", { hasText: scenario });
      await card.getByRole("button").click();
      await card.waitFor({ state: "detached" });
    });
  }
});

test("a side's fog covers what it cannot see", async () => {
  await viewer.start("arena/duel");
  const opacity = async (cell) => (await viewer.paint("fog", cell))[3];
  await page.getByLabel("Fog").selectOption("red");
  await eventually(() => page.locator("#roster .unit").count(), 1);
  await eventually(async () => (await opacity([19, 10])) > 100, true);
  assert.equal(await opacity([2, 10]), 0);
});

test("a path that is drawn in hexwar is walked once the turn is ended", async () => {
  await viewer.start("hexwar/skirmish");
  await viewer.sit("red");
  await viewer.click([2, 3]);
  await says(page.locator(".subject .name"), "red_light1");
  await page.locator(".tile[aria-disabled=false]").first().waitFor();
  await page.mouse.down();
  for (const cell of [
    [3, 3],
    [4, 3],
    [5, 2],
  ]) {
    await page.mouse.move(...(await viewer.pixel(cell)));
  }
  await page.mouse.up();
  await page.getByLabel("Speed", { exact: true }).selectOption("16");
  await viewer.button("Start").click();
  await viewer.button("End turn").click();
  await says(page.locator("#banner b"), "Turn 2: give your orders");
  await viewer.standsOn([5, 2]);
});

test("a person recruits in warband, and a brain takes its turn", async () => {
  await viewer.start("warband/duel");
  await viewer.sit("red");
  await viewer.button("Start").click();
  await viewer.button("End turn").waitFor();
  await viewer.button("recruit spearman").click();
  await viewer.click([2, 2]);
  await says(page.locator(".event[data-event=spawned]"), /spearman.* arrives at \[2, 2\]/);
  await viewer.button("End turn").click();
  await says(page.locator("#banner"), /^Round 2.*Your turn/);
  assert.ok((await page.locator(".event[data-event=spawned]").count()) > 1);
});

test("the spell grid, the style picker and the equipment panel give their orders", async () => {
  // A panel that scrolled in the middle of a drag would end it.
  await page.setViewportSize({ width: 1280, height: 1000 });
  await viewer.start("runes/hunt");
  await viewer.sit("mage");
  await viewer.button("fire strike").hover();
  await says(page.locator("#tooltip"), /needsmagic 13costs2 air rune, 3 fire rune.*max hit8/);
  await viewer.button("fire strike").click();
  await page.locator(".style", { hasText: "longrange" }).click();
  await viewer.step();
  await says(page.locator(".tile[aria-pressed=true] .label"), "fire strike");
  await says(page.locator(".style[aria-pressed=true] b"), "longrange");

  const [staff, slot] = [viewer.button("staff of fire"), page.locator("[data-slot=weapon]")];
  await staff.dragTo(page.locator(".bag"));
  await viewer.step();
  await says(slot, "weapon");
  await staff.dragTo(slot);
  await viewer.step();
  await says(slot, /staff of fire/);
});
