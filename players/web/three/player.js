// Plays a bake in three.js's WebGLRenderer.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Crowd } from '../crowd.js';
import { readMesh } from '../mesh.js';
import { SPRITE, lookupAttributes, makeCards, readForWebGL } from '../webgl.js';
export { Mode } from '../crowd.js';

/** @typedef {THREE.Object3D & {geometry: THREE.BufferGeometry, material: THREE.Material}} Part */

const TEXTURE_TYPES = { byte: THREE.UnsignedByteType, short: THREE.UnsignedShortType, half: THREE.HalfFloatType, float: THREE.FloatType };

const MAIN = `void main() {
#ifdef USE_TANGENT
  VatVertex vat = vatAnimate(position, normal, tangent.xyz);
#else
  VatVertex vat = vatAnimate(position, normal, vec3(0.0));
#endif`;
const NORMAL = `$&
  objectNormal = vat.normal;
#ifdef USE_TANGENT
  objectTangent = vat.tangent;
#endif`;

export class VatPlayer extends Crowd {
  /** Add this to the scene. It has a child for each primitive. */
  root = new THREE.Group();
  /** @type {Part[]} */
  parts = [];
  /** @readonly */
  particleColor = new THREE.Color(0xff994d);
  #decoder = '';
  /** @type {Record<string, THREE.IUniform>} */
  #uniforms = { vatClock: { value: 0 }, vatSize: { value: 0 }, vatColor: { value: this.particleColor } };
  #instanceMatrix = new THREE.InstancedBufferAttribute(this.matrices, 16);
  #trackAttributes = this.tracks.map(({ values, size }) => new THREE.InstancedBufferAttribute(values, size));

  /**
   * Loads a bake. `url` is its manifest, by default the one beside this file.
   * Pass a `loader` if the model's images need a KTX2Loader.
   * @param {THREE.WebGLRenderer} renderer
   * @param {{count?: number, url?: string | URL, loader?: GLTFLoader}} [options]
   */
  static async load(renderer, { count = 1, url, loader = new GLTFLoader() } = {}) {
    const gl = renderer?.getContext?.();
    if (!(gl instanceof WebGL2RenderingContext) || 'backend' in renderer) throw new TypeError('vatbake: this player needs a WebGLRenderer');
    const bake = await readForWebGL(gl, url), { manifest, meshUrl, shader, textures } = bake;
    const player = new VatPlayer(manifest, count);
    player.#decoder = shader;
    if (manifest.kind === 'particles') player.#addParticles();
    else player.#addModel((await loader.parseAsync(await readMesh(bake), new URL('.', meshUrl).href)).scene);
    for (const { sampler, type, texels, width, height, layers } of textures) {
      const texture = player.own(new THREE.DataArrayTexture(texels, width, height, layers));
      texture.type = TEXTURE_TYPES[type];
      texture.format = type === 'short' ? THREE.RGBAIntegerFormat : THREE.RGBAFormat;
      texture.needsUpdate = true;
      player.#uniforms[sampler] = { value: texture };
    }
    player.update();
    return player;
  }

  /** Places an instance, relative to `root`. @param {number} instance @param {THREE.Matrix4} matrix */
  setMatrix(instance, matrix) {
    this.place(instance, matrix.elements);
  }

