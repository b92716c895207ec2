// What one instance plays: its clip, its fade and its queue.
import { Step, stepOf } from './root_motion.js';
import { SAME_SECONDS, Track } from './track.js';

/**
 * @import { Clip } from './bake.js'
 * @typedef {{number: number, clip: Clip, mode: number, fade: number, time: number, speed: number}} Order
 * @typedef {(type: 'event' | 'loop' | 'end', track: Track, name: string, late: number) => void} Notify
 * @typedef {object} Moment What an instance shows.
 * @property {number} clip
 * @property {number} time
 * @property {number} fromClip
 * @property {number} fromTime
 * @property {number} share Of the clip that fades out.
 */

/** A fade of this length stands still, to a shader's floats. */
const HELD_SECONDS = 2 ** 40;

const step = new Step(), fadingStep = new Step();

/** Its methods take the crowd's clock, and all but advance() expect to have been advanced to it. */
export class Playback {
  /** @type {Order[]} */
  queue = [];
  /** Whether a shader needs to be told again. */
  changed = true;
  paused = false;
  /** Root motion in the crowd's last update, and since. */
  step = new Step();
  #travel = new Step();
  /** How far it has been advanced on its own clock, which is behind the crowd's by its pauses. */
  #now = 0;
  #lag = 0;
  #fadeStart = 0;
  #fadeSeconds = 0;
  #fading = false;
  #nextFadeSeconds = 0;
  #rootMotion;

  /** @param {Order} order @param {number} clock @param {Float32Array | null} rootMotion The bake's tracks, if it has root motion. */
  constructor(order, clock, rootMotion) {
    this.#now = clock;
    this.#rootMotion = rootMotion;
    /** The clip that it was last told to play. */
    this.current = new Track(order.number, order.clip, order, clock);
    /** The two that a shader mixes. The first is `current`, but for an interrupted fade. */
    this.shown = this.current;
    this.previous = this.current;
  }

