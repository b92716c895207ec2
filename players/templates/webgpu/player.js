// Written by vatbake. Plays the bake beside this file with plain WebGPU.
/// <reference types="@webgpu/types" />

/**
 * @typedef {object} Manifest What the player reads of the bake's JSON file.
 * @property {'vertex' | 'bone' | 'particles'} kind
 * @property {number} elements
 * @property {Array<{ name: string, duration: number, bounds: Box }>} clips
 * @property {Record<string, { encoding: string, files: string[] }>} textures
 * @property {string} mesh Not read for particles.
 * @property {string} lookup Only in vertex bakes.
 * @property {string[]} joints Only in bone bakes.
 * @property {string[]} weights Only in bone bakes.
 *
 * @typedef {Record<'min' | 'max', number[]>} Box
 */

/**
 * @typedef {object} Options
 * @property {GPUTextureFormat} format Of the pass given to draw(). Colors are linear, so use an sRGB view.
 * @property {GPUTextureFormat} [depthFormat] Of the same pass.
 * @property {number} [sampleCount] Of the same pass.
 * @property {number} [count] How many instances there are.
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

/**
 * @typedef {object} Gltf What the player reads of the playback mesh's JSON.
 * @property {Array<{ bufferView: number, byteOffset?: number, componentType: number, normalized?: boolean,
 *   type: keyof typeof WIDTHS, count: number }>} accessors
 * @property {Array<{ byteOffset?: number, byteLength: number, byteStride?: number }>} bufferViews
 * @property {Array<{ primitives: Primitive[] }>} meshes
 * @property {Material[]} [materials]
 * @property {Array<{ source?: number }>} [textures]
 * @property {Array<{ bufferView?: number }>} [images]
 *
 * @typedef {object} Primitive
 * @property {Record<string, number>} attributes
 * @property {number} [indices]
 * @property {number} [material]
 * @property {number} [mode]
 *
 * @typedef {object} Material
 * @property {Partial<{ baseColorFactor: number[], baseColorTexture: TextureInfo }>} [pbrMetallicRoughness]
 * @property {string} [alphaMode]
 * @property {number} [alphaCutoff]
 * @property {boolean} [doubleSided]
 *
 * @typedef {object} TextureInfo
 * @property {number} index
 * @property {number} [texCoord]
 * @property {Partial<{ KHR_texture_transform: { offset?: number[], rotation?: number, scale?: number[], texCoord?: number } }>} [extensions]
 */

/** What a clip does at its end. AS_BAKED loops the clips whose ends meet. */
export const Mode = Object.freeze({ AS_BAKED: 0, LOOP: 1, ONCE: 2 });

const ROLES = ['position', 'normal', 'tangent', 'bone', 'age'];
/** @type {Record<string, GPUTextureFormat | undefined>} */
const FORMATS = { f16: 'rgba16float', f32: 'rgba32float', unorm16: 'rgba16uint' };
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
// Offsets in floats within the shader's Instance, and the sizes of its Attributes.
const TRACK = 16, PREVIOUS = 20, FADE = 24, INSTANCE_FLOATS = 28;
const ATTRIBUTE_SIZES = [3, 3, 2, 4, 4, 4];
const VERTEX_FLOATS = ATTRIBUTE_SIZES.reduce((a, b) => a + b);
// By glTF's primitive mode, and by its accessor types and component types.
/** @type {Record<number, GPUPrimitiveTopology>} */
const TOPOLOGIES = { 0: 'point-list', 1: 'line-list', 4: 'triangle-list' };
const WIDTHS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
/** @typedef {new (buffer: ArrayBuffer, byteOffset: number, length: number) => ArrayLike<number>} Reader */
/** @type {Record<number, [Reader & { BYTES_PER_ELEMENT: number }, number]>} */
const COMPONENTS = {
  5120: [Int8Array, 127], 5121: [Uint8Array, 255], 5122: [Int16Array, 32767],
  5123: [Uint16Array, 65535], 5125: [Uint32Array, 1], 5126: [Float32Array, 1],
};