  /** Call this before each render, with the seconds since the last. */
  update(seconds = 0) {
    const { clock, tracks, box } = this.advance(seconds);
    this.#uniforms.vatClock.value = clock;
    this.#uniforms.vatSize.value = this.particleSize;
    if (tracks) for (const attribute of this.#trackAttributes) attribute.needsUpdate = true;
    if (!box) return;
    this.#instanceMatrix.needsUpdate = true;
    for (const part of this.parts) setBounds(part instanceof THREE.InstancedMesh ? part : part.geometry, box);
  }

  /**
   * Makes one of three.js's materials play the bake, for use on `parts`.
   * @template {THREE.Material} M @param {M} material
   */
  animate(material) {
    const before = material.onBeforeCompile, key = material.customProgramCacheKey();
    // The decoder's constants differ from bake to bake, so no two may share a program.
    material.customProgramCacheKey = () => key + this.root.uuid;
    material.onBeforeCompile = (shader, renderer) => {
      before.call(material, shader, renderer);
      Object.assign(shader.uniforms, this.#uniforms);
      shader.vertexShader = shader.vertexShader
        .replace(/void\s+main\s*\(\s*\)\s*\{/, () => this.#decoder + MAIN)
        .replace('#include <beginnormal_vertex>', NORMAL)
        .replace('#include <begin_vertex>', '$&\n  transformed = vat.position;');
    };
    material.needsUpdate = true;
    return material;
  }

  /** Leaves the scene, and frees all that load() put on the GPU. */
  dispose() {
    this.root.removeFromParent();
    for (const resource of this.owned) resource.dispose();
  }

  /** @param {THREE.Object3D} model */
  #addModel(model) {
    const { kind, textures } = this.manifest;
    model.traverse((source) => {
      if (!(source instanceof THREE.Mesh || source instanceof THREE.Line || source instanceof THREE.Points)) return;
      const { geometry, material } = source;
      // Directions that were not baked would stay in the rest pose: the faces give better ones.
      const flat = kind === 'vertex' && !textures.normal;
      const staleTangents = kind === 'vertex' && !textures.tangent && geometry.hasAttribute('tangent');
      if (!this.owned.has(material)) {
        this.own(this.animate(material));
        for (const value of Object.values(material)) if (value instanceof THREE.Texture) this.own(value);
        material.flatShading ||= flat;
        // GLTFLoader does the same for a mesh without tangents.
        if (staleTangents) for (const scale of [material.normalScale, material.clearcoatNormalScale]) scale?.setY(-scale.y);
      }
      if (flat) geometry.deleteAttribute('normal');
      if (staleTangents) geometry.deleteAttribute('tangent');
      this.#bindLookup(geometry);
      const part = this.#addPart(source);
      part.castShadow = part.receiveShadow = source instanceof THREE.Mesh;
      // The renderer copies each part's alpha map to these, so parts cannot share them.
      part.customDepthMaterial = this.own(this.animate(new THREE.MeshDepthMaterial()));
      part.customDistanceMaterial = this.own(this.animate(new THREE.MeshDistanceMaterial()));
    });
  }

  /** @param {THREE.BufferGeometry} geometry */
  #bindLookup(geometry) {
    const attributes = lookupAttributes(this.manifest, geometry.getAttribute('position').count, (set) => {
      const name = set < 4 ? `uv${set}` : `texcoord_${set}`;
      const source = geometry.getAttribute(name);
      geometry.deleteAttribute(name);
      return (vertex, axis) => source.getComponent(vertex, axis);
    });
    for (const { name, size, values } of attributes) geometry.setAttribute(name, new THREE.BufferAttribute(values, size));
  }

  #addParticles() {
    const { corners, indices } = makeCards(this.manifest.elements);
    const geometry = new THREE.BufferGeometry()
      .setAttribute('position', new THREE.BufferAttribute(corners, 3)).setIndex(new THREE.BufferAttribute(indices, 1));
    const material = this.own(new THREE.ShaderMaterial({
      uniforms: this.#uniforms,
      blending: THREE.AdditiveBlending, transparent: true, depthWrite: false, side: THREE.DoubleSide,
      vertexShader: `#include <common>
        #include <logdepthbuf_pars_vertex>
        ${this.#decoder}
        void main() {
          gl_Position = projectionMatrix * vatCard(position, modelViewMatrix * instanceMatrix);
          #include <logdepthbuf_vertex>
        }`,
      fragmentShader: `#include <logdepthbuf_pars_fragment>
        ${SPRITE}
        void main() {
          #include <logdepthbuf_fragment>
          gl_FragColor = vatSprite();
          #include <tonemapping_fragment>
          #include <colorspace_fragment>
        }`,
    }));
    // The corners are not places, so there is nothing for a ray to hit.
    this.#addPart(new THREE.Mesh(geometry, material)).raycast = () => {};
  }

  /** Adds an instanced copy of a primitive. @param {Part} source */
  #addPart(source) {
    const part = source instanceof THREE.Mesh ? this.#instanceMesh(source) : this.#instanceLinesOrPoints(source);
    this.tracks.forEach(({ name }, i) => part.geometry.setAttribute(name, this.#trackAttributes[i]));
    this.own(part.geometry);
    part.name = source.name;
    this.parts.push(part);
    this.root.add(part);
    return part;
  }

  /** @param {Part} source */
  #instanceMesh({ geometry, material }) {
    setBounds(geometry, this.bounds);
    const mesh = this.own(new THREE.InstancedMesh(geometry, material, this.count));
    mesh.instanceMatrix = this.#instanceMatrix;
    return mesh;
  }

  /** InstancedMesh draws only triangles, but every built-in shader can instance. @param {Part} source */
  #instanceLinesOrPoints(source) {
    const geometry = new THREE.InstancedBufferGeometry();
    Object.assign(geometry, { attributes: source.geometry.attributes, index: source.geometry.index, instanceCount: this.count });
    const part = source.clone();
    part.geometry = geometry.setAttribute('instanceMatrix', this.#instanceMatrix);
    part.material.defines = { ...part.material.defines, USE_INSTANCING: '' };
    return part;
  }
}

/**
 * @param {{boundingBox: THREE.Box3 | null, boundingSphere: THREE.Sphere | null}} target
 * @param {{min: number[], max: number[]}} box
 */
function setBounds(target, { min, max }) {
  target.boundingBox = new THREE.Box3(new THREE.Vector3(...min), new THREE.Vector3(...max));
  target.boundingSphere = target.boundingBox.getBoundingSphere(new THREE.Sphere());
}
