// Plays a bake with plain WebGPU.
/// <reference types="@webgpu/types" />
import { readBake } from '../bake.js';
import { Crowd, IDENTITY } from '../crowd.js';
import { readMesh } from '../mesh.js';
import { WGSL } from '../shader.js';
import { ATTRIBUTE_SIZES, Glb, VERTEX_FLOATS } from './glb.js';
import { createPoser, planPoses } from './poser.js';
export { Mode } from '../crowd.js';

/**
 * @import { Primitive } from '../gltf.js'
 * @import { Material } from './glb.js'
 * @typedef {object} Options
 * @property {GPUTextureFormat} format Of the pass given to draw(). Colors are linear, so use an sRGB view.
 * @property {GPUTextureFormat} [depthFormat] Of the same pass.
 * @property {number} [sampleCount] Of the same pass.
 * @property {number} [count] How many instances there are.
 * @property {string | URL} [url] The manifest, by default the one beside this file.
 * @property {GPUTextureView} [shadowMap] A view of the depth32float texture that drawShadow() draws to.
 *
 * @typedef {object} Part One primitive, ready to draw.
 * @property {number} count
 * @property {GPUBuffer} vertices
 * @property {GPUBuffer} indices
 * @property {GPUBindGroup} material
 * @property {GPURenderPipeline} main
 * @property {GPURenderPipeline} shadow
 *
 * @typedef {Pick<GPURenderPipelineDescriptor, 'primitive' | 'depthStencil' | 'multisample'>
 *   & Pick<GPUVertexState, 'buffers'> & Pick<GPUFragmentState, 'targets'>} PipelineState
 */

const FORMATS = /** @type {const} */ ({ byte: 'rgba8unorm', short: 'rgba16uint', half: 'rgba16float', float: 'rgba32float' });
/** @type {Record<number, GPUPrimitiveTopology>} By glTF's primitive mode. */
const TOPOLOGIES = { 0: 'point-list', 1: 'line-list', 4: 'triangle-list' };
// The sizes of the shader's Scene and Instance. The latter is a matrix, then a vec4 for each of the crowd's tracks.
const SCENE_FLOATS = 40, INSTANCE_FLOATS = 28;

/**
 * Makes the layouts of the shader's groups: pages, scene, material and shadow.
 * @param {GPUDevice} device @param {GPUTexture[]} pages
 */
function createLayouts(device, pages) {
  const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage;
  /** @type {(visibility: GPUShaderStageFlags, entries: Partial<GPUBindGroupLayoutEntry>[]) => GPUBindGroupLayout} */
  const layout = (visibility, entries) =>
    device.createBindGroupLayout({ entries: entries.map((entry, binding) => ({ binding, visibility, ...entry })) });
  return [
    layout(VERTEX | COMPUTE, pages.map(({ format }) =>
      ({ texture: { viewDimension: '2d-array', sampleType: format.endsWith('uint') ? 'uint' : 'unfilterable-float' } }))),
    layout(VERTEX, [{ buffer: {}, visibility: VERTEX | FRAGMENT }, { buffer: { type: 'read-only-storage' } }, { buffer: { type: 'read-only-storage' } }]),
    layout(FRAGMENT, [{ buffer: {} }, { texture: {} }, { sampler: {} }]),
    layout(FRAGMENT, [{ texture: { sampleType: 'depth' } }, { sampler: { type: 'comparison' } }]),
  ];
}

/** @extends {Crowd<GPUBuffer | GPUTexture>} */
export class VatPlayer extends Crowd {
  particleColor = [1, 0.6, 0.3];
  /** @type {Part[]} */
  #parts = [];
  /** @type {GPURenderPipeline | undefined} */
  #particlePipeline;
  /** @type {(() => void) | undefined} */
  #pose;
  #instances = new Float32Array(this.count * INSTANCE_FLOATS);
  #device; #targets; #module; #layouts; #groups; #scene; #instanceBuffer; #poses;

