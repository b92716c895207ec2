// The ground, the trees and the light.
import * as THREE from 'three';
import { RoomEnvironment } from 'three/addons/environments/RoomEnvironment.js';
import { ImprovedNoise } from 'three/addons/math/ImprovedNoise.js';

const SKY = 0xcfe6f2, SHADOW_REACH = 30;
const TO_SUN = new THREE.Vector3(-0.45, 0.8, 0.5).setLength(60);
const noise = new ImprovedNoise(), random = () => THREE.MathUtils.seededRandom();

/** The field is flat, and hills rise round it. @param {number} x @param {number} z */
const heightAt = (x, z) => THREE.MathUtils.smoothstep(Math.hypot(x / 30, (z + 35) / 55), 1, 2.6) * (9 + 12 * noise.noise(x / 35, z / 35, 0.5));

function makeGround() {
  const geometry = new THREE.PlaneGeometry(300, 300, 150, 150).rotateX(-Math.PI / 2).translate(0, 0, -35), { position } = geometry.attributes;
  const colors = new THREE.BufferAttribute(new Float32Array(3 * position.count), 3), color = new THREE.Color(), dry = new THREE.Color(0xa9c25e);
  for (let i = 0; i < position.count; i++) {
    const x = position.getX(i), z = position.getZ(i);
    position.setY(i, heightAt(x, z));
    color.set(0x5c9e48).lerp(dry, 0.4 + 0.7 * noise.noise(x / 6, z / 6, 1.5)).toArray(colors.array, 3 * i);
  }
  geometry.setAttribute('color', colors).computeVertexNormals();
  return Object.assign(new THREE.Mesh(geometry, new THREE.MeshLambertMaterial({ vertexColors: true })), { receiveShadow: true });
}

/**
 * @param {THREE.BufferGeometry} geometry @param {number[]} colors @param {number} count
 * @param {number} radius Round the middle of the field. @param {boolean} onHills
 */
function scatter(geometry, colors, count, radius, onHills) {
  const mesh = new THREE.InstancedMesh(geometry, new THREE.MeshLambertMaterial({ flatShading: true }), count), one = new THREE.Object3D();
  for (let i = 0; i < count;) {
    const x = radius * (2 * random() - 1), z = radius * (2 * random() - 1) - radius / 2, y = heightAt(x, z);
    if (y > 0.1 !== onHills) continue;
    one.position.set(x, y, z);
    one.rotation.y = 7 * random();
    one.scale.setScalar(0.6 + 0.8 * random());
    one.updateMatrix();
    mesh.setMatrixAt(i, one.matrix);
    mesh.setColorAt(i, new THREE.Color(colors[i++ % colors.length]));
  }
  return Object.assign(mesh, { receiveShadow: true });
}

export class Meadow {
  scene = new THREE.Scene();
  sun = new THREE.DirectionalLight(0xfff1dc, 2.6);

  /** @param {THREE.WebGLRenderer} renderer */
  constructor(renderer) {
    const { scene, sun } = this;
    THREE.MathUtils.seededRandom(1);
    scene.background = new THREE.Color(SKY);
    scene.fog = new THREE.Fog(SKY, 25, 190);
    scene.environment = new THREE.PMREMGenerator(renderer).fromScene(new RoomEnvironment(), 0, 0.1, 100, { size: 16 }).texture;
    scene.environmentIntensity = 0.25;
    sun.castShadow = true;
    sun.shadow.mapSize.setScalar(4096);
    Object.assign(sun.shadow, { normalBias: 0.02, radius: 2 });
    Object.assign(sun.shadow.camera, { left: -SHADOW_REACH, right: SHADOW_REACH, bottom: -SHADOW_REACH, top: SHADOW_REACH, far: 120 });
    scene.add(sun, sun.target, new THREE.HemisphereLight(0xdcecff, 0x8a9a60, 0.8), makeGround(),
      scatter(new THREE.ConeGeometry(1.3, 4.5, 6).translate(0, 2, 0), [0x2f7a4b, 0x3f8f4d, 0x27684a], 900, 110, true),
      scatter(new THREE.ConeGeometry(0.03, 0.14, 3, 1, true).translate(0, 0.05, 0), [0x5a9c40, 0x8fbf54], 9000, 20, false),
      scatter(new THREE.OctahedronGeometry(0.03).translate(0, 0.04, 0), [0xffffff, 0xffe066], 1800, 20, false));
  }

  /** Keeps the shadows where the camera looks, in steps so that they do not shimmer. @param {THREE.Vector3} focus */
  follow({ x, z }) {
    this.sun.target.position.set(x, 0, z - SHADOW_REACH / 2).divideScalar(8).round().multiplyScalar(8);
    this.sun.position.addVectors(this.sun.target.position, TO_SUN);
  }
}
