// What three.js and Babylon.js share.
import { lookupSets, readBake } from './bake.js';
import { GLSL, isPoints } from './shader.js';

/**
 * @import { Manifest } from './bake.js'
 * @import { Batch } from './batches.js'
 * @import { Slots, Stream } from './slots.js'
 */

/** @param {WebGL2RenderingContext} gl @param {string | URL} [url] */
export function readForWebGL(gl, url) {
  return readBake(GLSL, { maxSize: gl.getParameter(gl.MAX_TEXTURE_SIZE), maxLayers: gl.getParameter(gl.MAX_ARRAY_TEXTURE_LAYERS) }, url);
}

/**
 * Turns a primitive's lookup UV sets into the decoder's attributes. Pairs of sets
 * share one, since WebGL promises only 16.
 * @param {Manifest} manifest @param {number} vertices
 * @param {(set: number) => (vertex: number, axis: number) => number} takeSet
 */
export function lookupAttributes(manifest, vertices, takeSet) {
  return lookupSets(manifest).map(([name, sets]) => {
    const readers = sets.map((/** @type {string} */ set) => takeSet(Number(set.slice('TEXCOORD_'.length))));
    const size = 2 * sets.length;
    const values = new Float32Array(vertices * size).map((_, i) => readers[i % size >> 1](Math.floor(i / size), i % 2));
    return { name, size, values };
  });
}

/** The attributes of one batch's instances, in the order in which they are drawn. */
export class BatchArrays {
  /** By the stream's name. @type {Map<string, {size: number, values: Float32Array<ArrayBuffer>}>} */
  arrays = new Map();
  #capacity = 0;

  /** @param {Batch} batch */
  constructor(batch) {
    this.batch = batch;
  }

  /**
   * Brings the arrays up to date. Returns the names of those that changed, and whether all are new ones.
   * @param {Slots} slots @param {Stream[]} changed
   */
  fill({ matrices, tracks, colors, colored }, changed) {
    const { batch } = this, streams = colored ? [matrices, ...tracks, colors] : [matrices, ...tracks];
    const replaced = batch.count > this.#capacity || streams.length > this.arrays.size;
    if (batch.count > this.#capacity) this.#capacity = Math.max(batch.count, 2 * this.#capacity);
    const stale = streams.filter((stream) => replaced || batch.changed || changed.includes(stream));
    for (const stream of stale) {
      const { name, size } = stream, values = !replaced && this.arrays.get(name)?.values || new Float32Array(size * Math.max(this.#capacity, 1));
      this.arrays.set(name, { size, values });
      batch.gather(stream, values);
    }
    return { names: stale.map(({ name }) => name), replaced };
  }
}

/** Makes a card for each particle, as vatCard takes its corners. @param {number} particles */
export function makeCards(particles) {
  const corners = new Float32Array(12 * particles);
  const indices = new Uint32Array(6 * particles).map((_, i) => 4 * Math.floor(i / 6) + [0, 1, 2, 2, 1, 3][i % 6]);
  for (let n = 0; n < particles; n++) corners.set([-1, -1, n, 1, -1, n, -1, 1, n, 1, 1, n], 12 * n);
  return { corners, indices };
}

/**
 * Declares vatSprite, a round dot, for a fragment shader.
 * @param {Manifest} manifest @param {boolean} linear Whether the engine encodes the result as sRGB.
 */
export const spriteOf = (manifest, linear) => !isPoints(manifest) ? SPRITE : `
uniform vec3 vatColor;
varying vec2 vatCorner;
varying vec4 vatPointColor;
vec4 vatSprite() {
  vec3 light = vatPointColor.rgb;
  vec3 color = ${linear ? 'light' : 'mix(12.92 * light, 1.055 * pow(light, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, light))'};
  return vec4(vatColor * color, vatPointColor.a * max(1.0 - length(vatCorner), 0.0));
}
`;

/** A simulation's fades with age. */
const SPRITE = `
uniform vec3 vatColor;
varying vec2 vatCorner;
varying float vatAge;
vec4 vatSprite() {
  return vec4(vatColor, (1.0 - vatAge) * max(1.0 - length(vatCorner), 0.0));
}
`;
