// Sprites, sounds and translations, in a pack that is written here and edited while it plays.

import assert from "node:assert/strict";
import { copyFileSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, before, test } from "node:test";
import { Viewer, eventually, launch, says, serve } from "./harness.js";
import { Player, SCREENS } from "./player.js";

const COLOURS = { idle: [0, 255, 0], raised: [0, 0, 255], striking: [255, 255, 0] };
const TILE = [255, 0, 255];
const SCRIPT = '<script>alert("a picture ran its script")</script>';

/** @param {number[][]} colours A sheet with a square of each. */
function sheet(...colours) {
  const squares = colours.map((rgb, at) => `<path d="M${8 * at} 0h8v8h-8z" fill="rgb(${rgb})"/>`);
  const size = `viewBox="0 0 ${8 * colours.length} 8"`;
  return `<svg xmlns="http://www.w3.org/2000/svg" ${size}>${SCRIPT}${squares.join("")}</svg>`;
}

const FILES = {
  "pack.toml": 'name = "ring"\nversion = "1.0.0"',
  "rules.toml": `
    rules.ticks = 1000
    translation.de.ability.jab.display_name = "Stoß"
    [unit.boxer]
    stats.hp = 100
    abilities = ["jab", "hook"]
    look.sprite = { file = "boxer.svg", grid = [8, 8], animations.attacking = { frames = [1, 2], hit = 1, fps = 0.05 } }
    [unit.bag]
    stats.hp = 100
    [ability.jab]
    display_name = "<b>Jab</b>"
    reach.range = 4
    effects.hit = { type = "damage", amount = 1 }
    sounds.damage = "thud.WAV"
    [ability.hook]
    windup = 2
    reach.range = 4
    effects.hit = { type = "damage", amount = 1 }`,
  "boxer.svg": sheet(...Object.values(COLOURS)),
  "maps/tiles.svg": sheet([9, 9, 9], TILE),
  "maps/ring.tmx": `
    <map version="1.10" orientation="orthogonal" width="5" height="1" tilewidth="8" tileheight="8">
    <tileset firstgid="1" name="t" tilewidth="8" tileheight="8"><image source="tiles.svg"/></tileset>
    <layer width="5" height="1"><data encoding="csv">1,1,2,1,1</data></layer></map>`,
  "scenarios/bout.toml": `
    map = "ring"
    unit = [
      { name = "ada", type = "boxer", team = "red", at = [0, 0] },
      { name = "bag", type = "bag", team = "blue", at = [4, 0] },
    ]
    order = [
      { tick = 1, unit = "ada", use = "hook", target = "bag" },
      { tick = 5, unit = "ada", use = "jab", target = "bag", repeat = true },
    ]`,
};

const pack = mkdtempSync(join(tmpdir(), "ring-"));
let browser, server, viewer;

function save(path, text) {
  mkdirSync(dirname(join(pack, path)), { recursive: true });
  writeFileSync(join(pack, path), text);
}

const shows = (layer, cell, colour) =>
  eventually(() => viewer.paint(layer, cell), [...colour, 255]);

/** @type {(body: (parts: object) => unknown) => Promise<any>} Runs it in the page. */
const inPage = (body) =>
  viewer.page.evaluate(`import("/main.js").then((it) => (${body})(it.parts))`);

before(async () => {
  for (const [path, text] of Object.entries(FILES)) save(path, text);
  copyFileSync(new URL("../../docs/sounds/chime.wav", import.meta.url), join(pack, "thud.WAV"));
  browser = await launch();
  server = await serve(join(pack, "scenarios/bout.toml"), "--paused");
  viewer = await Player.open(browser, server.address, SCREENS["at a desk"]);
  await viewer.isAt(0);
});

after(async () => {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(pack, { recursive: true });
  assert.deepEqual(viewer.complaints, []);
});

test("a sprite and a tileset are drawn, and a saved picture takes the sprite's place", async () => {
  await shows("action", [0, 0], COLOURS.idle);
  await shows("ground", [2, 0], TILE);
  save("boxer.svg", sheet([0, 255, 255], COLOURS.raised, COLOURS.striking));
  await shows("action", [0, 0], [0, 255, 255]);
});

test("the frame that strikes comes on the tick of the hit, and not before", async () => {
  const hp = () => inPage(({ session }) => session.units.get("bag").stats.hp);
  await viewer.step(2);
  await shows("action", [0, 0], COLOURS.raised);
  assert.equal(await hp(), 100);
  await viewer.step();
  await shows("action", [0, 0], COLOURS.striking);
  assert.equal(await hp(), 99);
});

test("a hit sounds from its side of the screen, unless the page is muted", async () => {
  await viewer.page.evaluate(() => {
    const [{ start }, Panner] = [AudioBufferSourceNode.prototype, StereoPannerNode];
    Object.assign(window, { played: 0, pans: [] });
    AudioBufferSourceNode.prototype.start = function (when) {
      window.played += 1;
      start.call(this, when);
    };
    window.StereoPannerNode = function (context, options) {
      window.pans.push(options.pan);
      return new Panner(context, options);
    };
  });
  const played = () => viewer.page.evaluate(() => window.played);
  await viewer.step(2);
  assert.equal(await played(), 1);
  assert.ok((await viewer.page.evaluate(() => window.pans[0])) > 0.3);
  await viewer.button("Mute").click();
  await viewer.step(3);
  assert.equal(await played(), 1);
  await viewer.button("Unmute").click();
});

test("of many sounds at once only a few are played, and none from far away", async () => {
  const counts = await inPage(({ stage: { speaker }, session: { catalogue } }) => {
    const clip = catalogue.art("ability", "jab").sounds.damage;
    return [500, 2].map((x) => {
      const before = window.played;
      const noises = Array.from({ length: 100 }, (_, at) => 1000 + 100 * at).map((delay) => ({
        clip,
        place: [x, 0],
        delay,
      }));
      speaker.play(catalogue, noises);
      return window.played - before;
    });
  });
  // The sound of the last test may not have ended.
  assert.ok(counts[0] === 0 && [3, 4].includes(counts[1]), String(counts));
});

test("a display name is text, and follows the chosen language", async () => {
  const label = viewer.page.locator(".tile .label").first();
  await says(label, "<b>Jab</b>");
  await viewer.page.getByLabel("Language").selectOption("de");
  await says(label, "Stoß");
});

test("a phone has the pictures too, and stays muted when the page is opened again", async () => {
  const phone = await Player.open(browser, server.address, SCREENS["on a phone"]);
  await eventually(() => phone.paint("ground", [2, 0]), [...TILE, 255]);
  await phone.press(phone.page.locator("#more"));
  await phone.press("Mute");
  await phone.page.reload();
  await phone.press(phone.page.locator("#more"));
  await phone.button("Unmute").waitFor();
  await phone.close();
});

test("an SVG runs no script when its address is opened", async () => {
  const hash = await inPage(({ session }) => session.catalogue.content.art.files[0].hash);
  const address = new URL(`/api/matches/main/assets/${hash}`, server.address).href;
  const other = await Viewer.open(browser, address);
  assert.equal(await other.page.locator("svg script").count(), 1);
  assert.deepEqual(
    other.complaints.filter((text) => !/sandboxed|Content Security Policy/.test(text)),
    [],
  );
  await other.page.close();
});
