// The buffers that hold a crowd's batches, one after another.
/// <reference types="@webgpu/types" />

/**
 * @import { Batch } from '../batches.js'
 * @import { Slots, Stream } from '../slots.js'
 */

// The size of the shader's Instance: a matrix, then a vec4 for each of the crowd's tracks.
const INSTANCE_FLOATS = 28;

export class InstanceBuffers {
  /** How many entries are in use. An instance has one in each batch that draws it. */
  count = 0;
  /** Where each batch starts. @type {Map<Batch, number>} */
  starts = new Map();
  #capacity = 0;
  #colored = false;
  #records = new Float32Array(0);
  #colors = new Float32Array(0);
  /** The instances, their poses and their colors. @type {GPUBuffer[]} */
  #buffers = [];
  #device;

  /** @param {GPUDevice} device */
  constructor(device) {
    this.#device = device;
  }

  /** Bindings 1 to 3 of the scene's group. Shaders count the instances by the size of the first. @returns {GPUBufferBinding[]} */
  get bindings() {
    return this.#buffers.map((buffer, i) => i === 0 ? { buffer, size: 4 * INSTANCE_FLOATS * Math.max(this.count, 1) } : { buffer });
  }

  /**
   * Sends what changed, and says whether the bindings did.
   * @param {Batch[]} batches @param {Slots} slots @param {Stream[]} changed @param {{bytes: number, most: number} | null} poses
   */
  write(batches, { matrices, tracks, colors, colored }, changed, poses) {
    const count = batches.reduce((sum, batch) => sum + batch.count, 0), grows = Math.max(count, 1) > this.#capacity, rebinds = grows || count !== this.count;
    if (grows) this.#grow(Math.min(Math.max(count, 2 * this.#capacity, 1), poses?.most ?? Infinity), poses?.bytes ?? 0);
    const reordered = grows || colored !== this.#colored || batches.some((batch) => batch.changed);
    const stale = (/** @type {Stream} */ stream) => reordered || changed.includes(stream), streams = [matrices, ...tracks];
    this.count = 0;
    this.#colored = colored;
    for (const batch of batches) {
      const at = INSTANCE_FLOATS * this.count;
      streams.forEach((stream, i) => { if (stale(stream)) batch.gather(stream, this.#records, i ? at + 12 + 4 * i : at, INSTANCE_FLOATS); });
      if (colored && stale(colors)) batch.gather(colors, this.#colors, 4 * this.count);
      this.starts.set(batch, this.count);
      this.count += batch.count;
    }
    if (streams.some(stale)) this.#device.queue.writeBuffer(this.#buffers[0], 0, this.#records, 0, INSTANCE_FLOATS * count);
    if (colored && stale(colors)) this.#device.queue.writeBuffer(this.#buffers[2], 0, this.#colors, 0, 4 * count);
    return rebinds;
  }

  destroy() {
    for (const buffer of this.#buffers) buffer.destroy();
  }

  /** @param {number} capacity @param {number} poseBytes Without poses, their buffer only fills its place in the layout. */
  #grow(capacity, poseBytes) {
    this.destroy();
    this.#capacity = capacity;
    this.#records = new Float32Array(INSTANCE_FLOATS * capacity);
    this.#colors = new Float32Array(4 * capacity);
    this.#buffers = [this.#records.byteLength, poseBytes * capacity || 4, this.#colors.byteLength]
      .map((size) => this.#device.createBuffer({ size, usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_DST }));
  }
}
