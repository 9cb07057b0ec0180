// Plays sounds: the nearer to the middle of the screen the louder, and only so many at once.

/** @import { Camera } from "../draw/camera.js" */
/** @import { Catalogue } from "../match/catalogue.js" */
/** @import { Noise } from "./cues.js" */
import { clamp } from "../draw/space.js";
import { prefer, preference } from "../match/preferences.js";

const MOST_VOICES = 16;
const MOST_OF_A_SOUND = 4;
/** Two of a sound that start nearer together than this, in seconds, would only be one loud one. */
const LEAST_GAP = 0.04;
/** From the middle of the screen, in half screens: where a sound starts to fade, and where it is gone. */
const [NEAR, FAR] = [0.5, 3];

export class Speaker {
  isMuted = preference("sound") === "off";
  /** @type {{context: AudioContext, output: AudioNode} | null} */
  #audio = null;
  /** @type {WeakMap<Blob, AudioBuffer | null>} Null while it is decoded, and if that fails. */
  #buffers = new WeakMap();
  /** @type {Set<{source: AudioBufferSourceNode, start: number}>} */
  #voices = new Set();
  #camera;

  /** @param {Camera} camera */
  constructor(camera) {
    this.#camera = camera;
  }

  /** @param {boolean} isMuted */
  mute(isMuted) {
    this.isMuted = isMuted;
    prefer("sound", isMuted ? "off" : "on");
    if (isMuted) for (const { source } of this.#voices) source.stop();
  }

  /** @param {Catalogue} catalogue Decodes those of its sounds that have come. */
  prepare({ content, assets }) {
    for (const file of content.art.files) {
      const { sound } = assets.get(file);
      if (!sound || this.#buffers.has(sound)) continue;
      this.#buffers.set(sound, null);
      sound
        .arrayBuffer()
        .then((bytes) => new OfflineAudioContext(1, 1, 44_100).decodeAudioData(bytes))
        .then((buffer) => this.#buffers.set(sound, buffer))
        .catch((error) => console.warn(`The sound ${file.hash} cannot be played here`, error));
    }
  }

  /** A browser lets a page sound only once somebody has clicked in it, or pressed a key. */
  get isOn() {
    return !this.isMuted && !document.hidden && (navigator.userActivation?.hasBeenActive ?? true);
  }

  /**
   * @param {Catalogue} catalogue
   * @param {Noise[]} noises The loudest get the voices that are free.
   */
  play({ content, assets }, noises) {
    if (noises.length === 0) return;
    const { context, output } = (this.#audio ??= newAudio());
    if (context.state === "suspended") context.resume();
    const placed = noises.map((noise) => ({ ...noise, ...this.#place(noise) }));
    placed.sort((a, b) => b.gain - a.gain);
    for (const { clip, delay, gain, pan } of placed) {
      if (gain <= 0 || this.#voices.size >= MOST_VOICES) break;
      const file = content.art.files[clip.files[Math.floor(Math.random() * clip.files.length)]];
      const { sound } = assets.get(file);
      const buffer = sound && this.#buffers.get(sound);
      const start = context.currentTime + delay / 1000;
      const alike = [...this.#voices].filter(({ source }) => source.buffer === buffer);
      const isDoubled = alike.some((other) => Math.abs(other.start - start) < LEAST_GAP);
      if (!buffer || isDoubled || alike.length >= MOST_OF_A_SOUND) continue;
      const source = new AudioBufferSourceNode(context, { buffer });
      const voice = { source, start };
      source
        .connect(new GainNode(context, { gain }))
        .connect(new StereoPannerNode(context, { pan }))
        .connect(output);
      source.onended = () => this.#voices.delete(voice);
      source.start(start);
      this.#voices.add(voice);
    }
  }

  /** @param {Noise} noise */
  #place({ clip, place }) {
    if (!place) return { gain: clip.volume, pan: 0 };
    const { width, height } = this.#camera;
    const [x, y] = this.#camera.screen(place);
    const [right, down] = [(2 * x) / width - 1, (2 * y) / height - 1];
    const nearness = clamp((FAR - Math.hypot(right, down)) / (FAR - NEAR));
    return { gain: clip.volume * nearness ** 2, pan: 0.8 * clamp(right, -1, 1) };
  }
}

/** The compressor keeps many sounds at once from clipping. */
function newAudio() {
  const context = new AudioContext();
  const output = new DynamicsCompressorNode(context);
  output.connect(new GainNode(context, { gain: 0.6 })).connect(context.destination);
  return { context, output };
}
