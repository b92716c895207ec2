// Plays a bake in Babylon.js's WebGL 2 engine.
import { VertexBuffer } from '@babylonjs/core/Buffers/buffer.js';
import { BoundingInfo } from '@babylonjs/core/Culling/boundingInfo.js';
import { Constants } from '@babylonjs/core/Engines/constants.js';
import '@babylonjs/core/Engines/Extensions/engine.dynamicTexture.js';
import '@babylonjs/core/Engines/Extensions/engine.rawTexture.js';
import { Light } from '@babylonjs/core/Lights/light.js';
import { LoadAssetContainerAsync } from '@babylonjs/core/Loading/sceneLoader.js';
import { MaterialPluginBase } from '@babylonjs/core/Materials/materialPluginBase.js';
import { ShaderMaterial } from '@babylonjs/core/Materials/shaderMaterial.js';
import { ShadowDepthWrapper } from '@babylonjs/core/Materials/shadowDepthWrapper.js';
import { RawTexture } from '@babylonjs/core/Materials/Textures/rawTexture.js';
import { RawTexture2DArray } from '@babylonjs/core/Materials/Textures/rawTexture2DArray.js';
import { Color3 } from '@babylonjs/core/Maths/math.color.js';
import { Matrix, Vector3 } from '@babylonjs/core/Maths/math.vector.js';
import { Mesh } from '@babylonjs/core/Meshes/mesh.js';
import '@babylonjs/core/Meshes/thinInstanceMesh.js';
import { TransformNode } from '@babylonjs/core/Meshes/transformNode.js';
import '@babylonjs/core/Shaders/ShadersInclude/instancesDeclaration.js';
import '@babylonjs/core/Shaders/ShadersInclude/instancesVertex.js';
import { registerBuiltInGLTFExtensions } from '@babylonjs/loaders/glTF/2.0/Extensions/dynamic.js';
import '@babylonjs/loaders/glTF/2.0/glTFLoader.js';
import { lookupSets } from '../bake.js';
import { Crowd } from '../crowd.js';
import { readMesh } from '../mesh.js';
import { BatchArrays, lookSpriteOf, lookupAttributes, makeCards, readForWebGL, spriteOf } from '../webgl.js';
export { Mode } from '../track.js';

/**
 * @import { Camera } from '@babylonjs/core/Cameras/camera.js'
 * @import { ShadowLight } from '@babylonjs/core/Lights/shadowLight.js'
 * @import { Effect } from '@babylonjs/core/Materials/effect.js'
 * @import { Material } from '@babylonjs/core/Materials/material.js'
 * @import { Node } from '@babylonjs/core/node.js'
 * @import { Scene } from '@babylonjs/core/scene.js'
 * @import { Bake } from '../mesh.js'
 */

const TEXTURE_TYPES = {
  byte: Constants.TEXTURETYPE_UNSIGNED_BYTE, short: Constants.TEXTURETYPE_UNSIGNED_SHORT,
  half: Constants.TEXTURETYPE_HALF_FLOAT, float: Constants.TEXTURETYPE_FLOAT,
};

const UPDATE = `
vec3 vatRestNormal = vec3(0.0);
vec3 vatRestTangent = vec3(0.0);
#ifdef NORMAL
vatRestNormal = normalUpdated;
#endif
#ifdef TANGENT
vatRestTangent = tangentUpdated.xyz;
#endif
VatVertex vat = vatAnimate(positionUpdated, vatRestNormal, vatRestTangent);
positionUpdated = vat.position;
#ifdef NORMAL
normalUpdated = vat.normal;
#endif
#ifdef TANGENT
tangentUpdated.xyz = vat.tangent;
#endif
`;
const PAINT = `
#ifdef UV1
uvUpdated = vatCornerUV;
#endif
#ifdef VERTEXCOLOR
colorUpdated = vatCornerColor;
#endif
`;

// A post-process takes linear light, and the canvas takes sRGB.
const LOOK_MAIN = `
uniform float vatEncode;
void main() {
  vec4 color = vatSprite();
  vec3 encoded = mix(12.92 * color.rgb, 1.055 * pow(color.rgb, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color.rgb));
  gl_FragColor = vatBlend(vec4(mix(color.rgb, encoded, vatEncode), color.a));
}`;

const mirrored = new Float64Array(16);

/** @extends {Crowd<{dispose(): void}, Matrix, Node>} */
export class VatPlayer extends Crowd {
  /** A mesh with thin instances for each primitive of each level, the finest first. @type {Mesh[]} */
  parts = [];
  /** @readonly */
  particleColor = new Color3(1, 0.6, 0.3);
  #shaderClock = 0;
  /** @type {Map<string, RawTexture | RawTexture2DArray>} */
  #textures = new Map();
  #sources = this.batches.all.map((batch) => new BatchArrays(batch));
  /** The one that the last update culled for. @type {Camera | undefined} */
  #camera;
  #decoder; #gltfSpace;