  /** The reading of the crowd's clock at which it next needs advance(). */
  get due() {
    return this.paused ? Infinity : Math.min(this.current.due, this.#fadeDue()) + this.#lag;
  }

  get time() {
    return this.current.timeAt(this.#now);
  }

  /** Whether two clips show. */
  get fading() {
    return this.#fading;
  }

  /** @returns {Moment} */
  get moment() {
    const { shown, previous } = this, now = this.#now;
    return { clip: shown.number, time: shown.timeAt(now), fromClip: previous.number, fromTime: previous.timeAt(now), share: this.#shareAt(now) };
  }

  /** Plays on to a reading of the clock. Going back passes no marks. @param {number} clock @param {Notify | null} notify */
  advance(clock, notify) {
    const now = clock - this.#lag;
    // A clip that is replaced before any time has passed has no events, not even at its start.
    if (this.paused || Math.abs(now - this.#now) < SAME_SECONDS) return;
    if (now < this.#now) {
      this.current.skipTo(now);
      this.#fading ||= this.#shareAt(now) > 0;
      this.changed ||= this.#fading;
    }
    for (;;) {
      const track = this.current, mark = track.due, fade = this.#fadeDue();
      // The same sum as in `due`, so that the two cannot disagree.
      if (Math.min(mark, fade) + this.#lag > clock) break;
      this.#moveTo(Math.min(mark, fade));
      if (fade <= mark) {
        this.#finishFade();
        continue;
      }
      const event = track.pass(), next = event ? undefined : this.queue.shift();
      notify?.(event ? 'event' : track.loops && !next ? 'loop' : 'end', track, event?.name ?? '', Math.max(now - mark, 0));
      if (next) this.#start(next);
      else if (!notify && track.loops && this.queue.length === 0 && track.due <= now) track.skipTo(now);
    }
    this.#moveTo(now);
  }

  /** Makes `step` the root motion since the last call. Nothing may be due. @param {number} clock */
  takeStep(clock) {
    if (!this.paused) this.#moveTo(clock - this.#lag);
    const { x, y, z, turn } = this.#travel;
    this.step.set(x, y, z, turn);
    this.#travel.set(0, 0, 0, 0);
  }

  /** @param {Order} order @param {number} clock */
  play(order, clock) {
    this.resume(clock);
    this.queue.length = 0;
    this.#start(order);
  }

  /** @param {Order} order */
  enqueue(order) {
    if (this.current.ended) this.#start(order);
    else this.queue.push(order);
  }

  pause() {
    this.paused = this.changed = true;
  }

  /** @param {number} clock */
  resume(clock) {
    if (!this.paused) return;
    this.#lag = clock - this.#now;
    this.paused = false;
    this.changed = true;
  }

  /** @param {number} speed */
  setSpeed(speed) {
    this.current.setSpeed(speed, this.#now);
    this.changed = true;
  }

  /**
   * Writes what vatPlayTracks takes, for a shader whose clock reads 0 at `epoch`.
   * @param {number} epoch @param {number} instance @param {Float32Array} tracks @param {Float32Array} previous @param {Float32Array} fades
   */
  write(epoch, instance, tracks, previous, fades) {
    const zero = this.paused ? this.#now : epoch - this.#lag, held = this.paused && this.#fading;
    this.#writeTrack(this.shown, zero, tracks, 4 * instance);
    this.#writeTrack(this.previous, zero, previous, 4 * instance);
    fades[2 * instance] = held ? (this.#shareAt(zero) - 1) * HELD_SECONDS : this.#fadeStart - zero;
    fades[2 * instance + 1] = held ? HELD_SECONDS : this.paused ? 0 : this.#fadeSeconds;
    this.changed = false;
  }

  /** @param {Track} track @param {number} zero @param {Float32Array} values @param {number} at */
  #writeTrack(track, zero, values, at) {
    values[at] = track.number;
    values[at + 1] = track.loops ? track.timeAt(zero) : track.runAt(zero);
    values[at + 2] = this.paused ? 0 : track.speed;
    values[at + 3] = track.mode;
  }

  /** @param {number} now */
  #shareAt(now) {
    return this.#fadeSeconds > 0 ? Math.min(Math.max(1 - (now - this.#fadeStart) / this.#fadeSeconds, 0), 1) : 0;
  }

  #fadeDue() {
    return this.#fading ? this.#fadeStart + this.#fadeSeconds : Infinity;
  }

  /**
   * A shader mixes two clips. So a fade that is under way first runs to its nearer end,
   * and the new one takes the rest of the time.
   * @param {Order} order
   */
  #start(order) {
    const { fade } = order, share = this.#fading ? this.#shareAt(this.#now) : 0, left = Math.min(share, 1 - share);
    this.current = new Track(order.number, order.clip, order, this.#now);
    if (share > 0.5) [this.shown, this.previous] = [this.previous, this.shown];
    if (fade > 0 && left > 0) {
      this.#fadeSeconds = Math.min(this.#fadeSeconds, fade / (1 + left));
      this.#fadeStart = this.#now - (1 - left) * this.#fadeSeconds;
      this.#nextFadeSeconds = fade - left * this.#fadeSeconds;
      this.changed = true;
    } else {
      this.#fadeToCurrent(Math.max(fade, 0));
    }
  }

  #finishFade() {
    this.#fading = false;
    this.changed = true;
    if (this.shown !== this.current) this.#fadeToCurrent(this.#nextFadeSeconds);
  }

  /** @param {number} seconds */
  #fadeToCurrent(seconds) {
    this.previous = this.shown;
    this.shown = this.current;
    this.#fadeStart = this.#now;
    this.#fadeSeconds = seconds;
    this.#fading = seconds > 0;
    this.changed = true;
  }

  /** @param {number} now */
  #moveTo(now) {
    const from = this.#now, numbers = this.#rootMotion;
    this.#now = now;
    if (!numbers || now === from) return;
    stepOf(numbers, this.shown, from, now, step);
    if (this.#fading) step.mix(stepOf(numbers, this.previous, from, now, fadingStep), this.#shareAt((from + now) / 2));
    this.#travel.append(step);
  }
}
