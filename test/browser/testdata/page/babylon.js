// Draws bakes with the Babylon.js player, and their sources with Babylon.js's own animation.
import '@babylonjs/core/Animations/animatable.js';
import { TargetCamera } from '@babylonjs/core/Cameras/targetCamera.js';
import { Ray } from '@babylonjs/core/Culling/ray.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { PointLight } from '@babylonjs/core/Lights/pointLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Color3, Color4 } from '@babylonjs/core/Maths/math.color.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateGround } from '@babylonjs/core/Meshes/Builders/groundBuilder.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import { ImageProcessingPostProcess } from '@babylonjs/core/PostProcesses/imageProcessingPostProcess.js';
import { Scene } from '@babylonjs/core/scene.js';
import { registerBuiltInGLTFExtensions } from '@babylonjs/loaders/glTF/2.0/Extensions/dynamic.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import { TO_LIGHT, begin, canvas, direct, hitOf, mixture, readings, snapshot, tryMistakes } from './take.js';
export { takeReadings } from './take.js';

/** @import { Take } from './take.js' */

// The glTF loader counts time in these.
const FRAMES_PER_SECOND = 60;

const engine = new Engine(canvas, false);
const plain = (/** @type {Scene} */ scene) =>
  Object.assign(new StandardMaterial('plain', scene), { diffuseColor: new Color3(0.2, 0.4, 0.3), specularColor: Color3.Black() });
/** @type {(url: string) => Promise<typeof import('../../../../players/web/babylon/player.js')>} */
const importPlayer = (url) => import(url);

/** @param {Take} take */
function build({ view: { center, radius, from, floor }, shadow, rightHanded, backdrop = 0 }) {
  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: rightHanded, clearColor: new Color4(backdrop, backdrop, backdrop, 1) });
  const mirror = Matrix.Scaling(rightHanded ? 1 : -1, 1, 1);
  const toScene = (/** @type {number[]} */ point) => Vector3.TransformCoordinates(Vector3.FromArray(point), mirror);
  const middle = toScene(center);
  const camera = new TargetCamera('camera', toScene(from).normalize().scale(4 * radius).add(middle), scene);
  camera.setTarget(middle);
  Object.assign(camera, {
    mode: TargetCamera.ORTHOGRAPHIC_CAMERA, minZ: radius, maxZ: 7 * radius,
    orthoLeft: -radius, orthoRight: radius, orthoBottom: -radius, orthoTop: radius,
  });
  if (backdrop) new ImageProcessingPostProcess('encode', 1, camera, undefined, engine, false, Constants.TEXTURETYPE_HALF_FLOAT);
  const light = shadow === 'lamp' ? new PointLight('lamp', middle, scene) : new DirectionalLight('sun', toScene(TO_LIGHT).negate(), scene);
  Object.assign(light, {
    position: toScene(TO_LIGHT).normalize().scale(3 * radius).add(middle), intensity: 2, falloffType: PointLight.FALLOFF_STANDARD,
    shadowFrustumSize: 2 * radius, shadowMinZ: radius / 4, shadowMaxZ: 6 * radius,
  });
  Object.assign(new HemisphericLight('sky', Vector3.Up(), scene), { intensity: 0.3, groundColor: Color3.Gray() });
  const shadows = shadow ? Object.assign(new ShadowGenerator(512, light), { bias: 0.005, normalBias: radius / 50 }) : null;
  if (shadow) {
    const ground = CreateGround('ground', { width: 12 * radius, height: 12 * radius }, scene);
    Object.assign(ground, { material: plain(scene), receiveShadows: true }).position.set(middle.x, floor, middle.z);
  }
  const shoot = async () => {
    await scene.whenReadyAsync(true);
    engine.beginFrame();
    scene.render();
    engine.endFrame();
    return snapshot();
  };
  return {
    scene, camera, shadows, shoot, mirror,
    matrixOf: (/** @type {number[]} */ matrix) => mirror.multiply(Matrix.FromArray(matrix)).multiply(mirror),
    rayOf: (/** @type {number[]} */ ray) => new Ray(toScene(ray), toScene(ray.slice(3)).normalize()),
  };
}

