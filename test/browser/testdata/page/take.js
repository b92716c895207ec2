// What the stages of both engines share. The types mirror those in take_test.go.

/**
 * @typedef {{clip: number | string, time: number, mode?: number, speed?: number, fade?: number}} Play
 * @typedef {{matrix: number[], plays: Play[]}} Actor
 * @typedef {{actors: Actor[], wait: number}} Shot
 * @typedef {object} Take
 * @property {string} url A player's module, or a source model.
 * @property {string} [manifest] Another bake than the module's own.
 * @property {{center: number[], radius: number, from: number[], floor: number}} view In glTF's space.
 * @property {'' | 'sun' | 'lamp'} shadow The light that casts one on a floor.
 * @property {boolean} rightHanded
 * @property {boolean} repaint Swaps the materials for a plain one.
 * @property {number} particleSize
 * @property {Shot[]} shots
 * @typedef {import('../../../../players/web/crowd.js').Crowd<any, any, any> & {update(seconds: number): void}} Player
 */

export const canvas = Object.assign(document.createElement('canvas'), { width: 256, height: 256 });
export const TO_LIGHT = [0.2, 0.7, 0.7];

/** Returns the canvas as a PNG in base64. */
export const snapshot = () => canvas.toDataURL().split(',')[1];

/** @param {Player} player @param {Shot} shot @param {(instance: number, matrix: number[]) => void} place */
export function direct(player, { actors, wait }, place) {
  actors.forEach(({ matrix, plays }, instance) => {
    place(instance, matrix);
    for (const { clip, ...options } of plays) player.play(instance, clip, options);
  });
  player.update(wait);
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
