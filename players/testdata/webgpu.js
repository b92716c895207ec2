// Opens the example page of a WebGPU player in Chromium, then draws each take's shots
// offscreen. Prints, for each, the shader that it compiled, and its pixels' colors and shadows.
// Usage: node webgpu.js CHROMIUM PAGE_URL REQUEST_JSON
/// <reference types="@webgpu/types" />
/* global document, location, window, GPUBufferUsage, GPUMapMode, GPUTextureUsage */
import process from 'node:process';
import puppeteer from 'puppeteer-core';

/**
 * @typedef {{ Epoch: number, Track: number[], Previous: number[], Fade: number[] }} Shot
 * @typedef {{ url?: string, count?: number, viewProjection: number[], particleSize: number, shots: Shot[] }} Take
 */

/** @param {number} side @param {number} clock @param {Take} take */
async function draw(side, clock, { url, count = 2, viewProjection, particleSize, shots }) {
  /** @type {typeof import('../web/webgpu/player.js')} */
  const { VatPlayer } = await import(location.pathname.replace(/html$/, 'js'));
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error('Chromium has no WebGPU adapter');
  const device = await adapter.requestDevice();
  device.pushErrorScope('validation');
  const usage = GPUTextureUsage.RENDER_ATTACHMENT | GPUTextureUsage.COPY_SRC;
  const [color, depth, shadow] = /** @type {const} */ (['rgba8unorm', 'depth24plus', 'depth32float'])
    .map((format) => device.createTexture({ size: [side, side], format, usage }));
  let shader;
  const compile = device.createShaderModule.bind(device);
  device.createShaderModule = (descriptor) => {
    shader = descriptor.code;
    return compile(descriptor);
  };
  const player = await VatPlayer.load(device, { format: 'rgba8unorm', count, url });
  Object.assign(player, { particleSize, particleColor: [100, 100, 100] });
  player.setMatrix(0, [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1e6, 0, 0, 1]); // so that only the second instance shows
  /** @type {(texture: GPUTexture) => GPURenderPassDepthStencilAttachment} */
  const cleared = (texture) => ({ view: texture.createView(), depthClearValue: 1, depthLoadOp: 'clear', depthStoreOp: 'store' });

  /**
   * @param {GPUTexture} texture
   * @param {new (buffer: ArrayBuffer) => ArrayLike<number>} Type
   */
  async function read(texture, Type) {
    const buffer = device.createBuffer({ size: 4 * side * side, usage: GPUBufferUsage.COPY_DST | GPUBufferUsage.MAP_READ });
    const encoder = device.createCommandEncoder();
    encoder.copyTextureToBuffer({ texture }, { buffer, bytesPerRow: 4 * side }, [side, side]);
    device.queue.submit([encoder.finish()]);
    await buffer.mapAsync(GPUMapMode.READ);
    return Array.from(new Type(buffer.getMappedRange()));
  }

  const pictures = [];
  for (const { Epoch: epoch, Track: track, Previous: previous, Fade: fade } of shots) {
    player.clock = epoch + fade[0];
    for (const [i, [clip, offset, speed, mode]] of [previous, track].entries()) {
      player.play(1, clip, { mode, speed, fade: i * fade[1], time: offset + speed * fade[0] });
    }
    player.clock = NaN; // as in a first frame without a time, which must leave no trace
    player.update({ viewProjection });
    player.clock = epoch + clock;
    player.update({ viewProjection, sunProjection: viewProjection });
    const encoder = device.createCommandEncoder();
    /** @type {GPURenderPassColorAttachment[]} */
    const colorAttachments = [{ view: color.createView(), loadOp: 'clear', storeOp: 'store' }];
    const camera = encoder.beginRenderPass({ colorAttachments, depthStencilAttachment: cleared(depth) });
    player.draw(camera);
    camera.end();
    const sun = encoder.beginRenderPass({ colorAttachments: [], depthStencilAttachment: cleared(shadow) });
    player.drawShadow(sun);
    sun.end();
    device.queue.submit([encoder.finish()]);
    const colors = await read(color, Uint32Array), depths = await read(shadow, Float32Array);
    pictures.push({ colors, covered: colors.map((v) => v !== 0), shadowed: depths.map((v) => v < 1) });
  }
  player.destroy();
  const error = await device.popErrorScope();
  if (error) throw new Error(error.message);
  return { pictures, shader };
}

const [executablePath, url, request] = process.argv.slice(2);
const browser = await puppeteer.launch({
  executablePath, defaultViewport: { width: 64, height: 64 },
  args: ['--no-sandbox', '--enable-unsafe-webgpu', '--enable-features=Vulkan', '--use-vulkan=swiftshader',
    '--use-webgpu-adapter=swiftshader', '--use-angle=swiftshader', '--enable-unsafe-swiftshader'],
});
try {
  const page = await browser.newPage();
  /** @type {string[]} */
  const failures = [];
  page.on('pageerror', (error) => failures.push(error instanceof Error ? error.message : String(error)));
  // The example's endless frames would starve a software adapter, so it gets two.
  await page.evaluateOnNewDocument(() => {
    const request = window.requestAnimationFrame;
    let left = 2;
    window.requestAnimationFrame = (frame) => (left-- > 0 ? request(frame) : 0);
  });
  await page.goto(url);
  await page.waitForFunction(() => !document.querySelector('#status')?.textContent.startsWith('Loading'), { polling: 50, timeout: 0 });
  const { side, clock, takes } = JSON.parse(request);
  const results = [];
  for (const take of takes) results.push(await page.evaluate(draw, side, clock, take).catch((error) => ({ error: error.message })));
  const message = await page.$eval('#status', (element) => element.textContent);
  if (failures.length > 0 || !/^( Add \?count=.*)?$/.test(message)) throw new Error([message, ...failures].join('\n'));
  process.stdout.write(JSON.stringify(results));
} finally {
  await browser.close();
}
