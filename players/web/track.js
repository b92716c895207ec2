/** @import { Clip } from './bake.js' */

/** What a clip does at its end. AS_BAKED loops the clips whose ends meet. */
export const Mode = Object.freeze({ AS_BAKED: 0, LOOP: 1, ONCE: 2 });

/** Times this close are one moment, whichever way their sums were rounded. */
export const SAME_SECONDS = 1e-9;

/**
 * One playing of a clip. It counts the marks that it has passed, which are the clip's
 * events and then its end, so that no rounding of times can lose or repeat one.
 */
export class Track {
  #lap = 0;
  #passed = 0;
  #origin = 0;
  #since = 0;
  #direction = 0;

  /** @param {number} number @param {Clip} clip @param {{mode: number, time: number, speed: number}} options @param {number} now */
  constructor(number, clip, { mode, time, speed }, now) {
    this.number = number;
    this.clip = clip;
    this.events = clip.events ?? [];
    this.mode = mode;
    this.speed = speed;
    this.loops = clip.duration > 0 && (mode === Mode.LOOP || mode === Mode.AS_BAKED && clip.loop);
    this.#origin = time;
    this.#since = now;
    this.#direction = Math.sign(speed);
    this.#seek(now, true);
  }

  get ended() {
    return this.#passed > this.events.length;
  }

  /** When it reaches its next mark. */
  get due() {
    if (this.speed === 0 || this.ended) return Infinity;
    const { duration } = this.clip, mark = this.#nextEvent()?.time ?? (this.#direction > 0 ? duration : 0);
    return this.#since + Math.max(0, (this.#lap * duration + mark - this.#origin) / this.speed);
  }

  /** Seconds from the clip's start, neither wrapped nor held at its ends. @param {number} now */
  runAt(now) {
    return this.#origin + this.speed * (now - this.#since);
  }

  /** Seconds into the clip. @param {number} now */
  timeAt(now) {
    const run = this.runAt(now), { duration } = this.clip;
    return Math.min(Math.max(this.loops ? run - Math.floor(run / duration) * duration : run, 0), duration);
  }

  /** Passes the next mark, and returns it if it is an event. */
  pass() {
    const event = this.#nextEvent();
    this.#passed++;
    if (!event && this.loops) {
      this.#lap += this.#direction;
      this.#passed = 0;
    }
    return event;
  }

  /** Goes to a time without passing the marks on the way. @param {number} now */
  skipTo(now) {
    const run = this.runAt(now), beyond = this.#direction > 0 ? run >= this.clip.duration : run <= 0;
    if (!(this.ended && beyond)) this.#seek(now, false);
  }

  /** @param {number} speed @param {number} now */
  setSpeed(speed, now) {
    const turns = speed !== 0 && Math.sign(speed) !== this.#direction, starts = this.#direction === 0;
    this.#origin = turns ? this.timeAt(now) : this.runAt(now);
    this.#since = now;
    this.speed = speed;
    if (!turns) return;
    this.#direction = Math.sign(speed);
    this.#seek(now, starts);
  }

  /** @returns {NonNullable<Clip['events']>[number] | undefined} */
  #nextEvent() {
    const { events } = this;
    return this.#passed < events.length ? events[this.#direction > 0 ? this.#passed : events.length - 1 - this.#passed] : undefined;
  }

  /** @param {number} now @param {boolean} starts Whether an event at this very time is still to come. */
  #seek(now, starts) {
    const run = this.runAt(now), { duration } = this.clip;
    this.#lap = !this.loops ? 0 : this.#direction > 0 ? Math.floor(run / duration) : Math.ceil(run / duration) - 1;
    const time = run - this.#lap * duration, slack = starts ? -SAME_SECONDS : SAME_SECONDS;
    this.#passed = this.events.filter((event) => (event.time - time) * this.#direction < slack).length;
  }
}
