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
 * Returns the shader for posing, the bytes of one pose and the most that fit, or null if each vertex must
 * play its tracks: without a rig, where posing would pass over an edit, or if the device is too small.
 * @param {string} shader @param {Manifest} manifest @param {number} count @param {GPUSupportedLimits} limits
 */
export function planPoses(shader, manifest, count, limits) {
  const { kind, elements, rig: skeleton } = manifest;
  if (kind !== 'rig' || !skeleton) return null;
  const parts = skeleton.nodes.length + elements - skeleton.firstMorph, room = Math.min(limits.maxStorageBufferBindingSize, limits.maxBufferSize);
  const most = Math.floor(Math.min(room / PART_BYTES, limits.maxComputeWorkgroupsPerDimension * WORKGROUP_SIZE) / parts);
  // Version control may have changed the ends of lines.
  const code = shader.replaceAll('\r\n', '\n');
  const unedited = [rig, tracks, play, 'fn vatPosePart(', 'fn vatPlayPosed('].every((text) => code.includes(text));
  return count <= most && unedited ? { shader: code.replace(play, playPosed) + '\n' + pose, bytes: parts * PART_BYTES, most } : null;
}

/**
 * Returns a function that submits the pass.
 * @param {GPUDevice} device @param {GPUShaderModule} module
 * @param {{layout: GPUBindGroupLayout, group: GPUBindGroup}} pages
 * @returns {Promise<(buffers: GPUBufferBinding[], bytes: number) => void>} It takes the scene, the instances and the poses, and how much of these to fill.
 */
export async function createPoser(device, module, pages) {
  const types = /** @type {const} */ (['uniform', 'read-only-storage', 'storage']);
  const layout = device.createBindGroupLayout({
    entries: types.map((type, binding) => ({ binding, visibility: GPUShaderStage.COMPUTE, buffer: { type } })),
  });
  const pipeline = await device.createComputePipelineAsync({
    layout: device.createPipelineLayout({ bindGroupLayouts: [pages.layout, layout] }), compute: { module, entryPoint: 'vatPoseAll' },
  });
  return (buffers, bytes) => {
    const encoder = device.createCommandEncoder();
    const pass = encoder.beginComputePass();
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, pages.group);
    pass.setBindGroup(1, device.createBindGroup({ layout, entries: buffers.map((resource, binding) => ({ binding, resource })) }));
    pass.dispatchWorkgroups(Math.ceil(bytes / PART_BYTES / WORKGROUP_SIZE));
    pass.end();
    device.queue.submit([encoder.finish()]);
  };
}
