// A person in a seat, at a desk with a mouse or on a phone with fingers.

/** @import { Browser, Locator } from "playwright-core" */
import assert from "node:assert/strict";
import { eventually, Viewer } from "./harness.js";

/** @typedef {[number, number]} Point */

export const SCREENS = {
  "at a desk": { viewport: { width: 1280, height: 720 } },
  "on a phone": { viewport: { width: 390, height: 720 }, hasTouch: true, isMobile: true },
};

export class Player extends Viewer {
  isTouch = false;

  /** @type {(browser: Browser, address: string, screen: object) => Promise<Player>} */
  static async open(browser, address, screen) {
    const player = new Player(await Viewer.newPage(browser, screen));
    player.isTouch = "hasTouch" in screen;
    await player.page.goto(address);
    return player;
  }

  /**
   * Starts a scenario paused, in place of the last, and takes a seat.
   * @type {(scenario: string, seat: string, keys?: object) => Promise<void>}
   */
  async join(scenario, seat, keys = {}) {
    const start = async (spec) => {
      const { address, openNew, request } = await import("/match/server.js");
      const { match } = address();
      await openNew(["matches"], spec);
      // The page has let go of it by the time that this arrives.
      if (match) setTimeout(() => request("DELETE", ["matches", match]), 200);
    };
    await this.page.evaluate(start, { scenario, paused: true, seed: 1, ...keys });
    await this.sit(seat);
  }

  /** @param {string | Locator} target A button, or its name. */
  press(target) {
    const locator = typeof target === "string" ? this.button(target) : target;
    return this.isTouch ? locator.tap() : locator.click();
  }

  /** @param {Point} position */
  async click(position) {
    const pixel = await this.pixel(position);
    await (this.isTouch ? this.page.touchscreen.tap(...pixel) : this.page.mouse.click(...pixel));
  }

  /** @param {string} name A unit. One that has just moved is clicked once it is drawn in its new place. */
  async clickUnit(name) {
    const { at } = await this.unit(name);
    const drawn = async (at) => {
      const { stage, session } = (await import("/main.js")).parts;
      return stage.unitAt(stage.camera.screen(session.catalogue.space.place(at)));
    };
    await eventually(() => this.page.evaluate(drawn, at), name);
    await this.click(at);
  }

  /** @type {(position: Point, isQueued?: boolean) => Promise<void>} By the right button, or a tap. */
  async order(position, isQueued = false) {
    if (this.isTouch) {
      if (isQueued) await this.press("Queue");
      await this.click(position);
      if (isQueued) await this.press("Queue");
      return;
    }
    if (isQueued) await this.page.keyboard.down("Shift");
    await this.page.mouse.click(...(await this.pixel(position)), { button: "right" });
    await this.page.keyboard.up("Shift");
  }

  /**
   * @param {Point[]} positions
   * @param {() => Promise<unknown>} [atEnd] It is called before the button or the finger is lifted.
   */
  async drag(positions, atEnd) {
    const pixels = await Promise.all(positions.map((position) => this.pixel(position)));
    if (this.isTouch)
      return this.touch(
        pixels.map((pixel) => [pixel]),
        atEnd,
      );
    await this.page.mouse.move(...pixels[0]);
    await this.page.mouse.down();
    for (const pixel of pixels.slice(1)) await this.page.mouse.move(...pixel);
    await atEnd?.();
    await this.page.mouse.up();
  }

  /** @type {(from: Point, to: Point) => Promise<void>} */
  async box(from, to) {
    if (this.isTouch) await this.press("Box");
    await this.drag([from, to]);
  }

  /** @type {(moments: Point[][], atEnd?: () => Promise<unknown>) => Promise<void>} The pixel of each finger. */
  async touch(moments, atEnd) {
    const device = await this.page.context().newCDPSession(this.page);
    const send = (type, fingers) =>
      device.send("Input.dispatchTouchEvent", {
        type,
        touchPoints: fingers.map(([x, y], id) => ({ x, y, id })),
      });
    for (const [index, fingers] of moments.entries()) {
      await send(index === 0 ? "touchStart" : "touchMove", fingers);
    }
    await atEnd?.();
    // A finger that is lifted in full flight starts a fling, and the next tap would only stop that.
    await this.page.waitForTimeout(150);
    await send("touchEnd", []);
    await device.detach();
  }

  /** The rows of the list of orders. */
  tasks() {
    return this.page.locator(".task .name").allTextContents();
  }

  /** @param {string} name As the latest frame has it. */
  unit(name) {
    const read = async (name) => (await import("/main.js")).parts.session.units.get(name);
    return this.page.evaluate(read, name);
  }

  /** Fails if the page is wider than the screen, or a panel has been squeezed to nothing. */
  async checkFit() {
    const measure = () => {
      const all = [...document.querySelectorAll("header, #table, #bar, section, #timeline")];
      const shown = all.filter((it) => it.textContent && it.checkVisibility());
      const isBad = (it) => {
        const { left, right, height } = it.getBoundingClientRect();
        return (
          left < 0 || right > innerWidth + 1 || height < 24 || it.scrollWidth > it.clientWidth + 1
        );
      };
      return [innerWidth, shown.filter(isBad).map((it) => it.id || it.tagName)];
    };
    assert.deepEqual(await this.page.evaluate(measure), [this.page.viewportSize().width, []]);
  }
}
