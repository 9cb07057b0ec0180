// How smoothly the viewer draws a running match, beside the least that a canvas could do with as
// many units: clear itself, and fill a moving circle for each.
// The rows are 2,000 shapes, 2,000 animated sprites, and the melee of 200,000 from afar and close by.
//
//   npm ci --prefix tests/browser
//   QUARREL=target/release/quarrel node tools/bench/viewer.js [SECONDS]

/** @import { Page } from "playwright-core" */
import { copyFileSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Viewer, eventually, launch, serve } from "../../tests/browser/harness.js";

/** Otherwise half of them would be dead by the end. */
const TOUGH = ["--set", "unit.brawler.stats.hp=100"];
const SECONDS = Number(process.argv[2] ?? 5);
const SHEET = new URL("../../content/warband/art/spearman.svg", import.meta.url);
const COSTUME = `
[[patch]]
target = "unit.brawler"
[patch.set.look.sprite]
file = "sheet.svg"
grid = [80, 80]
flips = true
tint = true
scale = 2
animations.idle.frames = [0, 1]
animations.moving.frames = [2, 3]
animations.attacking.frames = [4, 5, 6]
animations.hurt.frames = [7]
animations.dying.frames = [8, 9]`;

/**
 * Runs in the page.
 * @param {number} seconds
 * @returns {Promise<number[]>} The milliseconds between one frame and the next.
 */
async function frameGaps(seconds) {
  const gaps = [];
  const start = await new Promise(requestAnimationFrame);
  for (let last = start; last < start + 1000 * seconds;) {
    const now = await new Promise(requestAnimationFrame);
    gaps.push(now - last);
    last = now;
  }
  return gaps.sort((a, b) => a - b);
}

/** @param {{units: number, width: number, height: number}} picture Runs in the page. */
function drawCircles({ units, width, height }) {
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const ctx = document.body.appendChild(canvas).getContext("2d");
  requestAnimationFrame(function paint(now) {
    ctx.clearRect(0, 0, width, height);
    for (let unit = 0; unit < units; unit++) {
      ctx.fillStyle = unit % 2 ? "red" : "blue";
      ctx.beginPath();
      ctx.arc((unit * 37 + now / 50) % width, (unit * 11) % height, 4, 0, 2 * Math.PI);
      ctx.fill();
    }
    requestAnimationFrame(paint);
  });
}

/** @param {Page} page */
async function measure(page) {
  const devtools = await page.context().newCDPSession(page);
  // The thread's own clock leaves out the time that other programs take from it.
  await devtools.send("Performance.enable", { timeDomain: "threadTicks" });
  const busy = async () => {
    const { metrics } = await devtools.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
  };
  const before = await busy();
  const gaps = await page.evaluate(frameGaps, SECONDS);
  const round = (/** @type {number} */ value) => Math.round(value * 10) / 10;
  return {
    "frames a second": round(gaps.length / SECONDS),
    "median gap, ms": round(gaps[gaps.length >> 1]),
    "95th percentile, ms": round(gaps[Math.floor(gaps.length * 0.95)]),
    "CPU a frame, ms": round(((await busy()) - before) / gaps.length),
  };
}

/** Runs in the page. */
async function state() {
  const { session, stage } = (await import("/main.js")).parts;
  const { tick, view, crowd } = session.frame;
  const { width, height } = stage.camera;
  const units = crowd?.teams.reduce((sum, team) => sum + team.units, 0) ?? view.units.length;
  return {
    tick,
    units,
    sent: view.units.length,
    isAnimated: stage.scene.isAnimated,
    width,
    height,
  };
}

/** Runs in the page. */
async function zoomIn() {
  const { stage } = (await import("/main.js")).parts;
  stage.zoom(16 / stage.camera.scale);
}

/**
 * @param {string[]} args Of `quarrel serve`.
 * @param {(page: Page) => Promise<void>} [prepare]
 */
async function watch(args, prepare) {
  const server = await serve(...args, "--paused");
  try {
    const viewer = await Viewer.open(browser, server.address);
    const { page } = viewer;
    await viewer.isAt(0);
    await prepare?.(page);
    await viewer.button("Start").click();
    await eventually(async () => (await page.evaluate(state)).tick > 0, true);
    const before = await page.evaluate(state);
    const figures = await measure(page);
    const { tick, units, sent, width, height } = await page.evaluate(state);
    await viewer.close();
    picture ??= { units, width, height };
    return { units, sent, "ticks a second": (tick - before.tick) / SECONDS, ...figures };
  } finally {
    await server.stop();
  }
}

const [browser, mod] = [await launch(), mkdtempSync(join(tmpdir(), "sprites-"))];
/** That of the first row, for the bare circles. */
let picture;
try {
  writeFileSync(join(mod, "pack.toml"), 'name = "sprites"\nversion = "1.0.0"\ndepends = ["horde"]');
  writeFileSync(join(mod, "looks.toml"), COSTUME);
  copyFileSync(SHEET, join(mod, "sheet.svg"));
  const rows = {
    shapes: await watch(["horde/melee-2k", ...TOUGH]),
    sprites: await watch(["horde/melee-2k", ...TOUGH, "--pack", mod], (page) =>
      eventually(async () => (await page.evaluate(state)).isAnimated, true),
    ),
    "melee-200k, afar": await watch(["horde/melee-200k"]),
    "melee-200k, close": await watch(["horde/melee-200k"], async (page) => {
      await page.evaluate(zoomIn);
      await eventually(async () => (await page.evaluate(state)).sent > 100, true);
    }),
  };
  const bare = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await bare.evaluate(drawCircles, picture);
  console.table({ ...rows, "bare circles": { units: picture.units, ...(await measure(bare)) } });
} finally {
  await browser.close();
  rmSync(mod, { recursive: true });
}
