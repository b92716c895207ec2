// Plays evenly spaced frames of sockets, bones and vertices. Its twin is ../../decoder/frames.glsl.
import { fromRows } from '../matrix.js';
import { Texels } from './texels.js';

/**
 * @import { Box, Manifest, Pages, Socket } from '../bake.js'
 * @import { Moment } from '../playback.js'
 * @import { Shape } from './pick.js'
 */

/** Calls `add` with each overall frame that has a share in a moment. @param {Manifest} manifest @param {Moment} moment @param {(frame: number, weight: number) => void} add */
function eachFrame({ clips }, { clip, time, fromClip, fromTime, share }, add) {
  for (let i = 0; i < 2; i++) {
    const { firstFrame, frames, duration } = clips[i ? fromClip : clip], weight = i ? share : 1 - share;
    const place = duration > 0 ? (i ? fromTime : time) / duration * (frames - 1) : 0, whole = Math.floor(place);
    if (weight > 0) add(firstFrame + whole, weight * (1 - place + whole));
    if (weight > 0 && place > whole) add(firstFrame + whole + 1, weight * (place - whole));
  }
}

const rows = new Float64Array(12);

/** @param {Manifest} manifest @param {Float32Array} numbers @param {Socket} socket @param {Moment} moment @param {Float64Array} out */
export function socketOfFrames(manifest, numbers, { first = 0 }, moment, out) {
  rows.fill(0);
  eachFrame(manifest, moment, (frame, weight) => {
    for (let k = 0; k < 12; k++) rows[k] += weight * numbers[first + 12 * frame + k];
  });
  return fromRows(rows, 0, out);
}

/** The joints of a bone bake. */
export class Bones {
  morphWeights = new Float64Array(0);
  #manifest; #texels;

  /** @param {Manifest} manifest @param {Pages} pages */
  constructor(manifest, pages) {
    this.#manifest = manifest;
    this.#texels = new Texels(manifest, pages, manifest.textures.bone.encoding, 3);
    /** Three rows for each joint. */
    this.palette = new Float64Array(12 * manifest.elements);
  }

  /** @param {Moment} moment */
  pose(moment) {
    const { palette } = this, texels = this.#texels, { bias = [], scale = [] } = this.#manifest.textures.bone;
    palette.fill(0);
    eachFrame(this.#manifest, moment, (frame, weight) => {
      for (let joint = 0, start = texels.frameOffset(frame); 12 * joint < palette.length; joint++) {
        for (let k = 0, offset = start + texels.cellOffset(joint); k < 12; k++) palette[12 * joint + k] += weight * texels.read(offset, k);
      }
    });
    for (let at = 3, axis = 0; at < palette.length; at += 4, axis = (axis + 1) % 3) palette[at] = bias[axis] + scale[axis] * palette[at];
  }

  /** @param {Shape} shape @param {number} vertex */
  influences({ lookups }, vertex) {
    const pairs = [0, 1, 2, 3].map((i) => [lookups[i >> 1][2 * vertex + i % 2], lookups[2 + (i >> 1)][2 * vertex + i % 2]]);
    return { joints: pairs.filter(([, weight]) => weight !== 0), morphs: [] };
  }
}

/** The surface of a vertex bake. */
export class Vertices {
  /** Found when first needed. @type {Map<number, Box>} */
  #boxes = new Map();
  /** @type {[frame: number, weight: number][]} */
  #frames = [];
  #manifest; #texels; #shapes; #cells;

  /** @param {Manifest} manifest @param {Pages} pages @param {Shape[]} shapes */
  constructor(manifest, pages, shapes) {
    const texels = this.#texels = new Texels(manifest, pages, manifest.textures.position.encoding, 1);
    this.#manifest = manifest;
    this.#shapes = shapes;
    this.#cells = shapes.map(({ lookups: [lookup] }) =>
      new Uint32Array(lookup.length / 2).map((_, v) => texels.cellOffset(lookup[2 * v + 1] * manifest.layout.width + lookup[2 * v])));
  }

  /** Goes to a moment, and returns a box round it. @param {Moment} moment @param {Float32Array} scratch Room for any primitive's positions. */
  pose(moment, scratch) {
    this.#frames = [];
    eachFrame(this.#manifest, moment, (frame, weight) => this.#frames.push([frame, weight]));
    const box = { min: [0, 0, 0], max: [0, 0, 0] };
    for (const [frame, weight] of this.#frames) {
      const { min, max } = this.#boxes.get(frame) ?? this.#measure(frame, scratch);
      for (let axis = 0; axis < 3; axis++) {
        box.min[axis] += weight * min[axis];
        box.max[axis] += weight * max[axis];
      }
    }
    return box;
  }

  /** @param {number} primitive @param {Float32Array} out */
  positions(primitive, out, frames = this.#frames) {
    const { bias: [x, y, z] = [], scale = [], relative } = this.#manifest.textures.position;
    const cells = this.#cells[primitive], { read } = this.#texels, rest = this.#shapes[primitive].positions, kept = relative ? 1 : 0;
    for (let at = 0; at < rest.length; at += 3) {
      out[at] = x + kept * rest[at];
      out[at + 1] = y + kept * rest[at + 1];
      out[at + 2] = z + kept * rest[at + 2];
    }
    for (const [frame, weight] of frames) {
      const start = this.#texels.frameOffset(frame), sx = weight * scale[0], sy = weight * scale[1], sz = weight * scale[2];
      for (let v = 0; v < cells.length; v++) {
        const offset = start + cells[v];
        out[3 * v] += sx * read(offset, 0);
        out[3 * v + 1] += sy * read(offset, 1);
        out[3 * v + 2] += sz * read(offset, 2);
      }
    }
  }

  /** @param {number} frame @param {Float32Array} scratch */
  #measure(frame, scratch) {
    const box = { min: [Infinity, Infinity, Infinity], max: [-Infinity, -Infinity, -Infinity] };
    this.#shapes.forEach(({ positions: { length } }, primitive) => {
      this.positions(primitive, scratch, [[frame, 1]]);
      for (let axis = 0; axis < 3; axis++) {
        let low = box.min[axis], high = box.max[axis];
        for (let at = axis; at < length; at += 3) {
          if (scratch[at] < low) low = scratch[at];
          if (scratch[at] > high) high = scratch[at];
        }
        box.min[axis] = low;
        box.max[axis] = high;
      }
    });
    this.#boxes.set(frame, box);
    return box;
  }
}
