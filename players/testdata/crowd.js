// Tests web/crowd.js on made-up manifests. Usage: node crowd.js BUNDLE
import assert from 'node:assert/strict';
import process from 'node:process';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { Matrix4, OrthographicCamera, PerspectiveCamera, Vector3 } from 'three';

/**
 * @import { Manifest } from '../web/bake.js'
 * @import { View } from '../web/batches.js'
 */

/** @type {typeof import('../web/crowd.js')} */
const { Crowd } = await import(pathToFileURL(process.argv[2]).href);
const LOOP = 1, ONCE = 2;
const bounds = { min: [-0.5, -0.5, -0.5], max: [0.5, 0.5, 0.5] };
const events = [{ name: 'first', time: 0 }, { name: 'step', time: 0.3 }, { name: 'last', time: 1 }];
/** Where the socket is in each clip. */
const PLACES = [[1, 0, 0], [0, 1, 0], [0, 0, 1]];
/** The keys of each clip's root motion. */
const KEYS = [[1, 0, 2, 0.5, 1, 0, 3, 0.6, 2, 0.5, 4, 1.2], [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0], [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]];

class Game extends Crowd {
  /** @type {string[]} */
  heard = [];

  constructor(count = 1, extras = {}) {
    const sockets = PLACES.flatMap(([x, y, z]) => [0, 1].flatMap(() => [1, 0, 0, x, 0, 1, 0, y, 0, 0, 1, z]));
    const clips = ['walk', 'hit', 'idle'].map((name, i) => ({
      name, firstFrame: 2 * i, frames: 2, duration: 1, loop: name !== 'hit', bounds, events: name === 'idle' ? [] : events,
      rootMotion: { first: sockets.length + 12 * i, keys: 3 },
    }));
    const manifest = /** @type {Manifest} */ (/** @type {unknown} */ ({ kind: 'vertex', clips, sockets: [{ name: 'hand', first: 0 }], ...extras }));
    super({ manifest, textures: [], tracks: Float32Array.from([...sockets, ...KEYS.flat()]) }, null, count);
  }

  listen() {
    this.on('event', ({ name }) => this.heard.push(name));
    for (const type of /** @type {const} */ (['loop', 'end'])) this.on(type, ({ name }) => this.heard.push(`${type}:${name}`));
    return this;
  }

  /** Returns what it heard. @param {number} seconds @param {View | null} view */
  run(seconds, frames = 1, view = null) {
    for (let i = 0; i < frames; i++) this.advance(seconds / frames, () => view);
    return this.heard.splice(0).join(' ');
  }

  /** For each batch, the instances in view and those that only cast a shadow. */
  lists() {
    return this.batches.all.map(({ order, seen, count }) => [[...order.subarray(0, seen)], [...order.subarray(seen, count)]]);
  }

  hand(instance = 0) {
    return this.getSocketMatrix(instance, 'hand').slice(12, 15);
  }
}

/** @param {ArrayLike<number>} got @param {number[]} want */
function near(got, want, tolerance = 1e-5) {
  assert.ok(want.every((value, i) => Math.abs(got[i] - value) <= tolerance), `got ${Array.from(got)}, want ${want}`);
}

/** @type {(x: number, y: number, z: number) => number[]} */
const at = (x, y, z) => new Matrix4().makeTranslation(x, y, z).elements;
const FRAME_COUNTS = [1, 2, 7, 25, 150, 1000];

test('instances keep their numbers while others come and go', () => {
  const game = new Game(0);
  for (let i = 0; i < 100; i++) game.setMatrix(game.add(), at(i, 0, 0));
  game.play(40, 'hit');
  game.remove(40);
  assert.throws(() => game.play(40, 0), /no instance 40/);
  game.run(0);
  assert.equal(game.count, 99);
  assert.deepEqual(game.lists(), [[game.instances(), []]]);
  assert.ok(!game.instances().includes(40));
  near(game.getMatrix(3), at(3, 0, 0));
  assert.equal(game.add(), 40);
  near(game.getMatrix(40), at(0, 0, 0));
  assert.equal(game.getState(40).name, 'walk');
});

test('each mark is heard once, however the time is cut into frames', () => {
  for (const frames of FRAME_COUNTS) {
    for (const [clip, options, want] of /** @type {const} */ ([
      ['walk', {}, 'first step last loop:walk first step last loop:walk first step'],
      ['walk', { speed: -1, time: 1 }, 'last step first loop:walk last step first loop:walk last'],
      ['walk', { speed: 0.4, time: 1.3 }, 'step last loop:walk first step'],
      ['walk', { mode: ONCE, time: 0.5 }, 'last end:walk'],
      ['hit', {}, 'first step last end:hit'],
      ['hit', { speed: -2, time: 0.9 }, 'step first end:hit'],
      ['hit', { speed: 0 }, ''],
    ])) {
      const game = new Game();
      game.play(0, clip, options);
      assert.equal(game.listen().run(2.5001, frames), want, `${clip} ${JSON.stringify(options)} in ${frames} frames`);
    }
  }
});

