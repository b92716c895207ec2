// Finds and decodes the texels of a bake's pages.

/** @import { Manifest, Pages } from '../bake.js' */

/** @type {Float32Array | undefined} */
let halves;

/** @param {number} bits */
function decodeHalf(bits) {
  const exponent = bits >> 10 & 31, fraction = (bits & 1023) / 1024;
  return (bits >> 15 ? -1 : 1) * (exponent ? (1 + fraction) * 2 ** (exponent - 15) : fraction * 2 ** -14);
}

export class Texels {
  #pages; #layout; #perElement;

  /** @param {Manifest} manifest @param {Pages} pages @param {string} encoding @param {number} perElement Texels, unless the encoding needs several. */
  constructor({ layout }, pages, encoding, perElement) {
    const { type, texels } = pages;
    this.#pages = pages;
    this.#layout = layout;
    this.#perElement = encoding === 'split16' ? 2 : encoding === 'f32bytes' ? 3 : perElement;
    /** Returns number `k` of the element at an offset, before bias and scale. @type {(offset: number, k: number) => number} */
    this.read = (offset, k) => texels[offset + k];
    if (encoding === 'split16') {
      this.read = (offset, k) => (256 * texels[offset + k] + texels[offset + 4 + k]) / 65535;
    } else if (encoding === 'f32bytes') {
      const floats = new Float32Array(texels.buffer);
      this.read = (offset, k) => floats[offset / 4 + k];
    } else if (type === 'half') {
      const values = halves ??= new Float32Array(65536).map((_, bits) => decodeHalf(bits));
      this.read = (offset, k) => values[texels[offset + k]];
    } else if (type !== 'float') {
      const unit = 1 / (type === 'byte' ? 255 : 65535);
      this.read = (offset, k) => texels[offset + k] * unit;
    }
  }

  /** An element's offset is that of its frame plus that of its cell. @param {number} frame */
  frameOffset(frame) {
    const { framesPerPage, rowsPerFrame } = this.#layout, { width, height } = this.#pages;
    return 4 * width * (Math.floor(frame / framesPerPage) * height + frame % framesPerPage * rowsPerFrame);
  }

  /** @param {number} element */
  cellOffset(element) {
    const { width } = this.#layout;
    return 4 * (Math.floor(element / width) * this.#pages.width + element % width * this.#perElement);
  }
}
