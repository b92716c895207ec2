// Holds the web players' unpackers against other programs' answers, and prints the
// names of the cases that differ.
// Usage: node unpack.js meshopt SAMPLES_JSON, or node unpack.js vatz [PAGE.vatz PAGE.ktx2]...
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { read } from 'ktx-parse';
import { decodeMeshopt } from '../web/meshopt.js';
import { unpackVatz } from '../web/vatz.js';

const [format, ...paths] = process.argv.slice(2);
const answer = { Checked: 0, Differing: /** @type {string[]} */ ([]) };

/** @param {string} name @param {ArrayLike<number>} got @param {Uint8Array | Uint16Array | Uint32Array} want */
function compare(name, got, want, slack = 0) {
  answer.Checked++;
  if (got.length !== want.length || want.some((value, i) => Math.abs(value - got[i]) > slack)) answer.Differing.push(name);
}

if (format === 'meshopt') {
  for (const { name, data, want, count, stride, mode, filter } of JSON.parse(readFileSync(paths[0], 'utf8'))) {
    if (filter === 'QUATERNION') continue;
    // The specification lets these filters be off by one.
    const rounds = filter === 'OCTAHEDRAL' || filter === 'COLOR', Type = rounds && stride === 8 ? Uint16Array : Uint8Array;
    const [stream, plain] = [data, want].map((text) => new Uint8Array(Buffer.from(text, 'base64')));
    compare(name, new Type(decodeMeshopt(stream, { count, byteStride: stride, mode, filter }).buffer), new Type(plain.buffer), Number(rounds));
  }
}
for (let i = 0; format === 'vatz' && i < paths.length; i += 2) {
  const { typeSize, vkFormat, pixelWidth, levels: [{ levelData }] } = read(readFileSync(paths[i + 1]));
  const Type = [Uint8Array, Uint16Array, Uint32Array][typeSize >> 1], got = new Type(levelData.length / typeSize);
  await unpackVatz(new Uint8Array(readFileSync(paths[i])).buffer, got, pixelWidth, vkFormat >= 97);
  compare(paths[i], got, new Type(new Uint8Array(levelData).buffer));
}
process.stdout.write(JSON.stringify(answer));
