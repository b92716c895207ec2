// Tells whether the UV sets that tie a mesh to its textures came through an optimiser.
import { lookupSets } from './bake.js';
import { CORNERS_A_ROW } from './cpu/topology.js';

/**
 * @import { Manifest, Pages } from './bake.js'
 * @typedef {NonNullable<Manifest['rig']>} Rig
 * @typedef {(sets: Float32Array[], positions: Float32Array) => boolean} Check
 */

/** Why a mesh cannot play, worded to follow its name. */
export class MeshFault extends Error {}

/** How far weights that were rounded to 8 bits may be from a sum of 1. */
const WEIGHT_SLACK = 0.01;

/** @param {number} value @param {number} end */
const isIndex = (value, end) => Number.isInteger(value) && value >= 0 && value < end;

/** @param {Float32Array} lookup @param {number} width @param {(n: number, vertex: number) => boolean} accepts */
function everyCell(lookup, width, accepts) {
  for (let at = 0; at < lookup.length; at += 2) {
    if (!isIndex(lookup[at], width) || !isIndex(lookup[at + 1], Infinity) || !accepts(lookup[at + 1] * width + lookup[at], at / 2)) return false;
  }
  return true;
}

/** @type {Record<string, (manifest: Manifest, textures: Pages[]) => Check>} By kind. */
const CHECKS = {
  // Lookups that lost their low bits are still whole, but send unlike vertices to one element.
  vertex({ elements, layout }) {
    const owners = new Float32Array(3 * elements).fill(NaN);
    return ([lookup], positions) => everyCell(lookup, layout.width, (element, vertex) => {
      for (let axis = 0; axis < 3; axis++) {
        const at = 3 * element + axis, own = positions[3 * vertex + axis];
        if (Number.isNaN(owners[at])) owners[at] = own;
        if (owners[at] !== own) return false;
      }
      return true;
    });
  },
  // Rounded weights are made to sum to 1 again, or vertices would drift towards the origin.
  bone: ({ elements }) => ([joints, moreJoints, weights, moreWeights]) => {
    for (let at = 0; at < weights.length; at += 2) {
      const sum = weights[at] + weights[at + 1] + moreWeights[at] + moreWeights[at + 1];
      if (!(Math.abs(sum - 1) <= WEIGHT_SLACK)) return false;
      for (const set of [weights, moreWeights]) for (let k = at; k < at + 2; k++) set[k] /= sum;
    }
    return [joints, moreJoints].every((set) => set.every((joint) => isIndex(joint, elements)));
  },
  // Lookups that lost their low bits would name some corner twice.
  topology({ topology }) {
    const unnamed = new Uint8Array(3 * (topology?.mostTriangles ?? 0)).fill(1);
    return ([lookup]) => everyCell(lookup, CORNERS_A_ROW, (corner) => unnamed[corner]-- === 1);
  },
  rig(manifest, textures) {
    const rig = /** @type {Rig} */ (manifest.rig), starts = recordStarts(rig, textures[textures.length - 1]);
    return ([lookup]) => everyCell(lookup, rig.table.width, (texel) => starts.has(texel));
  },
};

/** Finds the texels of a rig's table at which vertices' records start. @param {Rig} rig @param {Pages} pages */
function recordStarts({ table, morphTexels }, { texels, width, height }) {
  const starts = new Set();
  for (let texel = table.vertices; texel < table.width * table.rows;) {
    const row = Math.floor(texel / table.width), page = Math.floor(row / table.rowsPerPage);
    const at = 4 * ((page * height + row % table.rowsPerPage) * width + texel % table.width), [influences, morphs] = [texels[at], texels[at + 1]];
    if (!(influences >= 1 && morphs >= 0)) break;
    starts.add(texel);
    texel += 1 + (influences >> 1) + morphs * morphTexels;
  }
  return starts;
}

/**
 * Returns what takes each primitive's attributes, and throws a MeshFault if they cannot play.
 * @param {{manifest: Manifest, textures: Pages[]}} bake
 */
export function lookupChecker({ manifest, textures }) {
  const names = lookupSets(manifest).flatMap(([, sets]) => sets), check = CHECKS[manifest.kind](manifest, textures);
  return (/** @type {Record<string, Float32Array>} */ attributes) => {
    const lost = names.find((name) => !attributes[name]);
    if (lost) throw new MeshFault(`has lost ${lost}, which ties it to the animation`);
    if (!check(names.map((name) => attributes[name]), attributes.POSITION)) {
      throw new MeshFault(`no longer has the baked numbers in ${names.join(', ')}, which optimisers must not quantise`);
    }
  };
}
