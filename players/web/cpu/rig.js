// Poses a rig's joints, as docs/format-rig.md specifies it. Its twin is ../../decoder/rig.glsl.
import { fromRows, multiply } from '../matrix.js';
import { Texels } from './texels.js';

/**
 * @import { Manifest, Pages, Socket } from '../bake.js'
 * @import { Moment } from '../playback.js'
 * @import { Shape } from './pick.js'
 * @typedef {{frame: number, next: number, blend: number}} Cursor Its frames are offsets of texels.
 */

class Quaternion {
  x = 0;
  y = 0;
  z = 0;
  w = 1;

  /** @param {number} x @param {number} y @param {number} z @param {number} w */
  setUnit(x, y, z, w) {
    const factor = 1 / Math.sqrt(x * x + y * y + z * z + w * w);
    this.x = x * factor;
    this.y = y * factor;
    this.z = z * factor;
    this.w = w * factor;
  }

  /** Adds this turn after another, or with `way` -1 its inverse. @param {Quaternion} q @param {number} way @param {Quaternion} out */
  compose(q, way, out) {
    const { x, y, z } = this, w = way * this.w;
    out.setUnit(w * q.x + x * q.w + y * q.z - z * q.y, w * q.y + y * q.w + z * q.x - x * q.z,
      w * q.z + z * q.w + x * q.y - y * q.x, w * q.w - x * q.x - y * q.y - z * q.z);
  }

  /** Turns three numbers in place. @param {Float64Array} v */
  turn(v, at = 0, way = 1) {
    const { x, y, z } = this, w = way * this.w, a = v[at], b = v[at + 1], c = v[at + 2];
    const tx = y * c - z * b + w * a, ty = z * a - x * c + w * b, tz = x * b - y * a + w * c;
    v[at] = a + 2 * (y * tz - z * ty);
    v[at + 1] = b + 2 * (z * tx - x * tz);
    v[at + 2] = c + 2 * (x * ty - y * tx);
  }

  /** @param {Quaternion} q @param {number} share */
  slerp(q, share) {
    const { x, y, z, w } = this, cos = x * q.x + y * q.y + z * q.z + w * q.w, angle = Math.acos(Math.min(Math.abs(cos), 1));
    const own = angle > 0 ? Math.sin((1 - share) * angle) : 1, other = (cos < 0 ? -1 : 1) * Math.sin(share * angle);
    this.setUnit(own * x + other * q.x, own * y + other * q.y, own * z + other * q.z, own * w + other * q.w);
  }
}

/** It takes a point p to place + rotation * stretch * (p - hinge). */
class Joint {
  rotation = new Quaternion();
  /** Column by column. */
  stretch = new Float64Array(9);
  place = new Float64Array(3);

  /** Finds its turn and its place as its parent sees them. @param {Joint} parent @param {Joint} out */
  relativeTo(parent, out) {
    parent.rotation.compose(this.rotation, -1, out.rotation);
    for (let axis = 0; axis < 3; axis++) out.place[axis] = this.place[axis] - parent.place[axis];
    parent.rotation.turn(out.place, 0, -1);
  }
}

const WORLD = new Joint(), other = new Joint();
const element = new Float64Array(8), columns = new Float64Array(9), offset = new Float64Array(16);
/** Where the numbers of a stretch element go in a stretch. */
const STRETCH_ORDER = [3, 6, 1, 4, 7, 2, 5, 8];

export class Rig {
  #share = 0;
  /** @type {Cursor[]} */
  #cursors = [];
  #clips; #rig; #texels; #table; #joints;

  /** @param {Manifest} manifest @param {Pages} frames @param {Pages} table */
  constructor(manifest, frames, { texels, width, height }) {
    const rig = this.#rig = /** @type {NonNullable<Manifest['rig']>} */ (manifest.rig), { rows, rowsPerPage } = rig.table, length = 4 * rig.table.width;
    this.#clips = manifest.clips;
    this.#texels = new Texels(manifest, frames, manifest.textures.rig.encoding, 2);
    this.#table = new Float32Array(length * rows);
    for (let row = 0; row < rows; row++) {
      const start = 4 * width * (Math.floor(row / rowsPerPage) * height + row % rowsPerPage);
      this.#table.set(texels.subarray(start, start + length), row * length);
    }
    this.#joints = rig.nodes.map(() => ({ first: new Joint(), second: new Joint(), faded: new Joint(), done: /** @type {Cursor[]} */ ([]) }));
    /** Three rows for each joint. */
    this.palette = new Float64Array(12 * rig.nodes.length);
    this.morphWeights = new Float64Array(8 * (manifest.elements - rig.firstMorph));
  }

  /** Fills the palette and the morph weights. @param {Moment} moment */
  pose(moment) {
    this.#goTo(moment);
    for (let joint = 0; joint < this.#joints.length; joint++) this.#writeRows(joint);
    this.morphWeights.fill(0);
    this.#cursors.forEach((cursor, i) => {
      for (let slot = 0; slot < this.morphWeights.length; slot++) {
        if (slot % 8 === 0) this.#read(cursor, this.#rig.firstMorph + slot / 8);
        this.morphWeights[slot] += (i ? this.#share : 1 - this.#share) * element[slot % 8];
      }
    });
  }

  /** @param {Socket} socket @param {Moment} moment @param {Float64Array} out */
  socket({ joint = 0, offset: rows = [] }, moment, out) {
    this.#goTo(moment);
    this.#writeRows(joint);
    for (let i = 0; i < 16; i++) out[i] = i % 4 < 3 ? rows[i % 4][i >> 2] : Number(i === 15);
    return multiply(fromRows(this.palette, 12 * joint, offset), out, out);
  }

