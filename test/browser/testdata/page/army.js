// Measures the CPU's share of an army. Draw calls are counted and not made: a software GPU
// would take minutes a frame, on the cores that are being timed.
/// <reference types="@webgpu/types" />
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Scene } from '@babylonjs/core/scene.js';
import * as THREE from 'three';

/**
 * @import { Player } from './take.js'
 * @typedef {object} Stage
 * @property {Player} player
 * @property {(instance: number, matrix: THREE.Matrix4) => void} place
 * @property {(seconds: number, culled: boolean) => void} update
 * @property {() => Promise<number>} draw Returns the triangles of the camera's and the sun's passes.
 * @property {() => void} dispose
 */

const COLUMNS = 100, COUNT = COLUMNS * COLUMNS, WIDTH = 1920, HEIGHT = 1080, FRAME = 1 / 60, WARM_UP = 60, PICKS = 5;
const TO_SUN = new THREE.Vector3(0.5, 0.8, 0.4).normalize();
/** Where the camera is from what it looks at, in the distance between two instances. @type {Record<string, number[]>} */
const EYES = { rts: [0, 20, 16], marching: [0, 20, 16], whole: [0, 110, 110], ground: [0, 0.3, 20] };

const camera = new THREE.PerspectiveCamera(45, WIDTH / HEIGHT), target = new THREE.Vector3();
let triangles = 0;

function countingCanvas() {
  const canvas = Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT });
  const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext('webgl2', { antialias: false }));
  gl.drawElementsInstanced = (_mode, indices, _type, _offset, instances) => { triangles += indices / 3 * instances; };
  gl.clear = () => {};
  /** @param {() => void} render */
  const count = (render) => {
    triangles = 0;
    render();
    gl.getError(); // waits for the uploads
    return triangles;
  };
  return { canvas, count };
}

/** @type {Record<string, (url: string) => Promise<Stage>>} */
const STAGES = {
  async three(url) {
    /** @type {typeof import('../../../../players/web/three/player.js')} */
    const { VatPlayer } = await import(url), { canvas, count } = countingCanvas(), renderer = new THREE.WebGLRenderer({ canvas });
    const player = await VatPlayer.load(renderer, { count: COUNT }), sun = new THREE.DirectionalLight(), scene = new THREE.Scene().add(player.root, sun);
    sun.position.copy(TO_SUN);
    renderer.shadowMap.enabled = sun.castShadow = true;
    return {
      player, place: (instance, matrix) => player.setMatrix(instance, matrix),
      update: (seconds, culled) => player.update(seconds, culled ? camera : undefined, [sun]),
      draw: async () => count(() => renderer.render(scene, camera)), dispose: () => [player, renderer].forEach((one) => one.dispose()),
    };
  },
  async babylon(url) {
    /** @type {typeof import('../../../../players/web/babylon/player.js')} */
    const { VatPlayer } = await import(url), { canvas, count } = countingCanvas(), engine = new Engine(canvas);
    const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true }), own = new TargetCamera('camera', Vector3.Zero(), scene), placed = new Matrix();
    const player = await VatPlayer.load(scene, { count: COUNT });
    const shadows = new ShadowGenerator(512, new DirectionalLight('sun', new Vector3(...TO_SUN).negate(), scene));
    for (const part of player.parts) shadows.addShadowCaster(part);
    await scene.whenReadyAsync(true);
    return {
      player, place: (instance, matrix) => player.setMatrix(instance, Matrix.FromArrayToRef(matrix.elements, 0, placed)),
      update(seconds, culled) {
        Object.assign(own, { fov: camera.fov * Math.PI / 180, minZ: camera.near, maxZ: camera.far }).position.fromArray(camera.position.toArray());
        own.setTarget(new Vector3(...target));
        player.update(seconds, culled ? own : undefined);
      },
      draw: async () => count(() => scene.render()), dispose: () => engine.dispose(),
    };
  },
  async webgpu(url) {
    /** @type {typeof import('../../../../players/web/webgpu/player.js')} */
    const { VatPlayer } = await import(url), device = await /** @type {GPUAdapter} */ (await navigator.gpu.requestAdapter()).requestDevice();
    const player = await VatPlayer.load(device, { format: 'rgba8unorm', count: COUNT }), sun = new THREE.OrthographicCamera();
    sun.lookAt(TO_SUN.clone().negate());
    sun.updateMatrixWorld();
    const projectionOf = (/** @type {THREE.Camera} */ eye) => eye.projectionMatrix.clone().multiply(eye.matrixWorldInverse).elements;
    GPUComputePassEncoder.prototype.dispatchWorkgroups = () => undefined;
    const pass = /** @type {GPURenderPassEncoder} */ (new Proxy({}, {
      get: (_, method) => (/** @type {number} */ indices, /** @type {number} */ instances) => { if (method === 'drawIndexed') triangles += indices / 3 * instances; },
    }));
    return {
      player, place: (instance, matrix) => player.setMatrix(instance, matrix.elements),
      update: (seconds, culled) => player.update({ seconds, viewProjection: projectionOf(camera), sunProjection: projectionOf(sun), height: culled ? HEIGHT : undefined }),
      async draw() {
        triangles = 0;
        player.draw(pass);
        player.drawShadow(pass);
        await device.queue.onSubmittedWorkDone();
        return triangles;
      },
      dispose: () => device.destroy(),
    };
  },
};

