// The picture of the match: three canvases, each painted only when what it shows has changed.

/** @import { Orders } from "../input/orders.js" */
/** @import { Previews } from "../input/previews.js" */
/** @import { Playback } from "../match/playback.js" */
/** @import { Frame, Point } from "../match/protocol.js" */
/** @import { Session } from "../match/session.js" */
import { paintPlans, paintPointer } from "../command/plans.js";
import { boxOf } from "../match/kit.js";
import { Speaker } from "../sound/speaker.js";
import { paintArea } from "./areas.js";
import { isInBox } from "./boxes.js";
import { Brush } from "./brush.js";
import { Camera } from "./camera.js";
import { Viewport, cornersOf, paintCrowd } from "./crowd.js";
import { paintFog } from "./ground/fog.js";
import { paintMarkers } from "./markers.js";
import { paintCellsInReach, paintChances } from "./previews.js";
import { Scene } from "./scene.js";
import { distance } from "./space.js";
import { readiness } from "./sprites/ground.js";
import { Terrain } from "./ground/terrain.js";
import { paintUnits, radiusOf } from "./units.js";

/** How long it keeps painting after a change, which is enough for things to settle. */
const SETTLE_MS = 1500;
/** A map whose cells would have fewer pixels than this opens on its units. */
const SMALLEST_GRAIN = 9;

export class Stage {
  camera = new Camera();
  speaker = new Speaker(this.camera);
  /** @type {Scene | null} */
  scene = null;
  /** @type {((now: number) => void)[]} What keeps in step with the picture. */
  afterPaint = [];
  /** Counts the changes of the terrain. */
  terrainVersion = 0;
  /** @type {Terrain | null} */
  #terrain = null;
  #framedFor = "";
  #painted = { ground: -1, fog: "" };
  #assetsSeen = -1;
  #groundPictures = 0;
  #viewport;
  #awakeUntil = 0;
  #isScheduled = false;
  #layers;
  #session;
  #playback;
  #orders;
  #previews;

