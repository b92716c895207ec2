// The mouse and the keys.
import * as THREE from 'three';

/** @import { Army } from './army.js' */

const GROUND = new THREE.Plane(new THREE.Vector3(0, 1, 0));
const DRAG_PIXELS = 5;

export class Controls {
  /** The point on the ground that the camera looks at. */
  focus = new THREE.Vector3(0, 0, -2.6);
  #distance = 11;
  /** @type {Set<string>} */
  #keys = new Set();
  /** @type {THREE.Vector2 | null} */
  #pressed = null;
  #box = /** @type {HTMLElement} */ (document.querySelector('#box'));
  #camera; #army;

  /** @param {HTMLCanvasElement} canvas It fills the window. @param {THREE.PerspectiveCamera} camera @param {Army} army */
  constructor(canvas, camera, army) {
    this.#camera = camera;
    this.#army = army;
    canvas.oncontextmenu = (event) => event.preventDefault();
    canvas.onpointerdown = (event) => {
      canvas.setPointerCapture(event.pointerId);
      if (event.button === 0) this.#pressed = pixelOf(event);
      const point = event.button === 2 && this.#rayThrough(pixelOf(event)).intersectPlane(GROUND, new THREE.Vector3());
      if (point) army.march(point);
    };
    canvas.onpointermove = (event) => this.#drag(pixelOf(event));
    canvas.onpointerup = (event) => this.#release(pixelOf(event));
    canvas.onwheel = ({ deltaY }) => { this.#distance = THREE.MathUtils.clamp(this.#distance * 1.001 ** deltaY, 4, 70); };
    addEventListener('keydown', ({ code, repeat }) => code === 'Space' && !repeat ? army.cheer() : this.#keys.add(code));
    addEventListener('keyup', ({ code }) => this.#keys.delete(code));
    addEventListener('blur', () => this.#keys.clear());
  }

  /** @param {number} seconds */
  update(seconds) {
    const held = (/** @type {string} */ key) => Number(this.#keys.has(`Key${key}`)), distance = this.#distance;
    this.focus.addScaledVector(new THREE.Vector3(held('D') - held('A'), 0, held('S') - held('W')), seconds * distance).clampLength(0, 80);
    // From farther away it looks more steeply down.
    this.#camera.position.setFromSphericalCoords(distance, 1.42 - distance / 100, 0).add(this.focus);
    this.#camera.lookAt(this.focus);
  }

  /** @param {THREE.Vector2} pixel */
  #drag(pixel) {
    if (!this.#pressed) return;
    const { min, max } = new THREE.Box2().setFromPoints([this.#pressed, pixel]);
    Object.assign(this.#box.style, { left: `${min.x}px`, top: `${min.y}px`, width: `${max.x - min.x}px`, height: `${max.y - min.y}px` });
    this.#box.hidden = false;
  }

  /** @param {THREE.Vector2} pixel */
  #release(pixel) {
    const pressed = this.#pressed, { units, crowd } = this.#army;
    if (!pressed) return;
    this.#pressed = null;
    this.#box.hidden = true;
    if (pressed.distanceTo(pixel) < DRAG_PIXELS) {
      const unit = units.get(crowd.pick(this.#rayThrough(pixel))?.instance ?? -1);
      this.#army.select(unit ? [unit] : []);
      return;
    }
    const box = new THREE.Box2().setFromPoints([pressed, pixel].map(toClip));
    this.#army.select([...units.values()].filter(({ place }) => {
      const { x, y, z } = place.clone().setY(0.3).project(this.#camera);
      return z < 1 && box.containsPoint(new THREE.Vector2(x, y));
    }));
  }

  /** @param {THREE.Vector2} pixel */
  #rayThrough(pixel) {
    const caster = new THREE.Raycaster();
    caster.setFromCamera(toClip(pixel), this.#camera);
    return caster.ray;
  }
}

const pixelOf = (/** @type {PointerEvent} */ event) => new THREE.Vector2(event.clientX, event.clientY);
const toClip = (/** @type {THREE.Vector2} */ { x, y }) => new THREE.Vector2(2 * x / innerWidth - 1, 1 - 2 * y / innerHeight);
