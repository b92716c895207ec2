// Draws bakes with the three.js player, and their sources with three.js's own animation.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { TO_LIGHT, canvas, direct, snapshot, tryMistakes } from './take.js';

/** @import { Take } from './take.js' */

const renderer = new THREE.WebGLRenderer({ canvas });
const plain = () => new THREE.MeshPhongMaterial({ color: 0x60c080 });
/** @type {(url: string) => Promise<typeof import('../../../../players/web/three/player.js')>} */
const importPlayer = (url) => import(url);

/** @param {Take} take */
function build({ view: { center, radius, from, floor }, shadow }) {
  const middle = new THREE.Vector3(...center);
  const scene = new THREE.Scene();
  scene.background = new THREE.Color(0);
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
  const shoot = () => {
    renderer.render(scene, camera);
    return snapshot();
  };
  return { scene, shoot, strike: () => light.dispose() };
}

/** @param {Take} take */
export async function drawBake(take) {
  const { scene, shoot, strike } = build(take);
  const player = await (await importPlayer(take.url)).VatPlayer.load(renderer, { count: take.shots[0].actors.length, url: take.manifest });
  player.particleSize = take.particleSize;
  player.particleColor.set(0xffffff);
  if (take.repaint) for (const part of player.parts) part.material = player.animate(plain());
  scene.add(player.root);
  const pictures = take.shots.map((shot) => {
    direct(player, shot, (instance, matrix) => player.setMatrix(instance, new THREE.Matrix4().fromArray(matrix)));
    return shoot();
  });
  player.dispose();
  strike();
  return pictures;
}

/** @param {Take} take */
export async function drawSource(take) {
  const { scene, shoot, strike } = build(take);
  const model = await new GLTFLoader().loadAsync(take.url);
  model.scene.traverse((node) => {
    node.frustumCulled = false;
    node.castShadow = node.receiveShadow = node instanceof THREE.Mesh;
    if (take.repaint && node instanceof THREE.Mesh) node.material = plain();
  });
  const pictures = take.shots.map(({ actors }) => {
    const copies = actors.map(({ matrix, plays: [{ clip, time }] }) => {
      const copy = clone(model.scene);
      const mixer = new THREE.AnimationMixer(copy);
      mixer.clipAction(model.animations[Number(clip)]).setLoop(THREE.LoopOnce, 1).play().clampWhenFinished = true;
      mixer.update(time);
      copy.applyMatrix4(new THREE.Matrix4().fromArray(matrix));
      return copy;
    });
    scene.add(...copies);
    const picture = shoot();
    scene.remove(...copies);
    return picture;
  });
  strike();
  return pictures;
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
