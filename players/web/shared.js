/**
 * @typedef {{min: number[], max: number[]}} Box
 * @typedef {{name: string, duration: number, frames: number, loop: boolean, bounds: Box}} Clip
 * @typedef {object} Manifest
 * @property {'vertex' | 'bone' | 'particles'} kind
 * @property {string} mesh
 * @property {string} lookup
 * @property {string[]} joints
 * @property {string[]} weights
 * @property {number} elements
 * @property {Clip[]} clips
 * @property {Record<string, {encoding: string, files: string[]}>} textures
 * @typedef {object} Pages One texture's pages, as the layers of an RGBA array.
 * @property {string} sampler
 * @property {'byte' | 'short' | 'half' | 'float'} type
 * @property {Uint8Array | Uint16Array | Float32Array} texels
 * @property {number} width
 * @property {number} height
 * @property {number} layers
 * @typedef {{manifest: Manifest, meshUrl: string, decoder: string, textures: Pages[]}} Bake
 * @typedef {{name: string, size: number, values: Float32Array}} Attribute
 */

/** What a clip does at its end. AS_BAKED loops the clips whose ends meet. */
export const Mode = Object.freeze({ AS_BAKED: 0, LOOP: 1, ONCE: 2 });

/** @type {Record<number, Pages['type']>} By Vulkan's number for the format. */
const TEXEL_TYPES = { 37: 'byte', 91: 'short', 97: 'half', 109: 'float' };
const ARRAYS = { byte: Uint8Array, short: Uint16Array, half: Uint16Array, float: Float32Array };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
// Up to this many seconds, a shader's floats resolve 0.1 ms.
const EPOCH_SECONDS = 1024;

/** @param {URL} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`vatbake: ${url} gave status ${response.status}`);
  return response;
}

/** Reads a KTX2 file of one uncompressed level. @param {URL} url */
async function readPage(url) {
  const file = await (await download(url)).arrayBuffer();
  const word = (/** @type {number} */ at) => at + 4 <= file.byteLength ? new DataView(file).getUint32(at, true) : 0;
  const [magic, format, width, height, compression, start, length] = [0, 12, 20, 24, 44, 80, 88].map(word);
  const type = TEXEL_TYPES[format];
  if (magic !== 0x58544bab || !type || compression !== 0) {
    throw new Error(`vatbake: ${url} is not uncompressed KTX2; bake again with --engine`);
  }
  const samples = 4 * width * height;
  if (length !== samples * ARRAYS[type].BYTES_PER_ELEMENT || start + length > file.byteLength) {
    throw new Error(`vatbake: ${url} is cut short`);
  }
  return { type, width, height, texels: new ARRAYS[type](file, start, samples) };
}

/** @param {string} role @param {URL[]} urls @param {number} maxSize @returns {Promise<Pages>} */
async function readPages(role, urls, maxSize) {
  const pages = await Promise.all(urls.map(readPage));
  const { type, width, height, texels: { length } } = pages[0];
  if (Math.max(width, height) > maxSize) {
    throw new Error(`vatbake: ${urls[0]} is ${width}x${height}; bake with --max-size ${maxSize} for this GPU`);
  }
  const texels = new ARRAYS[type](length * pages.length);
  pages.forEach((page, i) => {
    if (page.type !== type || page.width !== width || page.height !== height) {
      throw new Error(`vatbake: ${urls[i]} does not match the first page`);
    }
    texels.set(page.texels, i * length);
  });
  return { sampler: `vat_${role}`, type, texels, width, height, layers: pages.length };
}

/**
 * Reads all of a bake but its mesh. Without a URL it is the one beside this file.
 * @param {WebGL2RenderingContext} gl @param {string | URL} [manifestUrl] @returns {Promise<Bake>}
 */