/**
 * Runs some work as a task of its own. The driver finds its CPU time in the browser's trace, by its name.
 * @param {string} name @param {() => void} work
 */
async function task(name, work) {
  const { port1, port2 } = new MessageChannel(), named = { timedUpdate: () => work(), timedPick: () => work(), timedSetMatrix: () => work() };
  await new Promise((resolve) => {
    // The second message ends the wait, so that what follows is no part of the first one's time.
    port1.addEventListener('message', Reflect.get(named, name) ?? work, { once: true });
    port1.addEventListener('message', ({ data }) => data && resolve(null));
    port1.start();
    for (const done of [false, true]) port2.postMessage(done);
  });
  port1.close();
}

/** @param {{engine: string, scene: string, url: string, frames: number}} request */
export async function measure({ engine, scene, url, frames }) {
  const { player, place, update, draw, dispose } = await STAGES[engine](url), { clips, switches = [] } = player.manifest;
  const random = () => THREE.MathUtils.seededRandom(), marching = scene === 'marching';
  THREE.MathUtils.seededRandom(1);
  const { min, max } = clips[0].bounds, spacing = Math.max(max[1] - min[1], max[2] - min[2]), matrix = new THREE.Matrix4();
  const headings = Array.from({ length: COUNT }, () => 2 * Math.PI * random());
  const placeAll = (/** @type {number} */ march) => headings.forEach((heading, i) =>
    place(i, matrix.makeRotationY(heading).setPosition(spacing * (i % COLUMNS - COLUMNS / 2), 0, spacing * (Math.floor(i / COLUMNS) - COLUMNS / 2) + march)));
  const playAny = (/** @type {number} */ instance, fade = 0) => player.play(instance, Math.floor(random() * clips.length), { mode: 1, time: random(), fade });
  placeAll(0);
  for (let i = 0; i < COUNT; i++) {
    playAny(i);
    player.setColor(i, i % 2 ? [1, 0, 0] : [0, 0, 1]);
    switches.forEach((_, bit) => player.setSwitch(i, bit, bit === i % switches.length));
  }
  player.applyRootMotion = true;
  for (const type of /** @type {const} */ (['event', 'loop'])) player.on(type, () => {});
  Object.assign(camera, { near: spacing / 10, far: 1000 * spacing }).updateProjectionMatrix();

  const caster = new THREE.Raycaster();
  let hits = 0, most = 0;
  for (let frame = -WARM_UP; frame < frames; frame++) {
    const timed = frame < 0 ? 'untimed' : 'timed';
    target.set(10 * Math.sin(frame / 60), 0.5, 0).multiplyScalar(spacing);
    camera.position.fromArray(EYES[scene]).multiplyScalar(spacing).add(target);
    camera.lookAt(target);
    camera.updateMatrixWorld();
    if (marching) await task(`${timed}SetMatrix`, () => placeAll(frame * FRAME));
    for (let i = 0; i < 50; i++) playAny(Math.floor(random() * COUNT), 0.3);
    await task(`${timed}Update`, () => update(FRAME, true));
    most = Math.max(most, await draw());
    for (let i = 0; i < PICKS; i++) {
      caster.setFromCamera(new THREE.Vector2(2 * random() - 1, 2 * random() - 1), camera);
      await task(`${timed}Pick`, () => { if (player.pick(caster.ray)) hits++; });
    }
  }
  update(0, false);
  const unculled = await draw();
  dispose();
  return { hits: hits / PICKS / (WARM_UP + frames), 'x-triangles': most / unculled, 'unculled-Mtriangles': unculled / 1e6 };
}
