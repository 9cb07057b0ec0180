// A real server and a headless Chromium, and the things that a person does with them.

/** @import { Browser, Locator, Page, Route } from "playwright-core" */
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const PATIENCE_MS = 30_000;
export const QUARREL =
  process.env.QUARREL ?? fileURLToPath(new URL("../../target/debug/quarrel", import.meta.url));

/** @param {Route} route Is answered from the checkout, so that an edit needs no new binary. */
export function fromDisk(route) {
  const file = new URL(route.request().url()).pathname;
  const path = fileURLToPath(new URL(`../../tools/viewer${file}`, import.meta.url));
  return route.fulfill({ path });
}

export function launch() {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  return chromium.launch({ executablePath, args: ["--disable-gpu"] });
}

/** @type {(...args: string[]) => string} What a command prints. */
export const quarrel = (...args) =>
  execFileSync(QUARREL, args, { encoding: "utf8", stdio: "pipe" });

/**
 * Runs `quarrel serve` on a free port.
 * @param {string[]} args
 */
export async function serve(...args) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(QUARREL, ["serve", ...port, ...args]);
  const closed = once(child, "close");
  let errors = "";
  child.stderr.on("data", (text) => (errors += text));
  for await (const line of createInterface(child.stdout)) {
    const address = /admin: (\S+)/.exec(line)?.[1];
    if (address) return { address, stop: () => (child.kill(), closed) };
  }
  throw new Error(`the server did not start: ${errors}`);
}

/**
 * Waits until something has the value that it should.
 * @param {() => Promise<unknown>} read
 * @param {unknown} expected A value, or a pattern for text.
 */
export async function eventually(read, expected) {
  for (const deadline = Date.now() + PATIENCE_MS; ; await sleep(25)) {
    try {
      const check = expected instanceof RegExp ? assert.match : assert.deepEqual;
      return check(await read(), expected);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

/** @type {(locator: Locator, expected: string | RegExp) => Promise<void>} */
export const says = (locator, expected) => eventually(() => locator.textContent(), expected);

export class Viewer {
  /** @type {string[]} Errors in the console, uncaught exceptions and pop-ups. */
  complaints = [];

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("console", (line) => line.type() === "error" && this.complaints.push(line.text()));
    page.on("pageerror", (error) => this.complaints.push(error.stack));
    page.on("dialog", (dialog) => (this.complaints.push(dialog.message()), dialog.dismiss()));
  }

  /** @type {(browser: Browser, screen: object) => Promise<Page>} */
  static async newPage(browser, screen) {
    const page = await browser.newPage(screen);
    // Only a page or a worker that really came from loopback may open a socket to it.
    if (process.env.VIEWER_FROM_DISK) await page.route(/(?<!reader)\.(js|css)$/, fromDisk);
    return page;
  }

  /** @type {(browser: Browser, address: string) => Promise<Viewer>} */
  static async open(browser, address) {
    const screen = { viewport: { width: 1280, height: 800 } };
    const viewer = new Viewer(await Viewer.newPage(browser, screen));
    await viewer.page.goto(address);
    return viewer;
  }

  /** Fails if the page has complained. */
  async close() {
    await this.page.close();
    assert.deepEqual(this.complaints, []);
  }

  /** @param {string} name */
  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** @param {string} scenario It opens paused. */
  async start(scenario) {
    await this.page.locator("#home").click();
    await this.page.locator(`[data-scenario="${scenario}"]`).getByText("Play").last().click();
    await says(this.page.locator("#heading h1"), scenario);
    await this.isAt(0);
  }

  /** @param {string} seat */
  async sit(seat) {
    await this.page.getByLabel("Seat").selectOption(seat);
    await this.button(`Leave ${seat}`).waitFor();
    await this.page.locator(".tile[aria-disabled=false]").first().waitFor();
  }

  /** @param {number} tick */
  isAt(tick) {
    return says(this.page.locator(".clock output"), String(tick));
  }

  /** @param {number} ticks */
  async step(ticks = 1) {
    const from = Number(await this.page.locator(".clock output").textContent());
    for (let step = 0; step < ticks; step++) await this.page.keyboard.press(".");
    await this.isAt(from + ticks);
  }

  /** @param {[number, number]} cell Where the inspector should say that its unit is. */
  standsOn([x, y]) {
    return says(this.page.locator(".subject .faint"), new RegExp(`\\[${x}, ${y}\\]$`));
  }

  /** @type {(cell: [number, number]) => Promise<[number, number]>} Where it is on the page. */
  pixel(cell) {
    return this.page.evaluate(async (cell) => {
      const { stage, session } = (await import("/main.js")).parts;
      const [x, y] = stage.camera.screen(session.catalogue.space.place(cell));
      const { left, top } = document.getElementById("stage").getBoundingClientRect();
      return [left + x, top + y];
    }, cell);
  }

  /** @param {[number, number]} cell */
  async click(cell) {
    await this.page.mouse.click(...(await this.pixel(cell)));
  }

  /**
   * @param {"ground" | "fog" | "action"} layer
   * @param {[number, number]} cell
   * @returns {Promise<number[]>} The red, green, blue and opacity that are painted there.
   */
  async paint(layer, cell) {
    const index = ["ground", "fog", "action"].indexOf(layer);
    const read = (canvas, [x, y]) => {
      const { left, top } = canvas.getBoundingClientRect();
      return [...canvas.getContext("2d").getImageData(x - left, y - top, 1, 1).data];
    };
    return this.page
      .locator("#stage canvas")
      .nth(index)
      .evaluate(read, await this.pixel(cell));
  }
}
