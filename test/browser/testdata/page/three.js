// Draws bakes with the three.js player, and their sources with three.js's own animation.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { TO_LIGHT, begin, canvas, direct, hitOf, mixture, readings, snapshot, tryMistakes } from './take.js';
export { takeReadings } from './take.js';

/**
 * @import { VatPlayer as Player } from '../../../../players/web/three/player.js'
 * @import { Take } from './take.js'
 */

const renderer = new THREE.WebGLRenderer({ canvas });
renderer.info.autoReset = false;
const toMatrix = (/** @type {number[]} */ elements) => new THREE.Matrix4().fromArray(elements);
const toCaster = (/** @type {number[]} */ ray) => new THREE.Raycaster(new THREE.Vector3().fromArray(ray), new THREE.Vector3().fromArray(ray, 3).normalize());
const plain = () => new THREE.MeshPhongMaterial({ color: 0x60c080 });
/** @type {(url: string) => Promise<typeof import('../../../../players/web/three/player.js')>} */
const importPlayer = (url) => import(url);

/** @param {Take} take */
function build({ view: { center, radius, from, floor }, shadow, backdrop = 0 }) {
  const middle = new THREE.Vector3(...center);
  const scene = new THREE.Scene();
  scene.background = new THREE.Color().setScalar(backdrop);
  const camera = new THREE.OrthographicCamera(-radius, radius, radius, -radius, radius, 7 * radius);
  camera.position.fromArray(from).setLength(4 * radius).add(middle);
  camera.lookAt(middle);
  const light = shadow === 'lamp' ? new THREE.PointLight(0xffffff, 2.5, 10 * radius, 0) : new THREE.DirectionalLight(0xffffff, 2.5);
  light.position.fromArray(TO_LIGHT).setLength(3 * radius).add(middle);
  if (light instanceof THREE.DirectionalLight) {
    scene.add(light.target.translateOnAxis(middle, 1));
    Object.assign(light.shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, near: radius, far: 6 * radius });
  }
  light.shadow.normalBias = radius / 50;
  scene.add(light, new THREE.AmbientLight(0xffffff, 0.7));
  renderer.shadowMap.enabled = light.castShadow = shadow !== '';
  if (shadow) {
    const ground = new THREE.Mesh(new THREE.PlaneGeometry(12 * radius, 12 * radius), new THREE.MeshLambertMaterial());
    ground.rotateX(-Math.PI / 2).position.set(center[0], floor, center[2]);
    ground.receiveShadow = true;
    scene.add(ground);
  }
  const composer = backdrop ? new EffectComposer(renderer) : null;
  composer?.addPass(new RenderPass(scene, camera));
  composer?.addPass(new OutputPass());
  const shoot = () => {
    renderer.info.reset();
    if (composer) composer.render();
    else renderer.render(scene, camera);
    return snapshot();
  };
  return { scene, camera, light, shoot, strike: () => light.dispose() };
}

/** @param {Take} take */
export async function drawBake(take) {
  const { scene, camera, light, shoot, strike } = build(take);
  const player = await (await importPlayer(take.url)).VatPlayer.load(renderer, begin(take));
  player.particleSize = take.particleSize;
  player.particleColor.set(0xffffff);
  if (take.repaint) for (const part of player.parts) part.material = player.animate(plain());
  scene.add(player.root);
  // The crowd's own transform must make no difference.
  player.root.applyMatrix4(new THREE.Matrix4().makeRotationY(Math.PI / 2).setPosition(1, 0, 2).scale(new THREE.Vector3(2, 2, 2)));
  const toRoot = player.root.matrix.clone().invert(), prop = new THREE.Object3D();
  if (take.socket) player.attach(0, take.socket, prop);
  const pictures = take.shots.map((shot) => {
    direct(player, shot, (matrix) => toMatrix(matrix).premultiply(toRoot), (seconds) => player.update(seconds, take.cull ? camera : undefined, [light]));
    const picture = shoot(), hits = (take.rays ?? []).map((ray) => hitOf(player, toCaster(ray).ray));
    readings.push({ socket: [...prop.matrixWorld.elements], hits, triangles: renderer.info.render.triangles });
    return picture;
  });
  player.dispose();
  strike();
  return pictures;
}

/**
 * Poses a model, and returns the mixer that holds it so.
 * @param {THREE.Object3D} model @param {THREE.AnimationClip[]} clips @param {ReturnType<typeof mixture>} parts
 */
function mix(model, clips, parts) {
  const mixer = new THREE.AnimationMixer(model);
  for (const { clip, time, weight } of parts) {
    Object.assign(mixer.clipAction(clips[clip]).setLoop(THREE.LoopOnce, 1).play(), { time, weight, clampWhenFinished: true });
  }
  return mixer.update(0);
}

