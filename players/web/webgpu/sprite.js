// Puts an effect's sprite on the GPU, with the mipmap that WebGPU does not make itself.
/// <reference types="@webgpu/types" />
import code from '../shaders/halve.wgsl';

/** @param {GPUDevice} device @param {ImageBitmap} source */
export function uploadSprite(device, source) {
  const size = [source.width, source.height], format = 'rgba8unorm-srgb', mipLevelCount = 32 - Math.clz32(Math.max(...size));
  const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST | GPUTextureUsage.RENDER_ATTACHMENT;
  const texture = device.createTexture({ size, format, mipLevelCount, usage });
  device.queue.copyExternalImageToTexture({ source }, { texture }, size);
  const sampler = device.createSampler({ magFilter: 'linear', minFilter: 'linear', mipmapFilter: 'linear' });
  const module = device.createShaderModule({ code }), encoder = device.createCommandEncoder();
  const pipeline = device.createRenderPipeline({ layout: 'auto', vertex: { module }, fragment: { module, targets: [{ format }] } });
  const view = (/** @type {number} */ baseMipLevel) => texture.createView({ baseMipLevel, mipLevelCount: 1 });
  for (let level = 1; level < mipLevelCount; level++) {
    const pass = encoder.beginRenderPass({ colorAttachments: [{ view: view(level), loadOp: 'clear', storeOp: 'store' }] });
    const entries = [view(level - 1), sampler].map((resource, binding) => ({ binding, resource }));
    pass.setPipeline(pipeline);
    pass.setBindGroup(0, device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries }));
    pass.draw(3);
    pass.end();
  }
  device.queue.submit([encoder.finish()]);
  return { texture, sampler };
}
