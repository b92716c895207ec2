// A bake as the CPU plays it, for sockets and rays.
import { lookupSets } from '../bake.js';
import { GlbReader, WIDTHS } from '../gltf.js';
import { Bones, Vertices, socketOfFrames } from './frames.js';
import { Picker } from './pick.js';
import { Rig } from './rig.js';
import { Skin } from './skin.js';
import { Corners } from './topology.js';

/**
 * @import { Socket } from '../bake.js'
 * @import { Primitive } from '../gltf.js'
 * @import { Bake } from '../mesh.js'
 * @import { Moment } from '../playback.js'
 */

const TRIANGLES = 4;

/** Each piece is made when it is first needed. */
export class Model {
  /** @type {Rig | undefined} */
  #madeRig;
  /** @type {Picker | undefined} */
  #picker;
  #manifest; #tracks; #pages; #glb;

  /** @param {Pick<Bake, 'manifest' | 'textures' | 'tracks'>} bake @param {ArrayBuffer | null} mesh From readMesh. */
  constructor({ manifest, textures, tracks }, mesh) {
    this.#manifest = manifest;
    this.#tracks = tracks;
    // Directions are of no use here, and need not stay in memory.
    this.#pages = mesh ? textures.filter(({ sampler }) => !['vat_normal', 'vat_tangent'].includes(sampler)) : [];
    this.#glb = mesh && new GlbReader(mesh);
    /** How many one level has. Particles are drawn as one. */
    this.primitives = this.#glb ? this.#glb.json.meshes[0].primitives.length / (1 + (manifest.lods?.length ?? 0)) : 1;
  }

  /** @param {Socket} socket @param {Moment} moment @param {Float64Array} out */
  socket(socket, moment, out) {
    return this.#manifest.kind === 'rig' ? this.#rig().socket(socket, moment, out) : socketOfFrames(this.#manifest, this.#tracks, socket, moment, out);
  }

  /** Particles have none. @param {number[]} switches For each primitive, the bits that hide it. */
  picker(switches) {
    const glb = this.#glb, manifest = this.#manifest, [pages] = this.#pages;
    if (this.#picker || !glb) return this.#picker;
    const shapes = glb.json.meshes[0].primitives.slice(0, this.primitives).map((primitive) => this.#shapeOf(glb, primitive));
    const surface = manifest.kind === 'vertex' ? new Vertices(manifest, pages, shapes)
      : manifest.kind === 'topology' ? new Corners(manifest, pages, this.#pages[1], shapes)
        : new Skin(manifest.kind === 'rig' ? this.#rig() : new Bones(manifest, pages), shapes);
    return this.#picker = new Picker(surface, shapes, switches);
  }

  #rig() {
    return this.#madeRig ??= new Rig(this.#manifest, this.#pages[0], this.#pages[1]);
  }

  /** @param {GlbReader} glb @param {Primitive} primitive */
  #shapeOf(glb, { attributes, indices, mode = TRIANGLES }) {
    const read = (/** @type {string} */ name) => {
      const accessor = glb.json.accessors[attributes[name]];
      return glb.copy(accessor, new Float32Array(accessor.count * WIDTHS[accessor.type]));
    };
    return {
      positions: read('POSITION'), lookups: lookupSets(this.#manifest).flatMap(([, sets]) => sets).map(read),
      triangles: mode === TRIANGLES ? glb.indicesOf({ attributes, indices }) : new Uint32Array(0),
    };
  }
}
