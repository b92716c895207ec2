// Plays a bake in three.js's WebGLRenderer.
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Crowd } from '../crowd.js';
import { readMesh } from '../mesh.js';
import { BatchArrays, lookSpriteOf, lookupAttributes, makeCards, readForWebGL, spriteOf } from '../webgl.js';
export { Mode } from '../track.js';

/**
 * @import { Bake } from '../mesh.js'
 * @typedef {THREE.Object3D & {geometry: THREE.BufferGeometry, material: THREE.Material}} Part
 */

const TEXTURE_TYPES = { byte: THREE.UnsignedByteType, short: THREE.UnsignedShortType, half: THREE.HalfFloatType, float: THREE.FloatType };

const MAIN = `void main() {
#ifdef USE_TANGENT
  VatVertex vat = vatAnimate(position, normal, tangent.xyz);
#else
  VatVertex vat = vatAnimate(position, normal, vec3(0.0));
#endif`;
// These hide the attributes of the same names.
const PAINT = `
  vec2 uv = vatCornerUV;
#if defined(USE_COLOR_ALPHA)
  vec4 color = vatCornerColor;
#elif defined(USE_COLOR)
  vec3 color = vatCornerColor.rgb;
#endif
`;
const NORMAL = `$&
  objectNormal = vat.normal;
#ifdef USE_TANGENT
  objectTangent = vat.tangent;
#endif`;

