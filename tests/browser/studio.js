// A copy of the pack in yard/ on a server of its own, for tests that change its files.

import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Viewer, fromDisk, serve } from "./harness.js";

export class Studio {
  /**
   * Opens it as an admin, paused. It is all cleared away as the test ends.
   * @param {import("node:test").TestContext} test
   * @param {import("playwright-core").Browser} browser
   * @param {{isPhone?: boolean, flags?: string[], prepare?: (studio: Studio) => Promise<unknown>}} how
   */
  static async open(test, browser, { isPhone = false, flags = [], prepare } = {}) {
    const studio = new Studio();
    studio.folder = await mkdtemp(join(tmpdir(), "quarrel-"));
    await cp(new URL("yard", import.meta.url), studio.path(""), { recursive: true });
    await prepare?.(studio);
    studio.server = await serve(studio.path("scenarios/drill.toml"), "--paused", ...flags);
    test.after(async () => {
      // A browser logs each request that is refused.
      studio.viewer.complaints = studio.viewer.complaints.filter(
        (text) => !/Failed to load resource|WebSocket/.test(text),
      );
      await studio.viewer.close().finally(studio.server.stop);
      await rm(studio.folder, { recursive: true });
    });
    const viewport = { width: isPhone ? 390 : 1280, height: 720 };
    studio.viewer = new Viewer(await browser.newPage({ viewport, hasTouch: isPhone }));
    [studio.page, studio.isPhone] = [studio.viewer.page, isPhone];
    if (process.env.VIEWER_FROM_DISK) await studio.page.route(/(?<!reader)\.(js|css)$/, fromDisk);
    await studio.page.goto(studio.server.address);
    await studio.viewer.button("Tune").waitFor();
    return studio;
  }

  path(file) {
    return join(this.folder, "yard", file);
  }

  read(file) {
    return readFile(this.path(file), "utf8");
  }

  async edit(file, old, text) {
    await writeFile(this.path(file), (await this.read(file)).replace(old, text));
  }

  /** Presses a button, by finger or by mouse. */
  press(which) {
    const button = typeof which === "string" ? this.viewer.button(which) : which;
    return this.isPhone ? button.tap() : button.click();
  }

  async type(label, text) {
    await this.page.getByLabel(label, { exact: true }).fill(text);
    await this.page.keyboard.press("Enter");
  }

  /** Presses the first cell, and lets go on the last. */
  async drag(...cells) {
    const pixels = await Promise.all(cells.map((cell) => this.viewer.pixel(cell)));
    const { mouse } = this.page;
    if (!this.isPhone) {
      await mouse.move(...pixels[0]);
      await mouse.down();
      await mouse.move(...pixels.at(-1));
      return mouse.up();
    }
    const device = await this.page.context().newCDPSession(this.page);
    for (const [index, [x, y]] of pixels.entries()) {
      const type = index === 0 ? "touchStart" : "touchMove";
      await device.send("Input.dispatchTouchEvent", { type, touchPoints: [{ x, y }] });
    }
    await device.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
  }

  /** Has the server play this many more ticks. */
  async step(ticks) {
    await this.page.evaluate(() => document.activeElement?.blur());
    await this.viewer.step(ticks);
  }
}
