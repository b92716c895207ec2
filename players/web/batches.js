// Sorts instances into the lists that are drawn. Culling, levels and switches all happen
// here, so no shader knows of them, and what is left out costs the GPU nothing.
import { invert, multiply, transform } from './matrix.js';
import { SPHERE } from './slots.js';

/**
 * @import { Manifest } from './bake.js'
 * @import { Slots, Stream } from './slots.js'
 * @typedef {object} View A camera and the lights that cast shadows, in the world.
 * @property {ArrayLike<number>} viewProjection
 * @property {number} height Of the picture, in pixels.
 * @property {number[][] | null} lights A lamp's place and 1, or the way to a sun and 0. Null if a shadow may fall anywhere.
 */

/** The instances that draw some primitives at one level. */
export class Batch {
  /** Slots: first those that the camera sees, then those that only cast a shadow. */
  order = new Int32Array(0);
  seen = 0;
  count = 0;
  /** Whether `order` differs from the last frame's. */
  changed = true;

  /** @param {number} level @param {number} switches A bit for each that hides it. */
  constructor(level, switches) {
    this.level = level;
    this.switches = switches;
  }

  /** Copies a stream's values in this batch's order. @param {Stream} stream @param {Float32Array} out */
  gather({ size, values }, out, offset = 0, stride = size) {
    if (this.count === 0) return;
    // Two floats go as one double. Every size and place is even.
    const copy = size === 16 ? copyEights : size === 4 ? copyTwos : copyOnes;
    copy(this.order, this.count, new Float64Array(values.buffer), new Float64Array(out.buffer), offset / 2, stride / 2);
  }

  /** @param {List} seen @param {List} casting @param {Int32Array} hidden */
  fill(seen, casting, hidden) {
    const before = this.count;
    this.changed = this.order.length < hidden.length;
    if (this.changed) this.order = new Int32Array(hidden.length);
    this.seen = this.#append(seen, hidden, 0);
    this.count = this.#append(casting, hidden, this.seen);
    this.changed ||= this.count !== before;
  }

  /** @param {List} list @param {Int32Array} hidden @param {number} at */
  #append({ slots, length }, hidden, at) {
    const { order, switches } = this;
    let differences = 0;
    for (let i = 0; i < length; i++) {
      const slot = slots[i];
      if (hidden[slot] & switches) continue;
      differences |= order[at] ^ slot;
      order[at++] = slot;
    }
    this.changed ||= differences !== 0;
    return at;
  }
}

/**
 * @typedef {{slots: Int32Array, length: number}} List
 * @typedef {(order: Int32Array, count: number, values: Float64Array, out: Float64Array, to: number, stride: number) => void} Copy
 *   There is one for each size, since an inner loop would take most of an update.
 */

/** @type {Copy} */
function copyOnes(order, count, values, out, to, stride) {
  for (let i = 0; i < count; i++, to += stride) out[to] = values[order[i]];
}

/** @type {Copy} */
function copyTwos(order, count, values, out, to, stride) {
  for (let i = 0; i < count; i++, to += stride) {
    const from = 2 * order[i];
    out[to] = values[from];
    out[to + 1] = values[from + 1];
  }
}

/** @type {Copy} */
function copyEights(order, count, values, out, to, stride) {
  for (let i = 0; i < count; i++, to += stride) {
    const from = 8 * order[i];
    out[to] = values[from];
    out[to + 1] = values[from + 1];
    out[to + 2] = values[from + 2];
    out[to + 3] = values[from + 3];
    out[to + 4] = values[from + 4];
    out[to + 5] = values[from + 5];
    out[to + 6] = values[from + 6];
    out[to + 7] = values[from + 7];
  }
}

export class Batches {
  /** @type {Batch[]} */
  all = [];
  /** For each primitive of each level, the finest first. @type {{batch: Batch, tinted: boolean}[]} */
  parts = [];
  /** For each level, the instances in view; then for each, those that only cast a shadow. @type {List[]} */
  #lists;
  #errors;
  #culled = false;

  /** @param {Manifest} manifest @param {number} primitives Of one level. */
  constructor({ lods = [], switches = [], tint }, primitives) {
    this.#errors = Float64Array.from([0, ...lods.map(({ error }) => error)]);
    this.#lists = Array.from({ length: 2 * this.#errors.length }, () => ({ slots: new Int32Array(0), length: 0 }));
    for (let level = 0; level <= lods.length; level++) {
      for (let primitive = 0; primitive < primitives; primitive++) {
        const bits = switches.reduce((sum, one, bit) => one.primitives.includes(primitive) ? sum | 1 << bit : sum, 0);
        let batch = this.all.find((one) => one.level === level && one.switches === bits);
        if (!batch) this.all.push(batch = new Batch(level, bits));
        this.parts.push({ batch, tinted: tint?.includes(primitive) ?? true });
      }
    }
  }

  /** How many instances the camera sees at each level. */
  get seen() {
    return this.#lists.slice(0, this.#errors.length).map(({ length }) => length);
  }