test('turning round on an event does not repeat it, and passing it again does', () => {
  const game = new Game().listen();
  assert.equal(game.run(0.3), 'first step');
  game.setSpeed(0, -1);
  assert.equal(game.run(0.1), '');
  game.setSpeed(0, 2);
  assert.equal(game.run(0.1), 'step');
  near([game.getState(0).time], [0.4]);
});

test('an ended clip plays back from its end', () => {
  const game = new Game();
  game.play(0, 'hit');
  game.listen().run(5);
  assert.ok(game.getState(0).ended);
  game.setSpeed(0, -1);
  assert.equal(game.run(1.1), 'step first end:hit');
});

test('setting the clock back is silent, and marks before a play are not lost', () => {
  const game = new Game().listen();
  game.run(2.5);
  game.clock = 0.2;
  assert.equal(game.run(0), '');
  game.clock = 0.4;
  game.play(0, 'idle');
  assert.equal(game.run(0), 'step');
});

test('a queued clip starts at the very end of the last', () => {
  for (const frames of FRAME_COUNTS) {
    const game = new Game();
    game.play(0, 'hit', { speed: 2 });
    game.queue(0, 'idle');
    game.queue(0, 'walk', { fade: 0.5 });
    assert.equal(game.listen().run(1.7, frames), 'first step last end:hit end:idle first');
    const { name, time, queued } = game.getState(0);
    assert.deepEqual([name, queued], ['walk', 0]);
    near([time, ...game.hand()], [0.2, 0.4, 0, 0.6]);
  }
});

test('a pause holds the clip, the fade and the events', () => {
  const game = new Game();
  game.play(0, 'hit', { fade: 1 });
  game.listen().run(0.25);
  game.pause(0);
  assert.equal(game.run(5000), '');
  near([game.getState(0).time, ...game.hand()], [0.25, 0.75, 0.25, 0]);
  game.resume(0);
  assert.equal(game.run(0.25), 'step');
  near([game.getState(0).time, ...game.hand()], [0.5, 0.5, 0.5, 0]);
});

test('listeners may remove, play and throw', () => {
  const game = new Game(3), heard = /** @type {number[]} */ ([]);
  game.on('event', ({ instance, late }) => {
    heard.push(instance);
    if (instance === 0) {
      game.remove(0);
      game.play(game.add(), 'idle', { time: late });
    }
    if (heard.length === 2) throw new Error('mine');
  });
  assert.throws(() => game.run(0.5), /mine/);
  game.run(0);
  assert.deepEqual(heard, [0, 1, 1, 2, 2]);
  near([game.getState(0).time], [0.5]);
});

test('fades within fades move no faster than twice a plain one, and end on time', () => {
  const fade = 0.4, frame = 0.002;
  for (const gaps of [[0.1], [0.2], [0.3], [0], [0.15, 0.05, 0.3, 0.01, 0.2]]) {
    const game = new Game();
    let last = game.hand(), clip = 0;
    for (const gap of [...gaps, fade]) {
      game.play(0, clip = (clip + 1) % 3, { fade });
      for (let i = 0; i <= Math.round(gap / frame); i++) {
        game.run(i ? frame : 0);
        near(game.hand(), last, i ? 2 * frame / fade : 1e-6);
        last = game.hand();
      }
    }
    near(last, PLACES[clip]);
  }
});

test('root motion follows the track across seams, forwards and back', () => {
  const track = (/** @type {number} */ time) => {
    const key = Math.min(Math.floor(2 * time), 1), share = 2 * time - key;
    const [x, y, z, turn] = [0, 1, 2, 3].map((k) => (1 - share) * KEYS[0][4 * key + k] + share * KEYS[0][4 * key + 4 + k]);
    return new Matrix4().makeRotationY(turn).setPosition(x, y, z);
  };
  const start = new Matrix4().makeRotationX(0.4).scale(new Vector3(2, 2, 2)).setPosition(1, 2, 3), want = start.clone();
  for (const [from, to] of [[0.2, 1], ...Array(5).fill([0, 1]), [0, 0.7]]) want.multiply(track(from).invert()).multiply(track(to));
  for (const frames of FRAME_COUNTS) {
    const game = new Game(), byHand = start.clone();
    game.setMatrix(0, start.elements);
    game.play(0, 'walk', { time: 0.2 });
    for (let i = 0; i < frames; i++) {
      game.run(6.5 / frames);
      byHand.multiply(new Matrix4().fromArray(game.getStep(0)));
    }
    near(byHand.elements, want.elements);
    near(game.getMatrix(0), start.elements);
    game.applyRootMotion = true;
    game.setMatrix(0, want.elements);
    game.setSpeed(0, -1);
    game.run(6.5, frames);
    // A thousand roundings to float32, of places some 30 from the origin.
    near(game.getMatrix(0), start.elements, 1e-3);
  }
});

test('a fade mixes root motion, and an ended clip stands', () => {
  for (const frames of FRAME_COUNTS) {
    const game = Object.assign(new Game(), { applyRootMotion: true });
    game.play(0, 'idle');
    game.play(0, 'hit', { fade: 0.5 });
    game.run(3, frames);
    near(game.getMatrix(0), at(0, 0, 1.5), 1e-4);
  }
});

