import { linearColor } from './color.js';

/** @typedef {Pick<import('./crowd.js').Crowd, 'count' | 'bounds' | 'manifest' | 'play'>} Player */

const status = /** @type {HTMLElement} */ (document.querySelector('#status'));
// Steps of the golden ratio spread the phases evenly.
const PHASE_STEP = 0.618034;
const FADE_SECONDS = 0.4;

/** Runs the page on its canvas, and shows what goes wrong. @param {(canvas: HTMLCanvasElement, count: number) => Promise<void>} start */
export function run(start) {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
  const count = Number(new URLSearchParams(location.search).get('count') ?? document.body.dataset.count);
  start(canvas, count).catch(report);
}

/** @param {{message: string}} error */
export function report(error) {
  status.textContent = error.message;
  console.error(error);
}

/** Returns a place (x, z) on a grid for each instance, and the extent of them all. @param {Player} player */
export function arrange({ count, bounds: { min, max } }) {
  const [width, height, depth] = max.map((high, axis) => high - min[axis]);
  const columns = Math.ceil(Math.sqrt(count));
  const spacing = 1.1 * (Math.max(width, depth) || height || 1);
  const places = Array.from({ length: count }, (_, i) =>
    [i % columns, Math.floor(i / columns)].map((cell) => (cell - (columns - 1) / 2) * spacing));
  return {
    places, floor: min[1], center: min.map((low, axis) => (low + max[axis]) / 2),
    radius: Math.hypot(columns * spacing, height, columns * spacing) / 2,
  };
}

/** Returns the page's background in linear light: a lighter one for dark smoke, as in `vatbake preview`. @param {Player} player */
export function backdrop({ manifest: { look } }) {
  const dark = (/** @type {string} */ color) => Math.max(...linearColor(color)) < 0.15;
  return linearColor(look?.blend === 'alpha' && look.color.some(dark) ? '#8f9db2' : '#14161c');
}

/** Starts a mix of clips, and adds a button that fades to each. @param {Player} player @param {number} mode */
export function addControls(player, mode, hint = '') {
  const { clips, kind } = player.manifest;
  const playAll = (/** @type {(instance: number) => number} */ clipOf, fade = FADE_SECONDS) => {
    for (let i = 0; i < player.count; i++) {
      player.play(i, clipOf(i), { mode, fade, time: i * PHASE_STEP % 1 * clips[clipOf(i)].duration });
    }
  };
  const addButton = (/** @type {string} */ textContent, /** @type {() => void} */ onclick) =>
    status.parentElement?.append(Object.assign(document.createElement('button'), { textContent, onclick }));
  playAll((i) => i % clips.length, 0);
  status.textContent = hint;
  if (kind !== 'particles') status.append(' Add ?count=1000 to the address for another crowd.');
  if (clips.length < 2) return;
  addButton('Mixed', () => playAll((i) => i % clips.length));
  clips.forEach(({ name }, clip) => addButton(name || `Clip ${clip}`, () => playAll(() => clip)));
}
