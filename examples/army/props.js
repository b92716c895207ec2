// What the units carry, and the marks on the ground. Props are modelled in the space of their sockets.
import * as THREE from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

/** @import { VatPlayer } from 'vatbake/three' */

const steel = new THREE.MeshStandardMaterial({ color: 0xe9edf2, metalness: 0.75, roughness: 0.35 });
const gold = new THREE.MeshStandardMaterial({ color: 0xffc94a, metalness: 0.6, roughness: 0.35 });
const wood = new THREE.MeshStandardMaterial({ color: 0x8a5a33 });
const cloth = (color = 0xffffff) => new THREE.MeshStandardMaterial({ color, side: THREE.DoubleSide });
const mark = new THREE.MeshBasicMaterial({ color: 0xfff27a, toneMapped: false });
const NOWHERE = new THREE.Matrix4().makeScale(0, 0, 0), matrix = new THREE.Matrix4();

/** A flag that ripples backwards from a pole. @param {number} length @param {number} height @param {number} taper */
function flag(length, height, taper) {
  const geometry = new THREE.PlaneGeometry(length, height, 8, 1).translate(length / 2, 0, 0), { position } = geometry.attributes;
  for (let i = 0; i < position.count; i++) {
    const along = position.getX(i) / length;
    position.setXYZ(i, 0.12 * length * along * Math.sin(7 * along), position.getY(i) * (1 - taper * along), -length * along);
  }
  geometry.computeVertexNormals();
  return geometry;
}

/** @param {number} color */
export function makeBanner(color) {
  const banner = new THREE.Group().add(
    new THREE.Mesh(new THREE.CylinderGeometry(0.016, 0.016, 1.8, 6).translate(0, 0.9, 0), wood),
    new THREE.Mesh(new THREE.SphereGeometry(0.05, 10, 8).translate(0, 1.83, 0), gold),
    new THREE.Mesh(flag(0.85, 0.5, 0.1).translate(0, 1.5, 0), cloth(color)));
  banner.position.z = -0.08;
  banner.traverse((part) => { part.castShadow = true; });
  return banner;
}

export function makeGoal() {
  const rings = [0.12, 0.3, 0.48].map((radius) => new THREE.RingGeometry(radius - 0.07, radius, 32));
  return new THREE.Mesh(mergeGeometries(rings).rotateX(-Math.PI / 2).translate(0, 0.02, 0), mark);
}

/** Small props, of which there are thousands: each is one InstancedMesh that a function keeps at the sockets. */
export class Props {
  #crowd; #helmet; #spear; #rings;

  /** @param {VatPlayer} crowd @param {number} most */
  constructor(crowd, most) {
    /** @type {(material: THREE.Material, ...shapes: THREE.BufferGeometry[]) => THREE.InstancedMesh} */
    const many = (material, ...shapes) => {
      const mesh = Object.assign(new THREE.InstancedMesh(mergeGeometries(shapes), material, most), { castShadow: material !== mark, frustumCulled: false });
      for (let i = 0; i < most; i++) mesh.setMatrixAt(i, NOWHERE);
      crowd.root.add(mesh);
      return mesh;
    };
    this.#crowd = crowd;
    this.#helmet = [
      many(cloth(), new THREE.SphereGeometry(0.05, 7, 4).scale(0.55, 1.1, 2).translate(0, 0.37, 0.11)),
      many(steel, new THREE.SphereGeometry(0.135, 12, 4, 0, 2 * Math.PI, 0, Math.PI / 2).scale(1, 0.85, 1).translate(0, 0.235, 0.15),
        new THREE.CylinderGeometry(0.135, 0.175, 0.03, 12, 1, true).translate(0, 0.225, 0.15)),
    ];
    this.#spear = [
      many(cloth(), flag(0.32, 0.14, 1).translate(0, 0.8, -0.08)),
      many(wood, new THREE.CylinderGeometry(0.011, 0.011, 0.9, 4, 1, true).translate(0, 0.45, -0.08)),
      many(steel, new THREE.ConeGeometry(0.028, 0.12, 4).translate(0, 0.95, -0.08)),
    ];
    this.#rings = many(mark, new THREE.RingGeometry(0.52, 0.58, 32).rotateX(-Math.PI / 2).translate(0, 0.015, 0));
  }

  /** @param {number} instance @param {number} color @param {boolean} spear */
  equip(instance, color, spear) {
    for (const [socket, meshes] of Object.entries({ Head: this.#helmet, ...spear && { Chest: this.#spear } })) {
      meshes[0].setColorAt(instance, new THREE.Color(color));
      this.#crowd.attach(instance, socket, (place) => put(meshes, instance, place));
    }
  }

  /** @param {number} instance */
  drop(instance) {
    put([...this.#helmet, ...this.#spear], instance, NOWHERE);
  }

  /** @param {Set<{place: THREE.Vector3}>} units */
  ring(units) {
    this.#rings.count = 0;
    for (const { place } of units) put([this.#rings], this.#rings.count++, matrix.makeTranslation(place));
  }
}

/** @param {THREE.InstancedMesh[]} meshes @param {number} index @param {THREE.Matrix4} place */
function put(meshes, index, place) {
  for (const mesh of meshes) {
    mesh.setMatrixAt(index, place);
    mesh.instanceMatrix.needsUpdate = true;
  }
}
