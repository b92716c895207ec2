// Shows a crowd with plain WebGPU.
/// <reference types="@webgpu/types" />
import { Mode, VatPlayer } from './player.js';
import { addControls, arrange, backdrop, report, run } from '../demo.js';

/** @type {(a: number[], b: number[]) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(v: number[]) => number[]} */
const unit = (v) => v.map((x) => x / Math.hypot(...v));

/**
 * An orthographic view of a sphere from the direction `back`, as a column-major matrix.
 * @param {number[]} center @param {number} radius @param {number[]} back @param {number} aspect
 */
function viewOf(center, radius, back, aspect) {
  const right = unit([back[2], 0, -back[0]]);
  const up = [back[1] * right[2], back[2] * right[0] - back[0] * right[2], -back[1] * right[0]];
  /** @type {[number[], number, number][]} */
  const axes = [[right, 1 / aspect, 0], [up, 1, 0], [back, -0.5, 0.5]];
  const rows = axes.map(([axis, scale, shift]) =>
    [...axis.map((x) => x * scale / radius), shift - dot(axis, center) * scale / radius]);
  return [0, 1, 2, 3].flatMap((column) => [...rows.map((row) => row[column]), column === 3 ? 1 : 0]);
}

run(async (canvas, count) => {
  const adapter = await navigator.gpu?.requestAdapter();
  if (!adapter) throw new Error('This browser has no WebGPU here. It needs localhost or HTTPS.');
  const device = await adapter.requestDevice();
  device.addEventListener('uncapturederror', ({ error }) => report(error));
  const format = /** @type {GPUTextureFormat} */ (`${navigator.gpu.getPreferredCanvasFormat()}-srgb`);
  const context = /** @type {GPUCanvasContext} */ (canvas.getContext('webgpu'));
  context.configure({ device, format: navigator.gpu.getPreferredCanvasFormat(), viewFormats: [format] });
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.TEXTURE_BINDING;
  const shadowMap = device.createTexture({ size: [2048, 2048], format: 'depth32float', usage }).createView();
  const player = await VatPlayer.load(device, { format, count, shadowMap });
  const { places, center, radius } = arrange(player);
  places.forEach(([x, z], i) => player.setMatrix(i, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, x, 0, z, 1]));
  addControls(player, Mode.LOOP);
  const toSun = unit([0.5, 0.8, 0.4]);
  /** @type {(view: GPUTextureView) => GPURenderPassDepthStencilAttachment} */
  const cleared = (view) => ({ view, depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store' });
  /** @type {GPUTexture | undefined} */
  let depth;

  /** @param {number} milliseconds */
  function frame(milliseconds) {
    const size = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(1, Math.round(side * devicePixelRatio)));
    if (depth?.width !== size[0] || depth.height !== size[1]) {
      [canvas.width, canvas.height] = size;
      depth?.destroy();
      depth = device.createTexture({ size, format: 'depth24plus', usage });
    }
    player.clock = milliseconds / 1000;
    player.update({
      viewProjection: viewOf(center, radius, unit([0.5, 0.5, 1]), size[0] / size[1]),
      sunProjection: viewOf(center, radius, toSun, 1), toSun,
    });
    const encoder = device.createCommandEncoder();
    const sun = encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment: cleared(shadowMap) });
    player.drawShadow(sun);
    sun.end();
    const view = context.getCurrentTexture().createView({ format });
    const camera = encoder.beginRenderPass({
      colorAttachments: [{ view, clearValue: [...backdrop(player), 1], loadOp: 'clear', storeOp: 'store' }],
      depthStencilAttachment: cleared(depth.createView()),
    });
    player.draw(camera);
    camera.end();
    device.queue.submit([encoder.finish()]);
    requestAnimationFrame(frame);
  }
  requestAnimationFrame(frame);
});
