// The log, the timeline and the notices show what the server holds, whenever a page comes.

import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { after, before, test } from "node:test";
import { Viewer, eventually, launch, quarrel, says, serve } from "./harness.js";
import { Studio } from "./studio.js";

const DRILL = "scenarios/drill.toml";

let browser;
before(async () => (browser = await launch()));
after(() => browser?.close());

/** Ada's zap is a shot that kills on tick 5, and a third guard keeps the match going. */
async function deadly(studio) {
  await studio.edit("rules.toml", "add = 5", "add = 48");
  await studio.edit(
    "rules.toml",
    "[ability.zap]",
    '[ability.zap]\ndelivery = { type = "projectile", speed = 1.5 }',
  );
  await studio.edit(
    DRILL,
    "unit = [",
    'unit = [{ name = "cy", type = "guard", team = "blue", at = [0, 6] },',
  );
  await studio.edit(DRILL, "ticks = 100", "ticks = 400");
}

test("after F5, an early death is found and jumped to, and its hit is explained", async (t) => {
  const studio = await Studio.open(t, browser, { prepare: deadly, flags: ["--speed", "1000"] });
  const { page, viewer } = studio;
  await studio.press("Start");
  await viewer.isAt(400);
  await page.reload();
  await page.getByLabel("Filter the events").fill("dies");
  await page.locator(".event[data-event=died]").click();
  await viewer.isAt(5);
  await eventually(async () => {
    await viewer.click([6, 2]);
    return page.locator("#why h3").count();
  }, 1);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    studio.press("Save replay"),
  ]);
  const { why } = JSON.parse(quarrel("why", await download.path(), "--tick", "5", "--json"));
  await says(page.locator("#why ol"), /wand/);
  assert.equal(await page.locator("#why li").count(), why.length);

  await studio.edit("rules.toml", "add = 48", "add = 1");
  await says(page.locator(".notice[data-event=unused]"), /has ended.*48 -> 1/);
  await studio.press("Play again with them");
  await eventually(() => page.locator(".notice").count(), 0);
});

test("faults and mistakes stay through F5, and go once they are mended", async (t) => {
  const prepare = async (studio) => {
    await mkdir(studio.path("scripts"));
    await writeFile(
      studio.path("scripts/mind.lua"),
      "return { think = function() error('oh') end }",
    );
    await studio.edit("rules.toml", "[unit.guard]", '[unit.guard]\nbrain = "mind.think"');
  };
  const studio = await Studio.open(t, browser, { prepare });
  const { page } = studio;
  const notice = (kind) => page.locator(`.notice[data-event=${kind}]`);
  await studio.step(2);
  await studio.edit(DRILL, "ticks", "tocks");
  await notice("reload_failed").waitFor();
  await page.reload();
  await says(notice("fault"), /mind\.lua:1.*4 times, on ticks 1 to 2/s);
  await studio.press("Reload");
  await studio.press("Play on from here");
  await says(notice("reload_failed"), /tocks/);
  await studio.edit("scripts/mind.lua", "error('oh')", "");
  await studio.edit(DRILL, /tocks(.*)\[6, 3\]/s, "ticks$1[6, 4]");
  await says(notice("unused"), /\[6,3\] -> \[6,4\].*Restart with them/s);
  await eventually(() => page.locator(".notice").count(), 1);
});

test("a branch starts once, from the board on show, and its mark names each change", async (t) => {
  const studio = await Studio.open(t, browser);
  const { page, viewer } = studio;
  await studio.step(1);
  await studio.type("hp", "20");
  await studio.type("power", "0");
  await says(page.locator("[data-stat=power] .total"), "power5");
  await viewer.button("Play on from here").dblclick();
  await viewer.button("Start").waitFor();
  await eventually(() => page.getByLabel("hp", { exact: true }).inputValue(), "20");
  await page.locator(".mark").last().hover();
  await says(page.locator("#tooltip"), /hp to 20.*power to 0/s);

  await studio.step(1);
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    studio.press("Save replay"),
  ]);
  await page.locator("#home").click();
  await eventually(() => page.locator(".card.running").count(), 2);
  await page.locator("[type=file]").setInputFiles(await download.path());
  await says(page.locator("#banner .result"), /^Unfinished/);
});

test("a spectator who pauses sees the match go on, and then misses no tick", async (t) => {
  const studio = await Studio.open(t, browser);
  const guest = await Viewer.open(browser, new URL("/", studio.server.address).href);
  await studio.step(1);
  await guest.isAt(1);
  await guest.page.keyboard.press(" ");
  await says(guest.page.locator("#heading .state"), "past");
  await studio.step(5);
  await says(guest.page.locator(".clock"), /\/ 6$/);
  await guest.page.evaluate(async () => {
    const { session } = (await import("/main.js")).parts;
    globalThis.shown = new Set();
    session.on("frame", ({ tick }) => globalThis.shown.add(tick));
  });
  await guest.page.keyboard.press(" ");
  await eventually(() => guest.page.evaluate(() => [...globalThis.shown]), [2, 3, 4, 5, 6]);
  await guest.close();
});

test("a replay that is too large, and a server that has restarted, are told of in words", async (t) => {
  const studio = await Studio.open(t, browser);
  const { page } = studio;
  await studio.server.stop();
  await writeFile(studio.path("../small.toml"), "limits.upload_bytes = 10");
  const { port } = new URL(studio.server.address);
  studio.server = await serve("--config", studio.path("../small.toml"), "--port", port);
  await says(page.locator("#lobby .hint"), /^The server has restarted.*Open the new address/s);
  await page.goto(`${studio.server.address}&lobby`);
  await page.reload();
  await page.locator("[type=file]").setInputFiles(studio.path("rules.toml"));
  await says(page.locator(".notice"), /more than this server takes.*upload_bytes/s);
});