  /** Loads a bake. @param {GPUDevice} device @param {Options} options */
  static async load(device, options) {
    const { maxTextureDimension2D: maxSize, maxTextureArrayLayers: maxLayers } = device.limits;
    const bake = await readBake(WGSL, { maxSize, maxLayers }, options.url);
    const glb = bake.manifest.kind === 'particles' ? null : new Glb(await readMesh(bake));
    const shader = glb?.specialize(bake.shader) ?? bake.shader;
    const plan = planPoses(shader, bake.manifest, options.count ?? 1, device.limits);
    const player = new VatPlayer(device, { ...bake, shader: plan?.shader ?? shader }, options, plan?.bytes);
    if (plan) {
      const pages = { layout: player.#layouts[0], group: player.#groups.pages };
      player.#pose = await createPoser(device, player.#module, plan.workgroups, pages, [player.#scene, player.#instanceBuffer, player.#poses]);
    }
    if (glb) player.#parts = await Promise.all(glb.json.meshes[0].primitives.map((primitive) => player.#createPart(glb, primitive)));
    else player.#particlePipeline = await player.#createParticlePipeline();
    return player;
  }

  /**
   * @private @param {GPUDevice} device @param {Awaited<ReturnType<typeof readBake>>} bake @param {Options} options
   * @param {number} [poseBytes] Without poses, the buffer only fills its place in the layout.
   */
  constructor(device, { manifest, shader, textures }, { format, depthFormat = 'depth24plus', sampleCount = 1, count = 1, shadowMap }, poseBytes = 4) {
    super(manifest, count);
    this.#device = device;
    this.#targets = { format, depthFormat, sampleCount };
    this.#module = device.createShaderModule({ code: shader });
    this.#instanceBuffer = this.#upload(GPUBufferUsage.STORAGE, this.#instances);
    this.#scene = this.#upload(GPUBufferUsage.UNIFORM, new Float32Array(SCENE_FLOATS));
    this.#poses = this.own(device.createBuffer({ size: poseBytes, usage: GPUBufferUsage.STORAGE }));
    const pages = textures.map(({ type, texels, width, height, layers }) => {
      const size = [width, height, layers];
      const texture = this.#texture(size, FORMATS[type], GPUTextureUsage.COPY_DST);
      device.queue.writeTexture({ texture }, texels, { bytesPerRow: 4 * width * texels.BYTES_PER_ELEMENT, rowsPerImage: height }, size);
      return texture;
    });
    this.#layouts = createLayouts(device, pages);
    const shadowSampler = device.createSampler({ compare: shadowMap ? 'less-equal' : 'always', magFilter: 'linear', minFilter: 'linear' });
    this.#groups = {
      pages: this.#group(0, pages.map((texture) => texture.createView({ dimension: '2d-array' }))),
      scene: this.#group(1, [{ buffer: this.#scene }, { buffer: this.#instanceBuffer }, { buffer: this.#poses }]),
      shadow: this.#group(3, [shadowMap ?? this.#texture([1, 1], 'depth32float').createView(), shadowSampler]),
    };
  }

  /** Places an instance by a column-major matrix. @param {number} instance @param {ArrayLike<number>} matrix */
  setMatrix(instance, matrix) {
    this.place(instance, matrix);
  }