  /**
   * Loads a bake into a scene. `url` is its manifest, by default the one beside this
   * file. Babylon.js fetches its decoder for Basis images from a CDN unless told
   * otherwise, so those are used only with `basis: true`.
   * @param {Scene} scene
   * @param {{count?: number, url?: string | URL, basis?: boolean}} [options]
   */
  static async load(scene, { count = 1, url, basis = false } = {}) {
    const { _gl: gl } = /** @type {{_gl?: unknown}} */ (scene?.getEngine?.() ?? {});
    if (!(gl instanceof WebGL2RenderingContext)) throw new TypeError('vatbake: this player needs a Scene on a WebGL 2 Engine');
    const bake = await readForWebGL(gl, url), mesh = await readMesh(bake);
    const player = new VatPlayer(bake, mesh, count, scene);
    try {
      for (const { sampler, type, texels, width, height, layers } of bake.textures) {
        const format = type === 'short' ? Constants.TEXTUREFORMAT_RGBA_INTEGER : Constants.TEXTUREFORMAT_RGBA;
        player.#textures.set(sampler, player.own(new RawTexture2DArray(
          texels, width, height, layers, format, scene, false, false, Constants.TEXTURE_NEAREST_SAMPLINGMODE, TEXTURE_TYPES[type])));
      }
      if (mesh) await player.#addModel(scene, mesh, new URL('.', bake.meshUrls[0]).href, basis);
      else player.#addParticles(scene, bake.sprite);
    } catch (error) {
      player.dispose();
      throw error;
    }
    player.update();
    return player;
  }

  /** @private @param {Bake} bake @param {ArrayBuffer | null} mesh @param {number} count @param {Scene} scene */
  constructor(bake, mesh, count, scene) {
    super(bake, mesh, count);
    this.#decoder = bake.shader;
    /** Moves the whole crowd. */
    this.root = this.own(new TransformNode('vatbake', scene));
    this.#gltfSpace = new TransformNode('glTF space', scene);
    this.#gltfSpace.parent = this.root;
    // The glTF loader mirrors X in the same way.
    this.#gltfSpace.scaling.x = scene.useRightHandedSystem ? 1 : -1;
  }

  /**
   * Call this before each render, with the seconds since the last. With a camera, it culls each
   * instance and picks its level. Those out of view still cast the shadows that can reach it.
   * @param {number} [seconds] @param {Camera} [camera]
   */
  update(seconds = 0, camera) {
    if (camera && !camera.getProjectionMatrix) throw new TypeError('vatbake: update takes seconds, and then a Camera');
    const { clock, changed, box } = this.advance(seconds, () => camera ? viewOf(camera) : null);
    this.#shaderClock = clock;
    this.#camera = camera;
    for (const source of this.#sources) {
      const { names, replaced } = source.fill(this.slots, changed), count = Math.max(source.batch.count, 1);
      // Without thin instances Babylon.js would draw the mesh itself, so one stays, with no size.
      if (source.batch.count === 0) source.arrays.get('matrix')?.values.fill(0, 0, 16);
      this.parts.forEach((part, i) => {
        const { batch, tinted } = this.batches.parts[i];
        if (batch !== source.batch) return;
        for (const [name, { size, values }] of source.arrays) {
          if (name === 'color' && !tinted) continue;
          if (replaced) part.thinInstanceSetBuffer(name, values, size, false);
          else if (names.includes(name)) part.thinInstancePartialBufferUpdate(name, values.subarray(0, size * count), 0);
        }
        part.thinInstanceCount = count;
        if (box) part.setBoundingInfo(new BoundingInfo(Vector3.FromArray(box.min), Vector3.FromArray(box.max), part.computeWorldMatrix(true)));
      });
    }
  }

  /**
   * Makes a PBRMaterial or StandardMaterial play the bake, shadows too, for use on `parts`.
   * @template {Material} M @param {M} material
   */
  animate(material) {
    const code = { CUSTOM_VERTEX_DEFINITIONS: this.#decoder, CUSTOM_VERTEX_UPDATE_POSITION: UPDATE + (this.manifest.topology ? PAINT : '') };
    const lookup = lookupSets(this.manifest).map(([name]) => name);
    new VatPlugin(material, this.root.uniqueId, {
      code, attributes: [...lookup, ...this.slots.tracks.map(({ name }) => name)], samplers: [...this.#textures.keys()],
      bind: (effect) => this.#bind(effect),
    });
    // A standalone wrapper also casts the shadow of a mesh that no camera has seen yet.
    material.shadowDepthWrapper = this.own(new ShadowDepthWrapper(material, material.getScene(), { standalone: true }));
    return material;
  }

  /** Removes from the scene all that load() added. */
  dispose() {
    this.detachAll();
    for (const resource of [...this.owned].reverse()) resource.dispose();
    this.owned.clear();
  }

  /** @protected @param {Matrix} matrix */
  toElements({ m }) {
    return m && this.#mirror(m);
  }

  /** @protected @param {Float64Array} elements */
  toMatrix(elements, target = new Matrix()) {
    return Matrix.FromArrayToRef(this.#mirror(elements), 0, target);
  }

  /** @protected @returns {ArrayLike<number>} */
  toWorld() {
    this.root.computeWorldMatrix(true);
    return this.#gltfSpace.computeWorldMatrix(true).m;
  }

  /** @protected @param {Node} node */
  hold(node) {
    if (!node?.getScene) return super.hold(node);
    const holder = node.parent = new TransformNode('socket', this.root.getScene()), matrix = new Matrix();
    holder.parent = this.root;
    return {
      move: (/** @type {Float64Array} */ elements) => void holder.setPreTransformMatrix(this.toMatrix(elements, matrix)).computeWorldMatrix(true),
      release() {
        if (node.parent === holder) node.parent = null;
        holder.dispose(true);
      },
    };
  }

  /** Thin instances apply beneath the mirror, so their matrices are mirrored to match. @param {ArrayLike<number>} elements */
  #mirror(elements) {
    const mirror = this.#gltfSpace.scaling.x;
    for (let i = 0; i < 16; i++) mirrored[i] = elements[i] * (i < 4 ? mirror : 1) * (i % 4 === 0 ? mirror : 1);
    return mirrored;
  }

  /** @param {Effect} effect */
  #bind(effect) {
    effect.setFloat('vatClock', this.#shaderClock);
    for (const [sampler, texture] of this.#textures) effect.setTexture(sampler, texture);
  }

  /** @param {Scene} scene @param {ArrayBuffer} glb @param {string} rootUrl @param {boolean} basis */
  async #addModel(scene, glb, rootUrl, basis) {
    registerBuiltInGLTFExtensions();
    const gltf = { customRootNode: null, extensionOptions: { KHR_texture_basisu: { enabled: basis } } };
    const model = this.own(await LoadAssetContainerAsync(new Uint8Array(glb), scene, { rootUrl, pluginExtension: '.glb', pluginOptions: { gltf } }));
    model.addAllToScene();
    for (const node of model.getNodes()) node.parent ??= this.#gltfSpace;
    for (const material of model.materials) this.animate(material);
    const { kind, textures } = this.manifest;
    for (const mesh of model.meshes) {
      if (!(mesh instanceof Mesh) || !mesh.geometry) continue;
      // Directions that were not baked would stay in the rest pose: the faces give better ones.
      if (kind === 'vertex' && !textures.normal) mesh.removeVerticesData(VertexBuffer.NormalKind);
      if (kind === 'vertex' && !textures.tangent) mesh.removeVerticesData(VertexBuffer.TangentKind);
      this.#bindLookup(mesh);
      this.#addPart(mesh);
      mesh.receiveShadows = true;
    }
  }

  /** @param {Mesh} mesh */
  #bindLookup(mesh) {
    const attributes = lookupAttributes(this.manifest, mesh.getTotalVertices(), (set) => {
      const source = mesh.getVerticesData(`uv${set + 1}`);
      if (!source) throw new Error(`vatbake: the mesh has lost TEXCOORD_${set}`);
      mesh.removeVerticesData(`uv${set + 1}`);
      return (vertex, axis) => source[2 * vertex + axis];
    });
    for (const { name, size, values } of attributes) mesh.setVerticesData(name, values, false, size);
  }

  /** @param {Scene} scene @param {ImageBitmap | null} sprite */
  #addParticles(scene, sprite) {
    const { look, textures } = this.manifest;
    if (look || textures.color) this.particleColor.set(1, 1, 1);
    if (sprite) this.#textures.set('vatImage', this.own(uploadSprite(scene, sprite)));
    const { corners, indices } = makeCards(this.manifest.elements);
    const mesh = new Mesh('particles', scene, this.#gltfSpace);
    mesh.setVerticesData(VertexBuffer.PositionKind, corners);
    mesh.setIndices(indices);
    const material = mesh.material = this.own(new ShaderMaterial('particles', scene, {
      vertexSource: `attribute vec3 position;
        uniform mat4 view;
        uniform mat4 projection;
        #include<instancesDeclaration>
        ${this.#decoder}
        void main() {
          #include<instancesVertex>
          gl_Position = projection * vatCard(position, view * finalWorld);
        }`,
      fragmentSource: look ? lookSpriteOf(look, false) + LOOK_MAIN : `${spriteOf(this.manifest, false)}
        void main() {
          gl_FragColor = vatSprite();
        }`,
    }, {
      attributes: ['position', ...this.slots.tracks.map(({ name }) => name)], samplers: [...this.#textures.keys()],
      uniforms: ['world', 'view', 'projection', 'vatClock', 'vatSize', 'vatColor', 'vatEncode'], needAlphaBlending: true,
    }));
    Object.assign(material, { alphaMode: look ? Constants.ALPHA_PREMULTIPLIED_PORTERDUFF : Constants.ALPHA_ADD, backFaceCulling: false });
    material.onBindObservable.add(() => {
      const effect = mesh.subMeshes[0].effect;
      effect?.setFloat('vatEncode', scene.imageProcessingConfiguration.applyByPostProcess ? 0 : 1);
      if (effect) this.#bind(effect.setFloat('vatSize', this.particleSize).setColor3('vatColor', this.particleColor));
    });
    // The corners are not places, so there is nothing for a ray to hit.
    mesh.isPickable = false;
    this.#addPart(mesh);
  }

  /** @param {Mesh} mesh */
  #addPart(mesh) {
    // Babylon.js would measure the rest pose.
    mesh.doNotSyncBoundingInfo = true;
    mesh.onAfterWorldMatrixUpdateObservable.add(() => mesh.getBoundingInfo().update(mesh.worldMatrixFromCache));
    // Shadow maps draw without these two, and so draw the casters that the camera leaves out.
    const { batch } = this.batches.parts[this.parts.length];
    mesh.onBeforeRenderObservable.add(() => {
      if (mesh.getScene().activeCamera === this.#camera) mesh.thinInstanceCount = Math.max(batch.seen, 1);
    });
    mesh.onAfterRenderObservable.add(() => { mesh.thinInstanceCount = Math.max(batch.count, 1); });
    this.parts.push(mesh);
  }
}

/** Babylon.js has sRGB textures only if the engine asks, so the shader decodes this one. @param {Scene} scene @param {ImageBitmap} sprite */
function uploadSprite(scene, sprite) {
  const texture = RawTexture.CreateRGBATexture(null, sprite.width, sprite.height, scene, true, false, Constants.TEXTURE_TRILINEAR_SAMPLINGMODE);
  const internal = texture.getInternalTexture();
  if (internal) scene.getEngine().updateDynamicTexture(internal, sprite, false, false);
  return texture;
}

/** @param {Camera} camera */
function viewOf(camera) {
  const casting = /** @type {ShadowLight[]} */ (camera.getScene().lights.filter((light) => light.shadowEnabled && light.getShadowGenerators()?.size));
  return {
    viewProjection: camera.getViewMatrix().multiply(camera.getProjectionMatrix()).m,
    height: camera.getEngine().getRenderHeight(true) * camera.viewport.height,
    lights: casting.map((light) => {
      const moved = light.computeTransformedInformation();
      if (light.getTypeID() !== Light.LIGHTTYPEID_DIRECTIONALLIGHT) return [...(moved ? light.transformedPosition : light.position).asArray(), 1];
      return [...(moved ? light.transformedDirection : light.direction).negate().asArray(), 0];
    }),
  };
}

/** @typedef {{code: Record<string, string>, attributes: string[], samplers: string[], bind(effect: Effect): void}} Hooks */

/** Adds the decoder to a material's vertex shader. */
class VatPlugin extends MaterialPluginBase {
  /** @param {Material} material @param {number} id Keeps the shaders of two bakes apart. @param {Hooks} hooks */
  constructor(material, id, hooks) {
    // Joining the material calls the methods below, so it waits for `hooks`.
    super(material, 'vatbake', 0, { VAT_BAKE: id }, false);
    this.hooks = hooks;
    this.doNotSerialize = this.registerForExtraEvents = true;
    this._pluginManager._addPlugin(this);
    this._enable(true);
  }

  getClassName() {
    return 'VatPlugin';
  }

  /** @param {string} stage */
  getCustomCode(stage) {
    return stage === 'vertex' ? this.hooks.code : null;
  }

  getUniforms() {
    return { externalUniforms: ['vatClock'] };
  }

  /** @param {string[]} attributes */
  getAttributes(attributes) {
    attributes.push(...this.hooks.attributes);
  }

  /** @param {string[]} samplers */
  getSamplers(samplers) {
    samplers.push(...this.hooks.samplers);
  }

  /** @param {unknown} _buffer @param {unknown} _scene @param {unknown} _engine @param {{effect: Effect | null}} subMesh */
  hardBindForSubMesh(_buffer, _scene, _engine, { effect }) {
    if (effect) this.hooks.bind(effect);
  }
}
