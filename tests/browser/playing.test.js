// Orders in the shipped games: each is shown as the server holds it, or refused with a reason.

import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { fileURLToPath } from "node:url";
import { eventually, launch, says, serve } from "./harness.js";
import { Player, SCREENS } from "./player.js";

let browser, server;

before(async () => ([browser, server] = await Promise.all([launch(), serve()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

for (const [where, screen] of Object.entries(SCREENS)) {
  describe(where, () => {
    /** @type {Player} */
    let player;
    let page;
    const refusal = (expected) => says(page.locator("#refusal"), expected);
    const tasks = (...expected) => eventually(() => player.tasks(), expected);
    const isAt = (name, at) => eventually(async () => (await player.unit(name))?.at, at);

    before(async () => ({ page } = player = await Player.open(browser, server.address, screen)));
    afterEach(() => assert.deepEqual(player.complaints.splice(0), []));
    after(() => player.close());

    test("a turn's plans are checked, replaced, kept through a reload, and then played", async () => {
      await player.join("hexwar/skirmish", "red", { speed: 16 });
      await player.checkFit();
      await player.press("Start");
      await player.drag(
        [
          [2, 3],
          [2, 4],
          [3, 4],
        ],
        () => says(page.locator("#outlook"), /red_heavy is in the way/),
      );
      await refusal(/^red_light1 cannot use move: red_heavy is in the way/);
      await player.drag([
        [0, 4],
        [1, 4],
      ]);
      await refusal(/^red_hq cannot use move/);

      for (const cell of [
        [1, 4],
        [0, 3],
        [4, 4],
      ]) {
        await player.press("place");
        await player.click(cell);
      }
      await refusal(/out of range, 4 away where it reaches 1/);
      await player.press("Put it away");
      await tasks("place light tank → [0, 3] red_hq");

      await player.drag([
        [2, 3],
        [3, 3],
        [4, 3],
      ]);
      await tasks("move → [4, 3] red_light1", "place light tank → [0, 3] red_hq");
      await player.press("Stop");
      await player.drag([
        [2, 3],
        [3, 2],
        [4, 2],
      ]);
      const plans = [
        "cancel red_light1",
        "move → [4, 2] red_light1",
        "place light tank → [0, 3] red_hq",
      ];
      await tasks(...plans);

      await page.reload();
      await player.button("Leave red").waitFor();
      await tasks(...plans);
      await page.keyboard.press("Space");
      await says(page.locator("#banner"), "Turn 1: give your ordersStartEnd turn");
      await player.press("End turn");
      await says(page.locator("#banner b"), "Turn 2: give your orders");
      await isAt("red_light1", [4, 2]);
      await says(page.locator(".event[data-event=spawned]").last(), /arrives/);
      assert.equal(await page.locator(".event", { hasText: "arrives at [0, 3]" }).count(), 1);
      await tasks();
    });

    test("a group on a grid is boxed, kept, and sent through waypoints to cells of its own", async () => {
      await player.join("archery/courtyard", "red", { speed: 16 });
      await player.box([0, 2], [3, 7]);
      await player.press("New group");
      await player.click([1, 9]);
      await player.button("Selected: 1 adventurer").waitFor();
      await (player.isTouch ? player.press("Group 1") : page.keyboard.press("1"));
      await player.button("Selected: 2 adventurer").waitFor();
      await player.order([3, 4]);
      await player.order([1, 1], true);
      await eventually(async () => (await player.tasks()).length, 4);
      await player.press("Start");
      await tasks();
      await page.keyboard.press("Space");
      const cells = [(await player.unit("red_archer")).at, (await player.unit("red_knight")).at];
      assert.notDeepEqual(cells[0], cells[1]);
      assert.ok(
        cells.flat().every((along) => along <= 2),
        `${cells} are not beside 1, 1`,
      );
    });

    test("an attack that must wait says why, and looking at an ally keeps control", async () => {
      await player.join("archery/courtyard", "red_knight");
      await player.click([1, 3]);
      await says(page.locator(".subject .name"), "red_archer");
      await player.click([19, 3]);
      await refusal(
        "red_knight waits to use attack: the target is out of range, 17 away where it reaches 1.",
      );
      await player.click([1, 6]);
      await player.step();
      await isAt("red_knight", [1, 6]);
      await says(
        page.locator(".task .faint").last(),
        /^Waits: the target is out of range, \d+ away/,
      );
    });

    test("a rover is driven for as long as a key or a button is held", async () => {
      await player.join("vehicles/duel", "red");
      await player.press("Start");
      const rover = () => player.unit("red_rover");
      const moves = () => eventually(async () => (await rover()).at[0] > 20.2, true);
      if (player.isTouch) {
        const { x, y } = await player.button("Forward").boundingBox();
        await player.touch([[[x + 10, y + 10]]], moves);
      } else {
        await page.keyboard.down("w");
        await moves();
        await page.keyboard.up("w");
      }
      await eventually(async () => (await rover()).stats.throttle, 0);
      assert.equal((await rover()).at[1], 75);
      await player.press("aim");
      await player.click([(await rover()).at[0], 20]);
      await eventually(async () => ((await rover()).stats.aim + 20) % 360 < 40, true);
      await player.checkFit();
    });

    test("a spell that is used once is walked into range and cast next, and the attack goes on", async () => {
      await player.join("runes/hunt", "mage", { speed: 16 });
      await player.press("fire strike");
      await player.step();
      await player.clickUnit("hill_giant");
      await player.step();
      await player.press("Once");
      await player.press("wind bolt");
      await player.clickUnit("demon");
      await tasks("attack → hill_giant mage", "wind bolt → demon mage");
      await player.step(8);
      await tasks("attack → hill_giant mage");
      // Bolts take a chaos rune, and strikes a mind rune. It is too soon for a second cast.
      const { chaos_rune: chaos, mind_rune: mind } = (await player.unit("mage")).items;
      assert.deepEqual([chaos, mind], [15 - 1, 60]);
    });

    test("the page fits, and a restart is confirmed and counted down", async () => {
      await player.join("runes/hunt", "mage");
      await player.checkFit();
      await player.step();
      if (player.isTouch) {
        const scale = () =>
          page.evaluate(async () => (await import("/main.js")).parts.stage.camera.scale);
        const before = await scale();
        await player.touch(
          [30, 45, 60].map((gap) => [
            [195 - gap, 200],
            [195 + gap, 200],
          ]),
        );
        await eventually(async () => Math.round((10 * (await scale())) / before), 20);
        await player.press("More");
      } else {
        const { y, height } = await page.locator("#equipment").boundingBox();
        assert.ok(y + height <= (await page.locator("#timeline").boundingBox()).y + 1);
      }
      await player.press("Restart");
      await player.press("Cancel");
      await player.press("Restart");
      await player.isAt(1);
      await player.press("Start a new match");
      await says(page.locator("#banner"), /^A new match starts in \d/);
    });
  });
}

test("players get another match once all of them have asked", async (t) => {
  const scenario = fileURLToPath(new URL("yard/scenarios/drill.toml", import.meta.url));
  const own = await serve(scenario, "--seat", "red", "--seat", "blue", "--ticks", "2");
  t.after(own.stop);
  const admin = new URLSearchParams(new URL(own.address).hash.slice(1)).get("token");
  const headers = { Authorization: `Bearer ${admin}` };
  const status = async () =>
    (await (await fetch(new URL("api/matches", own.address), { headers })).json())[0];
  const { tokens } = await status();
  const [red, blue] = await Promise.all(
    Object.values(SCREENS).map((screen, index) => {
      const address = new URL(`#token=${tokens[["red", "blue"][index]]}`, own.address);
      return Player.open(browser, address.href, screen);
    }),
  );
  await red.press("Play again");
  await says(blue.page.locator("#banner"), "No winnerAsked for by redPlay again");
  assert.equal((await status()).next_match_in, undefined);
  await blue.press("Play again");
  await says(red.page.locator(".countdown"), /^A new match starts in/);
  await eventually(async () => (await status()).round, 2);
  await Promise.all([red.close(), blue.close()]);
});
