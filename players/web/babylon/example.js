// Shows a crowd in Babylon.js.
import { ArcRotateCamera } from '@babylonjs/core/Cameras/arcRotateCamera.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import { Engine } from '@babylonjs/core/Engines/engine.js';
import { DirectionalLight } from '@babylonjs/core/Lights/directionalLight.js';
import { HemisphericLight } from '@babylonjs/core/Lights/hemisphericLight.js';
import { ShadowGenerator } from '@babylonjs/core/Lights/Shadows/shadowGenerator.js';
import '@babylonjs/core/Lights/Shadows/shadowGeneratorSceneComponent.js';
import { StandardMaterial } from '@babylonjs/core/Materials/standardMaterial.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { CreateDisc } from '@babylonjs/core/Meshes/Builders/discBuilder.js';
import { ImageProcessingPostProcess } from '@babylonjs/core/PostProcesses/imageProcessingPostProcess.js';
import { Scene } from '@babylonjs/core/scene.js';
import { Mode, VatPlayer } from './player.js';
import { addControls, arrange, backdrop, run } from '../demo.js';

/** @param {Scene} scene @param {VatPlayer} crowd @param {Vector3} center @param {ReturnType<typeof arrange>} extent */
function addSunAndGround(scene, crowd, center, { radius, floor }) {
  Object.assign(new HemisphericLight('sky', Vector3.Up(), scene), { intensity: 0.45, groundColor: new Color3(0.4, 0.4, 0.4) });
  const sun = new DirectionalLight('sun', new Vector3(0.5, -0.8, -0.4).normalize(), scene);
  const position = center.subtract(sun.direction.scale(2 * radius));
  Object.assign(sun, { position, intensity: 2, shadowMinZ: radius / 2, shadowMaxZ: 4 * radius });
  const shadows = new ShadowGenerator(2048, sun);
  Object.assign(shadows, { usePercentageCloserFiltering: true, darkness: 0.4, bias: 0.002, normalBias: radius / 500 });
  for (const part of crowd.parts) shadows.addShadowCaster(part);
  const ground = CreateDisc('ground', { radius: 1.1 * radius }, scene);
  ground.rotation.x = Math.PI / 2;
  ground.position.set(center.x, floor, center.z);
  ground.material = Object.assign(new StandardMaterial('ground', scene), { diffuseColor: new Color3(0.14, 0.16, 0.19), specularColor: Color3.Black() });
  ground.receiveShadows = true;
}

run(async (canvas, count) => {
  const engine = new Engine(canvas, true, {}, true);
  const scene = new Scene(engine);

  const crowd = await VatPlayer.load(scene, { count });
  scene.clearColor = Color3.FromArray(backdrop(crowd)).toGammaSpace(true).toColor4();
  const extent = arrange(crowd);
  extent.places.forEach(([x, z], i) => crowd.setMatrix(i, Matrix.Translation(x, 0, z)));
  addControls(crowd, Mode.LOOP, 'Drag to orbit.');
  // The bounds are in glTF's space, whose X a left-handed scene mirrors.
  const center = Vector3.FromArray(extent.center).multiplyByFloats(-1, 1, 1);
  if (crowd.manifest.kind !== 'particles') addSunAndGround(scene, crowd, center, extent);

  const camera = new ArcRotateCamera('camera', 1.95, 1.1, 1.75 * extent.radius, center, scene);
  Object.assign(camera, { minZ: extent.radius / 100, maxZ: extent.radius * 100, wheelDeltaPercentage: 0.01 });
  camera.attachControl();
  if (crowd.manifest.look) {
    // A look is blended in linear light, which takes a target of floats.
    new ImageProcessingPostProcess('encode', 1, camera, undefined, engine, false, Constants.TEXTURETYPE_HALF_FLOAT);
    scene.clearColor = scene.clearColor.toLinearSpace();
  }
  addEventListener('resize', () => engine.resize());

  engine.runRenderLoop(() => {
    crowd.update(engine.getDeltaTime() / 1000);
    scene.render();
  });
});
