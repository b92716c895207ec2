// Shows a crowd in three.js.
import * as THREE from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { EffectComposer } from 'three/addons/postprocessing/EffectComposer.js';
import { OutputPass } from 'three/addons/postprocessing/OutputPass.js';
import { RenderPass } from 'three/addons/postprocessing/RenderPass.js';
import { Mode, VatPlayer } from './player.js';
import { addControls, arrange, backdrop, run } from '../demo.js';

/** @param {THREE.Scene} scene @param {THREE.WebGLRenderer} renderer @param {ReturnType<typeof arrange>} extent */
function addSunAndGround(scene, renderer, { center, radius, floor }) {
  // Metals are black unless there is something to reflect.
  scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 16 }).texture;
  scene.environmentIntensity = 0.4;
  const sun = new THREE.DirectionalLight(0xffffff, 2.2);
  sun.target.position.fromArray(center);
  sun.position.set(0.5, 0.8, 0.4).setLength(2 * radius).add(sun.target.position);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.normalBias = radius / 500;
  Object.assign(sun.shadow.camera, { left: -radius, right: radius, bottom: -radius, top: radius, near: radius / 2, far: 4 * radius });
  const ground = new THREE.Mesh(new THREE.CircleGeometry(1.1 * radius, 64), new THREE.MeshLambertMaterial({ color: 0x4a5563 }));
  ground.rotateX(-Math.PI / 2).position.set(center[0], floor, center[2]);
  ground.receiveShadow = renderer.shadowMap.enabled = true;
  scene.add(sun, sun.target, ground);
}

run(async (canvas, count) => {
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  const scene = new THREE.Scene();

  const crowd = await VatPlayer.load(renderer, { count });
  scene.add(crowd.root);
  scene.background = new THREE.Color().fromArray(backdrop(crowd));
  const extent = arrange(crowd);
  extent.places.forEach(([x, z], i) => crowd.setMatrix(i, new THREE.Matrix4().makeTranslation(x, 0, z)));
  addControls(crowd, Mode.LOOP, 'Drag to orbit.');
  if (crowd.manifest.kind !== 'particles') addSunAndGround(scene, renderer, extent);

  const camera = new THREE.PerspectiveCamera(45, 1, extent.radius / 100, extent.radius * 100);
  const controls = new OrbitControls(camera, canvas);
  controls.target.fromArray(extent.center);
  camera.position.set(0.4, 0.55, 1).setLength(1.75 * extent.radius).add(controls.target);
  controls.update();
  // A look is blended in linear light, which takes a target of floats.
  const composer = crowd.manifest.look && new EffectComposer(renderer);
  composer?.addPass(new RenderPass(scene, camera));
  composer?.addPass(new OutputPass());
  function resize() {
    renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
    composer?.setPixelRatio(devicePixelRatio);
    composer?.setSize(canvas.clientWidth, canvas.clientHeight);
    camera.aspect = canvas.clientWidth / canvas.clientHeight;
    camera.updateProjectionMatrix();
  }
  addEventListener('resize', resize);
  resize();

  const timer = new THREE.Timer();
  renderer.setAnimationLoop(() => {
    crowd.update(timer.update().getDelta());
    if (composer) composer.render();
    else renderer.render(scene, camera);
  });
});
