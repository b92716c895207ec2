// What the players of all engines have in common.
import { Batches } from './batches.js';
import { Model } from './cpu/model.js';
import { IDENTITY, invert, multiply, transform } from './matrix.js';
import { Playback } from './playback.js';
import { hasTravel } from './root_motion.js';
import { Slots } from './slots.js';
import { Mode } from './track.js';

/**
 * @import { Box, Manifest, Socket } from './bake.js'
 * @import { View } from './batches.js'
 * @import { Bake } from './mesh.js'
 * @import { Notify, Order } from './playback.js'
 * @typedef {{mode?: number, fade?: number, time?: number, speed?: number}} PlayOptions
 * @typedef {{instance: number, clip: number, name: string, late: number}} Notice
 *   `name` is the event's, or for a loop or an end the clip's. It happened `late` seconds before the clock's reading.
 * @typedef {ArrayLike<number> | {x: number, y: number, z: number}} Vector
 * @typedef {{move(elements: Float64Array): void, release?(): void}} Follower
 */

// Up to this many seconds, a shader's floats resolve 0.1 ms.
const EPOCH_SECONDS = 1024;
const MODES = /** @type {number[]} */ (Object.values(Mode));
const NOTICES = ['event', 'loop', 'end'];

const own = new Float64Array(16), placed = new Float64Array(16);

/**
 * The instances of a bake: where each stands and what it plays.
 * @template [Resource={dispose(): void}]
 * @template [Matrix=number[]] The engine's.
 * @template [Held=never] What the engine can hang from a socket.
 */
export class Crowd {
  /** Seconds played. It may be set. */
  clock = 0;
  /** The width of a particle in the bake's units, or of the widest if they have sizes. */
  particleSize;
  /** How many pixels a level of detail may stray from the full mesh. */
  maxPixelError = 1;
  /** Whether update() moves each instance by its root motion. */
  applyRootMotion = false;
  /** What load() made, and must be freed. @protected @type {Set<Resource>} */
  owned = new Set();
  /** @protected */
  slots = new Slots();
  #epoch = 0;
  /** The clock at the last update. */
  #updated = 0;
  #padding = 0;
  /** @type {Map<string, Set<(notice: Notice) => void>>} */
  #listeners = new Map();
  /** @type {{type: string, playback: Playback, notice: Notice}[]} */
  #notices = [];
  /** By instance. @type {Map<number, Set<Follower & {socket: Socket}>>} */
  #followers = new Map();
  #model; #rootMotion; #travellingClips;