/** @param {string | URL} url */
async function download(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`vatbake: ${url} gave status ${response.status}`);
  return response;
}

/**
 * @param {GPUDevice} device
 * @param {GPUBufferUsageFlags} usage
 * @param {Float32Array<ArrayBuffer> | Uint32Array<ArrayBuffer>} values
 */
function upload(device, usage, values) {
  const buffer = device.createBuffer({ size: values.byteLength, usage: usage | GPUBufferUsage.COPY_DST });
  device.queue.writeBuffer(buffer, 0, values);
  return buffer;
}

/**
 * Makes a texture array from KTX2 files of one uncompressed level each.
 * @param {GPUDevice} device
 * @param {GPUTextureFormat} format
 * @param {ArrayBuffer[]} files
 */
function uploadPages(device, format, files) {
  const levels = files.map((file) => {
    const [width, height, compression, start, length] = [20, 24, 44, 80, 88].map((at) => new DataView(file).getUint32(at, true));
    if (compression !== 0) throw new Error('vatbake: this player needs a bake made with --compress none');
    return { size: [width, height], layout: { offset: start, bytesPerRow: length / height } };
  });
  const texture = device.createTexture({
    size: [...levels[0].size, files.length], format, usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST,
  });
  levels.forEach(({ size, layout }, page) => device.queue.writeTexture({ texture, origin: [0, 0, page] }, files[page], layout, size));
  return texture;
}

/**
 * Makes the layouts of the shader's groups: pages, scene, material and shadow.
 * @param {GPUDevice} device
 * @param {GPUTexture[]} pages
 */
function createLayouts(device, pages) {
  const { VERTEX, FRAGMENT } = GPUShaderStage;
  /** @type {(visibility: GPUShaderStageFlags, entries: Partial<GPUBindGroupLayoutEntry>[]) => GPUBindGroupLayout} */
  const layout = (visibility, entries) =>
    device.createBindGroupLayout({ entries: entries.map((entry, binding) => ({ binding, visibility, ...entry })) });
  return [
    layout(VERTEX, pages.map(({ format }) =>
      ({ texture: { viewDimension: '2d-array', sampleType: format.endsWith('uint') ? 'uint' : 'unfilterable-float' } }))),
    layout(VERTEX, [{ buffer: {}, visibility: VERTEX | FRAGMENT }, { buffer: { type: 'read-only-storage' } }]),
    layout(FRAGMENT, [{ buffer: {} }, { texture: {} }, { sampler: {} }]),
    layout(FRAGMENT, [{ texture: { sampleType: 'depth' } }, { sampler: { type: 'comparison' } }]),
  ];
}

