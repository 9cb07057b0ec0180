// The designers' tools and a player's controls, on a copy of the pack in yard/.

import assert from "node:assert/strict";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, afterEach, before, beforeEach, test } from "node:test";
import { fileURLToPath } from "node:url";
import { Viewer, eventually, launch, quarrel, says, serve } from "./harness.js";

const HOSTILE = "<img src=x onerror=alert(1)>";

let browser, folder, server, page;
/** @type {Viewer} */
let viewer;

before(async () => (browser = await launch()));
after(() => browser?.close());

beforeEach(async () => {
  folder = await mkdtemp(join(tmpdir(), "quarrel-"));
  await cp(new URL("yard", import.meta.url), join(folder, "yard"), { recursive: true });
  server = await serve(join(folder, "yard/scenarios/drill.toml"), "--paused", "--seed", "0");
  viewer = await Viewer.open(browser, server.address);
  page = viewer.page;
  await viewer.standsOn([1, 1]);
});

afterEach(async () => {
  await viewer.close().finally(server.stop);
  await rm(folder, { recursive: true });
});

/** @type {(old: string, text: string) => Promise<void>} */
async function edit(old, text) {
  const file = join(folder, "yard/rules.toml");
  await writeFile(file, (await readFile(file, "utf8")).replace(old, text));
}

/** @param {number} tick */
async function scrub(tick) {
  await page.getByLabel("Timeline").fill(String(tick));
  await viewer.isAt(tick);
}

async function saveReplay() {
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    viewer.button("Save replay").click(),
  ]);
  return download.path();
}

const lastHit = () => page.locator(".event[data-event=damage]").first();

test("a person's orders take effect, by mouse and by keys", async () => {
  await viewer.step(4);
  await viewer.sit("blue");
  await page.keyboard.press("s");
  await viewer.step();
  await viewer.standsOn([6, 4]);

  await page.keyboard.press("2");
  await viewer.click([4, 1]);
  await viewer.step();
  await says(lastHit(), /hits ada for 2 with zap/);

  await viewer.click([8, 6]);
  await says(page.locator(".task .name"), /^walk → \[8, 6\]/);
  await viewer.step(2);
  await viewer.standsOn([8, 6]);
});

test("a player's address seats its holder, with none of an admin's tools", async () => {
  const list = async () => (await import("/match/server.js")).ask("GET", ["matches"]);
  const [{ tokens }] = await page.evaluate(list);
  const player = await Viewer.open(browser, new URL(`#token=${tokens.blue}`, server.address).href);
  await player.standsOn([6, 3]);
  await player.page.locator(".tile[aria-disabled=false]").first().waitFor();
  assert.equal(await player.page.locator("#timeline button, #inspector input").count(), 0);
  await player.page.keyboard.press("ArrowRight");
  await viewer.button("Start").click();
  await player.standsOn([7, 3]);
  await player.close();
});

test("an edited file shows up live, and a mistake shows its diagnostic", async () => {
  const strongest = async () => {
    const [red, , blue] = await viewer.paint("ground", [4, 5]);
    return red > blue ? "red" : "blue";
  };
  assert.equal(await strongest(), "blue");
  await edit('"#000080"', '"#800000"');
  await says(page.locator(".notice[data-event=reloaded]"), /floor.*#800000/);
  await eventually(strongest, "red");

  await edit("modifiers.power", "modifiers.powr");
  await says(page.locator(".notice[data-event=reload_failed]"), /rules\.toml:18.*`power`/s);
  await edit("modifiers.powr.add = 5", "modifiers.power.add = 9");
  await says(page.locator("[data-stat=power]"), /^power11.*wand item\+9$/);
  assert.equal(await page.locator(".notice[data-event=reload_failed]").count(), 0);
  assert.ok(await page.locator(".mark[data-event=reload_failed]").isVisible());
});

test("the timeline scrubs both ways, and a match plays on from the past under new rules", async () => {
  await viewer.step(5);
  await scrub(1);
  await viewer.standsOn([2, 1]);
  assert.equal(await lastHit().count(), 0);
  await scrub(4);
  await says(lastHit(), /for 7 with zap/);
  await viewer.button("Step back").click();
  await viewer.isAt(3);
  await viewer.standsOn([4, 1]);

  await edit("add = 5", "add = 8");
  await page.locator(".notice[data-event=reloaded]").waitFor();
  await viewer.button("Play on from here").click();
  await viewer.button("Start").click();
  await says(lastHit(), /for 10 with zap/);
});

test("a click on a hit tells what `quarrel why` does, and the log can be filtered", async () => {
  await viewer.step(4);
  // Its number floats about a cell above the target, and waits there.
  await eventually(async () => {
    await viewer.click([6, 2]);
    return page.locator("#why h3").count();
  }, 1);
  await says(page.locator("#why ol"), /wand.*rules\.toml:18.*7$/);
  const { why } = JSON.parse(quarrel("why", await saveReplay(), "--tick", "4", "--json"));
  assert.deepEqual(
    await page.locator("#why li").allTextContents(),
    why.map(({ text, file, line, value }) => `${text.replaceAll("`", "")}${file}:${line}${value}`),
  );

  await viewer.button("moves").click();
  await eventually(() => page.locator(".event").count(), 4);
  await page.getByLabel("Filter the events").fill("[3, 1]");
  await eventually(
    () => page.locator(".event").allTextContents(),
    ["2ada moves to [3, 1] by step"],
  );
});

test("a replay is saved, and opens from the lobby", async () => {
  await viewer.step(5);
  const file = await saveReplay();
  await page.locator("#home").click();
  await page.locator("[type=file]").setInputFiles(file);
  await says(page.locator("#heading .state"), "replay");
  await says(lastHit(), /for 7 with zap/);
});

test("a replay of simulation 1 is shown as it was played", async () => {
  const file = fileURLToPath(new URL("../formats/games/arena/v1.replay", import.meta.url));
  const moves = quarrel("replay", file, "--event=moved", "--unit=ash", "--json").trim().split("\n");
  await page.locator("#home").click();
  await page.locator("[type=file]").setInputFiles(file);
  await says(page.locator("#heading .state"), "replay");
  for (const { tick, to } of moves.map((line) => JSON.parse(line))) {
    await scrub(tick);
    await viewer.standsOn(to);
  }
});

test("names and descriptions stay text", async () => {
  await viewer.step(4);
  await viewer.click([6, 3]);
  await says(page.locator(".subject .name"), HOSTILE);
  await lastHit().click();
  await says(page.locator("#why h3"), `ada hits ${HOSTILE} for 7 with zap`);
  await says(page.locator("#inspector > p"), "<script>document.title = 'run'</script>");
  await says(page.locator(".about"), /^<b>One<\/b>/);
  assert.equal(await page.locator("main :is(img, script), #heading b").count(), 0);
});
