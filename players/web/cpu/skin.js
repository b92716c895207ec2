/**
 * @import { Moment } from '../playback.js'
 * @import { Shape } from './pick.js'
 * @typedef {object} Skeleton
 * @property {Float64Array} palette
 * @property {Float64Array} morphWeights
 * @property {(moment: Moment) => void} pose
 * @property {(shape: Shape, vertex: number) => {joints: number[][], morphs: number[][]}} influences
 *   Pairs of joint and weight, and offsets each followed by its slot.
 */

/** The surface of a bone or rig bake. */
export class Skin {
  /** Round the vertices that each joint moves, before it moves them. @type {Map<number, Float64Array>} */
  #boxes = new Map();
  #skeleton; #primitives;
  /** The longest offset of each morph. */
  #reaches;

  /** @param {Skeleton} skeleton @param {Shape[]} shapes */
  constructor(skeleton, shapes) {
    this.#skeleton = skeleton;
    this.#reaches = new Float64Array(skeleton.morphWeights.length);
    this.#primitives = shapes.map((shape) => {
      const { positions } = shape, ends = new Uint32Array(positions.length / 3), rows = [], weights = [], offsets = [];
      for (let v = 0; v < ends.length; v++) {
        const { joints, morphs } = skeleton.influences(shape, v);
        for (const [joint, weight] of joints) {
          rows.push(12 * joint);
          weights.push(weight);
          this.#widen(joint, positions, 3 * v);
        }
        for (const [x, y, z, slot] of morphs) {
          offsets.push(3 * v, slot, x, y, z);
          this.#reaches[slot] = Math.max(this.#reaches[slot], Math.hypot(x, y, z));
        }
        ends[v] = rows.length;
      }
      return { positions, ends, rows: Uint32Array.from(rows), weights: Float32Array.from(weights), offsets: Float64Array.from(offsets) };
    });
  }

  /** Goes to a moment, and returns a box round it: a vertex is a mean of its joints' images. @param {Moment} moment */
  pose(moment) {
    this.#skeleton.pose(moment);
    const { palette, morphWeights } = this.#skeleton, min = [Infinity, Infinity, Infinity], max = [-Infinity, -Infinity, -Infinity];
    const padding = this.#reaches.reduce((sum, reach, slot) => sum + reach * Math.abs(morphWeights[slot]), 0);
    this.#boxes.forEach((box, joint) => {
      for (let row = 0, at = 12 * joint; row < 3; row++, at += 4) {
        let middle = palette[at + 3], reach = 0;
        for (let axis = 0; axis < 3; axis++) {
          middle += palette[at + axis] * (box[axis] + box[3 + axis]) / 2;
          reach += Math.abs(palette[at + axis]) * ((box[3 + axis] - box[axis]) / 2 + padding);
        }
        min[row] = Math.min(min[row], middle - reach);
        max[row] = Math.max(max[row], middle + reach);
      }
    });
    return { min, max };
  }

  /** @param {number} primitive @param {Float32Array} out */
  positions(primitive, out) {
    const { positions, ends, rows, weights, offsets } = this.#primitives[primitive], { palette: m, morphWeights } = this.#skeleton;
    out.set(positions);
    for (let at = 0; at < offsets.length; at += 5) {
      for (let axis = 0; axis < 3; axis++) out[offsets[at] + axis] += morphWeights[offsets[at + 1]] * offsets[at + 2 + axis];
    }
    for (let v = 0, i = 0; v < ends.length; v++) {
      const x = out[3 * v], y = out[3 * v + 1], z = out[3 * v + 2];
      let sx = 0, sy = 0, sz = 0;
      for (const end = ends[v]; i < end; i++) {
        const at = rows[i], weight = weights[i];
        sx += weight * (m[at] * x + m[at + 1] * y + m[at + 2] * z + m[at + 3]);
        sy += weight * (m[at + 4] * x + m[at + 5] * y + m[at + 6] * z + m[at + 7]);
        sz += weight * (m[at + 8] * x + m[at + 9] * y + m[at + 10] * z + m[at + 11]);
      }
      out[3 * v] = sx;
      out[3 * v + 1] = sy;
      out[3 * v + 2] = sz;
    }
  }

  /** @param {number} joint @param {Float32Array} positions @param {number} at */
  #widen(joint, positions, at) {
    let box = this.#boxes.get(joint);
    if (!box) this.#boxes.set(joint, box = new Float64Array(6).fill(Infinity, 0, 3).fill(-Infinity, 3));
    for (let axis = 0; axis < 3; axis++) {
      box[axis] = Math.min(box[axis], positions[at + axis]);
      box[3 + axis] = Math.max(box[3 + axis], positions[at + axis]);
    }
  }
}