  /**
   * Without a view, every instance is drawn at the finest level.
   * @param {Slots} slots @param {View | null} view @param {ArrayLike<number>} toWorld @param {number} maxPixels @param {number} padding
   */
  sort(slots, view, toWorld, maxPixels, padding) {
    if (!view && !this.#culled && !slots.moved) {
      for (const batch of this.all) batch.changed = false;
      return;
    }
    for (const list of this.#lists) {
      if (list.slots.length < slots.hidden.length) list.slots = new Int32Array(slots.hidden.length);
      list.length = 0;
    }
    const [finest] = this.#lists, levels = this.#errors.length;
    if (view) this.#cull(slots, lensOf(view, toWorld), maxPixels, padding);
    else slots.playbacks.forEach((playback, slot) => { if (playback) finest.slots[finest.length++] = slot; });
    for (const batch of this.all) batch.fill(this.#lists[batch.level], this.#lists[levels + batch.level], slots.hidden);
    this.#culled = !!view;
    slots.moved = false;
  }

  /** @param {Slots} slots @param {ReturnType<typeof lensOf>} lens @param {number} maxPixels @param {number} padding */
  #cull({ spheres, playbacks: { length } }, lens, maxPixels, padding) {
    const { planes, depth, eye, shrink } = lens, errors = this.#errors, lists = this.#lists, levels = errors.length;
    const errorPerDepth = maxPixels / lens.pixels;
    for (let slot = 0, at = 0; slot < length; slot++, at += SPHERE) {
      if (!(spheres[at + 3] >= 0)) continue;
      const x = spheres[at], y = spheres[at + 1], z = spheres[at + 2], scale = spheres[at + 4];
      const radius = spheres[at + 3] + padding * (scale > 1 ? scale : 1);
      let seen = true, lit = -1;
      for (let p = 0; p < 24 && lit !== 0; p += 4) {
        const inside = planes[p] * x + planes[p + 1] * y + planes[p + 2] * z + planes[p + 3] + radius;
        if (!(inside < 0)) continue;
        seen = false;
        lit &= lightsBehind(lens, p / 4, inside);
      }
      if (lit === 0) continue;
      // A caster beside or behind the camera has no useful depth, so its distance stands in.
      const w = seen || shrink === 0 ? depth[0] * x + depth[1] * y + depth[2] * z + depth[3]
        : shrink * Math.sqrt((x - eye[0]) ** 2 + (y - eye[1]) ** 2 + (z - eye[2]) ** 2);
      const allowed = errorPerDepth * (w - shrink * radius);
      let level = levels - 1;
      while (level > 0 && !(errors[level] * scale < allowed)) level--;
      const list = lists[seen ? level : levels + level];
      list.slots[list.length++] = slot;
    }
  }
}

/**
 * Returns a bit for each light that could throw a shadow in through a plane, from a sphere
 * that is outside it: those that lie farther out than the sphere's innermost point.
 * @param {ReturnType<typeof lensOf>} lens @param {number} plane @param {number} inside
 */
function lightsBehind({ lights }, plane, inside) {
  if (!lights) return -1;
  let bits = 0;
  for (let at = 0, bit = 1; at < lights.length; at += 7, bit <<= 1) if (lights[at + plane] < lights[at + 6] * inside) bits |= bit;
  return bits;
}

/** Takes a view into the crowd's space. @param {View} view @param {ArrayLike<number>} toWorld */
function lensOf({ viewProjection, height, lights }, toWorld) {
  const m = multiply(viewProjection, toWorld, new Float64Array(16)), toCrowd = invert(toWorld);
  const row = (/** @type {number} */ r) => [m[r], m[4 + r], m[8 + r], m[12 + r]], depth = row(3);
  const size = (/** @type {number[]} */ [x, y, z]) => Math.hypot(x, y, z);
  // Depth from -1 to 1 holds every engine's range, reversed ones too.
  const planes = [0, 1, 2].flatMap((r) => [1, -1].map((side) => {
    const plane = row(r).map((value, i) => depth[i] + side * value), length = size(plane);
    return plane.map((value) => value / length);
  }));
  // A light is how far it is inside each plane, and then its w.
  const sides = (/** @type {number[]} */ light) => [...planes.map((plane) => plane.reduce((sum, value, i) => sum + value * light[i], 0)), light[3]];
  return {
    planes: Float64Array.from(planes.flat()), depth: Float64Array.from(depth), eye: Float64Array.from(eyeOf(m)), shrink: size(depth),
    pixels: size(row(1)) * height / 2,
    lights: lights && lights.length <= 32 ? Float64Array.from(lights.flatMap((light) => sides(transform(toCrowd, light)))) : null,
  };
}

/** Returns a projection's centre and 1, or if it is parallel, the way to it and 0. @param {ArrayLike<number>} projection */
export function eyeOf(projection) {
  const eye = transform(invert(projection), [0, 0, -1, 0]);
  return projection[3] || projection[7] || projection[11] ? eye.map((value) => value / eye[3]) : [eye[0], eye[1], eye[2], 0];
}
