// Plays a bake with plain WebGPU.
/// <reference types="@webgpu/types" />
import { readBake } from '../bake.js';
import { eyeOf } from '../batches.js';
import { Crowd } from '../crowd.js';
import { IDENTITY } from '../matrix.js';
import { readMesh } from '../mesh.js';
import { WGSL } from '../shader.js';
import tint from '../shaders/tint.wgsl';
import { ATTRIBUTE_SIZES, Glb, VERTEX_FLOATS } from './glb.js';
import { InstanceBuffers } from './instances.js';
import { createPoser, planPoses } from './poser.js';
export { Mode } from '../track.js';

/**
 * @import { Primitive } from '../gltf.js'
 * @import { Bake } from '../mesh.js'
 * @import { Material } from './glb.js'
 * @typedef {object} Options
 * @property {GPUTextureFormat} format Of the pass given to draw(). Colors are linear, so use an sRGB view.
 * @property {GPUTextureFormat} [depthFormat] Of the same pass.
 * @property {number} [sampleCount] Of the same pass.
 * @property {number} [count] How many instances there are at first.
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
 * @property {Record<'main' | 'shadow', PipelineState>} states
 *
 * @typedef {Pick<GPURenderPipelineDescriptor, 'primitive' | 'depthStencil' | 'multisample'>
 *   & Pick<GPUVertexState, 'buffers'> & Pick<GPUFragmentState, 'targets'>} PipelineState
 */

const FORMATS = /** @type {const} */ ({ byte: 'rgba8unorm', short: 'rgba16uint', half: 'rgba16float', float: 'rgba32float' });
/** @type {Record<number, GPUPrimitiveTopology>} By glTF's primitive mode. */
const TOPOLOGIES = { 0: 'point-list', 1: 'line-list', 4: 'triangle-list' };
// The size of the shader's Scene.
const SCENE_FLOATS = 40;

/**
 * Makes the layouts of the shader's groups: pages, scene, material and shadow.
 * @param {GPUDevice} device @param {GPUTexture[]} pages
 */
function createLayouts(device, pages) {
  const { VERTEX, FRAGMENT, COMPUTE } = GPUShaderStage, stored = /** @type {const} */ ({ buffer: { type: 'read-only-storage' } });
  /** @type {(visibility: GPUShaderStageFlags, entries: Partial<GPUBindGroupLayoutEntry>[]) => GPUBindGroupLayout} */
  const layout = (visibility, entries) =>
    device.createBindGroupLayout({ entries: entries.map((entry, binding) => ({ binding, visibility, ...entry })) });
  return [
    layout(VERTEX | COMPUTE, pages.map(({ format }) =>
      ({ texture: { viewDimension: '2d-array', sampleType: format.endsWith('uint') ? 'uint' : 'unfilterable-float' } }))),
    layout(VERTEX, [{ buffer: {}, visibility: VERTEX | FRAGMENT }, stored, stored, stored]),
    layout(FRAGMENT, [{ buffer: {} }, { texture: {} }, { sampler: {} }]),
    layout(FRAGMENT, [{ texture: { sampleType: 'depth' } }, { sampler: { type: 'comparison' } }]),
  ];
}

/** @extends {Crowd<{destroy(): void}>} */
export class VatPlayer extends Crowd {
  particleColor = [1, 0.6, 0.3];
  /** @type {Part[]} */
  #parts = [];
  /** @type {GPURenderPipeline | undefined} */
  #particlePipeline;
  /** @type {Awaited<ReturnType<typeof createPoser>> | undefined} */
  #pose;
  /** @type {GPUBindGroup | null} */
  #sceneGroup = null;
  #tinting = false;
  #device; #targets; #shader; #posing; #module; #layouts; #groups; #scene; #instances;

  /** Loads a bake. @param {GPUDevice} device @param {Options} options */
  static async load(device, options) {
    const { maxTextureDimension2D: maxSize, maxTextureArrayLayers: maxLayers } = device.limits;
    const bake = await readBake(WGSL, { maxSize, maxLayers }, options.url), mesh = await readMesh(bake), glb = mesh && new Glb(mesh);
    const player = new VatPlayer(device, { ...bake, shader: glb?.specialize(bake.shader) ?? bake.shader }, mesh, options);
    if (player.#posing) player.#pose = await createPoser(device, player.#module, { layout: player.#layouts[0], group: player.#groups.pages });
    if (glb) player.#parts = await Promise.all(glb.json.meshes[0].primitives.map((primitive) => player.#createPart(glb, primitive)));
    else player.#particlePipeline = await player.#createParticlePipeline();
    // A render bundle may be recorded before the first update.
    player.#send(player.advance(0, () => null).changed);
    return player;
  }

  /** @private @param {GPUDevice} device @param {Bake} bake @param {ArrayBuffer | null} mesh @param {Options} options */
  constructor(device, bake, mesh, { format, depthFormat = 'depth24plus', sampleCount = 1, count = 1, shadowMap }) {
    super(bake, mesh, count);
    const { manifest, shader, textures } = bake;
    this.#device = device;
    this.#targets = { format, depthFormat, sampleCount };
    this.#shader = shader;
    this.#posing = planPoses(shader, manifest, count, device.limits);
    this.#module = device.createShaderModule({ code: this.#posing?.shader ?? shader });
    this.#instances = this.own(new InstanceBuffers(device));
    this.#scene = this.#upload(GPUBufferUsage.UNIFORM, new Float32Array(SCENE_FLOATS));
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
      shadow: this.#group(3, [shadowMap ?? this.#texture([1, 1], 'depth32float').createView(), shadowSampler]),
    };
  }

