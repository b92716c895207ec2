// Draws bakes with the WebGPU player. It has no floor, so a take with a shadow shows the shadow map.
/// <reference types="@webgpu/types" />
import { Matrix4, OrthographicCamera, Vector3, WebGPUCoordinateSystem } from 'three';
import { TO_LIGHT, begin, canvas, direct, hitOf, readings, snapshot } from './take.js';
export { takeReadings } from './take.js';

/** @import { Take } from './take.js' */

const { width: SIDE } = canvas;
/** @type {(url: string) => Promise<typeof import('../../../../players/web/webgpu/player.js')>} */
const importPlayer = (url) => import(url);

/** @param {number[]} center @param {number} radius @param {number[]} from */
function projection(center, radius, from) {
  const camera = Object.assign(new OrthographicCamera(-radius, radius, radius, -radius, radius, 7 * radius), { coordinateSystem: WebGPUCoordinateSystem });
  camera.position.fromArray(from).setLength(4 * radius).add(new Vector3(...center));
  camera.lookAt(new Vector3(...center));
  camera.updateProjectionMatrix();
  camera.updateMatrixWorld();
  return new Matrix4().multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse).elements;
}

/** @param {GPUDevice} device @param {GPUTexture} texture */
async function show(device, texture) {
  const buffer = device.createBuffer({ size: 4 * SIDE * SIDE, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
  const encoder = device.createCommandEncoder();
  encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * SIDE }, [SIDE, SIDE]);
  device.queue.submit([encoder.finish()]);
  await buffer.mapAsync(GPUMapMode.READ);
  const bytes = buffer.getMappedRange().slice(0);
  if (texture.format === 'depth32float') new Uint32Array(bytes).set(Array.from(new Float32Array(bytes), (depth) => depth < 1 ? 0xffffffff : 0xff000000));
  canvas.getContext('2d')?.putImageData(new ImageData(new Uint8ClampedArray(bytes), SIDE), 0, 0);
  return snapshot();
}

/** It has no other material, so `repaint` gives a background against which a black one shows. @param {Take} take */
export async function drawBake(take) {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error('Chromium has no WebGPU adapter');
  const device = await adapter.requestDevice(), usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  if (take.bufferBytes) Object.defineProperty(device, 'limits', { value: Object.defineProperty(device.limits, 'maxBufferSize', { value: take.bufferBytes }) });
  device.pushErrorScope('validation');
  const [color, depth, shadow] = /** @type {const} */ (['rgba8unorm-srgb', 'depth24plus', 'depth32float'])
    .map((format) => device.createTexture({ size: [SIDE, SIDE], format, usage }));
  const player = await (await importPlayer(take.url)).VatPlayer.load(device, { format: color.format, ...begin(take) });
  player.particleSize = take.particleSize;
  const { center, radius, from } = take.view, toSun = new Vector3(...TO_LIGHT).normalize();
  const scene = {
    viewProjection: projection(center, radius, from), toSun, height: take.cull ? SIDE : undefined,
    sunProjection: take.shadow ? projection(center, radius, TO_LIGHT) : undefined,
  };
  /** @type {(texture: GPUTexture) => GPURenderPassDepthStencilAttachment} */
  const cleared = (texture) => ({ view: texture.createView(), depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store' });
  const pictures = [], grey = take.backdrop ?? 0;
  /** @type {number[] | undefined} */
  let socket;
  if (take.socket) player.attach(0, take.socket, (matrix) => { socket = [...matrix]; });
  for (const shot of take.shots) {
    direct(player, shot, (matrix) => matrix, (seconds) => player.update({ ...scene, seconds }));
    const encoder = device.createCommandEncoder();
    let triangles = 0;
    for (const [method, descriptor] of /** @type {['draw' | 'drawShadow', GPURenderPassDescriptor][]} */ ([
      ['draw', { colorAttachments: [{ view: color.createView(), clearValue: [grey, grey, take.repaint ? 0.5 : grey, 1], loadOp: 'clear', storeOp: 'store' }], depthStencilAttachment: cleared(depth) }],
      ...take.shadow ? [['drawShadow', { colorAttachments: [], depthStencilAttachment: cleared(shadow) }]] : [],
    ])) {
      const pass = encoder.beginRenderPass(descriptor), drawIndexed = pass.drawIndexed.bind(pass);
      pass.drawIndexed = (indices, instances = 1, ...rest) => {
        triangles += indices / 3 * instances;
        drawIndexed(indices, instances, ...rest);
      };
      player[method](pass);
      pass.end();
    }
    device.queue.submit([encoder.finish()]);
    pictures.push(await show(device, take.shadow ? shadow : color));
    readings.push({ socket, triangles, hits: (take.rays ?? []).map((ray) => hitOf(player, { origin: ray, direction: ray.slice(3) })) });
  }
  player.destroy();
  const error = await device.popErrorScope();
  device.destroy();
  if (error) throw new Error(error.message);
  return pictures;
}
