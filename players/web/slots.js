// The instances' numbers, in flat arrays that a frame can run through quickly.
import { IDENTITY } from './matrix.js';

/**
 * @import { Box } from './bake.js'
 * @import { Playback } from './playback.js'
 * @import { Step } from './root_motion.js'
 * @typedef {{name: string, size: number, values: Float32Array<ArrayBuffer>, changed: boolean}} Stream What a shader gets for each instance.
 */

/** @type {(name: string, size: number) => Stream} */
const stream = (name, size) => ({ name, size, values: new Float32Array(0), changed: true });

/** @template {Float32Array | Float64Array | Int32Array} T @param {T} values @param {number} length @returns {T} */
function lengthen(values, length) {
  const longer = new (/** @type {new (length: number) => T} */ (values.constructor))(length);
  longer.set(values);
  return longer;
}

/** The numbers of a sphere: its centre, its radius, and the most that the instance's matrix lengthens anything. */
export const SPHERE = 5;

/** An instance keeps its slot for life, and a later one may then have it. */
export class Slots {
  /** Null where a slot is free. @type {(Playback | null)[]} */
  playbacks = [];
  count = 0;
  matrices = stream('matrix', 16);
  tracks = [stream('vatTrack', 4), stream('vatPrevious', 4), stream('vatFade', 2)];
  colors = stream('color', 4);
  /** Until an instance has a color, no shader reads any. */
  colored = false;
  /** A bit for each switch that is off. */
  hidden = new Int32Array(0);
  /** When each playback needs advancing. */
  due = new Float64Array(0);
  /** Above 0 where a playback may have root motion, so that an update need not visit the others. */
  travels = new Int32Array(0);
  /** Round what each instance shows, in the crowd's space. A free slot's radius is -1. */
  spheres = new Float32Array(0);
  /** Whether anything changed that decides what is drawn. */
  moved = true;
  #ownSpheres = new Float32Array(0);
  /** @type {number[]} */
  #free = [];

  /** @param {Playback} playback */
  add(playback) {
    const slot = this.#free.pop() ?? this.playbacks.length;
    if (slot === this.due.length) this.#grow(Math.max(16, 2 * slot));
    this.playbacks[slot] = playback;
    this.count++;
    this.hidden[slot] = 0;
    this.colors.values.fill(1, 4 * slot, 4 * slot + 4);
    this.colors.changed = true;
    this.place(slot, IDENTITY);
    return slot;
  }

  /** @param {number} slot */
  remove(slot) {
    this.playbacks[slot] = null;
    this.count--;
    this.due[slot] = Infinity;
    this.travels[slot] = 0;
    this.spheres[SPHERE * slot + 3] = -1;
    this.#free.push(slot);
    this.moved = this.matrices.changed = true;
  }

  /** @param {number} slot @param {Float64Array} out */
  matrixOf(slot, out) {
    const { values } = this.matrices;
    for (let i = 0; i < 16; i++) out[i] = values[16 * slot + i];
    return out;
  }

  /** @param {number} slot @param {ArrayLike<number>} elements */
  place(slot, elements) {
    const { values } = this.matrices;
    for (let i = 0; i < 16; i++) values[16 * slot + i] = elements[i];
    this.matrices.changed = true;
    this.#placeSphere(slot);
  }

  /** Multiplies an instance's matrix on the right by a step. @param {number} slot @param {Step} step */
  move(slot, { x, y, z, turn }) {
    if (x === 0 && y === 0 && z === 0 && turn === 0) return;
    const { values: m } = this.matrices, cos = turn === 0 ? 1 : Math.cos(turn), sin = turn === 0 ? 0 : Math.sin(turn);
    for (let at = 16 * slot; at < 16 * slot + 3; at++) {
      const right = m[at], ahead = m[at + 8];
      m[at + 12] += right * x + m[at + 4] * y + ahead * z;
      m[at] = cos * right - sin * ahead;
      m[at + 8] = sin * right + cos * ahead;
    }
    this.matrices.changed = true;
    this.#placeSphere(slot);
  }

  /** Says what box, in its own space, an instance stays in. @param {number} slot @param {Box} box */
  bound(slot, { min, max }) {
    for (let axis = 0; axis < 3; axis++) this.#ownSpheres[4 * slot + axis] = (min[axis] + max[axis]) / 2;
    this.#ownSpheres[4 * slot + 3] = Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]) / 2;
    this.#placeSphere(slot);
  }

  /** Returns the box that holds `box` as every instance places it. @param {Box} box @param {number} padding @returns {Box} */
  measure({ min, max }, padding) {
    const { values: m } = this.matrices, { spheres } = this, slots = this.playbacks.length;
    const x = (min[0] + max[0]) / 2, y = (min[1] + max[1]) / 2, z = (min[2] + max[2]) / 2;
    const dx = (max[0] - min[0] + padding) / 2, dy = (max[1] - min[1] + padding) / 2, dz = (max[2] - min[2] + padding) / 2;
    const low = new Float64Array(3).fill(Infinity), high = new Float64Array(3).fill(-Infinity);
    for (let slot = 0; slot < slots; slot++) {
      if (spheres[SPHERE * slot + 3] < 0) continue;
      for (let row = 0, at = 16 * slot; row < 3; row++, at++) {
        const middle = m[at] * x + m[at + 4] * y + m[at + 8] * z + m[at + 12];
        const reach = Math.abs(m[at]) * dx + Math.abs(m[at + 4]) * dy + Math.abs(m[at + 8]) * dz;
        if (middle - reach < low[row]) low[row] = middle - reach;
        if (middle + reach > high[row]) high[row] = middle + reach;
      }
    }
    return low[0] <= high[0] ? { min: [...low], max: [...high] } : { min: [0, 0, 0], max: [0, 0, 0] };
  }

  /** @param {number} slot */
  #placeSphere(slot) {
    const { values: m } = this.matrices, own = this.#ownSpheres, { spheres } = this, at = 16 * slot;
    const x = own[4 * slot], y = own[4 * slot + 1], z = own[4 * slot + 2];
    for (let row = 0; row < 3; row++) spheres[SPHERE * slot + row] = m[at + row] * x + m[at + 4 + row] * y + m[at + 8 + row] * z + m[at + 12 + row];
    // Gershgorin's bound on the largest singular value, which is exact without shear.
    const xy = overlap(m, at, at + 4), xz = overlap(m, at, at + 8), yz = overlap(m, at + 4, at + 8);
    const scale = Math.sqrt(Math.max(overlap(m, at, at) + xy + xz, overlap(m, at + 4, at + 4) + xy + yz, overlap(m, at + 8, at + 8) + xz + yz));
    spheres[SPHERE * slot + 3] = scale * own[4 * slot + 3];
    spheres[SPHERE * slot + 4] = scale;
    this.moved = true;
  }

  /** @param {number} capacity */
  #grow(capacity) {
    for (const one of [this.matrices, ...this.tracks, this.colors]) one.values = lengthen(one.values, one.size * capacity);
    this.hidden = lengthen(this.hidden, capacity);
    this.travels = lengthen(this.travels, capacity);
    this.due = lengthen(this.due, capacity);
    this.spheres = lengthen(this.spheres, SPHERE * capacity);
    this.#ownSpheres = lengthen(this.#ownSpheres, 4 * capacity);
  }
}

/** The size of the dot product of two columns. @param {Float32Array} m @param {number} a @param {number} b */
function overlap(m, a, b) {
  return Math.abs(m[a] * m[b] + m[a + 1] * m[b + 1] + m[a + 2] * m[b + 2]);
}
