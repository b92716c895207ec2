// Reads streams as JSON, and prints what meshoptimizer's own decoder makes of each.
import { readFileSync } from "node:fs";
import { MeshoptDecoder } from "meshoptimizer";

await MeshoptDecoder.ready;

/** @type {{Data: string, Count: number, Stride: number, Mode: string, Filter: string}[]} */
const streams = JSON.parse(readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(streams.map(({ Data, Count, Stride, Mode, Filter }) => {
  const plain = Buffer.alloc(Count * Stride);
  MeshoptDecoder.decodeGltfBuffer(plain, Count, Stride, Buffer.from(Data, "base64"), Mode, Filter || "NONE");
  return plain.toString("base64");
})));
