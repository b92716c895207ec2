// Decodes buffer views of EXT_meshopt_compression and KHR_meshopt_compression. The
// engines' decoders need WebAssembly, which pages may forbid, and one needs a CDN.

/** @typedef {{count: number, byteStride: number, mode: string, filter?: string}} Stream */

const GROUP = 16, BLOCK = 256, BLOCK_BYTES = 8192;
// The bits that a delta takes, by its group's header: in version 0, and in version 1 by its control.
const WIDTHS_V0 = [0, 2, 4, 8], WIDTHS_V1 = [[0, 1, 2, 4], [1, 2, 4, 8]];
const ZEROS = 2, LITERALS = 3;

/** @param {number} value */
const unzigzag = (value) => value >>> 1 ^ -(value & 1);
/** @param {Uint8Array} packed @param {number} i */
const twoBits = (packed, i) => packed[i >> 2] >> 2 * (i & 3) & 3;

class Reader {
  at = 0;

  /** @param {Uint8Array} data */
  constructor(data) {
    this.data = data;
  }

  next() {
    if (this.at >= this.data.length) throw new RangeError('compressed data ends early');
    return this.data[this.at++];
  }

  /** @param {number} count */
  take(count) {
    return this.data.subarray(this.at, this.at += count);
  }

  varint() {
    let value = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) value |= ((byte = this.next()) & 0x7f) << shift;
    return value;
  }

  finish() {
    if (this.at !== this.data.length) throw new RangeError('compressed data has the wrong length');
  }
}

/** @param {Reader} reader @param {Uint8Array} deltas @param {number} count @param {number[]} widths */
function readGroups(reader, deltas, count, widths) {
  const header = reader.take(Math.ceil(count / GROUP / 4));
  for (let first = 0; first < count; first += GROUP) {
    const width = widths[twoBits(header, first / GROUP)], packed = reader.take(GROUP * width / 8), escape = 2 ** width - 1;
    for (let i = 0; i < GROUP; i++) {
      const bit = i * width % 8, delta = packed[i * width >> 3] >> (width > 1 ? 8 - width - bit : bit) & escape;
      deltas[first + i] = delta === escape && width % 8 !== 0 ? reader.next() : delta;
    }
  }
}

/** @param {Uint8Array} data @param {Uint8Array} out @param {number} stride */
function decodeAttributes(data, out, stride) {
  const version = data[0] - 0xa0, tail = data.subarray(data.length - stride - version * stride / 4);
  if (version !== 0 && version !== 1) throw new RangeError('an unknown meshopt version');
  const reader = new Reader(data.subarray(1, data.length - Math.max(tail.length, version ? 24 : 32)));
  const deltas = new Uint8Array(BLOCK), blockBytes = stride * Math.min(BLOCK_BYTES / stride & -GROUP, BLOCK);
  for (let start = 0; start < out.length; start += blockBytes) {
    const count = Math.min(blockBytes, out.length - start) / stride, controls = reader.take(version * stride / 4);
    for (let position = 0; position < stride; position++) {
      const control = twoBits(controls, position);
      if (control === ZEROS) continue;
      if (control === LITERALS) deltas.set(reader.take(count));
      else readGroups(reader, deltas, count, version ? WIDTHS_V1[control] : WIDTHS_V0);
      for (let i = 0; i < count; i++) out[start + i * stride + position] = deltas[i];
    }
  }
  reader.finish();
  accumulate(out, stride, tail);
}

/** Turns deltas into values. The tail has the first baseline, then any modes of channels. @param {Uint8Array} out @param {number} stride @param {Uint8Array} tail */
function accumulate(out, stride, tail) {
  for (let start = 0; start < stride; start += 4) {
    const channel = tail[stride + start / 4] ?? 0, Lanes = [Uint8Array, Uint16Array, Uint32Array][channel & 15], turn = channel >> 4;
    const size = Lanes.BYTES_PER_ELEMENT, values = new Lanes(/** @type {ArrayBuffer} */ (out.buffer)), baseline = new Lanes(tail.slice(0, stride).buffer);
    for (let lane = start / size; lane < (start + 4) / size; lane++) {
      for (let at = lane, previous = baseline[lane]; at < values.length; previous = values[at], at += stride / size) {
        values[at] = size === 4 ? previous ^ (values[at] >>> turn | values[at] << 32 - turn) : previous + unzigzag(values[at]);
      }
    }
  }
}

/** @param {Uint8Array} data @param {Uint16Array | Uint32Array} out */
function decodeIndices(data, out) {
  const reader = new Reader(data.subarray(1, -4)), baselines = [0, 0];
  for (let i = 0; i < out.length; i++) {
    const code = reader.varint();
    out[i] = baselines[code & 1] += unzigzag(code >>> 1);
  }
  reader.finish();
}

