// Getting to the page at all: by the browser that `quarrel play` opens, and in one that is not Chromium.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { openInFirefox } from "./firefox.js";
import { QUARREL, eventually, serve } from "./harness.js";

test("`quarrel play` hands the admin's address to the program that BROWSER names", async (t) => {
  const folder = await mkdtemp(join(tmpdir(), "quarrel-"));
  const browser = join(folder, "browser");
  await writeFile(browser, '#!/bin/sh\necho "$@" > "$0.opened"\n', { mode: 0o755 });
  const env = { ...process.env, BROWSER: browser };
  const child = spawn(QUARREL, ["play", "arena/duel", "--port", "0"], { env, stdio: "ignore" });
  const closed = once(child, "close");
  t.after(() => (child.kill(), closed.then(() => rm(folder, { recursive: true }))));

  const opened = () => readFile(`${browser}.opened`, "utf8");
  await eventually(opened, /^http:\/\/127\.0\.0\.1:\d+\/#token=\S+\n$/);
  const address = new URL(await opened());
  const token = new URLSearchParams(address.hash.slice(1)).get("token");
  const headers = { Authorization: `Bearer ${token}` };
  const [status] = await (await fetch(new URL("api/matches", address), { headers })).json();
  assert.deepEqual([status.scenario, status.tick], ["arena/duel", 0]);
  assert.ok(status.tokens, "only an admin is told the seats' tokens");
});

test("in Firefox, a match is drawn, and a person's order is carried out", async (t) => {
  const server = await serve("archery/courtyard", "--paused", "--seed", "1");
  t.after(server.stop);
  const firefox = await openInFirefox(server.address);
  t.after(firefox.close);
  const text = (selector) => () =>
    firefox.evaluate((selector) => document.querySelector(selector)?.textContent, selector);
  const look = async (cell) => {
    const { stage, session } = (await import("/main.js")).parts;
    const [x, y] = stage.camera.screen(session.catalogue.space.place(cell));
    const [ground, , action] = document.querySelectorAll("#stage canvas");
    const { left, top } = ground.getBoundingClientRect();
    const isPainted = (canvas) => canvas.getContext("2d").getImageData(x, y, 1, 1).data[3] > 200;
    return { pixel: [left + x, top + y], painted: [ground, action].map(isPainted) };
  };

  await eventually(text(".subject .name"), "red_archer");
  await firefox.evaluate(() => {
    const seats = document.querySelector("[aria-label=Seat]");
    seats.value = "red_archer";
    seats.dispatchEvent(new Event("change"));
  });
  await eventually(text(".tile[aria-disabled=false] .label"), "walk");
  await eventually(async () => (await firefox.evaluate(look, [1, 3])).painted, [true, true]);
  await firefox.click((await firefox.evaluate(look, [2, 3])).pixel);
  await eventually(text(".task .name"), "walk → [2, 3] red_archer");
  await firefox.press(".");
  await eventually(text(".subject .faint"), "adventurer · red · [2, 3]");
  assert.deepEqual(firefox.complaints, []);
});
