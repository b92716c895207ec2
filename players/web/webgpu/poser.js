// The compute pass that poses each instance of a rig once a frame, so that its vertices need not.
/// <reference types="@webgpu/types" />
import rig from '../../decoder/rig.wgsl';
import tracks from '../../decoder/tracks.wgsl';
import play from '../shaders/play.wgsl';
import playPosed from '../shaders/play_posed.wgsl';
import pose from '../shaders/pose.wgsl';

/** @import { Manifest } from '../bake.js' */

// As in the shader: a part is a mat3x4, and one thread makes it.
const PART_BYTES = 48, WORKGROUP_SIZE = 64;

/**
 * Returns the shader and the sizes for posing a crowd, or null if each vertex must
 * play its tracks: without a rig, where posing would pass over an edit, or if the device is too small.
 * @param {string} shader @param {Manifest} manifest @param {number} count @param {GPUSupportedLimits} limits
 */
export function planPoses(shader, manifest, count, limits) {
  const { kind, elements, rig: skeleton } = manifest;
  if (kind !== 'rig' || !skeleton) return null;
  const parts = count * (skeleton.nodes.length + elements - skeleton.firstMorph);
  const bytes = parts * PART_BYTES, workgroups = Math.ceil(parts / WORKGROUP_SIZE);
  const fits = bytes <= Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize) && workgroups <= limits.maxComputeWorkgroupsPerDimension;
  // Version control may have changed the ends of lines.
  const code = shader.replaceAll('\r\n', '\n');
  const unedited = [rig, tracks, play, 'fn vatPosePart(', 'fn vatPlayPosed('].every((text) => code.includes(text));
  return fits && unedited ? { shader: code.replace(play, playPosed) + '\n' + pose, bytes, workgroups } : null;
}

/**
 * Returns a function that submits the pass.
 * @param {GPUDevice} device @param {GPUShaderModule} module @param {number} workgroups
 * @param {{layout: GPUBindGroupLayout, group: GPUBindGroup}} pages
 * @param {[scene: GPUBuffer, instances: GPUBuffer, poses: GPUBuffer]} buffers
 */
export async function createPoser(device, module, workgroups, pages, buffers) {
  const types = /** @type {const} */ (['uniform', 'read-only-storage', 'storage']);
  const layout = device.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
  });
  const group = device.createBindGroup({ layout, entries: buffers.map((buffer, binding) => ({ binding, resource: { buffer } })) });
  const pipeline = await device.createComputePipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: [pages.layout, layout] }), compute: { module, entryPoint: 'vatPoseAll' },
  });
  return () => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, pages.group);
    pass.setBindGroup(1, group);
    pass.dispatchWorkgroups(workgroups);
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
