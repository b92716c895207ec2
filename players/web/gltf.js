// Takes GLB files apart, and puts them together.
import { decodeMeshopt } from './meshopt.js';

/**
 * @import { Stream } from './meshopt.js'
 * @import { Material } from './webgpu/glb.js'
 * @typedef {{bufferView?: number, byteOffset?: number, componentType: number}} Values
 * @typedef {Values & {type: keyof typeof WIDTHS, count: number, normalized?: boolean, min?: number[], max?: number[],
 *   sparse?: {count: number, indices: Values, values: Omit<Values, 'componentType'>}}} Accessor
 * @typedef {{buffer: number, byteOffset?: number, byteLength: number}} Range
 * @typedef {{attributes: Record<string, number>, indices?: number, material?: number, mode?: number}} Primitive
 * @typedef {{mesh?: number, skin?: number, children?: number[], matrix?: number[], translation?: number[], rotation?: number[], scale?: number[]}} Node
 * @typedef {object} Gltf What the players read of a playback mesh's JSON.
 * @property {Accessor[]} accessors
 * @property {Array<Range & {byteStride?: number, extensions?: Record<string, Range & Stream>}>} bufferViews
 * @property {Array<{byteLength: number, uri?: string}>} buffers
 * @property {Array<{primitives: Primitive[]}>} meshes
 * @property {Node[]} nodes
 * @property {Array<{nodes: number[]}>} scenes
 * @property {number} [scene]
 * @property {Material[]} [materials]
 * @property {Array<{source?: number}>} [textures]
 * @property {Array<{bufferView?: number}>} [images]
 * @property {string[]} [extensionsUsed]
 * @property {string[]} [extensionsRequired]
 */

export const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
export const UNSIGNED_SHORT = 5123, UNSIGNED_INT = 5125, FLOAT = 5126;
const MAGIC = 0x46546c67, JSON_CHUNK = 0x4e4f534a, BINARY_CHUNK = 0x004e4942;
/** @typedef {new (buffer: ArrayBuffer, byteOffset: number, length: number) => ArrayLike<number>} Reader */
/** @type {Record<number, [Reader & {BYTES_PER_ELEMENT: number}, number]>} By component type, with the value that stands for 1. */
const COMPONENTS = {
  5120: [Int8Array, 127], 5121: [Uint8Array, 255], 5122: [Int16Array, 32767],
  [UNSIGNED_SHORT]: [Uint16Array, 65535], [UNSIGNED_INT]: [Uint32Array, 1], [FLOAT]: [Float32Array, 1],
};

/** Reads a GLB that needs no other buffer. Its methods throw if the file is damaged. */
export class GlbReader {
  /** @type {Array<Uint8Array<ArrayBuffer>>} */
  #views = [];
  #binary;

  /** @param {ArrayBuffer} file */
  constructor(file) {
    const [magic, , , length] = new Uint32Array(file, 0, 4);
    if (magic !== MAGIC) throw new RangeError('not a GLB');
    /** @type {Gltf} */
    this.json = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 20, length)));
    this.#binary = new Uint8Array(file, 28 + length);
  }

  /** Returns a buffer view's bytes, decompressed. @param {number} index */
  view(index) {
    const view = this.json.bufferViews[index], stream = view.extensions?.KHR_meshopt_compression ?? view.extensions?.EXT_meshopt_compression;
    const { buffer, byteOffset = 0, byteLength } = stream ?? view;
    if (buffer !== 0 || this.json.buffers[0].uri) throw new RangeError('a buffer in another file');
    const bytes = new Uint8Array(this.#binary.buffer, this.#binary.byteOffset + byteOffset, byteLength);
    return this.#views[index] ??= stream ? decodeMeshopt(bytes, stream) : bytes;
  }

  /**
   * Copies an accessor's numbers into target, its elements `stride` apart from `offset`.
   * @template {Float32Array | Uint16Array | Uint32Array} T
   * @param {Accessor} accessor @param {T} target
   * @returns {T}
   */
  copy(accessor, target, offset = 0, stride = WIDTHS[accessor.type]) {
    const { bufferView, byteOffset = 0, componentType, normalized, type, count, sparse } = accessor, width = WIDTHS[type];
    if (bufferView !== undefined) {
      const [Type, one] = COMPONENTS[componentType], view = this.view(bufferView);
      const step = (this.json.bufferViews[bufferView].byteStride ?? 0) / Type.BYTES_PER_ELEMENT || width;
      const source = new Type(view.buffer, view.byteOffset + byteOffset, (count - 1) * step + width);
      for (let i = 0; i < count; i++) {
        for (let k = 0; k < width; k++) target[offset + i * stride + k] = normalized ? Math.max(source[i * step + k] / one, -1) : source[i * step + k];
      }
    }
    if (sparse) {
      const values = this.copy({ componentType, normalized, type, count: sparse.count, ...sparse.values }, new Float32Array(sparse.count * width));
      this.copy({ type: 'SCALAR', count: sparse.count, ...sparse.indices }, new Uint32Array(sparse.count))
        .forEach((element, i) => target.set(values.subarray(i * width, (i + 1) * width), offset + element * stride));
    }
    return target;
  }

  /** Returns a primitive's indices, or counts its vertices if it has none. @param {Primitive} primitive */
  indicesOf({ attributes, indices }) {
    const accessor = this.json.accessors[indices ?? attributes.POSITION], order = new Uint32Array(accessor.count);
    return indices === undefined ? order.map((_, i) => i) : this.copy(accessor, order);
  }
}

/** Gathers accessors and views for a GLB. */
export class GlbWriter {
  /** @type {Accessor[]} */
  #accessors = [];
  /** @type {Range[]} */
  #bufferViews = [];
  /** @type {Uint8Array[]} */
  #data = [];
  #size = 0;

  /** @param {ArrayBufferView} values */
  addView({ buffer, byteOffset, byteLength }) {
    this.#data.push(new Uint8Array(buffer, byteOffset, byteLength));
    this.#bufferViews.push({ buffer: 0, byteOffset: this.#size, byteLength });
    this.#size += byteLength + (-byteLength & 3);
    return this.#bufferViews.length - 1;
  }

  /** @param {Accessor} accessor @param {ArrayBufferView} values */
  addAccessor(accessor, values) {
    return this.#accessors.push({ ...accessor, bufferView: this.addView(values) }) - 1;
  }

  /** @param {Gltf} json Its buffers, views and accessors are replaced. */
  finish(json) {
    const text = new TextEncoder().encode(JSON.stringify({
      ...json, accessors: this.#accessors, bufferViews: this.#bufferViews, buffers: [{ byteLength: this.#size }],
    }));
    const length = text.length + (-text.length & 3), file = new Uint8Array(28 + length + this.#size), words = new Uint32Array(file.buffer);
    words.set([MAGIC, 2, file.length, length, JSON_CHUNK]);
    file.fill(0x20, 20, 20 + length).set(text, 20);
    words.set([this.#size, BINARY_CHUNK], 5 + length / 4);
    this.#data.forEach((bytes, i) => file.set(bytes, 28 + length + (this.#bufferViews[i].byteOffset ?? 0)));
    return file.buffer;
  }
}
