// Reads pages that are PNG, EXR, or KTX2 with Zstandard. A browser's own decoder would cut a
// PNG to 8 bits, and might premultiply it.
import { decode as decodePng } from 'fast-png';
import { decompress } from 'fzstd';
import { TEXEL_TYPES } from '../bake.js';
import { decodeExr } from './exr.js';

/**
 * @import { Page } from '../bake.js'
 * @typedef {Omit<Page, 'readInto'> & {channels: number, samples: ArrayLike<number>}} Image Halves are their bits.
 */

const ZSTANDARD = 2;
const OPAQUE = { byte: 255, short: 65535, half: 0x3c00, float: 1 };

/** @type {Record<number, (file: ArrayBuffer) => Image | Promise<Image>>} By a file's first four bytes. */
const DECODERS = {
  0x01312f76: decodeExr,
  0x474e5089(file) {
    const { width, height, depth, channels, data } = decodePng(file, { checkCrc: true });
    if (channels < 3) throw new RangeError('a PNG must be RGB or RGBA');
    return { type: depth === 16 ? 'short' : 'byte', width, height, channels, samples: data };
  },
  0x58544bab(file) {
    const [format, width, height, compression, start, length] = [12, 20, 24, 44, 80, 88].map((at) => new DataView(file).getUint32(at, true));
    const type = TEXEL_TYPES[format];
    if (!type || compression !== ZSTANDARD) throw new RangeError('an unknown kind of KTX2');
    const { buffer } = decompress(new Uint8Array(file, start, length)).slice();
    return { type, width, height, channels: 4, samples: new (type === 'byte' ? Uint8Array : type === 'float' ? Float32Array : Uint16Array)(buffer) };
  },
};

/** @param {ArrayBuffer} file @param {URL} url @returns {Promise<Page>} */
export async function openImage(file, url) {
  const decode = file.byteLength >= 4 && DECODERS[new DataView(file).getUint32(0, true)];
  if (!decode) throw new Error(`vatbake: ${url} is not a page of a bake`);
  try {
    const { type, width, height, channels, samples } = await decode(file);
    if (samples.length !== width * height * channels) throw new RangeError('the wrong number of texels');
    return {
      type, width, height,
      async readInto(texels) {
        texels.fill(OPAQUE[type]);
        for (let from = 0, to = 0; from < samples.length; from += channels, to += 4) {
          for (let k = 0; k < channels; k++) texels[to + k] = samples[from + k];
        }
      },
    };
  } catch (cause) {
    throw new Error(`vatbake: ${url} is cut short or damaged (${cause})`, { cause });
  }
}
