// A headless Firefox, driven by WebDriver BiDi. Playwright drives only its own build of Firefox reliably.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import WebSocket from "ws";

/** @param {string} address */
export async function openInFirefox(address) {
  const profile = await mkdtemp(join(tmpdir(), "quarrel-firefox-"));
  // It needs no host but loopback, which it is given by number.
  await writeFile(join(profile, "user.js"), 'user_pref("network.dns.disabled", true);\n');
  const flags = ["--headless", "--no-remote", "--profile", profile, "--remote-debugging-port", "0"];
  const child = spawn("firefox-esr", flags, { stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  const socket = new WebSocket(`${await listeningAt(child)}/session`);
  child.stderr.resume();
  await once(socket, "open");

  /** @type {string[]} Errors in the console, and uncaught exceptions. */
  const complaints = [];
  const awaited = new Map();
  socket.on("message", (text) => {
    const { id, params, ...answer } = JSON.parse(text);
    if (params?.level === "error") complaints.push(params.text);
    awaited.get(id)?.(answer);
  });
  async function send(method, params) {
    const id = awaited.size + 1;
    socket.send(JSON.stringify({ id, method, params }));
    const { error, message, result } = await new Promise((resolve) => awaited.set(id, resolve));
    if (error) throw new Error(`${method}: ${message}`);
    return result;
  }

  await send("session.new", { capabilities: {} });
  await send("session.subscribe", { events: ["log.entryAdded"] });
  const [{ context }] = (await send("browsingContext.getTree", {})).contexts;
  await send("browsingContext.navigate", { context, url: address, wait: "complete" });
  const act = (source) => send("input.performActions", { context, actions: [source] });
  return {
    complaints,
    /** @type {(read: Function, argument?: unknown) => Promise<any>} It runs in the page. */
    async evaluate(read, argument) {
      const expression = `(async () => JSON.stringify(await (${read})(${JSON.stringify(argument)})))()`;
      const call = { expression, target: { context }, awaitPromise: true };
      const { result, exceptionDetails } = await send("script.evaluate", call);
      if (exceptionDetails) throw new Error(exceptionDetails.text);
      return JSON.parse(result.value ?? "null");
    },
    click([x, y]) {
      const presses = ["pointerDown", "pointerUp"].map((type) => ({ type, button: 0 }));
      const move = { type: "pointerMove", x: Math.round(x), y: Math.round(y) };
      return act({ type: "pointer", id: "mouse", actions: [move, ...presses] });
    },
    press(value) {
      const actions = ["keyDown", "keyUp"].map((type) => ({ type, value }));
      return act({ type: "key", id: "keyboard", actions });
    },
    async close() {
      socket.terminate();
      child.kill();
      await exited;
      await rm(profile, { recursive: true, maxRetries: 5 });
    },
  };
}

async function listeningAt(child) {
  for await (const line of createInterface(child.stderr)) {
    const address = /WebDriver BiDi listening on (\S+)/.exec(line)?.[1];
    if (address) return address;
  }
  throw new Error("Firefox did not start");
}
