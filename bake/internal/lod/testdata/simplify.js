// Simplifies primitives with meshoptimizer in several ways. compare_test.go is the caller.
import { readFileSync } from 'node:fs';
import { MeshoptSimplifier as simplifier } from 'meshoptimizer';

/** @typedef {{ indices: number[], positions: number[], attributes: number[], weights: number[] }} Primitive */
/** @typedef {(p: Primitive, count: number) => Uint32Array} Way */

// No error stops it before the share is reached.
const anyError = 1;

/** @type {(flags: import('meshoptimizer/simplifier').Flags[]) => Way} */
const withAttributes = (flags) => (p, count) =>
  simplifier.simplifyWithAttributes(Uint32Array.from(p.indices), Float32Array.from(p.positions), 3,
    Float32Array.from(p.attributes), p.weights.length, p.weights, null, count, anyError, flags)[0];

/** @type {Record<string, Way>} */
const ways = {
  seams: withAttributes([]),
  permissive: withAttributes(['Permissive']),
  pruned: withAttributes(['Permissive', 'Prune']),
  welded(p, count) {
    const positions = Float32Array.from(p.positions);
    const remap = simplifier.generatePositionRemap(positions, 3);
    return simplifier.simplify(Uint32Array.from(p.indices, (v) => remap[v]), positions, 3, count, anyError, ['Sparse'])[0];
  },
  sloppy: (p, count) => simplifier.simplifySloppy(Uint32Array.from(p.indices), Float32Array.from(p.positions), 3, null, count, anyError)[0],
};

/** @type {{ primitives: Primitive[], shares: number[] }} */
const { primitives, shares } = JSON.parse(readFileSync(0, 'utf8'));
await simplifier.ready;
const results = Object.entries(ways).map(([name, way]) => [name, shares.map((share) => primitives.map((p) => {
  // The measure needs a triangle of each primitive.
  for (let count = Math.max(1, Math.round(share * p.indices.length / 3)); 3 * count < p.indices.length; count++) {
    const indices = way(p, 3 * count);
    if (indices.length > 0) return Array.from(indices);
  }
  return p.indices;
}))]);
console.log(JSON.stringify(Object.fromEntries(results)));