/** Reads the playback mesh, which has one buffer and no sparse accessors. */
class Glb {
  /** @param {ArrayBuffer} file */
  constructor(file) {
    const length = new DataView(file).getUint32(12, true);
    /** @type {Gltf} */
    this.json = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 20, length)));
    this.binary = file.slice(28 + length);
  }

  /** @param {number} index */
  view(index) {
    const { byteOffset = 0, byteLength } = this.json.bufferViews[index];
    return new Uint8Array(this.binary, byteOffset, byteLength);
  }

  /**
   * Copies an accessor into target, its elements `stride` apart from `offset`.
   * @param {number} index
   * @param {Float32Array | Uint32Array} target
   * @param {number} offset
   * @param {number} stride
   */
  copy(index, target, offset, stride) {
    const { bufferView, byteOffset = 0, componentType, normalized, type, count } = this.json.accessors[index];
    const [Type, one] = COMPONENTS[componentType];
    const view = this.view(bufferView);
    const source = new Type(this.binary, view.byteOffset + byteOffset, Math.floor((view.length - byteOffset) / Type.BYTES_PER_ELEMENT));
    const step = (this.json.bufferViews[bufferView].byteStride ?? 0) / Type.BYTES_PER_ELEMENT || WIDTHS[type];
    for (let i = 0; i < count; i++) {
      for (let k = 0; k < WIDTHS[type]; k++) target[offset + i * stride + k] = source[i * step + k] / (normalized ? one : 1);
    }
  }

  /**
   * Returns a primitive's indices, and its vertices as the shader's Attributes.
   * @param {Primitive} primitive
   * @param {Manifest} manifest
   * @param {TextureInfo} [colorTexture]
   */
  geometry({ attributes, indices }, manifest, colorTexture) {
    const transform = colorTexture?.extensions?.KHR_texture_transform ?? {};
    const uvSet = transform.texCoord ?? colorTexture?.texCoord ?? 0;
    const count = this.json.accessors[attributes.POSITION].count;
    const vertices = new Float32Array(count * VERTEX_FLOATS);
    /** @type {Array<[string, number]>} */
    const offsets = [['POSITION', 0], ['NORMAL', 3], [`TEXCOORD_${uvSet}`, 6], ['COLOR_0', 8]];
    const sets = manifest.kind === 'bone' ? [...manifest.joints, ...manifest.weights] : [manifest.lookup];
    sets.forEach((name, i) => offsets.push([name, 12 + 2 * i]));
    for (let i = 0; i < count; i++) vertices.fill(1, i * VERTEX_FLOATS + 8, i * VERTEX_FLOATS + 12);
    for (const [name, offset] of offsets) {
      if (name in attributes) this.copy(attributes[name], vertices, offset, VERTEX_FLOATS);
    }
    const { offset: shift = [0, 0], rotation = 0, scale = [1, 1] } = transform;
    const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
    for (let at = 6; at < vertices.length; at += VERTEX_FLOATS) {
      const [u, v] = [vertices[at] * scale[0], vertices[at + 1] * scale[1]];
      vertices.set([shift[0] + cos * u + sin * v, shift[1] - sin * u + cos * v], at);
    }
    const order = new Uint32Array(indices === undefined ? count : this.json.accessors[indices].count).map((_, i) => i);
    if (indices !== undefined) this.copy(indices, order, 0, 1);
    return { vertices, order };
  }

  /**
   * Decodes a texture's image, or gives a white one if it has no PNG or JPEG.
   * @param {number} [textureIndex]
   */
  async image(textureIndex) {
    const image = this.json.images?.[this.json.textures?.[textureIndex ?? -1]?.source ?? -1];
    const source = image?.bufferView === undefined
      ? new ImageData(new Uint8ClampedArray(4).fill(255), 1)
      : new Blob([this.view(image.bufferView)]);
    return createImageBitmap(source, { colorSpaceConversion: 'none', premultiplyAlpha: 'none' });
  }
}

export class VatPlayer {
  /** Seconds played. Set it before update(). */
  clock = 0;
  particleColor = [1, 0.6, 0.3];
  /** @type {Array<GPUBuffer | GPUTexture>} */
  #owned = [];
  /** @type {Part[]} */
  #parts = [];
  /** @type {GPURenderPipeline | undefined} */
  #particlePipeline;
  #changed = true;
  #device; #targets; #module; #layouts; #groups; #scene; #instances; #instanceBuffer;