/** @param {Take} take */
export async function drawBake(take) {
  const { scene, camera, shadows, shoot, mirror, matrixOf, rayOf } = build(take);
  const player = await (await importPlayer(take.url)).VatPlayer.load(scene, begin(take));
  player.particleSize = take.particleSize;
  player.particleColor.set(1, 1, 1);
  for (const part of player.parts) {
    shadows?.addShadowCaster(part);
    if (take.repaint) part.material = player.animate(plain(scene));
  }
  // The crowd's own transform must make no difference.
  player.root.position.set(1, 0, 2);
  player.root.rotation.y = Math.PI / 2;
  player.root.scaling.setAll(2);
  const pictures = [], toRoot = Matrix.Invert(player.root.computeWorldMatrix(true)), prop = new TransformNode('prop', scene);
  if (take.socket) player.attach(0, take.socket, prop);
  for (const shot of take.shots) {
    direct(player, shot, (matrix) => matrixOf(matrix).multiply(toRoot), (seconds) => player.update(seconds, take.cull ? camera : undefined));
    pictures.push(await shoot());
    const hits = (take.rays ?? []).map((ray) => hitOf(player, rayOf(ray)));
    readings.push({ socket: [...mirror.multiply(prop.computeWorldMatrix()).multiply(mirror).asArray()], hits, triangles: scene.getActiveIndices() / 3 });
  }
  player.dispose();
  scene.dispose();
  return pictures;
}

/** @param {Take} take */
export async function drawSource(take) {
  const { scene, shadows, shoot, mirror, matrixOf } = build(take);
  begin(take);
  registerBuiltInGLTFExtensions();
  const copies = await Promise.all(take.shots[0].actors.map(async () => {
    const model = await LoadAssetContainerAsync(take.url, scene, { pluginOptions: { gltf: { animationStartMode: 0 } } });
    model.addAllToScene();
    const holder = model.meshes[0].parent = new TransformNode('holder', scene);
    for (const mesh of model.meshes.filter(({ material }) => material)) {
      mesh.alwaysSelectAsActiveMesh = true;
      (mesh.isAnInstance && 'sourceMesh' in mesh ? /** @type {typeof mesh} */ (mesh.sourceMesh) : mesh).receiveShadows = true;
      shadows?.addShadowCaster(mesh);
      if (take.repaint) mesh.material = plain(scene);
    }
    return { holder, groups: model.animationGroups, socket: model.getNodes().find(({ name }) => name === take.socket) };
  }));
  const pictures = [];
  for (const { actors, wait } of take.shots) {
    const playing = actors.flatMap(({ matrix, plays }, i) => mixture(plays, wait).map((part) => ({ ...part, matrix, ...copies[i] })));
    const restore = playing.map(({ clip, time, weight, matrix, holder, groups: { [clip]: group } }) => {
      holder.setPreTransformMatrix(matrixOf(matrix));
      const rest = group.targetedAnimations.map(({ target, animation: { targetProperty: key } }) => ({ target, key, value: target[key] }));
      const frame = time * FRAMES_PER_SECOND;
      // Weights apply only while a group runs, so a weighted one loops over a single moment.
      group.weight = weight < 1 ? weight : -1;
      if (weight < 1) group.start(true, 1, frame, frame + 1e-6);
      else group.start().pause().goToFrame(frame);
      return () => {
        group.stop();
        for (const { target, key, value } of rest) target[key] = value;
      };
    });
    pictures.push(await shoot());
    const socket = copies[0].socket?.computeWorldMatrix(true).multiply(mirror).asArray();
    readings.push({ socket: socket && [...socket], hits: [], triangles: scene.getActiveIndices() / 3 });
    for (const undo of restore) undo();
  }
  scene.dispose();
  return pictures;
}

/** Returns how far down -Z a ray from a point goes before it meets the bake, or -1. @param {{url: string, from: number[]}} request */
export async function pick({ url, from }) {
  const scene = Object.assign(new Scene(engine), { useRightHandedSystem: true });
  const player = await (await importPlayer(url)).VatPlayer.load(scene);
  for (const part of player.parts) part.thinInstanceEnablePicking = true;
  const hit = scene.pickWithRay(new Ray(Vector3.FromArray(from), new Vector3(0, 0, -1)));
  await scene.whenReadyAsync();
  scene.dispose();
  return hit?.hit ? hit.distance : -1;
}

/** Counts what a bake holds in the scene while it plays, and after dispose(). @param {Take} take */
export async function countResources(take) {
  const { scene, shoot } = build(take);
  // The scene makes a lookup table for its first PBR material, and keeps it.
  const textures = () => scene.textures.filter((texture) => texture !== scene.environmentBRDFTexture);
  const count = () => [scene.meshes, scene.transformNodes, scene.geometries, scene.materials, textures()].flat().length;
  const before = count();
  const player = await (await importPlayer(take.url)).VatPlayer.load(scene);
  await shoot();
  const playing = count();
  player.dispose();
  const counts = [playing - before, count() - before];
  scene.dispose();
  return counts;
}

/** @param {{url: string, mistakes: Parameters<typeof tryMistakes>[1]}} request */
export async function makeMistakes({ url, mistakes }) {
  const { VatPlayer } = await importPlayer(url);
  const scene = new Scene(engine);
  const messages = await tryMistakes((options) => VatPlayer.load(scene, options), mistakes);
  await scene.whenReadyAsync();
  scene.dispose();
  return messages;
}
