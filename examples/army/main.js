// A small game on vatbake/three. `make example` bakes its creature and serves it.
import * as THREE from 'three';
import { VatPlayer } from 'vatbake/three';
import { Army } from './army.js';
import { Controls } from './controls.js';
import { Meadow } from './meadow.js';

const LONGEST_STEP = 1 / 20;
const status = /** @type {HTMLElement} */ (document.querySelector('#status'));

async function start() {
  const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector('canvas'));
  const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
  renderer.shadowMap.enabled = true;
  renderer.toneMapping = THREE.NeutralToneMapping;
  const meadow = new Meadow(renderer), camera = new THREE.PerspectiveCamera(38, 1, 0.3, 300);

  const crowd = await VatPlayer.load(renderer, { url: 'creature/creature.vat.json', count: 0 });
  const army = new Army(crowd), controls = new Controls(canvas, camera, army);
  meadow.scene.add(crowd.root);

  function resize() {
    renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
    camera.aspect = canvas.clientWidth / canvas.clientHeight;
    camera.updateProjectionMatrix();
  }
  addEventListener('resize', resize);
  resize();

  const timer = new THREE.Timer();
  renderer.setAnimationLoop(() => {
    const seconds = Math.min(timer.update().getDelta(), 1), steps = Math.max(Math.ceil(seconds / LONGEST_STEP), 1);
    controls.update(seconds);
    meadow.follow(controls.focus);
    for (let i = 0; i < steps; i++) {
      army.update(seconds / steps);
      crowd.update(seconds / steps, camera, [meadow.sun]);
    }
    renderer.render(meadow.scene, camera);
    status.textContent = `${crowd.count} axolotls · ${army.selected.size} selected · ${crowd.drawn.join(' / ')} in view, by level of detail`;
  });
}

start().catch((error) => {
  status.textContent = error.message;
  throw error;
});
