// Unpacks the blocks of a VATZ page, as docs/format.md describes them.

const HEADER_BYTES = 20, BLOCK_HEAD_BYTES = 16, TERM_BYTES = 5, MAX_BLOCK_BYTES = 2 ** 24;

/** @typedef {Uint8Array<ArrayBuffer> | Uint16Array<ArrayBuffer> | Uint32Array<ArrayBuffer>} Bits */

/**
 * Fills `samples` with the bits of a page's texels. It throws if the file is damaged.
 * @param {ArrayBuffer} file @param {Bits} samples @param {number} width @param {boolean} floats
 */
export async function unpackVatz(file, samples, width, floats) {
  const view = new DataView(file), size = samples.BYTES_PER_ELEMENT;
  for (let at = HEADER_BYTES, done = 0; done < samples.length;) {
    const [rows, lanes, terms, stored] = [0, 4, 8, 12].map((offset) => view.getUint32(at + offset, true));
    const count = 4 * width * rows, stream = new Uint8Array(file, at + BLOCK_HEAD_BYTES, stored);
    if (rows === 0 || count % lanes !== 0 || done + count > samples.length || count * size > MAX_BLOCK_BYTES) throw new RangeError('a bad block');
    const plain = new Uint8Array(await new Response(new Blob([stream]).stream().pipeThrough(new DecompressionStream('deflate'))).arrayBuffer());
    if (plain.length !== lanes + TERM_BYTES * terms + size * count) throw new RangeError('a block of the wrong size');
    unpackBlock(plain, lanes, terms, samples.subarray(done, done + count), floats);
    at += BLOCK_HEAD_BYTES + stored;
    done += count;
  }
}

/** @param {Uint8Array} plain @param {number} lanes @param {number} terms @param {Bits} samples @param {boolean} floats */
function unpackBlock(plain, lanes, terms, samples, floats) {
  const size = samples.BYTES_PER_ELEMENT, unused = 32 - 8 * size, magnitude = floats ? 0x7fffffff >> unused : 0;
  const count = samples.length, lines = count / lanes, planes = plain.subarray(lanes + TERM_BYTES * terms);
  const changes = new Int32Array(count), sums = new Float64Array(lines);
  for (let lane = 0, term = lanes; lane < lanes; lane++) {
    const first = lane * lines;
    let ownWeight = 0;
    sums.fill(128);
    for (const end = term + plain[lane]; term < end; term++) {
      const back = plain[term] | plain[term + terms] << 8, up = plain[term + 2 * terms];
      const weight = (plain[term + 3 * terms] | plain[term + 4 * terms] << 8) << 16 >> 16, from = first - back * lines - up;
      if (back === 0) ownWeight += weight;
      else for (let line = 1 + up; line < lines; line++) sums[line] += weight * changes[from + line];
    }
    for (let line = 0, value = 0; line < lines; line++) {
      const at = first + line;
      let zigzag = 0;
      for (let plane = 0; plane < size; plane++) zigzag |= planes[plane * count + at] << 8 * plane;
      const prediction = Math.floor((sums[line] + (line > 1 ? ownWeight * changes[at - 1] : 0)) / 256);
      changes[at] = (zigzag >>> 1 ^ -(zigzag & 1)) + prediction << unused >> unused;
      value = value + changes[at] << unused >> unused;
      samples[line * lanes + lane] = value < 0 ? value ^ magnitude : value;
    }
  }
}
