// Drives one Chromium for the Go tests: a JSON request a line on stdin, and an
// answer a line on stdout. Usage: node driver.js CHROMIUM
import process from 'node:process';
import { createInterface } from 'node:readline';
import puppeteer from 'puppeteer-core';

/* global document, location, WebGL2RenderingContext -- some functions here run in the page */
/** @import { Page } from 'puppeteer-core' */

// Software rendering on a busy machine is slow; this only ends a hang.
const TIMEOUT = 300_000;
// SwiftShader's remarks on speed, and three.js's on an extension that it can do without.
const HARMLESS = /GPU stall due to ReadPixels|KHR_parallel_shader_compile/;

const browser = await puppeteer.launch({
  executablePath: process.argv[2], pipe: true, timeout: TIMEOUT, protocolTimeout: TIMEOUT,
  defaultViewport: { width: 384, height: 256 },
  args: ['--no-sandbox', '--use-angle=swiftshader', '--enable-unsafe-swiftshader', '--disable-gpu-watchdog',
    '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader',
    '--no-proxy-server', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
});
/** @type {string[]} */
const complaints = [];
/** @type {Map<string, Page>} */
const stages = new Map();

/** @param {string} url @param {() => void} [prepare] Runs in the page before its scripts. */
async function open(url, prepare = () => {}) {
  const page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT);
  page.on('pageerror', (error) => complaints.push(String(error)));
  page.on('console', (message) => {
    if (['error', 'warn'].includes(message.type()) && !HARMLESS.test(message.text())) complaints.push(message.text());
  });
  await page.evaluateOnNewDocument(prepare);
  await page.goto(url);
  return page;
}

/** Calls an export of a stage's module. @param {{url: string, name: string, argument: unknown, traced?: boolean}} request */
async function call({ url, name, argument, traced }) {
  const page = stages.get(url) ?? await open(url);
  stages.set(url, page);
  await page.bringToFront();
  if (traced) await page.tracing.start({ categories: ['devtools.timeline'] });
  const result = await page.evaluate(async (name, argument) => (await import(`./${location.search.slice(1)}.js`))[name](argument), name, argument);
  return traced ? { result, milliseconds: cpuTimes(await page.tracing.stop()) } : result;
}

/** Returns the thread's CPU time in each call of each function whose name starts with "timed". @param {Uint8Array | undefined} trace */
function cpuTimes(trace) {
  /** @type {Record<string, number[]>} */
  const times = {};
  for (const { name, tdur, args } of JSON.parse(new TextDecoder().decode(trace)).traceEvents) {
    const called = name === 'FunctionCall' && args.data?.functionName;
    if (called?.startsWith?.('timed') && tdur !== undefined) (times[called.slice('timed'.length)] ??= []).push(tdur / 1000);
  }
  return times;
}

/** Makes the page draw only when stepped, on a clock that the steps set. */
function holdFrames() {
  /** @type {FrameRequestCallback[]} */
  const waiting = [];
  let now = 0;
  performance.now = () => now;
  globalThis.requestAnimationFrame = (callback) => waiting.push(callback);
  Object.assign(globalThis, {
    step(/** @type {number} */ milliseconds) {
      now += milliseconds;
      for (const callback of waiting.splice(0)) callback(now);
      return document.querySelector('canvas')?.toDataURL().split(',')[1];
    },
  });
}

/** Draws until shaders have loaded and the picture holds still. @param {Page} page */
async function settle(page) {
  let last, picture = await page.evaluate('step(0)');
  while (picture !== last) {
    await page.waitForNetworkIdle({ idleTime: 300 });
    [last, picture] = [picture, await page.evaluate('step(0)')];
  }
  return picture;
}

/** @param {Page} page */
async function untilLoaded(page) {
  while (!complaints.length && await page.$eval('#status', (status) => status.textContent?.startsWith('Loading'))) {
    await page.evaluate('step(0), new Promise((resolve) => setTimeout(resolve, 100))');
  }
}

/** An army takes a software GPU many seconds, so it is drawn only while `looking` is set. */
function drawOnlyForLooks() {
  const { prototype } = WebGL2RenderingContext, draw = prototype.drawElementsInstanced;
  prototype.drawElementsInstanced = function (...values) {
    if (Reflect.get(globalThis, 'looking')) draw.apply(this, values);
  };
}

/** Opens an example page, lets it run, then presses its last button. @param {{url: string}} request */
async function example({ url }) {
  const page = await open(url, holdFrames);
  try {
    await untilLoaded(page);
    const pictures = [await settle(page), await page.evaluate('step(300)')];
    const buttons = await page.$$eval('button', (all) => {
      all.at(-1)?.click();
      return all.map((button) => button.textContent);
    });
    pictures.push(await page.evaluate('step(0)'), await page.evaluate('step(500)'));
    return { pictures, buttons };
  } finally {
    await page.close();
  }
}

/**
 * Plays examples/army with a mouse and keys, and returns the status line after each `step`, with a screenshot after a `look`.
 * @param {{url: string, size: number[], moves: [string, ...number[]][]}} request Places are shares of the window.
 */
async function game({ url, size: [width, height], moves }) {
  const page = await open(url, holdFrames), frames = [];
  try {
    await page.evaluate(drawOnlyForLooks);
    await page.setViewport({ width, height });
    await untilLoaded(page);
    for (const [move, x, y] of moves) {
      if (move === 'step' || move === 'look') {
        await page.evaluate(`globalThis.looking = ${move === 'look'}, void step(${x})`);
        const status = await page.$eval('#status', (element) => element.textContent);
        frames.push({ status, picture: move === 'look' ? await page.screenshot({ encoding: 'base64' }) : undefined });
      } else if (move === 'Space') await page.keyboard.press(move);
      else if (move === 'left' || move === 'right') await page.mouse.click(x * width, y * height, { button: move });
      else await page.mouse.move(x * width, y * height).then(() => move === 'down' ? page.mouse.down() : page.mouse.up());
    }
    return frames;
  } finally {
    await page.close();
  }
}

try {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = JSON.parse(line);
    const result = await (request.name ? call(request) : request.moves ? game(request) : example(request)).catch((error) => void complaints.push(String(error)));
    console.log(JSON.stringify({ result, complaints: complaints.splice(0) }));
  }
} finally {
  await browser.close();
}