test('a step that ends within a frame is given once', () => {
  const game = new Game();
  game.play(0, 'idle');
  game.queue(0, 'hit');
  game.queue(0, 'idle');
  game.run(0.5, 5);
  for (const [seconds, step] of [[2, 2], [0.1, 0], [0.1, 0]]) {
    game.run(seconds);
    near(game.getStep(0), at(0, 0, step));
  }
});

test('a leap of the clock with nobody listening takes no long loop', { timeout: 60_000 }, () => {
  const game = new Game(100);
  game.play(0, 'hit', { mode: LOOP });
  game.run(1e10 + 0.5);
  near([game.getState(0).time, game.getStep(0)[14]], [0.5, 2e10 + 1], 1e-3);
  assert.equal(game.listen().run(0.6).split(' ').length, 300);
});

test('what is attached follows until either end is removed', () => {
  const game = new Game(2), riders = new Game(2);
  let seen = [0];
  game.setMatrix(1, at(10, 0, 0));
  game.attach(1, 'hand', { crowd: riders, instance: 0, offset: at(0, 0, 5) });
  const detach = game.attach(1, 0, (matrix) => { seen = matrix.slice(12, 15); });
  game.play(1, 'hit');
  game.run(0);
  near([...riders.getMatrix(0), ...seen], [...at(10, 1, 5), 10, 1, 0]);
  detach();
  riders.remove(0);
  riders.add();
  game.play(1, 'idle');
  game.run(0);
  near([...riders.getMatrix(0), ...seen], [...at(0, 0, 0), 10, 1, 0]);
});

/** @param {PerspectiveCamera | OrthographicCamera} camera At the origin, looking down -Z. @param {View['lights']} lights */
const viewOf = (camera, lights) => ({ viewProjection: camera.projectionMatrix.elements, height: 1000, lights });

test('a level is the coarsest whose error is under a pixel', () => {
  const game = new Game(4, { lods: [{ error: 0.02 }, { error: 0.1 }] }), view = viewOf(new PerspectiveCamera(90, 1, 0.1, 1000), []);
  // A unit at a depth of 500 is a pixel, so the levels start at 10 and 50.
  [10.5, 11.5, 52, 52].forEach((depth, i) => game.setMatrix(i, new Matrix4().makeScale(1, i < 3 ? 1 : 2, 1).setPosition(0, 0, -depth).elements));
  game.run(0, 1, view);
  assert.deepEqual(game.lists().map(([seen]) => seen), [[0], [1, 3], [2]]);
  game.maxPixelError = 10;
  game.run(0, 1, view);
  assert.deepEqual(game.drawn, [0, 0, 4]);
  game.maxPixelError = 1;
  game.run(0, 1, viewOf(new OrthographicCamera(-20, 20, 20, -20), []));
  assert.deepEqual(game.drawn, [1, 3, 0]);
  game.run(0);
  assert.deepEqual(game.drawn, [4, 0, 0]);
});

test('out of view, only those whose shadows can reach it are kept', () => {
  const game = new Game(4), camera = new PerspectiveCamera(90, 1, 0.1, 1000);
  [0, 10.5, 20, -20].forEach((x, i) => game.setMatrix(i, at(x, 0, -10)));
  for (const [lights, casting] of /** @type {[View['lights'], number[]][]} */ ([
    [[], []], [null, [2, 3]], [[[1, 1, 0, 0]], [2]], [[[1, 1, 0, 0], [-1, 1, 0, 0]], [2, 3]], [[[-30, 0, -10, 1]], [3]], [[[-15, 0, -10, 1]], []],
  ])) {
    game.run(0, 1, viewOf(camera, lights));
    assert.deepEqual(game.lists(), [[[0, 1], casting]], JSON.stringify(lights));
  }
});

test('mistakes get clear errors', () => {
  const game = new Game(1, { switches: [{ name: 'Shield', primitives: [0] }] }), any = /** @type {any} */ (game);
  assert.throws(() => game.getSocketMatrix(0, 'foot'), /no socket "foot"; this bake has "hand"/);
  assert.throws(() => new Game().setSwitch(0, 'Shield', false), /no switch "Shield"; bake with --switch/);
  assert.throws(() => any.setColor(0, 0xff0000), /a color must be three numbers/);
  assert.throws(() => game.setMatrix(0, [1, 2, 3]), /16 numbers/);
  assert.throws(() => game.setSpeed(0, NaN), /speed must be a number/);
  assert.throws(() => any.on('finished', () => {}), /one of event, loop, end/);
  assert.throws(() => any.attach(0, 'hand', {}), /attach takes an object of the engine/);
  assert.throws(() => game.attach(0, 'hand', { crowd: game, instance: 5 }), /no instance 5/);
  assert.throws(() => game.pick({ origin: [0, 0, 0], direction: [0, 0, 0] }), /must not be zero/);
  assert.throws(() => any.pick(), /origin must be three numbers/);
  assert.throws(() => game.run(NaN), /update takes seconds/);
});
