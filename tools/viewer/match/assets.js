// A match's pictures and sounds, fetched by hash. One that cannot be had leaves a shape, or silence.

/** @import { ArtFile } from "./protocol.js" */
/** @import { Session } from "./session.js" */
import { Refusal, request } from "./server.js";

const AT_ONCE = 6;

/**
 * @typedef {object} Asset
 * @property {HTMLImageElement} [image]
 * @property {boolean} [isVector]
 * @property {Blob} [sound]
 */

export class Assets {
  /** Counts the files that have come, so that a layer can tell when it is stale. */
  version = 0;
  /** @type {Map<string, Asset>} By hash. One is empty until it has come. */
  #held = new Map();
  /** @type {ArtFile[]} */
  #waiting = [];
  #fetching = 0;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /** @param {ArtFile[]} files Fetches those that it lacks, and forgets all others. */
  want(files) {
    const had = this.#held;
    const isAsked = new Set(had.keys());
    for (const { hash } of this.#waiting) isAsked.delete(hash);
    this.#held = new Map(files.map(({ hash }) => [hash, had.get(hash) ?? {}]));
    this.#waiting = files.filter(({ hash }) => !isAsked.has(hash));
    // Pictures come first, from the end.
    this.#waiting.sort((a, b) => Number(Boolean(a.size)) - Number(Boolean(b.size)));
    for (let count = this.#fetching; count < AT_ONCE; count++) this.#fetchAll();
  }

  /** @param {ArtFile} file */
  get({ hash }) {
    return this.#held.get(hash) ?? {};
  }

  async #fetchAll() {
    this.#fetching += 1;
    // Between two matches there is nobody to ask. The next one says what it wants.
    for (let file; this.#session.hello && (file = this.#waiting.pop());) {
      const [asset, { match }] = [this.get(file), this.#session.hello];
      try {
        const blob = await (await request("GET", ["matches", match, "assets", file.hash])).blob();
        Object.assign(asset, file.size ? await pictureOf(blob) : { sound: blob });
        this.version += 1;
        this.#session.changed();
      } catch (error) {
        // A replay's files may be gone. Whatever failed is asked for again with the next content.
        if (!(error instanceof Refusal)) console.warn(`The asset ${file.hash} did not load`, error);
        this.#held.delete(file.hash);
      }
    }
    this.#fetching -= 1;
  }
}

/**
 * A browser runs no script in an image, and lets it fetch nothing. An SVG gets a `data:` address,
 * since a `blob:` one would have this page's origin if it were ever opened.
 * @param {Blob} blob
 * @returns {Promise<Asset>}
 */
async function pictureOf(blob) {
  const [image, isVector] = [new Image(), blob.type === "image/svg+xml"];
  const address = isVector
    ? `data:image/svg+xml;charset=utf-8,${encodeURIComponent(await blob.text())}`
    : URL.createObjectURL(blob);
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: address }));
  URL.revokeObjectURL(address);
  return { image, isVector };
}
