// What the stages of both engines share. The types mirror those in take_test.go.

/**
 * @typedef {{clip: number | string, time: number, mode?: number, speed?: number, fade?: number}} Play
 * @typedef {{matrix: number[], plays: Play[]}} Actor
 * @typedef {{actors: Actor[], wait: number, calls?: [string, ...unknown[]][]}} Shot
 * @typedef {{socket?: number[], hits: {actor: number, distance: number}[], triangles: number}} Reading
 * @typedef {object} Take
 * @property {string} url A player's module, or a source model.
 * @property {string} [manifest] Another bake than the module's own.
 * @property {{center: number[], radius: number, from: number[], floor: number}} view In glTF's space.
 * @property {'' | 'sun' | 'lamp'} shadow The light that casts one on a floor.
 * @property {boolean} rightHanded
 * @property {boolean} repaint Swaps the materials for a plain one.
 * @property {number} particleSize
 * @property {Shot[]} shots
 * @property {number} [backdrop]
 * @property {boolean} [cull]
 * @property {boolean} [grow]
 * @property {number} [bufferBytes]
 * @property {string} [socket]
 * @property {number[][]} [rays] An origin and a direction.
 * @typedef {import('../../../../players/web/crowd.js').Crowd<any, any, any>} Player
 */

export const canvas = Object.assign(document.createElement('canvas'), { width: 256, height: 256 });
export const TO_LIGHT = [0.2, 0.7, 0.7];

/** Returns the canvas as a PNG in base64. */
export const snapshot = () => canvas.toDataURL().split(',')[1];

/** One for each shot of the last take. @type {Reading[]} */
export const readings = [];
export const takeReadings = () => readings;

/** Starts a take, and returns the options of load. @param {Take} take */
export function begin({ grow, shots, manifest }) {
  readings.length = 0;
  return { count: grow ? 0 : shots[0].actors.length, url: manifest };
}

/**
 * @param {Player} player @param {Shot} shot
 * @param {(matrix: number[]) => unknown} convert @param {(seconds: number) => void} update
 */
export function direct(player, { actors, wait, calls = [] }, convert, update) {
  actors.forEach(({ matrix, plays }, instance) => {
    if (!player.has(instance)) player.add();
    player.setMatrix(instance, convert(matrix));
    for (const { clip, ...options } of plays) player.play(instance, clip, options);
  });
  for (const [name, ...values] of calls) {
    if (name === 'update') update(Number(values[0]));
    else if (name === 'set') Object.assign(player, values[0]);
    else Reflect.apply(Reflect.get(player, name), player, values);
  }
  update(wait);
}

/** @param {Player} player @param {Parameters<Player['pick']>[0]} ray */
export function hitOf(player, ray) {
  const { instance = 0, distance = -1 } = player.pick(ray) ?? {};
  return { actor: instance, distance };
}

/**
 * Says what a source shows: one clip at its time, or two at a moment of their fade.
 * @param {Play[]} plays @param {number} wait
 */
export function mixture([first, second], wait) {
  if (!second?.fade) return [{ clip: Number(first.clip), time: first.time, weight: 1 }];
  const share = wait / second.fade;
  return [first, second].map(({ clip, time }, i) => ({ clip: Number(clip), time: time + wait, weight: i ? share : 1 - share }));
}

/**
 * Returns the message that each wrong call throws.
 * @param {(options: object) => Promise<Player>} load @param {{options: object, play?: [number, number | string, object]}[]} mistakes
 */
export async function tryMistakes(load, mistakes) {
  const messages = [];
  for (const { options, play } of mistakes) {
    messages.push(await load(options).then((player) => play && player.play(...play)).then(() => 'no error', (error) => error.message));
  }
  return messages;
}
