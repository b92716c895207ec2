// Reads a bake's files, for every engine.
import { buildShader, listTextures } from './shader.js';
import { unpackVatz } from './vatz.js';

/**
 * @import { Language } from './shader.js'
 * @typedef {{min: number[], max: number[]}} Box
 * @typedef {{name: string, firstFrame: number, frames: number, duration: number, loop: boolean, bounds: Box}} Clip
 * @typedef {{encoding: string, files: string[], relative?: boolean, bias?: number[], scale?: number[], spare?: string}} Texture
 * @typedef {object} Manifest
 * @property {'vertex' | 'bone' | 'particles' | 'rig'} kind
 * @property {string[]} [requires]
 * @property {string} mesh
 * @property {string} lookup
 * @property {string[]} joints
 * @property {string[]} weights
 * @property {number} elements
 * @property {{width: number, rowsPerFrame: number, framesPerPage: number}} layout
 * @property {Clip[]} clips
 * @property {Record<string, Texture>} textures
 * @property {{nodes: number[], firstMorph: number, morphTexels: number, table: Record<string, number>}} [rig]
 * @property {number} [maxAge]
 * @property {string[]} [player]
 * @typedef {object} Pages One texture's pages, as the layers of an RGBA array.
 * @property {string} sampler
 * @property {'byte' | 'short' | 'half' | 'float'} type
 * @property {Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer>} texels
 * @property {number} width
 * @property {number} height
 * @property {number} layers
 * @typedef {{maxSize: number, maxLayers: number}} Limits Of the GPU's texture arrays.
 */

const VERSIONS = [1, 2];
const REQUIREMENTS = ['rig', 'compact'];
const KTX2_MAGIC = 0x58544bab, VATZ_MAGIC = 0x5a544156;
/** @type {Record<number, Pages['type']>} By Vulkan's number for the format. */
const TEXEL_TYPES = { 37: 'byte', 91: 'short', 97: 'half', 109: 'float' };
const ARRAYS = { byte: Uint8Array, short: Uint16Array, half: Uint16Array, float: Float32Array };
const BITS = { ...ARRAYS, float: Uint32Array };

/** @param {URL | string} url */
export async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`vatbake: ${url} gave status ${response.status}`);
  return response;
}

/** @param {URL} url @returns {Promise<Manifest>} */
async function readManifest(url) {
  const json = await (await download(url)).json().catch(() => null);
  if (json?.format !== 'vatbake') throw new Error(`vatbake: ${url} is not a version 1 manifest, nor a later one`);
  const remedy = 'use the player that was written with the bake';
  if (!VERSIONS.includes(json.version)) throw new Error(`vatbake: ${url} has the unknown version ${json.version}; ${remedy}`);
  const unknown = [json.requires ?? []].flat().find((name) => !REQUIREMENTS.includes(name));
  if (unknown !== undefined) throw new Error(`vatbake: ${url} has the unknown requirement "${unknown}"; ${remedy}`);
  return json;
}

/** Reads the header of a VATZ file, or of a KTX2 file of one uncompressed level. @param {URL} url */
async function openPage(url) {
  const file = await (await download(url)).arrayBuffer();
  const word = (/** @type {number} */ at) => at + 4 <= file.byteLength ? new DataView(file).getUint32(at, true) : 0;
  const packed = word(0) === VATZ_MAGIC, [format, width, height] = (packed ? [8, 12, 16] : [12, 20, 24]).map(word);
  const type = TEXEL_TYPES[format], [compression, start, length] = [44, 80, 88].map(word);
  if (!type || !packed && (word(0) !== KTX2_MAGIC || compression !== 0)) {
    throw new Error(`vatbake: ${url} is not uncompressed KTX2; bake again with --engine`);
  }
  /** @param {Pages['texels']} texels */
  const readInto = async ({ buffer, byteOffset, byteLength, length: samples }) => {
    if (packed) {
      await unpackVatz(file, new BITS[type](buffer, byteOffset, samples), width, type === 'half' || type === 'float')
        .catch((cause) => { throw new Error(`vatbake: ${url} is cut short or damaged`, { cause }); });
    } else if (length === byteLength && start + length <= file.byteLength) {
      new Uint8Array(buffer, byteOffset, byteLength).set(new Uint8Array(file, start, length));
    } else {
      throw new Error(`vatbake: ${url} is cut short`);
    }
  };
  return { type, width, height, readInto };
}

/** @param {ReturnType<typeof listTextures>[number]} texture @param {URL[]} urls @param {Limits} limits @returns {Promise<Pages>} */
async function readPages({ sampler, type }, urls, { maxSize, maxLayers }) {
  if (urls.length > maxLayers) throw new Error(`vatbake: this GPU takes ${maxLayers} pages, not ${urls.length}; raise --max-size`);
  const pages = await Promise.all(urls.map(openPage));
  const { width, height } = pages[0], length = 4 * width * height;
  if (Math.max(width, height) > maxSize) {
    throw new Error(`vatbake: ${urls[0]} is ${width}x${height}; bake with --max-size ${maxSize} for this GPU`);
  }
  const texels = new ARRAYS[type](length * pages.length);
  await Promise.all(pages.map(async (page, i) => {
    if (page.type !== type || page.width !== width || page.height !== height) {
      throw new Error(`vatbake: ${urls[i]} does not match the manifest or the first page`);
    }
    await page.readInto(texels.subarray(i * length, (i + 1) * length));
  }));
  return { sampler, type, texels, width, height, layers: pages.length };
}

/**
 * Reads all of a bake but its mesh. Without a URL it is the one beside this file.
 * @param {Language} language @param {Limits} limits @param {string | URL} [manifestUrl]
 */
export async function readBake(language, limits, manifestUrl = import.meta.url.replace(/\.js([?#].*)?$/, '.json')) {
  const url = new URL(manifestUrl, globalThis.location?.href);
  const beside = (/** @type {string} */ file) => new URL(encodeURIComponent(file), url);
  const manifest = await readManifest(url);
  const built = buildShader(manifest, language);
  // A shader file among the bake's own is the user's to edit, so if it is there it takes the place of the built one.
  const own = manifest.player?.find((file) => file.endsWith(`.vat.${language.extension}`));
  const [shader, ...textures] = await Promise.all([
    own ? fetch(beside(own)).then((response) => response.ok ? response.text() : built) : built,
    ...listTextures(manifest).map((texture) => readPages(texture, texture.files.map(beside), limits)),
  ]);
  return { manifest, meshUrl: beside(manifest.mesh).href, shader, textures };
}

/** Names the UV sets that tie the mesh to its textures, by the GLSL attribute that takes them. @param {Manifest} manifest */
export function lookupSets({ kind, lookup, joints, weights }) {
  return Object.entries(kind === 'bone' ? { vatJoints: joints, vatWeights: weights } : { vatCell: [lookup] });
}
