// Prints what the web runtime makes of a manifest, or the error that it throws.
// Usage: node shader.js BUNDLE MANIFEST
import { readFileSync } from 'node:fs';
import process from 'node:process';
import { pathToFileURL } from 'node:url';

/** @type {typeof import('../web/shader.js')} */
const { GLSL, WGSL, buildShader, listTextures } = await import(pathToFileURL(process.argv[2]).href);
const manifest = JSON.parse(readFileSync(process.argv[3], 'utf8'));
try {
  const types = listTextures(manifest).map(({ type }) => type);
  console.log(JSON.stringify({ glsl: buildShader(manifest, GLSL), wgsl: buildShader(manifest, WGSL), types }));
} catch (error) {
  console.log(JSON.stringify({ error: String(error) }));
}
