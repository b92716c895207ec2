import { lookupSets } from '../bake.js';

/**
 * @import { Manifest } from '../bake.js'
 * @typedef {object} Gltf What the player reads of the playback mesh's JSON.
 * @property {Array<{ bufferView: number, byteOffset?: number, componentType: number, normalized?: boolean,
 *   type: keyof typeof WIDTHS, count: number }>} accessors
 * @property {Array<{ byteOffset?: number, byteLength: number, byteStride?: number }>} bufferViews
 * @property {Array<{ primitives: Primitive[] }>} meshes
 * @property {Material[]} [materials]
 * @property {Array<{ source?: number }>} [textures]
 * @property {Array<{ bufferView?: number }>} [images]
 *
 * @typedef {object} Primitive
 * @property {Record<string, number>} attributes
 * @property {number} [indices]
 * @property {number} [material]
 * @property {number} [mode]
 *
 * @typedef {object} Material
 * @property {Partial<{ baseColorFactor: number[], baseColorTexture: TextureInfo }>} [pbrMetallicRoughness]
 * @property {string} [alphaMode]
 * @property {number} [alphaCutoff]
 * @property {boolean} [doubleSided]
 *
 * @typedef {object} TextureInfo
 * @property {number} index
 * @property {number} [texCoord]
 * @property {Partial<{ KHR_texture_transform: { offset?: number[], rotation?: number, scale?: number[], texCoord?: number } }>} [extensions]
 */

// The sizes of the shader's Attributes.
export const ATTRIBUTE_SIZES = [3, 3, 2, 4, 4, 4];
export const VERTEX_FLOATS = ATTRIBUTE_SIZES.reduce((a, b) => a + b);
// By glTF's accessor types and component types.
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
/** @typedef {new (buffer: ArrayBuffer, byteOffset: number, length: number) => ArrayLike<number>} Reader */
/** @type {Record<number, [Reader & { BYTES_PER_ELEMENT: number }, number]>} */
const COMPONENTS = {
  5120: [Int8Array, 127], 5121: [Uint8Array, 255], 5122: [Int16Array, 32767],
  5123: [Uint16Array, 65535], 5125: [Uint32Array, 1], 5126: [Float32Array, 1],
};

/** Reads the playback mesh, which has one buffer and no sparse accessors. */
export class Glb {
  /** @param {ArrayBuffer} file */
  constructor(file) {
    const length = new DataView(file).getUint32(12, true);
    /** @type {Gltf} */
    this.json = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 20, length)));
    this.binary = file.slice(28 + length);
  }

  /** @param {number} index */
  view(index) {
    const { byteOffset = 0, byteLength } = this.json.bufferViews[index];
    return new Uint8Array(this.binary, byteOffset, byteLength);
  }

  /**
   * Copies an accessor into target, its elements `stride` apart from `offset`.
   * @param {number} index @param {Float32Array | Uint32Array} target @param {number} offset @param {number} stride
   */
  copy(index, target, offset, stride) {
    const { bufferView, byteOffset = 0, componentType, normalized, type, count } = this.json.accessors[index];
    const [Type, one] = COMPONENTS[componentType];
    const view = this.view(bufferView);
    const source = new Type(this.binary, view.byteOffset + byteOffset, Math.floor((view.length - byteOffset) / Type.BYTES_PER_ELEMENT));
    const step = (this.json.bufferViews[bufferView].byteStride ?? 0) / Type.BYTES_PER_ELEMENT || WIDTHS[type];
    for (let i = 0; i < count; i++) {
      for (let k = 0; k < WIDTHS[type]; k++) target[offset + i * stride + k] = source[i * step + k] / (normalized ? one : 1);
    }
  }

  /**
   * Returns a primitive's indices, and its vertices as the shader's Attributes.
   * @param {Primitive} primitive @param {Manifest} manifest @param {TextureInfo} [colorTexture]
   */
  geometry({ attributes, indices }, manifest, colorTexture) {
    const transform = colorTexture?.extensions?.KHR_texture_transform ?? {};
    const uvSet = transform.texCoord ?? colorTexture?.texCoord ?? 0;
    const count = this.json.accessors[attributes.POSITION].count;
    const vertices = new Float32Array(count * VERTEX_FLOATS);
    /** @type {Array<[string, number]>} */
    const offsets = [['POSITION', 0], ['NORMAL', 3], [`TEXCOORD_${uvSet}`, 6], ['COLOR_0', 8]];
    lookupSets(manifest).flatMap(([, sets]) => sets).forEach((name, i) => offsets.push([name, 12 + 2 * i]));
    for (let i = 0; i < count; i++) vertices.fill(1, i * VERTEX_FLOATS + 8, i * VERTEX_FLOATS + 12);
    for (const [name, offset] of offsets) {
      if (name in attributes) this.copy(attributes[name], vertices, offset, VERTEX_FLOATS);
    }
    const { offset: shift = [0, 0], rotation = 0, scale = [1, 1] } = transform;
    const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
    for (let at = 6; at < vertices.length; at += VERTEX_FLOATS) {
      const [u, v] = [vertices[at] * scale[0], vertices[at + 1] * scale[1]];
      vertices.set([shift[0] + cos * u + sin * v, shift[1] - sin * u + cos * v], at);
    }
    const order = new Uint32Array(indices === undefined ? count : this.json.accessors[indices].count).map((_, i) => i);
    if (indices !== undefined) this.copy(indices, order, 0, 1);
    return { vertices, order };
  }

  /** Decodes a texture's image, or gives a white one if it has no PNG or JPEG. @param {number} [textureIndex] */
  async image(textureIndex) {
    const image = this.json.images?.[this.json.textures?.[textureIndex ?? -1]?.source ?? -1];
    const source = image?.bufferView === undefined
      ? new ImageData(new Uint8ClampedArray(4).fill(255), 1)
      : new Blob([this.view(image.bufferView)]);
    return createImageBitmap(source, { colorSpaceConversion: 'none', premultiplyAlpha: 'none' });
  }
}