  /**
   * @param {HTMLElement} element It holds the canvases: ground, fog and action.
   * @param {Session} session
   * @param {Playback} playback
   * @param {Orders} orders
   * @param {Previews} previews
   */
  constructor(element, session, playback, orders, previews) {
    this.#layers = [...element.querySelectorAll("canvas")];
    this.#session = session;
    this.#playback = playback;
    this.#orders = orders;
    this.#previews = previews;
    this.#viewport = new Viewport(session, this.camera);
    new ResizeObserver(() => {
      this.camera.resize(element.clientWidth, element.clientHeight);
      this.wake();
    }).observe(element);
    session.on("changed", () => this.wake());
    session.on("reset", () => (this.scene = null));
    session.on("frame", (frame) => this.#show(frame));
  }

  /** Has it painted again. */
  wake() {
    this.#awakeUntil = performance.now() + SETTLE_MS;
    this.#schedule();
  }

  /** Shows the whole map. */
  fit() {
    const space = this.scene?.catalogue.space;
    if (space) this.camera.frame([space.width, space.height]);
    this.wake();
  }

  /** @param {number} factor */
  zoom(factor) {
    this.camera.zoom(factor);
    this.wake();
  }

  /** @param {string} name Brings that unit on screen, if it is not. */
  reveal(name) {
    const place = this.scene?.bodies.get(name)?.place;
    if (place && !this.camera.shows(this.camera.screen(place), -20)) this.camera.lookAt(place);
    this.wake();
  }

  /**
   * @param {Point} pixel
   * @param {number} slack However small a unit is, it is found from this many pixels away.
   * @returns {string | undefined} The unit there. One that stands on another comes first.
   */
  unitAt(pixel, slack = 6) {
    if (!this.scene) return undefined;
    const { catalogue, bodies } = this.scene;
    const { scale } = this.camera;
    const place = this.camera.place(pixel);
    let [found, best] = [/** @type {string | undefined} */ (undefined), Infinity];
    for (const { unit, place: own } of bodies.values()) {
      const away = distance(own, place);
      const box = boxOf(catalogue, unit.type);
      const isNear = away <= Math.max(0.5, slack / scale, radiusOf(catalogue, unit, scale));
      if (!isNear && !(box && isInBox(own, box, place))) continue;
      const rank = away + (catalogue.get("unit", unit.type).solid === false ? 1e3 : 0);
      if (rank < best) [found, best] = [unit.name, rank];
    }
    return found;
  }

  /** @param {Brush} brush It may have another camera, as the minimap's does. */
  paintTerrain(brush) {
    this.#terrain?.paint(brush);
  }

  /** @param {Frame} frame */
  #show(frame) {
    const session = this.#session;
    const { catalogue } = session;
    if (!catalogue) return;
    if (this.scene?.catalogue !== catalogue) {
      this.#terrain = new Terrain(catalogue);
      this.#assetsSeen = -1;
      this.#painted.ground = -1;
    }
    if (this.#terrain?.change(frame.view.terrain ?? [])) this.#painted.ground = -1;
    if (this.#painted.ground < 0) this.terrainVersion += 1;
    this.scene ??= new Scene(catalogue, (unit) => session.owns(unit), this.speaker);
    this.scene.catalogue = catalogue;
    this.scene.show(frame, performance.now(), this.#playback.tickMs);
    const subject = `${session.hello?.match} ${catalogue.content.map.size}`;
    if (subject !== this.#framedFor) this.#frameUnits(this.scene, frame);
    this.#framedFor = subject;
  }

  /**
   * @param {Scene} scene
   * @param {Frame} frame
   */
  #frameUnits({ catalogue: { space }, bodies }, { crowd }) {
    this.fit();
    const places = crowd ? cornersOf(crowd, space) : [...bodies.values()].map(({ place }) => place);
    if (this.camera.scale * space.grain >= SMALLEST_GRAIN || places.length === 0) return;
    /** @type {(pick: (a: number, b: number) => number, margin: number) => Point} */
    const corner = (pick, margin) => {
      const [x, y] = places.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1])]);
      return [x + margin, y + margin];
    };
    this.camera.frame([space.width, space.height], corner(Math.min, -6), corner(Math.max, 6));
  }

  #schedule() {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    requestAnimationFrame(() => {
      this.#isScheduled = false;
      const now = performance.now();
      this.#paint(now);
      for (const follow of this.afterPaint) follow(now);
      const isAnimated = this.scene?.isAnimated && !this.#playback.isHeld;
      if (now < this.#awakeUntil || this.scene?.effects.isBusy || isAnimated) this.#schedule();
    });
  }

  /** @param {number} now */
  #paint(now) {
    const { scene, camera } = this;
    const { frame, selected } = this.#session;
    if (!scene || !frame) return;
    const [ground, fog, action] = this.#layers;
    const { space, assets } = scene.catalogue;
    this.#viewport.follow();
    if (this.#assetsSeen !== assets.version) {
      const ready = readiness(scene.catalogue);
      if (ready !== this.#groundPictures) this.#painted.ground = -1;
      [this.#assetsSeen, this.#groundPictures] = [assets.version, ready];
      this.speaker.prepare(scene.catalogue);
    }
    if (this.#painted.ground !== camera.version) {
      this.#terrain?.paint(new Brush(ground, camera, space));
    }
    const fogKey = frame.fog ? `${camera.version} ${frame.fog}` : "";
    if (frame.fog && this.#painted.fog !== fogKey) {
      paintFog(new Brush(fog, camera, space), frame.fog);
    }
    fog.hidden = !frame.fog;
    this.#painted = { ground: camera.version, fog: fogKey };

    const brush = new Brush(action, camera, space);
    scene.animate(now);
    scene.effects.advance(now, this.#playback.isHeld ? scene.tick : null);
    paintMarkers(brush, scene, frame.view.published ?? {});
    scene.effects.paint(brush, now, true);
    for (const area of frame.view.areas ?? []) paintArea(brush, scene, area, now);
    const { reach, odds } = this.#previews;
    const { armed, mover } = this.#orders;
    if (reach && (!armed || armed.name === mover?.use)) paintCellsInReach(brush, reach);
    paintPlans(brush, scene, this.#session, this.#orders, reach);
    if (frame.crowd?.is_dense) paintCrowd(brush, scene.catalogue, frame.crowd);
    paintUnits(brush, scene, now, selected);
    paintPointer(brush, scene, this.#orders);
    paintChances(brush, scene, odds);
    for (const shot of scene.shots.values()) shot.paint(brush, scene.catalogue, now);
    scene.effects.paint(brush, now, false);
    scene.effects.paintWords(brush, now);
  }
}
