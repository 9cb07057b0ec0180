// The workbench, by mouse on a desk and by touch on a phone.

import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { eventually, launch, quarrel, says } from "./harness.js";
import { Studio } from "./studio.js";

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

for (const isPhone of [false, true]) {
  const where = isPhone ? "on a phone" : "on a desk";

  test(`${where}, a number is tuned, measured, kept through F5, written and undone`, async (t) => {
    const studio = await Studio.open(t, browser, { isPhone });
    const { page } = studio;
    const rules = await studio.read("rules.toml");
    const row = page.locator('[data-path="item.wand.modifiers.power.add"]');
    await studio.press(page.locator("#equipment .thing"));
    await says(row.locator(".origin"), /yard\/rules\.toml:18$/);
    // With ada's own 2, one zap now takes all 50 hp.
    await studio.type("modifiers.power.add", "48");
    await says(row.locator("[data-team=red]"), "red0%100%better");
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth));

    await page.reload();
    await says(row.locator(".was"), "was 5");
    assert.equal(await studio.read("rules.toml"), rules);
    await studio.press("Keep");
    await eventually(() => studio.read("rules.toml"), rules.replace("add = 5", "add = 48"));
    await says(page.locator(".outcome"), /^kept .*rules\.toml:18$/);
    await studio.press("Undo");
    await eventually(() => studio.read("rules.toml"), rules);
    await studio.press("Discard");
    await eventually(() => row.locator("input").inputValue(), "5");
  });

  test(`${where}, a board is edited and saved, and its play becomes a test`, async (t) => {
    const studio = await Studio.open(t, browser, { isPhone });
    const { page } = studio;
    const outcome = page.locator(".outcome");
    await studio.press("Board");
    await studio.press("Edit the start");
    await studio.press("Paint");
    await studio.press("wall");
    await studio.drag([1, 4], [3, 4]);
    await says(outcome, "painted wall");
    // A tap that comes right after a quick swipe may only stop the browser's fling.
    const isPlacing = async () => {
      await studio.press("Place");
      return page.getByText("Click where a new unit is to stand.").isVisible();
    };
    await eventually(isPlacing, true);
    await studio.drag([2, 4]);
    await says(outcome, /^(?!painted).*wall/);
    await studio.drag([7, 1]);
    await says(outcome, "placed guard_1");
    await studio.press("Move");
    await studio.drag([7, 1], [7, 2]);
    await says(outcome, "moved guard_1");
    await says(page.locator("#workbench h2").first(), "guard_1");
    await page.getByLabel("Slot hand").selectOption("wand");
    await says(outcome, "gave wand to guard_1");
    await studio.type("Name of the scenario", "walled");
    await says(outcome, /^saved/);
    const saved = await studio.read("scenarios/walled.toml");
    assert.match(saved, /\n\.###\.{5}\n/);
    assert.match(
      saved,
      /name = "guard_1", type = "guard", team = "red", at = \[7, 2\], equip = \["wand"\]/,
    );

    await studio.step(5);
    await studio.press("Test");
    await studio.type("Name of the test", "zap");
    await says(outcome, /^saved .*zap\.toml$/);
    assert.match(
      await studio.read("tests/zap.toml"),
      /"damage", tick = 4, source = "ada".*amount = 7/,
    );
    assert.match(quarrel("test", studio.path("")), /1 passed, 0 failed/);
  });
}

test("an edit in the inspector can be cancelled, stepped and undone", async (t) => {
  const studio = await Studio.open(t, browser);
  const { page } = studio;
  const [hp, most] = [
    page.getByLabel("hp", { exact: true }),
    page.locator("[data-stat=hp] .faint"),
  ];
  await hp.fill("7");
  await page.keyboard.press("Escape");
  await hp.focus();
  await page.keyboard.press("ArrowUp");
  await says(most, "/ 51");
  await page.keyboard.press("ArrowUp");
  await says(most, "/ 52");
  await page.keyboard.press("Enter");
  await studio.press("Undo");
  await says(most, "/ 51");
  await studio.press("Undo");
  await says(most, "/ 50");
  await eventually(() => studio.viewer.button("Undo").isDisabled(), true);
  assert.equal(await hp.inputValue(), "50");
});
