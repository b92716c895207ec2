// Reads steps from a bake's root motion, as docs/format-game.md specifies it.

/**
 * @import { Clip } from './bake.js'
 * @import { Track } from './track.js'
 */

/** A move, and then a turn in radians about +Y. */
export class Step {
  x = 0;
  y = 0;
  z = 0;
  turn = 0;

  /** @param {number} x @param {number} y @param {number} z @param {number} turn */
  set(x, y, z, turn) {
    this.x = x;
    this.y = y;
    this.z = z;
    this.turn = turn;
    return this;
  }

  /** Adds a step that starts where this one ends. @param {Step} next */
  append({ x, y, z, turn }) {
    if (this.turn === 0) return this.set(this.x + x, this.y + y, this.z + z, turn);
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    return this.set(this.x + cos * x + sin * z, this.y + y, this.z + cos * z - sin * x, this.turn + turn);
  }

  /** Becomes the step from its own end to that of another. @param {Step} end */
  until(end) {
    const x = end.x - this.x, z = end.z - this.z;
    if (this.turn === 0) return this.set(x, end.y - this.y, z, end.turn);
    const cos = Math.cos(this.turn), sin = Math.sin(this.turn);
    return this.set(cos * x - sin * z, end.y - this.y, cos * z + sin * x, end.turn - this.turn);
  }

  /** @param {Step} other @param {number} share */
  mix(other, share) {
    const { x, y, z, turn } = this;
    return this.set(x + share * (other.x - x), y + share * (other.y - y), z + share * (other.z - z), turn + share * (other.turn - turn));
  }

  /** @param {Float64Array} out */
  toMatrix(out) {
    out.fill(0);
    out[0] = out[10] = Math.cos(this.turn);
    out[8] = Math.sin(this.turn);
    out[2] = -out[8];
    out[5] = out[15] = 1;
    out[12] = this.x;
    out[13] = this.y;
    out[14] = this.z;
    return out;
  }
}

/** What float64 leaves in the track of a root that stands still is far under this. */
const ROUNDING = 1e-12;

/** Whether a clip's root goes anywhere. @param {Float32Array} numbers @param {Clip} clip */
export function hasTravel(numbers, { rootMotion: { first, keys } = { first: 0, keys: 0 } }) {
  return numbers.subarray(first, first + 4 * keys).some((value, i) => Math.abs(value - numbers[first + i % 4]) > ROUNDING);
}

const end = new Step(), lap = new Step(), rest = new Step();

/** @param {Float32Array} numbers @param {Clip} clip @param {number} time @param {Step} out */
function sample(numbers, { rootMotion, duration }, time, out) {
  const { first, keys } = /** @type {NonNullable<Clip['rootMotion']>} */ (rootMotion);
  const place = duration > 0 ? time / duration * (keys - 1) : 0, key = Math.floor(place), share = place - key;
  const a = first + 4 * key, b = key + 1 < keys ? a + 4 : a, own = 1 - share;
  return out.set(own * numbers[a] + share * numbers[b], own * numbers[a + 1] + share * numbers[b + 1],
    own * numbers[a + 2] + share * numbers[b + 2], own * numbers[a + 3] + share * numbers[b + 3]);
}

/**
 * Finds how a track moves its instance between two readings of the clock.
 * @param {Float32Array} numbers The bake's tracks. @param {Track} track @param {number} from @param {number} to @param {Step} out
 */
export function stepOf(numbers, track, from, to, out) {
  const { clip } = track, { duration } = clip;
  const seams = track.loops ? Math.floor(track.runAt(to) / duration) - Math.floor(track.runAt(from) / duration) : 0;
  sample(numbers, clip, track.timeAt(from), out);
  if (seams === 0) return out.until(sample(numbers, clip, track.timeAt(to), end));
  const exit = seams > 0 ? duration : 0, entry = duration - exit;
  out.until(sample(numbers, clip, exit, end));
  sample(numbers, clip, entry, lap).until(end);
  // Whole laps are doubled, so that a leap of the clock takes no long loop.
  for (let laps = Math.abs(seams) - 1; laps > 0; laps = Math.floor(laps / 2)) {
    if (laps % 2) out.append(lap);
    lap.append(lap);
  }
  return out.append(sample(numbers, clip, entry, rest).until(sample(numbers, clip, track.timeAt(to), end)));
}
