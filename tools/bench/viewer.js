// How smoothly the viewer draws a running match, beside the least that a canvas could do with as
// many units: clear itself, and fill a moving circle for each.
//
//   npm ci --prefix tests/browser
//   QUARREL=target/release/quarrel node tools/bench/viewer.js

/** @import { Page } from "playwright-core" */
import { Viewer, launch, serve } from "../../tests/browser/harness.js";

const SCENARIO = "horde/melee-2k";
/** Otherwise half of them would be dead by the end. */
const TOUGH = ["--set", "unit.brawler.stats.hp=100"];
const SECONDS = 5;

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

const [browser, server] = await Promise.all([launch(), serve(SCENARIO, "--paused", ...TOUGH)]);
try {
  const viewer = await Viewer.open(browser, server.address);
  const { page } = viewer;
  const count = async () => {
    const teams = await page.locator("#roster h2 .faint").allTextContents();
    return teams.reduce((sum, text) => sum + Number(text), 0);
  };
  await viewer.isAt(0);
  const [units, { width, height }] = [await count(), await page.locator("#stage").boundingBox()];
  await viewer.button("Start").click();
  const own = await measure(page);
  const [left, clock] = [await count(), await page.locator(".clock").textContent()];
  console.log(`${SCENARIO}: ${units} units at first, and ${left} at ${clock}`);
  await viewer.close();
  await server.stop();

  const bare = await browser.newPage({ viewport: page.viewportSize() });
  await bare.evaluate(drawCircles, { units, width, height });
  console.table({ viewer: own, "bare circles": await measure(bare) });
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
