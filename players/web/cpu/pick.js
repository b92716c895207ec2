// Finds the first animated triangle that a ray meets.
import { invert, transform } from '../matrix.js';
import { SPHERE } from '../slots.js';

/**
 * @import { Box } from '../bake.js'
 * @import { Moment } from '../playback.js'
 * @import { Slots } from '../slots.js'
 * @typedef {{positions: Float32Array, lookups: Float32Array[], triangles: Uint32Array}} Shape A primitive. Lines and points have no triangles.
 * @typedef {{pose(moment: Moment, scratch: Float32Array): Box, positions(primitive: number, out: Float32Array): void}} Surface
 * @typedef {{origin: number[], direction: number[]}} Line Of four numbers each. Distances count in lengths of the direction.
 */

/** Boxes are widened by this share of their size, so that rounding loses no triangle on a face of one. */
const SLACK = 1e-4;

export class Picker {
  #surface; #shapes; #switches; #scratch; #sides;

  /** @param {Surface} surface @param {Shape[]} shapes @param {number[]} switches For each primitive, the bits that hide it. */
  constructor(surface, shapes, switches) {
    this.#surface = surface;
    this.#shapes = shapes;
    this.#switches = switches;
    this.#scratch = new Float32Array(shapes.reduce((most, { positions }) => Math.max(most, positions.length), 0));
    this.#sides = new Uint8Array(this.#scratch.length / 3);
  }

  /**
   * @param {Slots} slots @param {Line} line In the crowd's space. @param {number} far
   * @param {(slot: number) => {box: Box, moment: Moment}} show
   */
  pick(slots, line, far, show) {
    const hit = { instance: -1, distance: far, primitive: 0, triangle: 0 };
    for (const [entry, slot] of spheresOnLine(slots, line).sort((a, b) => a[0] - b[0])) {
      if (entry > hit.distance) break;
      const toOwn = invert(slots.matrixOf(slot, new Float64Array(16))), { box, moment } = show(slot);
      const own = { origin: transform(toOwn, line.origin), direction: transform(toOwn, line.direction) };
      if (!meetsBox(own, box, hit.distance) || !meetsBox(own, this.#surface.pose(moment, this.#scratch), hit.distance)) continue;
      this.#shapes.forEach(({ positions, triangles }, primitive) => {
        if (triangles.length === 0 || slots.hidden[slot] & this.#switches[primitive]) return;
        this.#surface.positions(primitive, this.#scratch);
        lookAlong(own, this.#scratch, positions.length, this.#sides);
        const nearest = nearestTriangle(this.#scratch, this.#sides, triangles, hit.distance);
        if (nearest.triangle >= 0) Object.assign(hit, nearest, { instance: slot, primitive });
      });
    }
    return hit.instance < 0 ? null : hit;
  }
}

/** Returns where a line enters each sphere that it meets, with the slot. @param {Slots} slots @param {Line} line */
function spheresOnLine({ spheres, playbacks: { length } }, { origin: [ox, oy, oz], direction: [dx, dy, dz] }) {
  const met = [], unit = 1 / (dx * dx + dy * dy + dz * dz);
  for (let slot = 0, at = 0; slot < length; slot++, at += SPHERE) {
    const x = spheres[at] - ox, y = spheres[at + 1] - oy, z = spheres[at + 2] - oz, radius = spheres[at + 3] * (1 + SLACK);
    const along = x * dx + y * dy + z * dz, spare = radius * radius - (x * x + y * y + z * z - along * along * unit);
    if (!(spare >= 0 && radius > 0)) continue;
    const half = Math.sqrt(spare * unit);
    if (along * unit + half >= 0) met.push([along * unit - half, slot]);
  }
  return met;
}

/** @param {Line} line @param {Box} box @param {number} far */
function meetsBox({ origin, direction }, { min, max }, far) {
  const slack = SLACK * Math.hypot(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
  let near = 0;
  for (let axis = 0; axis < 3; axis++) {
    const a = (min[axis] - slack - origin[axis]) / direction[axis], b = (max[axis] + slack - origin[axis]) / direction[axis];
    near = Math.max(near, Math.min(a, b));
    far = Math.min(far, Math.max(a, b));
  }
  return near <= far;
}

/**
 * Shears points so that the line is their z axis, as in Woop, Benthin and Wald's watertight
 * test, and notes on which sides of it each lies.
 * @param {Line} line @param {Float32Array} points @param {number} length @param {Uint8Array} sides
 */
function lookAlong({ origin, direction }, points, length, sides) {
  const sizes = direction.slice(0, 3).map(Math.abs), c = sizes.indexOf(Math.max(...sizes)), a = (c + 1) % 3, b = (c + 2) % 3;
  const oa = origin[a], ob = origin[b], oc = origin[c], da = direction[a], db = direction[b], unit = 1 / direction[c];
  for (let at = 0, v = 0; at < length; at += 3, v++) {
    const z = (points[at + c] - oc) * unit, x = points[at + a] - oa - da * z, y = points[at + b] - ob - db * z;
    points[at] = x;
    points[at + 1] = y;
    points[at + 2] = z;
    sides[v] = +(x < 0) | +(x > 0) << 1 | +(y < 0) << 2 | +(y > 0) << 3;
  }
}

/** @param {Float32Array} p From lookAlong. @param {Uint8Array} sides @param {Uint32Array} triangles @param {number} distance */
function nearestTriangle(p, sides, triangles, distance) {
  let triangle = -1;
  for (let i = 0; i < triangles.length; i += 3) {
    if (sides[triangles[i]] & sides[triangles[i + 1]] & sides[triangles[i + 2]]) continue;
    const a = 3 * triangles[i], b = 3 * triangles[i + 1], c = 3 * triangles[i + 2];
    const u = p[b] * p[c + 1] - p[b + 1] * p[c], v = p[c] * p[a + 1] - p[c + 1] * p[a], w = p[a] * p[b + 1] - p[a + 1] * p[b];
    if (Math.min(u, v, w) < 0 && Math.max(u, v, w) > 0) continue;
    const z = (u * p[a + 2] + v * p[b + 2] + w * p[c + 2]) / (u + v + w);
    if (z >= 0 && z < distance) [distance, triangle] = [z, i / 3];
  }
  return { distance, triangle };
}