  /** Reads a vertex's record. @param {Shape} shape @param {number} vertex */
  influences({ lookups: [lookup] }, vertex) {
    const table = this.#table, at = 4 * (lookup[2 * vertex + 1] * this.#rig.table.width + lookup[2 * vertex]);
    const joints = [], morphs = [], start = at + 4 + 4 * (table[at] >> 1), stride = 4 * this.#rig.morphTexels;
    for (let i = 1; i <= table[at]; i++) joints.push([table[at + 2 * i], table[at + 2 * i + 1]]);
    for (let i = 0; i < table[at + 1]; i++) morphs.push([...table.subarray(start + i * stride, start + i * stride + 4)]);
    return { joints, morphs };
  }

  /** @param {Moment} moment */
  #goTo({ clip, time, fromClip, fromTime, share }) {
    this.#share = share;
    this.#cursors = share > 0 ? [this.#find(clip, time), this.#find(fromClip, fromTime)] : [this.#find(clip, time)];
  }

  /** @param {number} clip @param {number} seconds @returns {Cursor} */
  #find(clip, seconds) {
    const { firstFrame, frames } = this.#clips[clip], table = this.#table, times = 4 * this.#rig.table.times;
    const last = firstFrame + frames - 1, time = Math.fround(seconds);
    let frame = firstFrame;
    for (let high = last; frame < high;) {
      const middle = frame + high + 1 >> 1;
      if (table[times + middle] <= time) frame = middle;
      else high = middle - 1;
    }
    const next = Math.min(frame + 1, last), span = table[times + next] - table[times + frame];
    return { frame: this.#texels.frameOffset(frame), next: this.#texels.frameOffset(next), blend: span > 0 ? (time - table[times + frame]) / span : 0 };
  }

  /** Fills `element`. @param {Cursor} cursor @param {number} number */
  #read({ frame, next, blend }, number) {
    const { read } = this.#texels, cell = this.#texels.cellOffset(number), table = this.#table;
    for (let k = 0; k < 8; k++) {
      const range = 16 * number + (k < 4 ? k : k + 4);
      element[k] = table[range] + table[range + 4] * ((1 - blend) * read(frame + cell, k) + blend * read(next + cell, k));
    }
  }

  /** @param {Cursor} cursor @param {number} number @param {Joint} out */
  #load(cursor, number, { rotation, stretch, place }) {
    const table = this.#table, at = 4 * this.#rig.table.joints + 8 * number;
    stretch.fill(0);
    if (table[at + 3] >= 0) {
      this.#read(cursor, table[at + 3]);
      for (let k = 0; k < 8; k++) stretch[STRETCH_ORDER[k]] = element[k];
    }
    this.#read(cursor, number);
    rotation.setUnit(element[0], element[1], element[2], element[3]);
    stretch[0] = element[7];
    if (table[at + 3] < 0) stretch[4] = stretch[8] = element[7];
    const x = table[at + 4] - table[at], y = table[at + 5] - table[at + 1], z = table[at + 6] - table[at + 2];
    for (let axis = 0; axis < 3; axis++) place[axis] = stretch[axis] * x + stretch[3 + axis] * y + stretch[6 + axis] * z;
    rotation.turn(place);
    for (let axis = 0; axis < 3; axis++) place[axis] += element[4 + axis];
  }

  /** Blends a joint and each of its ancestors as their parents see them, once for each moment. @param {number} number */
  #fade(number) {
    const joint = this.#joints[number], { first, second, faded } = joint, share = this.#share;
    if (joint.done === this.#cursors) return joint;
    joint.done = this.#cursors;
    const above = this.#table[4 * this.#rig.table.joints + 8 * number + 7];
    /** @type {{first: Joint, second: Joint, faded: Joint}} */
    const parent = above >= 0 ? this.#fade(above) : { first: WORLD, second: WORLD, faded: WORLD };
    this.#load(this.#cursors[0], number, first);
    this.#load(this.#cursors[1], number, second);
    first.relativeTo(parent.first, faded);
    second.relativeTo(parent.second, other);
    faded.rotation.slerp(other.rotation, share);
    parent.faded.rotation.compose(faded.rotation, 1, faded.rotation);
    for (let axis = 0; axis < 3; axis++) faded.place[axis] += share * (other.place[axis] - faded.place[axis]);
    parent.faded.rotation.turn(faded.place);
    for (let axis = 0; axis < 3; axis++) faded.place[axis] += parent.faded.place[axis];
    for (let k = 0; k < 9; k++) faded.stretch[k] = (1 - share) * first.stretch[k] + share * second.stretch[k];
    return joint;
  }

  /** @param {number} number */
  #writeRows(number) {
    const joint = this.#share > 0 ? this.#fade(number).faded : this.#joints[number].first;
    if (this.#share === 0) this.#load(this.#cursors[0], number, joint);
    const { palette } = this, table = this.#table, hinge = 4 * this.#rig.table.joints + 8 * number + 4;
    columns.set(joint.stretch);
    for (let at = 0; at < 9; at += 3) joint.rotation.turn(columns, at);
    for (let row = 0, at = 12 * number; row < 3; row++, at += 4) {
      palette[at + 3] = joint.place[row];
      for (let column = 0; column < 3; column++) {
        palette[at + column] = columns[3 * column + row];
        palette[at + 3] -= columns[3 * column + row] * table[hinge + column];
      }
    }
  }
}