  /**
   * Loads the bake beside this file.
   * @param {GPUDevice} device
   * @param {Options} options
   */
  static async load(device, options) {
    const stem = import.meta.url.replace(/\.js([?#].*)?$/, '');
    /** @param {string} file */
    const bytes = async (file) => (await download(new URL(encodeURIComponent(file), stem))).arrayBuffer();
    /** @type {Manifest} */
    const manifest = await (await download(`${stem}.json`)).json();
    const code = await (await download(`${stem}.wgsl`)).text();
    const stored = ROLES.map((role) => manifest.textures[role]).filter(Boolean);
    const pages = await Promise.all(stored.map(async ({ encoding, files }) =>
      uploadPages(device, FORMATS[encoding] ?? 'rgba8unorm', await Promise.all(files.map(bytes)))));
    const player = new VatPlayer(device, { manifest, code, pages }, options);
    if (manifest.kind === 'particles') {
      player.#particlePipeline = await player.#createParticlePipeline();
    } else {
      const glb = new Glb(await bytes(manifest.mesh));
      player.#parts = await Promise.all(glb.json.meshes[0].primitives.map((primitive) => player.#createPart(glb, primitive)));
    }
    return player;
  }

  /**
   * @private
   * @param {GPUDevice} device
   * @param {Readonly<{ manifest: Manifest, code: string, pages: GPUTexture[] }>} bake
   * @param {Options} options
   */
  constructor(device, { manifest, code, pages }, { format, depthFormat = 'depth24plus', sampleCount = 1, count = 1, shadowMap }) {
    this.manifest = manifest;
    this.count = count;
    /** @param {keyof Box} side */
    const corner = (side) => [0, 1, 2].map((axis) => Math[side](...manifest.clips.map((clip) => clip.bounds[side][axis])));
    /** The box that holds every frame of every clip, for culling. */
    this.bounds = { min: corner('min'), max: corner('max') };
    this.particleSize = Math.hypot(...this.bounds.max.map((high, axis) => high - this.bounds.min[axis])) / 300;
    this.#device = device;
    this.#targets = { format, depthFormat, sampleCount };
    this.#module = device.createShaderModule({ code });
    this.#owned.push(...pages);
    this.#instances = new Float32Array(count * INSTANCE_FLOATS);
    for (let instance = 0; instance < count; instance++) {
      this.setMatrix(instance, IDENTITY);
      this.play(instance, 0);
    }
    this.#instanceBuffer = this.#own(upload(device, GPUBufferUsage.STORAGE, this.#instances));
    this.#scene = this.#own(upload(device, GPUBufferUsage.UNIFORM, new Float32Array(40)));
    this.#layouts = createLayouts(device, pages);
    this.#groups = this.#createGroups(pages, shadowMap);
  }

  /**
   * Returns the number of the first clip with this name, or -1.
   * @param {string} name
   */
  findClip(name) {
    return this.manifest.clips.findIndex((clip) => clip.name === name);
  }

  /**
   * Starts a clip at `time` seconds, fading from the instance's last over `fade` seconds.
   * @param {number} instance
   * @param {number} clip
   * @param {Partial<{ mode: number, fade: number, time: number, speed: number }>} [options]
   */
  play(instance, clip, { mode = Mode.AS_BAKED, fade = 0, time = 0, speed = 1 } = {}) {
    if (!this.manifest.clips[clip]) throw new RangeError(`vatbake: there is no clip ${clip}`);
    const data = this.#edit(instance);
    data.copyWithin(PREVIOUS, TRACK, PREVIOUS);
    data.set([clip, time - this.clock * speed, speed, mode], TRACK);
    data.set([this.clock, fade], FADE);
  }

  /**
   * Places an instance by a column-major matrix.
   * @param {number} instance
   * @param {ArrayLike<number>} matrix
   */
  setMatrix(instance, matrix) {
    this.#edit(instance).set(matrix);
  }

  /**
   * Sends the clock, the camera and any changed instances to the GPU.
   * @param {Readonly<{ viewProjection: Iterable<number>, sunProjection?: Iterable<number>, toSun?: Iterable<number> }>} scene
   */
  update({ viewProjection, sunProjection = IDENTITY, toSun = [0, 1, 0] }) {
    const { queue } = this.#device;
    queue.writeBuffer(this.#scene, 0, new Float32Array([
      ...viewProjection, ...sunProjection, ...toSun, this.clock, ...this.particleColor, this.particleSize,
    ]));
    if (this.#changed) queue.writeBuffer(this.#instanceBuffer, 0, this.#instances);
    this.#changed = false;
  }

  /**
   * Draws all instances, with one call for each primitive.
   * @param {GPURenderPassEncoder | GPURenderBundleEncoder} pass
   */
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
    for (const resource of this.#owned) resource.destroy();
  }

  /**
   * @template {GPUBuffer | GPUTexture} Resource
   * @param {Resource} resource
   */
  #own(resource) {
    this.#owned.push(resource);
    return resource;
  }

  /** @param {number} instance */
  #edit(instance) {
    if (!(instance >= 0 && instance < this.count)) throw new RangeError(`vatbake: there is no instance ${instance}`);
    this.#changed = true;
    return this.#instances.subarray(instance * INSTANCE_FLOATS, (instance + 1) * INSTANCE_FLOATS);
  }