/** @param {Uint8Array} data @param {Uint16Array | Uint32Array} out */
function decodeTriangles(data, out) {
  const NEW = 0, BELOW_LAST = 13, INLINE = 14, EXPLICIT = 15;
  const codes = data.subarray(1, 1 + out.length / 3), table = data.subarray(-16), reader = new Reader(data.subarray(1 + codes.length, -16));
  /** @type {number[]} The latest come last. Edges take two entries each. */
  const vertices = [], edges = /** @type {number[]} */ ([]);
  let unused = 0, last = 0;
  const fresh = (/** @type {number} */ code) => code === NEW ? unused++ : last += code === EXPLICIT ? unzigzag(reader.varint()) : code === BELOW_LAST ? -1 : 1;
  codes.forEach((code, i) => {
    const high = code >> 4, low = code & 15;
    let a, b, c;
    if (high < EXPLICIT) {
      [a, b] = [edges[edges.length - 2 * high - 2], edges[edges.length - 2 * high - 1]];
      if (low === NEW || low >= BELOW_LAST) vertices.push(c = fresh(low));
      else c = vertices[vertices.length - 1 - low];
    } else {
      const rest = low >= INLINE ? reader.next() : table[low], known = vertices.length;
      if (low >= INLINE && rest === 0) unused = 0;
      [a, b, c] = [low === EXPLICIT ? EXPLICIT : NEW, rest >> 4, rest & 15]
        .map((corner) => vertices[corner === NEW || corner === EXPLICIT ? vertices.push(fresh(corner)) - 1 : known - corner]);
      edges.push(b, a);
    }
    edges.push(c, b, a, c);
    out.set([a, b, c], 3 * i);
  });
  reader.finish();
}

/** @type {Record<string, (buffer: ArrayBuffer, stride: number) => void>} Each rewrites elements in place. */
const FILTERS = {
  NONE() {},
  EXPONENTIAL(buffer) {
    const floats = new Float32Array(buffer);
    new Int32Array(buffer).forEach((packed, i) => { floats[i] = (packed << 8 >> 8) * 2 ** (packed >> 24); });
  },
  OCTAHEDRAL(buffer, stride) {
    const values = new (stride === 4 ? Int8Array : Int16Array)(buffer), one = 2 ** (2 * stride - 1) - 1;
    for (let at = 0; at < values.length; at += 4) {
      const z = values[at + 2] - Math.abs(values[at]) - Math.abs(values[at + 1]), fold = Math.min(z, 0);
      const x = values[at] + (values[at] < 0 ? -fold : fold), y = values[at + 1] + (values[at + 1] < 0 ? -fold : fold);
      const scale = one / Math.sqrt(x * x + y * y + z * z);
      values.set([Math.round(x * scale), Math.round(y * scale), Math.round(z * scale)], at);
    }
  },
  COLOR(buffer, stride) {
    const signed = new (stride === 4 ? Int8Array : Int16Array)(buffer), values = new (stride === 4 ? Uint8Array : Uint16Array)(buffer);
    for (let at = 0; at < values.length; at += 4) {
      // The top set bit of alpha gives the precision.
      const one = 2 ** (32 - Math.clz32(values[at + 3])) - 1, alpha = values[at + 3] & one >> 1;
      const luma = values[at], orange = signed[at + 1], green = signed[at + 2];
      values.set([luma + orange - green, luma + green, luma - orange - green, alpha << 1 | alpha & 1]
        .map((value) => Math.round(value * (4 ** stride - 1) / one)), at);
    }
  },
};

/** Returns a view's plain bytes, or throws. Meshes have no use for the filter of quaternions. @param {Uint8Array} data @param {Stream} stream */
export function decodeMeshopt(data, { count, byteStride, mode, filter = 'NONE' }) {
  const out = new Uint8Array(count * byteStride), indices = () => new (byteStride === 2 ? Uint16Array : Uint32Array)(out.buffer);
  if (!Object.hasOwn(FILTERS, filter)) throw new RangeError(`the unknown meshopt filter ${filter}`);
  if (mode === 'ATTRIBUTES' && byteStride <= 256) decodeAttributes(data, out, byteStride);
  else if (mode === 'TRIANGLES' && data[0] === 0xe1) decodeTriangles(data, indices());
  else if (mode === 'INDICES' && data[0] === 0xd1) decodeIndices(data, indices());
  else throw new RangeError(`an unknown meshopt stream of ${mode}`);
  FILTERS[filter](out.buffer, byteStride);
  return out;
}
