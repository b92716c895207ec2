// Runs functions of gltf-transform on a GLB. The step "decompress" only drops meshopt.
// Usage: node transform.js IN OUT STEP...
import process from 'node:process';
import { Logger, NodeIO } from '@gltf-transform/core';
import { ALL_EXTENSIONS, EXTMeshoptCompression } from '@gltf-transform/extensions';
import * as functions from '@gltf-transform/functions';
import { MeshoptDecoder, MeshoptEncoder } from 'meshoptimizer';

await Promise.all([MeshoptDecoder.ready, MeshoptEncoder.ready]);
const [from, to, ...steps] = process.argv.slice(2);
const io = new NodeIO().registerExtensions(ALL_EXTENSIONS)
  .registerDependencies({ 'meshopt.decoder': MeshoptDecoder, 'meshopt.encoder': MeshoptEncoder });
const model = (await io.read(from)).setLogger(new Logger(Logger.Verbosity.ERROR));
for (const step of steps) {
  if (step === 'decompress') model.createExtension(EXTMeshoptCompression).dispose();
  else await model.transform(Reflect.get(functions, step)({ encoder: MeshoptEncoder }));
}
await io.write(to, model);
