// Reads a bake's files, for every engine.
import { buildShader, listTextures } from './shader.js';
import { unpackVatz } from './vatz.js';

/**
 * @import { Language } from './shader.js'
 * @typedef {{min: number[], max: number[]}} Box
 * @typedef {{name: string, firstFrame: number, frames: number, duration: number, loop: boolean, bounds: Box,
 *   events?: {name: string, time: number}[], rootMotion?: {first: number, keys: number}}} Clip
 * @typedef {{name: string, first?: number, joint?: number, offset?: number[][]}} Socket
 * @typedef {{encoding: string, files: string[], relative?: boolean, bias?: number[], scale?: number[], spare?: string}} Texture
 * @typedef {{blend: string, size: number[], vary: number, color: string[], brightness: number[], opacity: number[],
 *   spin: number, stretch: number, flipbook: number[]}} Look
 * @typedef {object} Manifest
 * @property {'vertex' | 'bone' | 'particles' | 'rig' | 'topology'} kind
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
 * @property {{triangles: number, mostTriangles: number, indexWidth: number, indexRowsPerPage: number, uvs?: number[], colors?: boolean}} [topology]
 * @property {Look} [look]
 * @property {string} [sprite]
 * @property {number} [maxAge]
 * @property {number} [maxWidth]
 * @property {string[]} [player]
 * @property {{meshPrimitive: number}[]} [parts]
 * @property {string} [tracks]
 * @property {Socket[]} [sockets]
 * @property {number[]} [tint]
 * @property {{name: string, primitives: number[]}[]} [switches]
 * @property {{mesh: string, share: number, triangles: number, error: number}[]} [lods]
 * @typedef {object} Pages One texture's pages, as the layers of an RGBA array.
 * @property {string} sampler
 * @property {'byte' | 'short' | 'half' | 'float'} type
 * @property {Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Float32Array<ArrayBuffer>} texels
 * @property {number} width
 * @property {number} height
 * @property {number} layers
 * @typedef {Pick<Pages, 'type' | 'width' | 'height'> & {readInto(texels: Pages['texels']): Promise<void>}} Page
 * @typedef {{maxSize: number, maxLayers: number}} Limits Of the GPU's texture arrays.
 */

const VERSIONS = [1, 2];
const REQUIREMENTS = ['rig', 'topology', 'points', 'effect', 'compact'];
const KTX2_MAGIC = 0x58544bab, VATZ_MAGIC = 0x5a544156;
/** @type {Record<number, Pages['type']>} By Vulkan's number for the format. */
export const TEXEL_TYPES = { 37: 'byte', 91: 'short', 97: 'half', 109: 'float' };
const ARRAYS = { byte: Uint8Array, short: Uint16Array, half: Uint16Array, float: Float32Array };
const BITS = { ...ARRAYS, float: Uint32Array };

/**
 * The npm package adds the files that only bakes for no web engine have.
 * @type {{open?: (file: ArrayBuffer, url: URL) => Promise<Page>}}
 */
export const otherPages = {};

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

/** Reads the header of a VATZ file, or of a KTX2 file of one uncompressed level. @param {URL} url @returns {Promise<Page>} */
async function openPage(url) {
  const file = await (await download(url)).arrayBuffer();
  const word = (/** @type {number} */ at) => at + 4 <= file.byteLength ? new DataView(file).getUint32(at, true) : 0;
  const packed = word(0) === VATZ_MAGIC, [format, width, height] = (packed ? [8, 12, 16] : [12, 20, 24]).map(word);
  const type = TEXEL_TYPES[format], [compression, start, length] = [44, 80, 88].map(word);
  if (!type || !packed && (word(0) !== KTX2_MAGIC || compression !== 0)) {
    if (otherPages.open) return otherPages.open(file, url);
    throw new Error(`vatbake: ${url} is not uncompressed KTX2; bake again with --engine, or use the npm package`);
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

/** Reads the numbers that sockets and root motion point into. @param {Manifest} manifest @param {URL | null} url */
async function readTracks({ clips, sockets = [] }, url) {
  const file = url ? await (await download(url)).arrayBuffer() : new ArrayBuffer(0), frames = clips.reduce((sum, clip) => sum + clip.frames, 0);
  const ends = [
    ...sockets.map(({ first }) => first === undefined ? 0 : first + 12 * frames),
    ...clips.map(({ rootMotion }) => rootMotion ? rootMotion.first + 4 * rootMotion.keys : 0),
  ];
  if (file.byteLength % 4 || !ends.every((end) => 4 * end <= file.byteLength)) throw new Error(`vatbake: ${url ?? 'the file of tracks'} is cut short`);
  return new Float32Array(file);
}

/** Reads an effect's image, with its texels as they are in the file. @param {URL} url @param {Limits} limits */
async function readSprite(url, { maxSize }) {
  const image = await createImageBitmap(await (await download(url)).blob(), { premultiplyAlpha: 'none', colorSpaceConversion: 'none' })
    .catch((cause) => { throw new Error(`vatbake: ${url} is cut short or damaged`, { cause }); });
  if (Math.max(image.width, image.height) > maxSize) throw new Error(`vatbake: ${url} is over the ${maxSize} pixels a side that this GPU takes`);
  return image;
}

/** Some servers answer for a missing file with their start page. @param {Response} response */
const isFile = (response) => response.ok && !response.headers.get('content-type')?.startsWith('text/html');

/**
 * Reads all of a bake but its mesh. Without a URL it is the one beside this file.
 * @param {Language} language @param {Limits} limits @param {string | URL} [manifestUrl]
 */
export async function readBake(language, limits, manifestUrl = import.meta.url.replace(/\.js([?#].*)?$/, '.json')) {
  if (!manifestUrl) throw new TypeError("vatbake: load needs the url of a bake's manifest, NAME.vat.json");
  const url = new URL(manifestUrl, globalThis.location?.href);
  const beside = (/** @type {string} */ file) => new URL(encodeURIComponent(file), url);
  const manifest = await readManifest(url);
  const built = buildShader(manifest, language);
  // A shader file among the bake's own is the user's to edit, so if it is there it takes the place of the built one.
  const own = manifest.player?.find((file) => file.endsWith(`.vat.${language.extension}`));
  const [shader, tracks, sprite, ...textures] = await Promise.all([
    own ? fetch(beside(own)).then((response) => isFile(response) ? response.text() : built) : built,
    readTracks(manifest, manifest.tracks ? beside(manifest.tracks) : null),
    manifest.sprite ? readSprite(beside(manifest.sprite), limits) : null,
    ...listTextures(manifest).map((texture) => readPages(texture, texture.files.map(beside), limits)),
  ]);
  const meshUrls = [manifest.mesh, ...(manifest.lods ?? []).map(({ mesh }) => mesh)].map((file) => beside(file).href);
  return { manifest, meshUrls, shader, tracks, sprite, textures };
}

/** Names the UV sets that tie the mesh to its textures, by the GLSL attribute that takes them. @param {Manifest} manifest */
export function lookupSets({ kind, lookup, joints, weights }) {
  return Object.entries(kind === 'bone' ? { vatJoints: joints, vatWeights: weights } : { vatCell: [lookup] });
}