  /**
   * @param {GPURenderPassEncoder | GPURenderBundleEncoder} pass
   * @param {'main' | 'shadow'} pipeline
   */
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

  /**
   * @param {number} layout
   * @param {GPUBindingResource[]} resources
   */
  #group(layout, resources) {
    return this.#device.createBindGroup({
      layout: this.#layouts[layout], entries: resources.map((resource, binding) => ({ binding, resource })),
    });
  }

  /**
   * @param {GPUTexture[]} pages
   * @param {GPUTextureView} [shadowMap]
   */
  #createGroups(pages, shadowMap) {
    const device = this.#device;
    const compare = shadowMap ? 'less-equal' : 'always';
    shadowMap ??= this.#own(device.createTexture({ size: [1, 1], format: 'depth32float', usage: GPUTextureUsage.TEXTURE_BINDING })).createView();
    return {
      pages: this.#group(0, pages.map((texture) => texture.createView({ dimension: '2d-array' }))),
      scene: this.#group(1, [{ buffer: this.#scene }, { buffer: this.#instanceBuffer }]),
      shadow: this.#group(3, [shadowMap, device.createSampler({ compare, magFilter: 'linear', minFilter: 'linear' })]),
    };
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

  /**
   * @param {boolean} depthWriteEnabled
   * @param {GPUBlendState} [blend]
   * @returns {PipelineState}
   */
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

  /**
   * @param {Glb} glb
   * @param {Primitive} source
   * @returns {Promise<Part>}
   */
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
      vertices: this.#own(upload(this.#device, GPUBufferUsage.VERTEX, vertices)),
      indices: this.#own(upload(this.#device, GPUBufferUsage.INDEX, order)),
      material: await this.#createMaterial(glb, material),
      main: await this.#pipeline(4, 'Main', { ...shared, ...this.#mainState(true) }),
      shadow: await this.#pipeline(3, 'Shadow', {
        ...shared, targets: [],
        depthStencil: { format: 'depth32float', depthWriteEnabled: true, depthCompare: 'less', depthBiasSlopeScale },
      }),
    };
  }

  /**
   * @param {Glb} glb
   * @param {Material} material
   */
  async #createMaterial(glb, { pbrMetallicRoughness = {}, alphaMode = 'OPAQUE', alphaCutoff = 0.5 }) {
    const device = this.#device;
    const { baseColorFactor = [1, 1, 1, 1], baseColorTexture } = pbrMetallicRoughness;
    const source = await glb.image(baseColorTexture?.index);
    const size = [source.width, source.height];
    const texture = this.#own(device.createTexture({
      size, format: 'rgba8unorm-srgb',
      usage: GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT,
    }));
    device.queue.copyExternalImageToTexture({ source }, { texture }, size);
    const values = new Float32Array([...baseColorFactor, alphaMode === 'OPAQUE' ? 0 : alphaCutoff, 0, 0, 0]);
    return this.#group(2, [
      { buffer: this.#own(upload(device, GPUBufferUsage.UNIFORM, values)) }, texture.createView(),
      device.createSampler({ magFilter: 'linear', minFilter: 'linear', addressModeU: 'repeat', addressModeV: 'repeat' }),
    ]);
  }
}
