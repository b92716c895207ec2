// Plays frames that each have their own triangles. Its twin is ../../decoder/topology.glsl.
import { Texels } from './texels.js';

/**
 * @import { Manifest, Pages } from '../bake.js'
 * @import { Moment } from '../playback.js'
 * @import { Shape } from './pick.js'
 */

/** The lookups of a topology bake count corners in rows of this many. */
export const CORNERS_A_ROW = 2048;

/** The surface of a topology bake. */
export class Corners {
  #frame = 0;
  #manifest; #texels; #index; #shapes;

  /** @param {Manifest} manifest @param {Pages} positions @param {Pages} index @param {Shape[]} shapes */
  constructor(manifest, positions, index, shapes) {
    this.#manifest = manifest;
    this.#texels = new Texels(manifest, positions, manifest.textures.position.encoding, 1);
    this.#index = index;
    this.#shapes = shapes;
  }

  /** Goes to the frame that a moment shows, and returns a box round it. @param {Moment} moment */
  pose({ clip, time, fromClip, fromTime, share }) {
    const earlier = share > 0.5, { firstFrame, frames, duration, bounds } = this.#manifest.clips[earlier ? fromClip : clip];
    this.#frame = firstFrame + (duration > 0 ? Math.round((earlier ? fromTime : time) / duration * (frames - 1)) : 0);
    return bounds;
  }

  /** @param {number} primitive @param {Float32Array} out */
  positions(primitive, out) {
    const { clips, layout: { width }, textures: { position: { bias = [], scale = [] } } } = this.#manifest;
    const { texels: words } = this.#index, texels = this.#texels, [lookup] = this.#shapes[primitive].lookups;
    const joined = (/** @type {number} */ at) => words[at] + 65536 * words[at + 1];
    const firsts = this.#offset(2 * this.#frame), triangles = joined(this.#offset(2 * this.#frame + 1) + 2);
    const firstTriangle = 2 * clips.reduce((sum, { frames }) => sum + frames, 0) + joined(firsts + 2);
    for (let v = 0; 2 * v < lookup.length; v++) {
      const corner = lookup[2 * v] + CORNERS_A_ROW * lookup[2 * v + 1], k = corner % 3;
      if (corner >= 3 * triangles) {
        out.set(bias, 3 * v);
        continue;
      }
      const at = this.#offset(firstTriangle + (corner - k) / 3), vertex = joined(firsts) + words[at + k] + 65536 * (words[at + 3] >> 5 * k & 31);
      const offset = texels.frameOffset(Math.floor(vertex / width)) + texels.cellOffset(vertex % width);
      for (let axis = 0; axis < 3; axis++) out[3 * v + axis] = bias[axis] + scale[axis] * texels.read(offset, axis);
    }
  }

  /** Returns where texel n of the index starts. @param {number} n */
  #offset(n) {
    const { indexWidth = 1, indexRowsPerPage = 1 } = this.#manifest.topology ?? {}, { width, height } = this.#index, row = Math.floor(n / indexWidth);
    return 4 * ((Math.floor(row / indexRowsPerPage) * height + row % indexRowsPerPage) * width + n % indexWidth);
  }
}