export async function readBake(gl, manifestUrl = import.meta.url.replace(/\.js([?#].*)?$/, '.json')) {
  const url = new URL(manifestUrl, location.href);
  const beside = (/** @type {string} */ file) => new URL(encodeURIComponent(file), url);
  const json = await (await download(url)).json().catch(() => null);
  if (json?.format !== 'vatbake' || json.version !== 1) throw new Error(`vatbake: ${url} is not a version 1 manifest`);
  const manifest = /** @type {Manifest} */ (json);
  const shader = json.player?.find((/** @type {string} */ file) => file.endsWith('.vat.glsl'));
  if (!shader) throw new Error(`vatbake: ${url} was not baked with --engine three or babylon`);
  const [maxSize, maxLayers] = [gl.MAX_TEXTURE_SIZE, gl.MAX_ARRAY_TEXTURE_LAYERS].map((limit) => gl.getParameter(limit));
  const [decoder, ...textures] = await Promise.all([
    download(beside(shader)).then((response) => response.text()),
    ...Object.entries(manifest.textures).map(async ([role, { files }]) => {
      if (files.length > maxLayers) throw new Error(`vatbake: this GPU takes ${maxLayers} pages, not ${files.length}; raise --max-size`);
      return readPages(role, files.map(beside), maxSize);
    }),
  ]);
  return { manifest, meshUrl: beside(manifest.mesh).href, decoder, textures };
}

/**
 * Turns a primitive's lookup UV sets into the decoder's attributes. Pairs of sets
 * share one, since WebGL promises only 16.
 * @param {Manifest} manifest @param {number} vertices
 * @param {(set: number) => (vertex: number, axis: number) => number} takeSet
 * @returns {Attribute[]}
 */
export function lookupAttributes({ kind, lookup, joints, weights }, vertices, takeSet) {
  const sources = kind === 'bone' ? { vatJoints: joints, vatWeights: weights } : { vatCell: [lookup] };
  return Object.entries(sources).map(([name, /** @type {string[]} */ sets]) => {
    const readers = sets.map((/** @type {string} */ set) => takeSet(Number(set.slice('TEXCOORD_'.length))));
    const size = 2 * sets.length;
    const values = new Float32Array(vertices * size).map((_, i) => readers[i % size >> 1](Math.floor(i / size), i % 2));
    return { name, size, values };
  });
}

/** Makes a card for each particle, as vatCard takes its corners. @param {number} particles */
export function makeCards(particles) {
  const corners = new Float32Array(12 * particles);
  const indices = new Uint32Array(6 * particles).map((_, i) => 4 * Math.floor(i / 6) + [0, 1, 2, 2, 1, 3][i % 6]);
  for (let n = 0; n < particles; n++) corners.set([-1, -1, n, 1, -1, n, -1, 1, n, 1, 1, n], 12 * n);
  return { corners, indices };
}

/** Declares vatSprite, a round dot that fades with age, for a fragment shader. */
export const SPRITE = `
uniform vec3 vatColor;
varying vec2 vatCorner;
varying float vatAge;
vec4 vatSprite() {
  return vec4(vatColor, (1.0 - vatAge) * max(1.0 - length(vatCorner), 0.0));
}
`;

/** The instances of a bake: where each stands and what it plays. */
export class Crowd {
  /** Seconds played. update() advances it, and it may be set. */
  clock = 0;
  /** The width of a particle, in the bake's units. */
  particleSize;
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
    /** @protected @type {Attribute[]} */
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
    const clock = this.#shaderClock();
    const { tracks, matrices } = this.#changed;
    const padding = this.manifest.kind === 'particles' ? this.particleSize : 0;
    const box = matrices || padding !== this.#padding ? this.#measure(padding) : null;
    this.#changed = { tracks: false, matrices: false };
    this.#padding = padding;
    return { clock, tracks, box };
  }

  /** @param {number} instance */
  #check(instance) {
    if (!Number.isInteger(instance) || instance < 0 || instance >= this.count) throw new RangeError(`vatbake: there is no instance ${instance}`);
  }

  /** Keeps the shader's clock small, or motion would turn jerky after some hours. */
  #shaderClock() {
    const elapsed = this.clock - this.#epoch;
    if (Math.abs(elapsed) <= EPOCH_SECONDS) return elapsed;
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
