import { lookupSets } from '../bake.js';
import { GlbReader } from '../gltf.js';

/**
 * @import { Manifest } from '../bake.js'
 * @import { Primitive } from '../gltf.js'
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

/** Gives a plain playback mesh to the shader. */
export class Glb extends GlbReader {
  /** Keeps a shader from reading attributes that would tell it nothing. @param {string} shader */
  specialize(shader) {
    const sets = this.json.meshes[0].primitives.map(({ attributes }) => attributes);
    const facts = { SOME_HAVE_COLORS: sets.some((set) => 'COLOR_0' in set), SOME_LACK_NORMALS: sets.some((set) => !('NORMAL' in set)) };
    return Object.entries(facts).reduce((text, [name, fact]) => text.replace(`${name}: bool = true;`, `${name}: bool = ${fact};`), shader);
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
      if (name in attributes) this.copy(this.json.accessors[attributes[name]], vertices, offset, VERTEX_FLOATS);
    }
    const { offset: shift = [0, 0], rotation = 0, scale = [1, 1] } = transform;
    const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
    for (let at = 6; at < vertices.length; at += VERTEX_FLOATS) {
      const [u, v] = [vertices[at] * scale[0], vertices[at + 1] * scale[1]];
      vertices.set([shift[0] + cos * u + sin * v, shift[1] - sin * u + cos * v], at);
    }
    return { vertices, order: this.indicesOf({ attributes, indices }) };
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