  /** @param {Pick<Bake, 'manifest' | 'textures' | 'tracks'>} bake @param {ArrayBuffer | null} mesh @param {number} count */
  constructor(bake, mesh, count) {
    if (!Number.isInteger(count) || count < 0) throw new RangeError(`vatbake: count must be a whole number from 0 up, not ${count}`);
    const { manifest } = bake;
    /** @readonly @type {Manifest} */
    this.manifest = manifest;
    /** The box that holds every frame of every clip, in glTF's space. @readonly @type {Box} */
    this.bounds = manifest.clips.map((clip) => clip.bounds).reduce((a, b) => union(a, b));
    this.particleSize = manifest.look ? Math.max(...manifest.look.size)
      : manifest.maxWidth ?? Math.hypot(...this.bounds.max.map((high, axis) => high - this.bounds.min[axis])) / 300;
    this.#model = new Model(bake, mesh);
    this.#rootMotion = manifest.clips[0].rootMotion ? bake.tracks : null;
    this.#travellingClips = manifest.clips.map((clip) => hasTravel(bake.tracks, clip));
    /** @protected */
    this.batches = new Batches(manifest, this.#model.primitives);
    for (let instance = 0; instance < count; instance++) this.add();
  }

  /** How many instances there are. */
  get count() {
    return this.slots.count;
  }

  /** How many instances the last update drew for the camera, at each level of detail. */
  get drawn() {
    return this.batches.seen;
  }

  /** Adds an instance at the origin, playing clip 0. Returns its number, which a removed one may have had. */
  add() {
    const playback = new Playback(this.#order(0, {}), this.#now(), this.#rootMotion), instance = this.slots.add(playback);
    this.#record(instance, playback);
    return instance;
  }

  /** Removes an instance, and lets go of what it carries. The others keep their numbers. @param {number} instance */
  remove(instance) {
    this.#playbackOf(instance);
    for (const follower of this.#followers.get(instance) ?? []) follower.release?.();
    this.#followers.get(instance)?.clear();
    this.#followers.delete(instance);
    this.slots.remove(instance);
  }

  /** @param {number} instance */
  has(instance) {
    return Number.isInteger(instance) && !!this.slots.playbacks[instance];
  }

  /** Returns the numbers of all instances. */
  instances() {
    return this.slots.playbacks.flatMap((playback, instance) => playback ? [instance] : []);
  }

  /** Returns the number of the first clip with this name, or -1. @param {string} name */
  findClip(name) {
    return this.manifest.clips.findIndex((clip) => clip.name === name);
  }

  /**
   * Starts a clip at `time` seconds, fading from what the instance shows over `fade` seconds.
   * It ends a pause and empties the queue.
   * @param {number} instance @param {number | string} clip A number or a name. @param {PlayOptions} [options]
   */
  play(instance, clip, options = {}) {
    this.#change(instance, (playback) => playback.play(this.#order(clip, options), this.#now()));
  }

  /**
   * Plays a clip when those before it have ended. A looping one gives way at the end of its lap.
   * @param {number} instance @param {number | string} clip @param {PlayOptions} [options]
   */
  queue(instance, clip, options = {}) {
    this.#change(instance, (playback) => playback.enqueue(this.#order(clip, options)));
  }

  /** Holds an instance's pose, also in a fade. @param {number} instance */
  pause(instance) {
    this.#change(instance, (playback) => playback.pause());
  }

  /** @param {number} instance */
  resume(instance) {
    this.#change(instance, (playback) => playback.resume(this.#now()));
  }

  /** Changes the speed of an instance's clip from where it is. @param {number} instance @param {number} speed */
  setSpeed(instance, speed) {
    if (!Number.isFinite(speed)) throw new RangeError(`vatbake: speed must be a number, not ${speed}`);
    this.#change(instance, (playback) => playback.setSpeed(speed));
  }

  /** Says what an instance plays. @param {number} instance */
  getState(instance) {
    const { current: { number, clip, speed, ended }, time, paused, fading, queue } = this.#caughtUp(instance);
    return { clip: number, name: clip.name, time, speed, paused, fading, ended, queued: queue.length };
  }

  /**
   * Has update() call back for each event, each lap of a looping clip, or each clip's end.
   * Returns a function that stops it.
   * @param {'event' | 'loop' | 'end'} type @param {(notice: Notice) => void} listener
   */
  on(type, listener) {
    if (!NOTICES.includes(type) || typeof listener !== 'function') throw new TypeError(`vatbake: on takes one of ${NOTICES.join(', ')}, and a function`);
    const listeners = this.#listeners.get(type) ?? new Set();
    this.#listeners.set(type, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** Places an instance, relative to the crowd. @param {number} instance @param {Matrix | (Matrix extends number[] ? ArrayLike<number> : never)} matrix */
  setMatrix(instance, matrix) {
    this.#playbackOf(instance);
    this.slots.place(instance, this.#elementsOf(/** @type {Matrix} */ (matrix)));
  }

  /** @param {number} instance @param {Matrix} [target] */
  getMatrix(instance, target) {
    this.#playbackOf(instance);
    return this.toMatrix(this.slots.matrixOf(instance, placed), target);
  }

  /** Returns the root motion of the last update, which multiplies the instance's matrix on the right. @param {number} instance @param {Matrix} [target] */
  getStep(instance, target) {
    if (!this.#rootMotion) throw new Error('vatbake: this bake has no root motion; bake it with --root-motion');
    return this.toMatrix(this.#playbackOf(instance).step.toMatrix(own), target);
  }

  /** Returns where a socket is, relative to the crowd. @param {number} instance @param {number | string} socket @param {Matrix} [target] */
  getSocketMatrix(instance, socket, target) {
    return this.toMatrix(this.#socketMatrix(instance, this.#findSocket(socket)), target);
  }

  /**
   * Has update() keep something at a socket: an object of the engine, an instance of a crowd
   * that is updated after this one, or a function that takes the socket's matrix.
   * Returns a function that lets go.
   * @param {number} instance @param {number | string} socket
   * @param {Held | {crowd: Crowd<any, Matrix, Held>, instance: number, offset?: Matrix} | ((matrix: Matrix) => void)} target
   */
  attach(instance, socket, target) {
    const found = this.#findSocket(socket);
    this.#playbackOf(instance);
    const followers = this.#followers.get(instance) ?? new Set();
    const detach = () => { if (followers.delete(follower)) follower.release?.(); };
    const follower = { socket: found, ...this.#followerFor(target, detach) };
    this.#followers.set(instance, followers.add(follower));
    follower.move(this.#socketMatrix(instance, found));
    return detach;
  }

  /** Sets the linear color that multiplies an instance's tinted surfaces. @param {number} instance @param {ArrayLike<number> | {r: number, g: number, b: number}} color */
  setColor(instance, color) {
    this.#playbackOf(instance);
    if (this.manifest.kind === 'particles') throw new Error('vatbake: particles take one color, which is particleColor');
    this.slots.colors.values.set(threeNumbers('a color', color, 'rgb'), 4 * instance);
    this.slots.colors.changed = this.slots.colored = true;
  }

  /** Shows or hides a part of one instance. @param {number} instance @param {number | string} name @param {boolean} on */
  setSwitch(instance, name, on) {
    this.#playbackOf(instance);
    const bit = 1 << find('switch', this.manifest.switches, name), { hidden } = this.slots;
    hidden[instance] = on ? hidden[instance] & ~bit : hidden[instance] | bit;
    this.slots.moved = true;
  }

  /** @param {number} instance @param {number | string} name */
  getSwitch(instance, name) {
    this.#playbackOf(instance);
    return !(this.slots.hidden[instance] & 1 << find('switch', this.manifest.switches, name));
  }

  /**
   * Returns where a ray in the world first meets the animated triangles of the full mesh, or null.
   * @param {{origin: Vector, direction: Vector, length?: number}} ray
   */
  pick(ray) {
    const origin = threeNumbers("a ray's origin", ray?.origin, 'xyz'), way = threeNumbers("a ray's direction", ray.direction, 'xyz');
    const size = Math.hypot(...way), direction = way.map((value) => value / size), toCrowd = invert(this.toWorld());
    if (size === 0) throw new RangeError("vatbake: a ray's direction must not be zero");
    const line = { origin: transform(toCrowd, [...origin, 1]), direction: transform(toCrowd, [...direction, 0]) };
    this.#playDue(this.#now());
    const hit = this.#model.picker(this.batches.parts.map(({ batch }) => batch.switches))?.pick(this.slots, line, ray.length ?? Infinity, (instance) => {
      const playback = this.#caughtUp(instance);
      return { box: this.#boxOf(playback), moment: playback.moment };
    });
    return hit ? { ...hit, point: origin.map((value, axis) => value + hit.distance * direction[axis]) } : null;
  }

  /**
   * Plays on by some seconds, sorts the batches, and says what the engine must be told: the
   * shader's clock, the streams that changed, and if instances moved, a box round all their frames.
   * @protected @param {number} seconds @param {() => View | null} look Called after the listeners, which may move the camera.
   */
  advance(seconds, look) {
    if (!Number.isFinite(seconds)) throw new RangeError(`vatbake: update takes seconds, not ${seconds}`);
    this.clock += seconds;
    const now = this.#now(), { slots } = this;
    this.#playDue(now);
    this.#updated = now;
    if (this.#rootMotion) this.#takeSteps(now);
    this.#callListeners();
    for (const [instance, followers] of this.#followers) {
      for (const follower of followers) follower.move(this.#socketMatrix(instance, follower.socket));
    }
    const padding = this.manifest.kind === 'particles' ? this.particleSize : 0;
    const box = slots.matrices.changed || padding !== this.#padding ? slots.measure(this.bounds, padding) : null;
    this.#padding = padding;
    this.batches.sort(slots, look(), this.toWorld(), this.maxPixelError, padding);
    const clock = this.#now() - this.#epoch, changed = [slots.matrices, ...slots.tracks, slots.colors].filter((stream) => stream.changed);
    for (const stream of changed) stream.changed = false;
    return { clock, changed, box };
  }

  /** Returns an engine's matrix in glTF's handedness, column by column. @protected @param {Matrix} matrix @returns {ArrayLike<number> | undefined} */
  toElements(matrix) {
    return /** @type {number[]} */ (matrix);
  }

  /** The inverse of toElements. @protected @param {Float64Array} elements @param {Matrix} [target] @returns {Matrix} */
  toMatrix(elements, target) {
    const numbers = /** @type {number[]} */ (target ?? []);
    for (let i = 0; i < 16; i++) numbers[i] = elements[i];
    return /** @type {Matrix} */ (numbers);
  }

  /** Returns the matrix from the crowd's space, which has glTF's handedness, to the world. @protected @returns {ArrayLike<number>} */
  toWorld() {
    return IDENTITY;
  }

  /** Hangs an object of the engine from the crowd. @protected @param {Held} object @returns {Follower} */
  hold(object) {
    throw new TypeError(`vatbake: attach takes an object of the engine, {crowd, instance} or a function, not ${object}`);
  }

  /** Lets go of all that is attached. @protected */
  detachAll() {
    for (const followers of this.#followers.values()) {
      for (const follower of followers) follower.release?.();
      followers.clear();
    }
  }

  /** @protected @template {Resource} T @param {T} resource */
  own(resource) {
    this.owned.add(resource);
    return resource;
  }

  /** A clock that is no number, as in a first frame without a time, stands still. */
  #now() {
    return Number.isFinite(this.clock) ? this.clock : this.#updated;
  }

  /** @param {number} instance */
  #playbackOf(instance) {
    if (!this.has(instance)) throw new RangeError(`vatbake: there is no instance ${instance}`);
    return /** @type {Playback} */ (this.slots.playbacks[instance]);
  }

  /** @param {number | string} socket */
  #findSocket(socket) {
    const { sockets = [] } = this.manifest;
    return sockets[find('socket', sockets, socket)];
  }

  /** @param {Matrix} matrix */
  #elementsOf(matrix) {
    const elements = matrix ? this.toElements(matrix) : undefined;
    if (elements?.length !== 16) throw new TypeError("vatbake: a matrix must be the engine's own, of 16 numbers");
    return elements;
  }

  /** @param {number | string} name @param {PlayOptions} options @returns {Order} */
  #order(name, { mode = Mode.AS_BAKED, fade = 0, time = 0, speed = 1 }) {
    const number = typeof name === 'string' ? this.findClip(name) : name, clip = this.manifest.clips[number];
    if (!clip) throw new RangeError(`vatbake: there is no clip ${JSON.stringify(name)}`);
    if (![fade, time, speed].every(Number.isFinite) || !MODES.includes(mode)) {
      throw new RangeError('vatbake: fade, time and speed must be numbers, and mode one of Mode');
    }
    return { number, clip, mode, fade, time, speed };
  }

  /** @param {number} instance @param {(playback: Playback) => void} change */
  #change(instance, change) {
    const playback = this.#caughtUp(instance);
    change(playback);
    this.#record(instance, playback);
  }

  /** Brings an instance to the clock. What it passes is kept for the next update's listeners. @param {number} instance */
  #caughtUp(instance) {
    const playback = this.#playbackOf(instance), now = this.#now();
    playback.advance(now, this.slots.due[instance] <= now ? this.#notifier(instance, playback) : null);
    this.#record(instance, playback);
    return playback;
  }

  /** @param {number} instance @param {Playback} playback @returns {Notify | null} */
  #notifier(instance, playback) {
    if (!NOTICES.some((type) => this.#listeners.get(type)?.size)) return null;
    return (type, { number, clip }, name, late) => {
      if (this.#listeners.get(type)?.size) this.#notices.push({ type, playback, notice: { instance, clip: number, name: type === 'event' ? name : clip.name, late } });
    };
  }

  /** Puts a playback's state into the slots. @param {number} instance @param {Playback} playback */
  #record(instance, playback) {
    const { slots } = this;
    slots.due[instance] = playback.due;
    if (!playback.changed) return;
    // One update takes its last step, and the next leaves none behind.
    slots.travels[instance] = 2;
    const [tracks, previous, fades] = slots.tracks;
    playback.write(this.#epoch, instance, tracks.values, previous.values, fades.values);
    tracks.changed = previous.changed = fades.changed = true;
    slots.bound(instance, this.#boxOf(playback));
  }

  /** @param {Playback} playback */
  #boxOf({ shown, previous, fading }) {
    // A rig's limbs swing in arcs, which may leave the boxes of both clips.
    return fading ? union(shown.clip.bounds, previous.clip.bounds, this.manifest.kind === 'rig' ? 0.5 : 0) : shown.clip.bounds;
  }

  /** Advances the instances that have something to do. @param {number} now */
  #playDue(now) {
    const { playbacks, due } = this.slots;
    // Keeps the shader's clock small, or motion would turn jerky after some hours.
    const rebased = Math.abs(now - this.#epoch) > EPOCH_SECONDS, all = rebased || now < this.#updated;
    if (rebased) this.#epoch = now;
    for (let instance = 0; instance < playbacks.length; instance++) {
      const playback = all || due[instance] <= now ? playbacks[instance] : null;
      if (!playback) continue;
      playback.changed ||= rebased;
      this.#caughtUp(instance);
    }
  }

  /** @param {number} now */
  #takeSteps(now) {
    const { slots } = this, { playbacks, travels } = slots;
    for (let instance = 0; instance < playbacks.length; instance++) {
      if (!travels[instance]) continue;
      const playback = /** @type {Playback} */ (playbacks[instance]), { step } = playback;
      playback.takeStep(now);
      if (this.applyRootMotion) slots.move(instance, step);
      if (!this.#travels(playback)) travels[instance]--;
    }
  }

  /** @param {Playback} playback */
  #travels({ shown, previous, fading }) {
    return this.#travellingClips[shown.number] || fading && this.#travellingClips[previous.number];
  }

  #callListeners() {
    // If a listener throws, the next update goes on with the notices that are left.
    const notices = this.#notices.reverse();
    this.#notices = [];
    try {
      for (let next; (next = notices.pop());) {
        for (const listener of [...this.#listeners.get(next.type) ?? []]) {
          if (this.slots.playbacks[next.notice.instance] === next.playback) listener(next.notice);
        }
      }
    } finally {
      this.#notices = notices.reverse().concat(this.#notices);
    }
  }

  /** @param {number} instance @param {Socket} socket */
  #socketMatrix(instance, socket) {
    const { moment } = this.#caughtUp(instance);
    return multiply(this.slots.matrixOf(instance, placed), this.#model.socket(socket, moment, own), own);
  }

  /** @param {Parameters<typeof this.attach>[2]} target @param {() => void} detach @returns {Follower} */
  #followerFor(target, detach) {
    if (target instanceof Function) {
      /** @type {Matrix | undefined} */
      let matrix;
      return { move: (elements) => target(matrix = this.toMatrix(elements, matrix)) };
    }
    if (!target || typeof target !== 'object' || !('crowd' in target)) return this.hold(/** @type {Held} */ (target));
    // Each bake's own player has its own copy of this class, so the other's private members are out of reach.
    const { crowd, instance, offset } = target;
    if (!crowd?.has?.(instance)) throw new RangeError(`vatbake: the crowd to attach has no instance ${instance}`);
    const rider = crowd.slots.playbacks[instance], shift = Float64Array.from(offset ? this.#elementsOf(offset) : IDENTITY);
    return {
      move: (elements) => {
        if (crowd.slots.playbacks[instance] !== rider) return detach();
        const from = this.toWorld(), to = crowd.toWorld();
        multiply(elements, shift, placed);
        if (IDENTITY.some((_, i) => from[i] !== to[i])) multiply(invert(to), multiply(from, placed, placed), placed);
        crowd.slots.place(instance, placed);
      },
    };
  }
}

/** @param {Box} a @param {Box} b @param {number} [margin] To add on every side, as a share of the longest. @returns {Box} */
function union(a, b, margin = 0) {
  const min = a.min.map((low, axis) => Math.min(low, b.min[axis])), max = a.max.map((high, axis) => Math.max(high, b.max[axis]));
  const extra = margin * Math.max(max[0] - min[0], max[1] - min[1], max[2] - min[2]);
  return { min: min.map((low) => low - extra), max: max.map((high) => high + extra) };
}

/** Returns the number of a socket or a switch. @param {string} kind @param {{name: string}[] | undefined} all @param {number | string} name */
function find(kind, all = [], name) {
  const number = typeof name === 'string' ? all.findIndex((one) => one.name === name) : name;
  if (Number.isInteger(number) && all[number]) return number;
  const hint = all.length > 0 ? `this bake has ${all.map((one) => JSON.stringify(one.name)).join(', ')}` : `bake with --${kind}`;
  throw new RangeError(`vatbake: there is no ${kind} ${JSON.stringify(name)}; ${hint}`);
}

/** @param {string} what @param {unknown} value An array, or an object with these keys. @param {string} keys */
function threeNumbers(what, value, keys) {
  const fields = /** @type {Record<string | number, number> | undefined} */ (value), numbers = [0, 1, 2].map((i) => fields?.[keys[i]] ?? fields?.[i] ?? NaN);
  if (!numbers.every(Number.isFinite)) throw new TypeError(`vatbake: ${what} must be three numbers, as an array or as {${[...keys].join(', ')}}`);
  return numbers;
}
