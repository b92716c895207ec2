// Builds the stages of ../../page, and the package's modules for them to load.
import { fileURLToPath } from 'node:url';

const input = Object.fromEntries(['three', 'babylon', 'webgpu'].flatMap((engine) => [
  [engine, fileURLToPath(new URL(`page/${engine}.js`, import.meta.url))],
  [`vatbake-${engine}`, `vatbake/${engine}`],
]));

export default { build: { rollupOptions: { input, preserveEntrySignatures: 'strict', output: { entryFileNames: '[name].js' } } } };