/** @param {Take} take */
export async function drawSource(take) {
  const { scene, shoot, strike } = build(take);
  const model = await new GLTFLoader().loadAsync(take.url);
  begin(take);
  model.scene.traverse((node) => {
    node.frustumCulled = false;
    node.castShadow = node.receiveShadow = node instanceof THREE.Mesh;
    if (take.repaint && node instanceof THREE.Mesh) node.material = plain();
  });
  const pictures = take.shots.map(({ actors, wait }) => {
    const copies = actors.map(({ matrix, plays }) => {
      const copy = clone(model.scene);
      mix(copy, model.animations, mixture(plays, wait));
      copy.applyMatrix4(toMatrix(matrix));
      return copy;
    });
    scene.add(...copies);
    const picture = shoot();
    const hits = (take.rays ?? []).map((ray) => copies.map((copy, actor) => ({ actor, distance: toCaster(ray).intersectObject(copy)[0]?.distance ?? -1 }))
      .reduce((a, b) => b.distance >= 0 && (a.distance < 0 || b.distance < a.distance) ? b : a));
    readings.push({ socket: copies[0].getObjectByName(take.socket ?? '')?.matrixWorld.elements, hits, triangles: renderer.info.render.triangles });
    scene.remove(...copies);
    return picture;
  });
  strike();
  return pictures;
}

/**
 * Makes a reader of where the player's shader puts each vertex of a part, as four numbers.
 * @param {Player} player @param {THREE.BufferGeometry} geometry
 */
function vertexReader(player, { attributes }) {
  const side = Math.ceil(Math.sqrt(attributes.position.count));
  const material = player.animate(new THREE.ShaderMaterial({
    vertexShader: `varying vec3 place;
      void main() {
        place = vat.position;
        gl_Position = vec4((vec2(gl_VertexID % ${side}, gl_VertexID / ${side}) + 0.5) * 2.0 / ${side}.0 - 1.0, 0.0, 1.0);
        gl_PointSize = 1.0;
      }`,
    fragmentShader: 'varying vec3 place; void main() { gl_FragColor = vec4(place, 1.0); }',
  }));
  const points = new THREE.Points(Object.assign(new THREE.InstancedBufferGeometry(), { attributes, instanceCount: 1 }), material);
  points.frustumCulled = false;
  const target = new THREE.WebGLRenderTarget(side, side, { type: THREE.FloatType });
  const read = () => {
    const places = new Float32Array(4 * side * side);
    renderer.setRenderTarget(target);
    renderer.render(points, new THREE.OrthographicCamera());
    renderer.readRenderTargetPixels(target, 0, 0, side, side, places);
    renderer.setRenderTarget(null);
    return places;
  };
  return { read, dispose: () => [material, target].forEach((resource) => resource.dispose()) };
}

/**
 * Returns, for each shot, how far the player's worst vertex is from the mixer's.
 * @param {{url: string, source: string, shots: Take['shots'], parts: Record<string, number>[]}} request
 */
export async function measureVertices({ url, source, shots, parts }) {
  const player = await (await importPlayer(url)).VatPlayer.load(renderer);
  const { scene, animations, parser } = await new GLTFLoader().loadAsync(source);
  /** @type {THREE.Object3D[]} */
  const nodes = await parser.getDependencies('node');
  const readers = player.parts.map(({ geometry }) => vertexReader(player, geometry));
  const got = new THREE.Vector3(), want = new THREE.Vector3();
  const distances = shots.map((shot) => {
    direct(player, shot, toMatrix, (seconds) => player.update(seconds));
    const places = readers.map(({ read }) => read());
    const mixer = mix(scene, animations, mixture(shot.actors[0].plays, shot.wait));
    scene.updateMatrixWorld();
    let worst = 0;
    for (const { node, primitive, meshPrimitive, firstVertex, vertices } of parts) {
      const mesh = /** @type {THREE.Mesh} */ (nodes[node] instanceof THREE.Mesh ? nodes[node] : nodes[node].children[primitive]);
      for (let v = 0; v < vertices; v++) {
        mesh.getVertexPosition(v, want).applyMatrix4(mesh.matrixWorld);
        worst = Math.max(worst, got.fromArray(places[meshPrimitive], 4 * (firstVertex + v)).distanceTo(want));
      }
    }
    mixer.stopAllAction();
    if (Number.isNaN(worst)) throw new Error('a vertex is nowhere');
    return worst;
  });
  for (const resource of [...readers, player]) resource.dispose();
  return distances;
}

/** Returns how far down -Z a ray from a point goes before it meets the bake, or -1. @param {{url: string, from: number[]}} request */
export async function pick({ url, from }) {
  const player = await (await importPlayer(url)).VatPlayer.load(renderer);
  const [hit] = new THREE.Raycaster(new THREE.Vector3(...from), new THREE.Vector3(0, 0, -1)).intersectObject(player.root);
  player.dispose();
  return hit?.distance ?? -1;
}

/** Counts what a bake holds on the GPU while it plays, and after dispose(). @param {Take} take */
export async function countResources(take) {
  const { scene, shoot } = build(take);
  const count = () => renderer.info.memory.geometries + renderer.info.memory.textures + scene.children.length;
  // The renderer makes a lookup table for its first standard material, and keeps it.
  await drawBake({ ...take, shots: [{ actors: [{ matrix: new THREE.Matrix4().elements, plays: [] }], wait: 0 }] });
  const before = count();
  const player = await (await importPlayer(take.url)).VatPlayer.load(renderer);
  scene.add(player.root);
  shoot();
  const playing = count();
  player.dispose();
  return [playing - before, count() - before];
}

/** @param {{url: string, mistakes: Parameters<typeof tryMistakes>[1]}} request */
export async function makeMistakes({ url, mistakes }) {
  const { VatPlayer } = await importPlayer(url);
  return tryMistakes((options) => VatPlayer.load(renderer, options), mistakes);
}
