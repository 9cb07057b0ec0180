// Commanding an army on the plane, in frontline.

import assert from "node:assert/strict";
import { after, afterEach, before, describe, test } from "node:test";
import { eventually, launch, says, serve } from "./harness.js";
import { Player, SCREENS } from "./player.js";

const away = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

let browser, server;

before(async () => ([browser, server] = await Promise.all([launch(), serve()])));
after(() => Promise.all([browser?.close(), server?.stop()]));

for (const [where, screen] of Object.entries(SCREENS)) {
  describe(where, () => {
    /** @type {Player} */
    let player;
    let page;
    const tasks = (expected) => eventually(async () => (await player.tasks()).join("; "), expected);

    before(async () => ({ page } = player = await Player.open(browser, server.address, screen)));
    afterEach(() => assert.deepEqual(player.complaints.splice(0), []));
    after(() => player.close());

    test("a boxed army is given waypoints, which outlast a reload, and is then told to hold", async () => {
      await player.join("frontline/pass", "red");
      await player.checkFit();
      await eventually(async () => (await player.paint("fog", [120, 30]))[3] > 100, true);
      assert.equal((await player.paint("fog", [45, 30]))[3], 0);

      await player.box([46, 12], [36.5, 48]);
      await player.button("Selected: 16 tank").waitFor();
      await player.press("New group");
      await player.order([52, 10]);
      await player.order([52, 50], true);
      await tasks(/^move → \[5\d, 1?\d\] 16 units; move → \[5\d, \d\d\] 16 units$/);
      await player.step();
      await page.reload();
      await tasks(/^move → \S+ \S+ \S+; move → \S+ \S+ \S+$/);
      await says(player.button("Group 1"), "1×16");

      await (player.isTouch ? player.press("attack move") : page.keyboard.press("a"));
      await player.click([100, 30]);
      await player.step();
      await tasks(/^attack move → [^;]*$/);
      await (player.isTouch ? player.press("hold") : page.keyboard.press("h"));
      await player.step();
      await tasks(/^hold \S+$/);

      const centre = async () => (await import("/main.js")).parts.stage.camera.centre;
      const { width, height } = await page.locator("#minimap").boundingBox();
      const position = { x: width / 2 + 40, y: height / 2 };
      await page.locator("#minimap")[player.isTouch ? "tap" : "click"]({ position });
      const east = 70 + 40 / Math.min(width / 140, height / 60);
      await eventually(async () => away(await page.evaluate(centre), [east, 30]) < 2, true);
    });

    test("a base is built where it fits, and a factory's queue goes to its rally point", async () => {
      await player.join("frontline/duel", "red", { speed: 16 });
      await player.press("deploy");
      await player.step();
      await player.press("build factory");
      // A finger shows the ghost while it is dragged, and places it when it is lifted.
      const aim = (position, look) =>
        player.isTouch ? player.drag([[60, 60], position], look) : player.drag([position], look);
      const ghost = (position) => async () => {
        const [red, green] = await player.paint("action", [position[0] - 2, position[1] + 1.6]);
        return red === green ? "none" : red > green ? "red" : "green";
      };
      await aim([29, 32], () => eventually(ghost([29, 32]), "red"));
      await says(page.locator("#refusal"), /red_command is in the way/);
      await page.locator(".prompt").waitFor();
      await aim([22, 44], () => eventually(ghost([22, 44]), "green"));
      await tasks("build factory → [22, 44] red_command");
      await player.step();

      await player.click([22, 44]);
      await player.button("train tank").waitFor();
      await player.order([40, 50]);
      for (const type of ["rifleman", "tank", "rifleman"]) await player.press(`train ${type}`);
      await says(player.button("train rifleman").locator(".queued"), "2");
      await player.step();
      await tasks(/^train rifleman \S+; train tank \S+; train rifleman \S+$/);
      await player.press("Cancel train tank");
      await player.step();
      await tasks(/^train rifleman \S+; train rifleman \S+$/);

      await page.keyboard.press("Space");
      const troops = async () => {
        const { units } = (await import("/main.js")).parts.orders.selection;
        const all = [...(await import("/main.js")).parts.session.units.values()];
        return all.filter(({ team, type }) => team === units[0].team && /rifleman|tank/.test(type));
      };
      const gathered = async () =>
        (await page.evaluate(troops)).map(({ type, at }) => away(at, [40, 50]) < 4 && type);
      await eventually(gathered, ["rifleman", "rifleman"]);
    });
  });
}
