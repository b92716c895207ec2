// Writes the package's dist folder: a module for each engine with the shaders inside, and the declarations.
import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const entryPoints = ['three', 'babylon', 'webgpu'].map((engine) => `package/${engine}.js`);
rmSync('dist', { recursive: true, force: true });
await build({
  absWorkingDir: process.cwd(), entryPoints, outdir: 'dist', bundle: true, splitting: true, format: 'esm', packages: 'external',
  loader: { '.glsl': 'text', '.wgsl': 'text' },
  // No bake lies beside the package, so load has no default url.
  define: { 'import.meta.url': '""' },
});
execFileSync(process.execPath, [
  createRequire(import.meta.url).resolve('typescript/bin/tsc'), ...entryPoints, 'shaders/text.d.ts', '--outDir', 'dist/types',
  '--allowJs', '--declaration', '--emitDeclarationOnly', '--strict', '--skipLibCheck', '--target', 'es2023', '--module', 'nodenext',
], { stdio: 'inherit' });
