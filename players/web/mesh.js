// Turns a playback mesh, also one that an optimiser rewrote, into the plain one that
// the shaders expect: floats, on one node without a transform.
import { download } from './bake.js';
import { FLOAT, GlbReader, GlbWriter, UNSIGNED_INT, UNSIGNED_SHORT, WIDTHS } from './gltf.js';
import { MeshFault, lookupChecker } from './lookups.js';

/**
 * @import { readBake } from './bake.js'
 * @import { Gltf, Node, Primitive } from './gltf.js'
 * @typedef {Awaited<ReturnType<typeof readBake>>} Bake
 */

const UNDONE = ['EXT_meshopt_compression', 'KHR_meshopt_compression', 'KHR_mesh_quantization'];
// Draco rounds lookups, and instancing moves vertices into other spaces.
const REFUSED = ['KHR_draco_mesh_compression', 'EXT_mesh_gpu_instancing'];

/**
 * Downloads a bake's mesh and its levels of detail, and returns them as one plain GLB: the
 * mesh's primitives, and then those of each level. Particles need none.
 * @param {Bake} bake
 */
export async function readMesh(bake) {
  const { manifest, meshUrls } = bake;
  if (manifest.kind === 'particles') return null;
  const files = await Promise.all(meshUrls.map(async (url) => (await download(url)).arrayBuffer())), out = new GlbWriter();
  /** @type {<T>(level: number, read: () => T) => T} */
  const blaming = (level, read) => {
    try {
      return read();
    } catch (cause) {
      const fault = cause instanceof MeshFault ? cause.message : `is damaged or cut short (${cause})`;
      throw new Error(`vatbake: the mesh ${meshUrls[level]} ${fault}; use it as it was baked, and let --compress best make it small`, { cause });
    }
  };
  const readers = files.map((file, level) => blaming(level, () => new GlbReader(file)));
  const levels = readers.map((glb, level) => blaming(level, () => restore(glb, bake, out)));
  const primitives = levels.flatMap((level) => level.map((primitive, i) => ({ ...primitive, material: levels[0][i].material })));
  return blaming(0, () => finish(readers[0], primitives, out));
}

/** Writes a GLB's primitives out as plain ones. @param {GlbReader} glb @param {Bake} bake @param {GlbWriter} out */
function restore(glb, bake, out) {
  const { json } = glb, checkLookups = lookupChecker(bake), { tint, switches, lods, parts = [] } = bake.manifest;
  const refused = json.extensionsUsed?.find((name) => REFUSED.includes(name));
  if (refused) throw new MeshFault(`uses ${refused}`);
  const primitives = drawnNodes(json, json.scenes[json.scene ?? 0].nodes).flatMap((node) => json.meshes[node.mesh ?? -1].primitives.map((primitive) => {
    const attributes = Object.fromEntries(Object.entries(primitive.attributes).map(([name, index]) => {
      const accessor = json.accessors[index];
      return [name, glb.copy(accessor, new Float32Array(accessor.count * WIDTHS[accessor.type]))];
    }));
    dequantize(attributes.POSITION, node, json.accessors[primitive.attributes.POSITION].componentType !== FLOAT);
    checkLookups(attributes);
    return writePrimitive(out, glb, primitive, attributes);
  }));
  if (primitives.length === 0) throw new MeshFault('draws nothing');
  if ((tint || switches || lods) && primitives.length !== new Set(parts.map((part) => part.meshPrimitive)).size) {
    throw new MeshFault('no longer has the primitives that tint, switches and levels go by');
  }
  return primitives;
}

/** Adds the mesh's materials and images. @param {GlbReader} glb @param {Primitive[]} primitives @param {GlbWriter} out */
function finish(glb, primitives, out) {
  const { json } = glb;
  const remaining = (/** @type {string[] | undefined} */ names) => names?.filter((name) => !UNDONE.includes(name));
  return out.finish({
    ...json, scene: 0, scenes: [{ nodes: [0] }], nodes: [{ mesh: 0 }], meshes: [{ primitives }],
    images: json.images?.map((image) => image.bufferView === undefined ? image : { ...image, bufferView: out.addView(glb.view(image.bufferView)) }),
    extensionsUsed: remaining(json.extensionsUsed), extensionsRequired: remaining(json.extensionsRequired),
  });
}

/** @param {Node} node */
function turns({ matrix, rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  return matrix?.some((value, i) => value !== (i % 5 === 0 ? 1 : 0)) || rotation.slice(0, 3).some(Boolean) ||
    scale.some((factor) => factor <= 0 || factor !== scale[0]);
}

/** @param {Node} node */
function moves(node) {
  return turns(node) || node.translation?.some(Boolean) || (node.scale?.[0] ?? 1) !== 1;
}

/** Finds the nodes with meshes, at and below these. @param {Gltf} json @param {number[]} indices @returns {Node[]} */
function drawnNodes(json, indices) {
  return indices.map((index) => json.nodes[index]).flatMap((node) => {
    const below = drawnNodes(json, node.children ?? []);
    if (node.skin !== undefined) throw new MeshFault('has a skin');
    if (below.length > 0 && moves(node)) throw new MeshFault('has a node transform above it');
    return node.mesh === undefined ? below : [node, ...below];
  });
}

/**
 * Undoes the transform by which optimisers fit positions into integers. Any other
 * one would have to apply after the animation, and no file says which it is.
 * @param {Float32Array} positions @param {Node} node @param {boolean} wereIntegers
 */
function dequantize(positions, node, wereIntegers) {
  if (!moves(node)) return;
  if (turns(node) || !wereIntegers) throw new MeshFault('has a node transform that is not for quantisation');
  const { translation = [0, 0, 0], scale = [1, 1, 1] } = node;
  positions.forEach((value, i) => { positions[i] = translation[i % 3] + scale[0] * value; });
}

/** @param {GlbWriter} out @param {GlbReader} glb @param {Primitive} primitive @param {Record<string, Float32Array>} values @returns {Primitive} */
function writePrimitive(out, glb, primitive, values) {
  const attributes = Object.fromEntries(Object.entries(primitive.attributes).map(([name, index]) => {
    const { type, count } = glb.json.accessors[index];
    return [name, out.addAccessor({ type, count, componentType: FLOAT, ...name === 'POSITION' && boxOf(values[name]) }, values[name])];
  }));
  if (primitive.indices === undefined) return { ...primitive, attributes };
  const source = glb.json.accessors[primitive.indices], { type, count } = source, wide = source.componentType === UNSIGNED_INT;
  const indices = glb.copy(source, new (wide ? Uint32Array : Uint16Array)(count));
  return { ...primitive, attributes, indices: out.addAccessor({ type, count, componentType: wide ? UNSIGNED_INT : UNSIGNED_SHORT }, indices) };
}

/** @param {Float32Array} positions */
function boxOf(positions) {
  const min = [Infinity, Infinity, Infinity], max = [-Infinity, -Infinity, -Infinity];
  positions.forEach((value, i) => {
    min[i % 3] = Math.min(min[i % 3], value);
    max[i % 3] = Math.max(max[i % 3], value);
  });
  return { min, max };
}
