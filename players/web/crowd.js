/** @import { Box, Manifest } from './bake.js' */

/** What a clip does at its end. AS_BAKED loops the clips whose ends meet. */
export const Mode = Object.freeze({ AS_BAKED: 0, LOOP: 1, ONCE: 2 });

export const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
// Up to this many seconds, a shader's floats resolve 0.1 ms.
const EPOCH_SECONDS = 1024;

/** The instances of a bake: where each stands and what it plays. @template [Resource={dispose(): void}] */
export class Crowd {
  /** Seconds played. It may be set. */
  clock = 0;
  /** The width of a particle, in the bake's units. */
  particleSize;
  /** What load() made, and must be freed. @protected @type {Set<Resource>} */
  owned = new Set();
  #epoch = 0;
  #changed = { tracks: true, matrices: true };
  #padding = 0;

  /** @param {Manifest} manifest @param {number} count */
  constructor(manifest, count) {
    if (!Number.isInteger(count) || count < 1) throw new RangeError(`vatbake: count must be a whole number from 1 up, not ${count}`);
    /** @readonly */
    this.manifest = manifest;
    /** @readonly */
    this.count = count;
    const corner = (/** @type {'min' | 'max'} */ side) =>
      [0, 1, 2].map((axis) => Math[side](...manifest.clips.map((clip) => clip.bounds[side][axis])));
    /** The box that holds every frame of every clip, in glTF's space. @readonly @type {Box} */
    this.bounds = { min: corner('min'), max: corner('max') };
    this.particleSize = Math.hypot(...this.bounds.max.map((high, axis) => high - this.bounds.min[axis])) / 300;
    /** @protected */
    this.matrices = new Float32Array(16 * count).map((_, i) => IDENTITY[i % 16]);
    /** @protected */
    this.tracks = Object.entries({ vatTrack: 4, vatPrevious: 4, vatFade: 2 })
      .map(([name, size]) => ({ name, size, values: new Float32Array(size * count) }));
    for (let instance = 0; instance < count; instance++) this.play(instance, 0);
  }

  /** Returns the number of the first clip with this name, or -1. @param {string} name */
  findClip(name) {
    return this.manifest.clips.findIndex((clip) => clip.name === name);
  }

  /**
   * Starts a clip at `time` seconds, fading from the instance's last over `fade` seconds.
   * @param {number} instance @param {number | string} clip A number or a name.
   * @param {{mode?: number, fade?: number, time?: number, speed?: number}} [options]
   */
  play(instance, clip, { mode = Mode.AS_BAKED, fade = 0, time = 0, speed = 1 } = {}) {
    this.#check(instance);
    const number = typeof clip === 'string' ? this.findClip(clip) : clip;
    if (!this.manifest.clips[number]) throw new RangeError(`vatbake: there is no clip ${JSON.stringify(clip)}`);
    if (![fade, time, speed].every(Number.isFinite) || !Object.values(Mode).some((known) => known === mode)) {
      throw new RangeError('vatbake: fade, time and speed must be numbers, and mode one of Mode');
    }
    const [track, previous, fades] = this.tracks.map(({ values }) => values);
    const now = this.#shaderClock();
    previous.set(track.subarray(4 * instance, 4 * instance + 4), 4 * instance);
    track.set([number, time - speed * now, speed, mode], 4 * instance);
    fades.set([now, fade], 2 * instance);
    this.#changed.tracks = true;
  }

  /** @protected @param {number} instance @param {ArrayLike<number>} elements Column by column. */
  place(instance, elements) {
    this.#check(instance);
    this.matrices.set(elements, 16 * instance);
    this.#changed.matrices = true;
  }

  /**
   * Moves the clock on, and says what the engine must be told: `box` is set if
   * instances moved, and holds them all in every frame.
   * @protected @param {number} seconds
   */
  advance(seconds) {
    if (!Number.isFinite(this.clock + seconds)) throw new RangeError(`vatbake: update takes seconds, not ${seconds}`);
    this.clock += seconds;
    const { clock, tracks, matrices } = this.takeChanges();
    const padding = this.manifest.kind === 'particles' ? this.particleSize : 0;
    const box = matrices || padding !== this.#padding ? this.#measure(padding) : null;
    this.#padding = padding;
    return { clock, tracks, box };
  }

  /** Returns the shader's clock, and which arrays changed since the last call. @protected */
  takeChanges() {
    const changes = { clock: this.#shaderClock(), ...this.#changed };
    this.#changed = { tracks: false, matrices: false };
    return changes;
  }

  /** @protected @template {Resource} T @param {T} resource */
  own(resource) {
    this.owned.add(resource);
    return resource;
  }

  /** @param {number} instance */
  #check(instance) {
    if (!Number.isInteger(instance) || instance < 0 || instance >= this.count) throw new RangeError(`vatbake: there is no instance ${instance}`);
  }

  /** Keeps the shader's clock small, or motion would turn jerky after some hours. */
  #shaderClock() {
    const elapsed = this.clock - this.#epoch;
    if (Math.abs(elapsed) <= EPOCH_SECONDS || !Number.isFinite(elapsed)) return elapsed;
    const [track, previous, fades] = this.tracks.map(({ values }) => values);
    for (const values of [track, previous]) {
      for (let at = 0; at < values.length; at += 4) {
        const [clip, offset, speed, mode] = values.subarray(at, at + 4);
        const { duration, loop } = this.manifest.clips[clip];
        const loops = duration > 0 && (mode === Mode.LOOP || mode === Mode.AS_BAKED && loop);
        values[at + 1] = (offset + speed * elapsed) % (loops ? duration : Infinity);
      }
    }
    for (let at = 0; at < fades.length; at += 2) fades[at] -= elapsed;
    this.#epoch = this.clock;
    this.#changed.tracks = true;
    return 0;
  }

  /** @param {number} padding @returns {Box} */
  #measure(padding) {
    const { matrices, bounds: { min, max } } = this;
    const box = { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
    for (let at = 0; at < matrices.length; at += 16) {
      for (let row = 0; row < 3; row++) {
        let middle = matrices[at + 12 + row], reach = 0;
        for (let axis = 0; axis < 3; axis++) {
          const factor = matrices[at + 4 * axis + row];
          middle += factor * (min[axis] + max[axis]) / 2;
          reach += Math.abs(factor) * (max[axis] - min[axis] + padding) / 2;
        }
        box.min[row] = Math.min(box.min[row], middle - reach);
        box.max[row] = Math.max(box.max[row], middle + reach);
      }
    }
    return box;
  }
}