/** @extends {Crowd<{dispose(): void}, THREE.Matrix4, THREE.Object3D>} */
export class VatPlayer extends Crowd {
  /** Add this to the scene. */
  root = new THREE.Group();
  /** An instanced mesh for each primitive of each level, the finest first. @type {Part[]} */
  parts = [];
  /** @readonly */
  particleColor = new THREE.Color(0xff994d);
  /** @type {Record<string, THREE.IUniform>} */
  #uniforms = { vatClock: { value: 0 }, vatSize: { value: 0 }, vatColor: { value: this.particleColor } };
  #draws = this.batches.all.map((batch) =>
    ({ source: new BatchArrays(batch), attributes: /** @type {Map<string, THREE.InstancedBufferAttribute>} */ (new Map()) }));
  #decoder; #renderer;

  /**
   * Loads a bake. `url` is its manifest, by default the one beside this file.
   * Pass a `loader` if the model's images need a KTX2Loader.
   * @param {THREE.WebGLRenderer} renderer
   * @param {{count?: number, url?: string | URL, loader?: GLTFLoader}} [options]
   */
  static async load(renderer, { count = 1, url, loader = new GLTFLoader() } = {}) {
    const gl = renderer?.getContext?.();
    if (!(gl instanceof WebGL2RenderingContext) || 'backend' in renderer) throw new TypeError('vatbake: this player needs a WebGLRenderer');
    const bake = await readForWebGL(gl, url), mesh = await readMesh(bake);
    const player = new VatPlayer(bake, mesh, count, renderer);
    if (mesh) player.#addModel((await loader.parseAsync(mesh, new URL('.', bake.meshUrls[0]).href)).scene);
    else player.#addParticles(bake.sprite);
    for (const { sampler, type, texels, width, height, layers } of bake.textures) {
      const texture = player.own(new THREE.DataArrayTexture(texels, width, height, layers));
      texture.type = TEXTURE_TYPES[type];
      texture.format = type === 'short' ? THREE.RGBAIntegerFormat : THREE.RGBAFormat;
      texture.needsUpdate = true;
      player.#uniforms[sampler] = { value: texture };
    }
    player.update();
    return player;
  }

  /** @private @param {Bake} bake @param {ArrayBuffer | null} mesh @param {number} count @param {THREE.WebGLRenderer} renderer */
  constructor(bake, mesh, count, renderer) {
    super(bake, mesh, count);
    this.#decoder = bake.shader;
    this.#renderer = renderer;
  }

  /**
   * Call this before each render, with the seconds since the last. With a camera, it culls
   * each instance and picks its level. Those out of view still cast shadows: all of them, or
   * given the lights, those whose shadows can reach the view.
   * @param {number} [seconds] @param {THREE.Camera} [camera] @param {THREE.Light[]} [lights]
   */
  update(seconds = 0, camera, lights) {
    if (camera && !camera.isCamera) throw new TypeError('vatbake: update takes seconds, and then a Camera');
    const { clock, changed, box } = this.advance(seconds, () => camera ? this.#viewOf(camera, lights) : null);
    this.#uniforms.vatClock.value = clock;
    this.#uniforms.vatSize.value = this.particleSize;
    for (const { source, attributes } of this.#draws) {
      const { names, replaced } = source.fill(this.slots, changed), { batch } = source;
      if (replaced) {
        for (const [name, { values, size }] of source.arrays) attributes.set(name, new THREE.InstancedBufferAttribute(values, size).setUsage(THREE.DynamicDrawUsage));
        this.parts.forEach((part, i) => { if (this.batches.parts[i].batch === batch) bindInstances(part, attributes, this.batches.parts[i].tinted); });
      }
      for (const [name, attribute] of attributes) {
        if (batch.count === 0 || !names.includes(name)) continue;
        attribute.clearUpdateRanges();
        attribute.addUpdateRange(0, batch.count * attribute.itemSize);
        attribute.needsUpdate = true;
      }
    }
    this.parts.forEach((part, i) => {
      setCount(part, this.batches.parts[i].batch.seen);
      if (box) setBounds(part instanceof THREE.InstancedMesh ? part : part.geometry, box);
    });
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
        .replace(/void\s+main\s*\(\s*\)\s*\{/, () => this.#decoder + MAIN + (this.manifest.topology ? PAINT : ''))
        .replace('#include <beginnormal_vertex>', NORMAL)
        .replace('#include <begin_vertex>', '$&\n  transformed = vat.position;');
    };
    material.needsUpdate = true;
    return material;
  }

  /** Leaves the scene, and frees all that load() put on the GPU. */
  dispose() {
    this.detachAll();
    this.root.removeFromParent();
    for (const resource of this.owned) resource.dispose();
  }

  /** @protected @param {THREE.Matrix4} matrix */
  toElements(matrix) {
    return matrix.elements;
  }

  /** @protected @param {Float64Array} elements */
  toMatrix(elements, target = new THREE.Matrix4()) {
    return target.fromArray(elements);
  }

  /** @protected */
  toWorld() {
    this.root.updateWorldMatrix(true, false);
    return this.root.matrixWorld.elements;
  }

  /** @protected @param {THREE.Object3D} object */
  hold(object) {
    if (!object?.isObject3D) return super.hold(object);
    const holder = new THREE.Group().add(object);
    holder.matrixAutoUpdate = false;
    this.root.add(holder);
    return {
      move(/** @type {Float64Array} */ elements) {
        holder.matrix.fromArray(elements);
        holder.matrixWorldNeedsUpdate = true;
      },
      release: () => void holder.clear().removeFromParent(),
    };
  }

  /** @param {THREE.Camera} camera @param {THREE.Light[]} [lights] */
  #viewOf(camera, lights) {
    camera.updateWorldMatrix(true, false);
    const shadows = this.#renderer.shadowMap.enabled && this.parts.some((part) => part.castShadow);
    return {
      viewProjection: camera.projectionMatrix.clone().multiply(camera.matrixWorldInverse).elements,
      height: this.#renderer.getDrawingBufferSize(new THREE.Vector2()).y,
      lights: shadows ? lights?.filter((light) => light.castShadow).map(placeOf) ?? null : [],
    };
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

  /** @param {ImageBitmap | null} sprite */
  #addParticles(sprite) {
    const { look, textures } = this.manifest;
    if (look || textures.color) this.particleColor.set(0xffffff);
    if (sprite) {
      const image = Object.assign(new THREE.Texture(sprite), { colorSpace: THREE.SRGBColorSpace, flipY: false, needsUpdate: true });
      this.#uniforms.vatImage = { value: this.own(image) };
    }
    const { corners, indices } = makeCards(this.manifest.elements);
    const geometry = new THREE.BufferGeometry()
      .setAttribute('position', new THREE.BufferAttribute(corners, 3)).setIndex(new THREE.BufferAttribute(indices, 1));
    const material = this.own(new THREE.ShaderMaterial({
      uniforms: this.#uniforms,
      blending: look ? THREE.NormalBlending : THREE.AdditiveBlending, premultipliedAlpha: !!look,
      transparent: true, depthWrite: false, side: THREE.DoubleSide,
      vertexShader: `#include <common>
        #include <logdepthbuf_pars_vertex>
        ${this.#decoder}
        void main() {
          gl_Position = projectionMatrix * vatCard(position, modelViewMatrix * instanceMatrix);
          #include <logdepthbuf_vertex>
        }`,
      fragmentShader: `#include <logdepthbuf_pars_fragment>
        ${look ? lookSpriteOf(look, true) : spriteOf(this.manifest, true)}
        void main() {
          #include <logdepthbuf_fragment>
          gl_FragColor = vatSprite();
          #include <tonemapping_fragment>
          #include <colorspace_fragment>
          ${look ? 'gl_FragColor = vatBlend(gl_FragColor);' : ''}
        }`,
    }));
    // The corners are not places, so there is nothing for a ray to hit.
    this.#addPart(new THREE.Mesh(geometry, material)).raycast = () => {};
  }

  /** Adds an instanced copy of a primitive. @param {Part} source */
  #addPart(source) {
    const part = source instanceof THREE.Mesh ? this.#instanceMesh(source) : this.#instanceLinesOrPoints(source);
    const { batch } = this.batches.parts[this.parts.length];
    part.onBeforeShadow = () => setCount(part, batch.count);
    part.onAfterShadow = () => setCount(part, batch.seen);
    this.own(part.geometry);
    part.name = source.name;
    this.parts.push(part);
    this.root.add(part);
    return part;
  }

  /** @param {Part} source */
  #instanceMesh({ geometry, material }) {
    setBounds(geometry, this.bounds);
    return this.own(new THREE.InstancedMesh(geometry, material, 0));
  }

  /** InstancedMesh draws only triangles, but every built-in shader can instance. @param {Part} source */
  #instanceLinesOrPoints(source) {
    const geometry = new THREE.InstancedBufferGeometry();
    Object.assign(geometry, { attributes: source.geometry.attributes, index: source.geometry.index });
    const part = source.clone();
    part.geometry = geometry;
    part.material.defines = { ...part.material.defines, USE_INSTANCING: '' };
    return part;
  }
}

