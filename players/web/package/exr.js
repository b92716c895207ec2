// Reads the EXR files of docs/format.md. The engines' loaders flip the rows and convert the numbers.

/** Rows in a chunk, by the compressions none, ZIPS and ZIP. @type {Record<number, number>} */
const CHUNK_ROWS = { 0: 1, 2: 1, 3: 16 };
/** A channel has a one-letter name, its terminator and four words. */
const CHANNEL_BYTES = 18, HALF = 1;
/** The most that deflate can shrink data. */
const MAX_RATIO = 1032;

/** @param {ArrayBuffer} file @returns {Promise<import('./images.js').Image>} */
export async function decodeExr(file) {
  const { attributes, end } = readHeader(file), view = new DataView(file), list = attributes.channels;
  const [left, top, right, bottom] = [0, 4, 8, 12].map((at) => attributes.dataWindow.getInt32(at, true));
  const width = right - left + 1, height = bottom - top + 1, chunkRows = CHUNK_ROWS[attributes.compression.getUint8(0)];
  const channels = (list.byteLength - 1) / CHANNEL_BYTES, half = list.getUint32(2, true) === HALF, Type = half ? Uint16Array : Float32Array;
  if (!chunkRows || channels !== 3 && channels !== 4) throw new RangeError('an EXR must be RGB or RGBA, uncompressed, ZIPS or ZIP');
  if (width * height * channels > MAX_RATIO * file.byteLength) throw new RangeError('more texels than the file can hold');
  const samples = new Type(width * height * channels);
  for (let y = 0; y < height; y += chunkRows) {
    const start = Number(view.getBigUint64(end + 8 * y / chunkRows, true)), rows = Math.min(chunkRows, height - y);
    const stored = new Uint8Array(file, start + 8, view.getUint32(start + 4, true)), bytes = rows * width * channels * Type.BYTES_PER_ELEMENT;
    const plain = stored.length < bytes ? await inflate(stored) : stored.slice();
    if (plain.length !== bytes) throw new RangeError('a chunk of the wrong size');
    const planes = new Type(plain.buffer);
    // A row holds its channels one after another, by the alphabet: A, B, G, R.
    for (let plane = 0; plane < rows * channels; plane++) {
      const first = (y + Math.floor(plane / channels)) * width * channels + channels - 1 - plane % channels;
      for (let x = 0; x < width; x++) samples[first + x * channels] = planes[plane * width + x];
    }
  }
  return { type: half ? 'half' : 'float', width, height, channels, samples };
}

/** @param {ArrayBuffer} file */
function readHeader(file) {
  const bytes = new Uint8Array(file), attributes = /** @type {Record<string, DataView>} */ (Object.create(null));
  let at = 8;
  const word = () => {
    const end = bytes.indexOf(0, at), text = new TextDecoder().decode(bytes.subarray(at, end));
    if (end < 0) throw new RangeError('a header without an end');
    at = end + 1;
    return text;
  };
  for (let name = word(); name; name = word()) {
    word(); // the type, which the name implies
    attributes[name] = new DataView(file, at + 4, new DataView(file).getUint32(at, true));
    at += 4 + attributes[name].byteLength;
  }
  return { attributes, end: at };
}

/** Undoes zlib, the differences, and the split into even and odd bytes. @param {Uint8Array<ArrayBuffer>} stored */
async function inflate(stored) {
  const split = new Uint8Array(await new Response(new Blob([stored]).stream().pipeThrough(new DecompressionStream('deflate'))).arrayBuffer());
  for (let i = 1; i < split.length; i++) split[i] += split[i - 1] - 128;
  const plain = new Uint8Array(split.length), odd = split.length + 1 >> 1;
  for (let i = 0; i < plain.length; i++) plain[i] = split[(i >> 1) + (i & 1) * odd];
  return plain;
}