  /**
   * Sends the clock, the camera and any changed instances to the GPU, and poses a rig's instances there.
   * @param {Readonly<{ viewProjection: Iterable<number>, sunProjection?: Iterable<number>, toSun?: Iterable<number> }>} scene
   */
  update({ viewProjection, sunProjection = IDENTITY, toSun = [0, 1, 0] }) {
    const { queue } = this.#device;
    const { clock, tracks, matrices } = this.takeChanges();
    queue.writeBuffer(this.#scene, 0, new Float32Array([
      ...viewProjection, ...sunProjection, ...toSun, clock, ...this.particleColor, this.particleSize,
    ]));
    if (matrices) this.#interleave(this.matrices, 16, 0);
    if (tracks) this.tracks.forEach(({ values, size }, i) => this.#interleave(values, size, 16 + 4 * i));
    if (matrices || tracks) queue.writeBuffer(this.#instanceBuffer, 0, this.#instances);
    this.#pose?.();
  }

  /** Draws all instances, with one call for each primitive. @param {GPURenderPassEncoder | GPURenderBundleEncoder} pass */
  draw(pass) {
    pass.setBindGroup(3, this.#groups.shadow);
    this.#drawParts(pass, 'main');
    if (this.#particlePipeline) {
      pass.setPipeline(this.#particlePipeline);
      pass.draw(4, this.manifest.elements * this.count);
    }
  }

  /**
   * Draws depth as the sun sees it. Particles cast no shadow.
   * @param {GPURenderPassEncoder | GPURenderBundleEncoder} pass
   */
  drawShadow(pass) {
    this.#drawParts(pass, 'shadow');
  }

  destroy() {
    for (const resource of this.owned) resource.destroy();
  }

  /** Copies `size` values of each instance to `offset` in its Instance. @param {Float32Array} values @param {number} size @param {number} offset */
  #interleave(values, size, offset) {
    const instances = this.#instances;
    for (let from = 0, to = offset; from < values.length; from += size, to += INSTANCE_FLOATS) {
      for (let k = 0; k < size; k++) instances[to + k] = values[from + k];
    }
  }

  /** @param {GPUBufferUsageFlags} usage @param {Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>} values */
  #upload(usage, values) {
    const buffer = this.own(this.#device.createBuffer({ size: values.byteLength, usage: usage | GPUBufferUsage.COPY_DST }));
    this.#device.queue.writeBuffer(buffer, 0, values);
    return buffer;
  }

  /** @param {number[]} size @param {GPUTextureFormat} format */
  #texture(size, format, usage = 0) {
    return this.own(this.#device.createTexture({ size, format, usage: usage | GPUTextureUsage.TEXTURE_BINDING }));
  }

  /** @param {GPURenderPassEncoder | GPURenderBundleEncoder} pass @param {'main' | 'shadow'} pipeline */
  #drawParts(pass, pipeline) {
    pass.setBindGroup(0, this.#groups.pages);
    pass.setBindGroup(1, this.#groups.scene);
    for (const part of this.#parts) {
      pass.setPipeline(part[pipeline]);
      pass.setBindGroup(2, part.material);
      pass.setVertexBuffer(0, part.vertices);
      pass.setIndexBuffer(part.indices, 'uint32');
      pass.drawIndexed(part.count, this.count);
    }
  }

  /** @param {number} layout @param {GPUBindingResource[]} resources */
  #group(layout, resources) {
    return this.#device.createBindGroup({
      layout: this.#layouts[layout], entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  /**
   * @param {number} groups How many of the layouts the stage uses.
   * @param {'Main' | 'Shadow'} stage
   * @param {PipelineState} state
   */
  #pipeline(groups, stage, { buffers, targets, ...state }) {
    return this.#device.createRenderPipelineAsync({
      layout: this.#device.createPipelineLayout({ bindGroupLayouts: this.#layouts.slice(0, groups) }),
      vertex: { module: this.#module, entryPoint: `vertex${stage}`, buffers },
      fragment: { module: this.#module, entryPoint: `fragment${stage}`, targets },
      ...state,
    });
  }

  /** @param {boolean} depthWriteEnabled @param {GPUBlendState} [blend] @returns {PipelineState} */
  #mainState(depthWriteEnabled, blend) {
    const { format, depthFormat, sampleCount } = this.#targets;
    return {
      targets: [{ format, blend }], multisample: { count: sampleCount },
      depthStencil: { format: depthFormat, depthWriteEnabled, depthCompare: 'less' },
    };
  }

  #createParticlePipeline() {
    /** @type {GPUBlendComponent} */
    const add = { srcFactor: 'one', dstFactor: 'one' };
    return this.#pipeline(2, 'Main', { primitive: { topology: 'triangle-strip' }, ...this.#mainState(false, { color: add, alpha: add }) });
  }

  /** @param {Glb} glb @param {Primitive} source @returns {Promise<Part>} */
  async #createPart(glb, source) {
    const material = glb.json.materials?.[source.material ?? -1] ?? {};
    const { vertices, order } = glb.geometry(source, this.manifest, material.pbrMetallicRoughness?.baseColorTexture);
    const attributes = ATTRIBUTE_SIZES.map((size, shaderLocation) => ({
      shaderLocation, format: /** @type {GPUVertexFormat} */ (`float32x${size}`),
      offset: 4 * ATTRIBUTE_SIZES.slice(0, shaderLocation).reduce((a, b) => a + b, 0),
    }));
    /** @type {GPUPrimitiveState} */
    const primitive = { topology: TOPOLOGIES[source.mode ?? 4], cullMode: material.doubleSided ? 'none' : 'back' };
    const shared = { buffers: [{ arrayStride: 4 * VERTEX_FLOATS, attributes }], primitive };
    // The bias keeps a face from shadowing itself; points and lines may have none.
    const depthBiasSlopeScale = primitive.topology === 'triangle-list' ? 3 : 0;
    return {
      count: order.length,
      vertices: this.#upload(GPUBufferUsage.VERTEX, vertices),
      indices: this.#upload(GPUBufferUsage.INDEX, order),
      material: await this.#createMaterial(glb, material),
      main: await this.#pipeline(4, 'Main', { ...shared, ...this.#mainState(true) }),
      shadow: await this.#pipeline(3, 'Shadow', {
        ...shared, targets: [],
        depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less', depthBiasSlopeScale },
      }),
    };
  }

  /** @param {Glb} glb @param {Material} material */
  async #createMaterial(glb, { pbrMetallicRoughness = {}, alphaMode = 'OPAQUE', alphaCutoff = 0.5 }) {
    const device = this.#device;
    const { baseColorFactor = [1, 1, 1, 1], baseColorTexture } = pbrMetallicRoughness;
    const source = await glb.image(baseColorTexture?.index);
    const size = [source.width, source.height];
    const texture = this.#texture(size, 'rgba8unorm-srgb', GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT);
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    const values = new Float32Array([...baseColorFactor, alphaMode === 'OPAQUE' ? 0 : alphaCutoff, 0, 0, 0]);
    return this.#group(2, [
      { buffer: this.#upload(GPUBufferUsage.UNIFORM, values) }, texture.createView(),
      device.createSampler({ magFilter: 'linear', minFilter: 'linear', addressModeU: 'repeat', addressModeV: 'repeat' }),
    ]);
  }
}