  /**
   * Sends the clock, the camera and any changed instances to the GPU, and poses a rig's instances there.
   * `seconds` moves the clock on. With the picture's `height` in pixels, it culls each instance and
   * picks its level; those out of view still cast the shadows that can reach it.
   * @param {Readonly<{ viewProjection: Iterable<number>, sunProjection?: Iterable<number>, toSun?: Iterable<number>, seconds?: number, height?: number }>} scene
   */
  update({ viewProjection, sunProjection, toSun = [0, 1, 0], seconds = 0, height }) {
    if (height !== undefined && !(height > 0)) throw new RangeError(`vatbake: height must be the picture's, in pixels, not ${height}`);
    const camera = [...viewProjection], sun = sunProjection && [...sunProjection];
    const { clock, changed } = this.advance(seconds, () => height ? { viewProjection: camera, height, lights: sun ? [eyeOf(sun)] : [] } : null);
    this.#device.queue.writeBuffer(this.#scene, 0, new Float32Array([
      ...camera, ...sun ?? IDENTITY, ...toSun, clock, ...this.particleColor, this.particleSize,
    ]));
    this.#send(changed);
    const { bindings, count } = this.#instances;
    if (this.#posing && count > 0) this.#pose?.([{ buffer: this.#scene }, ...bindings.slice(0, 2)], count * this.#posing.bytes);
  }

  /** Draws all instances, with one call for each primitive of each level. @param {GPURenderPassEncoder | GPURenderBundleEncoder} pass */
  draw(pass) {
    pass.setBindGroup(3, this.#groups.shadow);
    this.#drawParts(pass, 'main');
    if (this.#particlePipeline) {
      pass.setPipeline(this.#particlePipeline);
      pass.draw(4, this.manifest.elements * this.#instances.count);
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
    this.detachAll();
    for (const resource of this.owned) resource.destroy();
  }

  /** @param {import('../slots.js').Stream[]} changed */
  #send(changed) {
    const { all } = this.batches, outgrown = !!this.#posing && all.reduce((sum, { count }) => sum + count, 0) > this.#posing.most;
    if (outgrown) this.#posing = null;
    if (this.#instances.write(all, this.slots, changed, this.#posing)) this.#sceneGroup = this.#group(1, [{ buffer: this.#scene }, ...this.#instances.bindings]);
    if (outgrown || this.slots.colored !== this.#tinting) this.#recompile(outgrown);
  }

  /** Remakes the pipelines of the tinted parts, or all of them once the poses no longer fit. @param {boolean} all */
  #recompile(all) {
    const device = this.#device, code = this.#posing?.shader ?? this.#shader, tinting = this.slots.colored;
    if (tinting && !code.includes('fn project(')) throw new Error("vatbake: setColor needs the function project, which this bake's shader file has lost");
    if (all) this.#module = device.createShaderModule({ code });
    const tinted = tinting ? device.createShaderModule({ code: code.replace('fn project(', 'fn projectUntinted(') + '\n' + tint }) : this.#module;
    this.#tinting = tinting;
    this.#parts.forEach((part, i) => {
      const module = this.batches.parts[i].tinted ? tinted : this.#module;
      if (all || module !== this.#module) part.main = device.createRenderPipeline(this.#describe(4, 'Main', part.states.main, module));
      if (all) part.shadow = device.createRenderPipeline(this.#describe(3, 'Shadow', part.states.shadow));
    });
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
    pass.setBindGroup(1, this.#sceneGroup);
    for (const [i, part] of this.#parts.entries()) {
      const { batch } = this.batches.parts[i], instances = pipeline === 'main' ? batch.seen : batch.count;
      if (instances === 0) continue;
      pass.setPipeline(part[pipeline]);
      pass.setBindGroup(2, part.material);
      pass.setVertexBuffer(0, part.vertices);
      pass.setIndexBuffer(part.indices, 'uint32');
      pass.drawIndexed(part.count, instances, 0, 0, this.#instances.starts.get(batch));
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
   * @returns {GPURenderPipelineDescriptor}
   */
  #describe(groups, stage, { buffers, targets, ...state }, module = this.#module) {
    return {
      layout: this.#device.createPipelineLayout({ bindGroupLayouts: this.#layouts.slice(0, groups) }),
      vertex: { module, entryPoint: `vertex${stage}`, buffers },
      fragment: { module, entryPoint: `fragment${stage}`, targets },
      ...state,
    };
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
    if (this.manifest.textures.color) this.particleColor = [1, 1, 1];
    /** @type {GPUBlendComponent} */
    const add = { srcFactor: 'one', dstFactor: 'one' };
    return this.#device.createRenderPipelineAsync(
      this.#describe(2, 'Main', { primitive: { topology: 'triangle-strip' }, ...this.#mainState(false, { color: add, alpha: add }) }));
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
    /** @type {Part['states']} */
    const states = {
      main: { ...shared, ...this.#mainState(true) },
      shadow: { ...shared, targets: [], depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less', depthBiasSlopeScale } },
    };
    return {
      states,
      count: order.length,
      vertices: this.#upload(GPUBufferUsage.VERTEX, vertices),
      indices: this.#upload(GPUBufferUsage.INDEX, order),
      material: await this.#createMaterial(glb, material),
      main: await this.#device.createRenderPipelineAsync(this.#describe(4, 'Main', states.main)),
      shadow: await this.#device.createRenderPipelineAsync(this.#describe(3, 'Shadow', states.shadow)),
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