/** @param {Part} part @param {Map<string, THREE.InstancedBufferAttribute>} attributes @param {boolean} tinted */
function bindInstances(part, attributes, tinted) {
  const { geometry } = part, mesh = part instanceof THREE.InstancedMesh ? part : null;
  // This is the one way to free the buffers that are replaced. The others are sent again.
  geometry.dispose();
  mesh?.dispose();
  for (const [name, attribute] of attributes) {
    if (name === 'matrix' && mesh) mesh.instanceMatrix = attribute;
    else if (name === 'color' && mesh) mesh.instanceColor = tinted ? attribute : null;
    else if (name === 'color') colorLinesOrPoints(part, tinted ? attribute : null);
    else geometry.setAttribute(name === 'matrix' ? 'instanceMatrix' : name, attribute);
  }
}

/** Their materials may be shared, so all of them get both kinds of color. @param {Part} part @param {THREE.BufferAttribute | null} colors */
function colorLinesOrPoints({ geometry, material }, colors) {
  const white = new THREE.BufferAttribute(new Float32Array(3 * geometry.getAttribute('position').count).fill(1), 3);
  geometry.setAttribute('instanceColor', colors ?? white);
  if (!geometry.hasAttribute('color')) geometry.setAttribute('color', white);
  Object.assign(material, { vertexColors: true, defines: { ...material.defines, USE_INSTANCING_COLOR: '' }, needsUpdate: true });
}

/** @param {Part} part @param {number} count */
function setCount(part, count) {
  if (part instanceof THREE.InstancedMesh) part.count = count;
  else /** @type {THREE.InstancedBufferGeometry} */ (part.geometry).instanceCount = count;
}

/** Returns a light as a View has it. @param {THREE.Light} light */
function placeOf(light) {
  const place = light.getWorldPosition(new THREE.Vector3());
  return light instanceof THREE.DirectionalLight ? [...place.sub(light.target.getWorldPosition(new THREE.Vector3())), 0] : [...place, 1];
}

/**
 * @param {{boundingBox: THREE.Box3 | null, boundingSphere: THREE.Sphere | null}} target
 * @param {{min: number[], max: number[]}} box
 */
function setBounds(target, { min, max }) {
  target.boundingBox = new THREE.Box3(new THREE.Vector3(...min), new THREE.Vector3(...max));
  target.boundingSphere = target.boundingBox.getBoundingSphere(new THREE.Sphere());
}
