// Builds a bake's shader from its manifest. Its twin is ../decoder.go.
import glslDecoder from '../decoder/decoder.glsl';
import wgslDecoder from '../decoder/decoder.wgsl';
import glslFrames from '../decoder/frames.glsl';
import wgslFrames from '../decoder/frames.wgsl';
import glslLook from '../decoder/look.glsl';
import wgslLook from '../decoder/look.wgsl';
import glslPoints from '../decoder/points.glsl';
import wgslPoints from '../decoder/points.wgsl';
import wgslPosed from '../decoder/posed.wgsl';
import glslRig from '../decoder/rig.glsl';
import wgslRig from '../decoder/rig.wgsl';
import glslTexels from '../decoder/texels.glsl';
import wgslTexels from '../decoder/texels.wgsl';
import glslTopology from '../decoder/topology.glsl';
import wgslTopology from '../decoder/topology.wgsl';
import glslTracks from '../decoder/tracks.glsl';
import wgslTracks from '../decoder/tracks.wgsl';
import { linearColor } from './color.js';
import glslBone from './shaders/bone.glsl';
import glslInstance from './shaders/instance.glsl';
import wgslInstance from './shaders/instance.wgsl';
import glslLookStage from './shaders/look.glsl';
import wgslLookStage from './shaders/look.wgsl';
import wgslMesh from './shaders/mesh.wgsl';
import glslParticles from './shaders/particles.glsl';
import wgslParticles from './shaders/particles.wgsl';
import wgslPlay from './shaders/play.wgsl';
import glslPointStage from './shaders/points.glsl';
import wgslPointStage from './shaders/points.wgsl';
import glslVertex from './shaders/vertex.glsl';

/**
 * @import { Look, Manifest, Pages } from './bake.js'
 * @typedef {object} Language How a shading language spells what depends on the bake.
 * @property {string} extension
 * @property {Record<'int' | 'float' | 'vec3' | 'vec4' | 'fetch', string>} words `fetch` is the head of vatFetch.
 * @property {(type: string, name: string, value: string) => string} constant
 * @property {(rows: string[]) => string} clips
 * @property {(name: string, uint: boolean, binding: number) => string} array
 * @property {(name: string) => string} load
 * @property {(playback: string, stage: string) => string[]} code What follows vatFetch.
 * @property {Record<string, [playback: string, stage: string]>} kinds What `code` takes for each kind of bake.
 * @property {string[]} points What takes the place of `code` for a bake of points.
 * @property {string[]} effect The same for an effect.
 */

/** @type {Language} */
export const GLSL = {
  extension: 'glsl',
  words: { int: 'int', float: 'float', vec3: 'vec3', vec4: 'vec4', fetch: 'vec4 vatFetch(int role, int page, ivec2 texel)' },
  constant: (type, name, value) => `const ${type} ${name} = ${value};`,
  clips: (rows) => `const vec4 VAT_CLIPS[${rows.length}] = vec4[${rows.length}](\n${rows.join(',\n')});`,
  array: (name, uint) => `uniform highp ${uint ? 'u' : ''}sampler2DArray ${name};`,
  load: (name) => `texelFetch(${name}, ivec3(texel, page), 0)`,
  code: (playback, stage) => [glslDecoder, ...playback === glslRig ? [] : [glslTexels], playback, glslTracks, glslInstance, stage],
  kinds: {
    vertex: [glslFrames, glslVertex], bone: [glslFrames, glslBone], rig: [glslRig, glslVertex], topology: [glslTopology, glslVertex],
    particles: [glslFrames, glslParticles],
  },
  points: [glslDecoder, glslTexels, glslFrames, glslTracks, glslPoints, glslInstance, glslPointStage],
  effect: [glslDecoder, glslTexels, glslFrames, glslTracks, glslPoints, glslLook, glslInstance, glslLookStage],
};

/** @type {Language} */
export const WGSL = {
  extension: 'wgsl',
  words: { int: 'i32', float: 'f32', vec3: 'vec3<f32>', vec4: 'vec4<f32>', fetch: 'fn vatFetch(role: i32, page: i32, texel: vec2<i32>) -> vec4<f32>' },
  constant: (type, name, value) => `const ${name}: ${type} = ${value};`,
  clips: (rows) => `var<private> VAT_CLIPS: array<vec4<f32>, ${rows.length}> = array<vec4<f32>, ${rows.length}>(\n${rows.join(',\n')});`,
  array: (name, uint, binding) => `@group(0) @binding(${binding}) var ${name}: texture_2d_array<${uint ? 'u32' : 'f32'}>;`,
  load: (name) => `textureLoad(${name}, texel, page, 0)`,
  code: (playback, stage) => [wgslDecoder, ...playback === wgslRig ? [playback, wgslTracks, wgslPosed] : [wgslTexels, playback, wgslTracks], wgslInstance, wgslPlay, stage],
  kinds: {
    vertex: [wgslFrames, wgslMesh], bone: [wgslFrames, wgslMesh], rig: [wgslRig, wgslMesh], topology: [wgslTopology, wgslMesh],
    particles: [wgslFrames, wgslParticles],
  },
  points: [wgslDecoder, wgslTexels, wgslFrames, wgslTracks, wgslPoints, wgslInstance, wgslPlay, wgslPointStage],
  effect: [wgslDecoder, wgslTexels, wgslFrames, wgslTracks, wgslPoints, wgslLook, wgslInstance, wgslPlay, wgslLookStage],
};

// A name's place in one of these lists is its value in shaders.
const MODES = ['as_baked', 'loop', 'once'];
const ROLES = ['position', 'normal', 'tangent', 'bone', 'age', 'rig', 'table', 'index', 'size', 'color'];
const BRANCHES = ['none', 'f16', 'split16', 'f32bytes', 'oct8', 'xy8', 'ag8', 'plain'];
/** @type {Record<string, [branch: string, type: Pages['type']]>} */
const ENCODINGS = {
  f16: ['f16', 'half'], f32: ['plain', 'float'], unorm16: ['plain', 'short'], unorm8: ['plain', 'byte'],
  split16: ['split16', 'byte'], f32bytes: ['f32bytes', 'byte'], xyz8: ['plain', 'byte'], oct8: ['oct8', 'byte'],
  xy8: ['xy8', 'byte'], ag8: ['ag8', 'byte'], rgba8: ['plain', 'byte'], srgb8: ['plain', 'byte'], srgba8: ['plain', 'byte'],
};

// A manifest's values become shader text only through known(), integer() and float().
/** @param {string} field @param {unknown} value @returns {never} */
function refuse(field, value) {
  throw new Error(`vatbake: this player cannot play a manifest whose ${field} is ${JSON.stringify(value)}`);
}
/** @type {<Row>(field: string, table: Record<string, Row>, key: string) => Row} */
const known = (field, table, key) => Object.hasOwn(table, key) ? table[key] : refuse(field, key);
/** @type {(field: string, value: unknown, least?: number) => number} */
const integer = (field, value, least = 1) =>
  typeof value === 'number' && Number.isInteger(value) && value >= least && value < 2 ** 31 ? value : refuse(field, value);
/** @type {(field: string, value: unknown) => string} */
const float = (field, value) =>
  typeof value === 'number' && Number.isFinite(Math.fround(value)) ? Math.fround(value).toExponential() : refuse(field, value);
const constantName = (/** @type {string} */ name) => `VAT_${name.toUpperCase()}`;

/** Whether a particle bake holds a cache's points. @param {Manifest} manifest */
export const isPoints = ({ requires }) => !!requires?.includes('points');

/** Lists a bake's textures, in the order of their bindings. @param {Manifest} manifest */
export function listTextures({ textures }) {
  return ROLES.filter((role) => textures[role]).map((role) => {
    const [branch, type] = known(`${role} encoding`, ENCODINGS, textures[role].encoding);
    return { role, branch, type, sampler: `vat_${role}`, files: textures[role].files };
  });
}

/** Returns the constants that only a rig's decoder needs. @param {Manifest} manifest */
function rigConstants({ elements, rig }) {
  const joints = integer('number of joints', rig?.nodes?.length), firstMorph = integer('rig.firstMorph', rig?.firstMorph, joints);
  const table = (/** @type {string} */ key) => integer(`rig.table.${key}`, rig?.table?.[key]);
  return {
    has_stretch: firstMorph > joints, joints, first_morph: firstMorph, morph_slots: 8 * (integer('elements', elements, firstMorph) - firstMorph),
    morph_texels: integer('rig.morphTexels', rig?.morphTexels, 0), table_width: table('width'), table_rows_per_page: table('rowsPerPage'),
    table_joints: table('joints'), table_clips: table('clips'), table_cells: table('cells'), table_times: table('times'),
  };
}

/** Returns the constants that only a topology's decoder needs. @param {Manifest} manifest */
function topologyConstants({ topology, clips }) {
  const heads = integer('number of frames', 2 * clips.reduce((sum, clip) => sum + clip.frames, 0));
  return {
    index_width: integer('topology.indexWidth', topology?.indexWidth),
    index_rows_per_page: integer('topology.indexRowsPerPage', topology?.indexRowsPerPage),
    first_triangle: heads, first_paint: topology?.uvs || topology?.colors ? heads + integer('topology.triangles', topology.triangles) : 0,
  };
}

/**
 * Returns the constants that only an effect's decoder needs. Its twin is ../look.go.
 * @param {Manifest} manifest @param {Look} look @param {Language['words']} words
 * @param {(type: string, values: Record<string, unknown>) => string[]} declare @param {Language['clips']} table
 */
function lookConstants({ elements, clips: [{ frames, duration }] }, look, words, declare, table) {
  /** @type {string[]} */
  const rows = [];
  const runs = /** @type {const} */ (['size', 'color', 'brightness', 'opacity']).flatMap((name) => {
    const keys = Array.isArray(look[name]) && look[name].length > 0 ? look[name] : refuse(`look.${name}`, look[name]), first = rows.length;
    for (const key of keys) {
      const values = name === 'color' ? linearColor(`${key}`) : [key, 0, 0];
      rows.push(`${words.vec4}(${[...values, 0].map((value) => float(`look.${name}`, value)).join(', ')})`);
    }
    return declare(words.int, { [`first_${name}`]: first, [`${name}_keys`]: keys.length });
  });
  const [columns, cellRows] = [0, 1].map((axis) => integer('look.flipbook', look.flipbook?.[axis]));
  return [
    ...declare('bool', { additive: known('look.blend', { add: true, alpha: false }, look.blend) }),
    ...declare(words.float, {
      frame_rate: float('clip timing', duration > 0 ? (frames - 1) / duration : 0), widest: float('look.size', Math.max(...look.size)),
      vary: float('look.vary', look.vary), spin: float('look.spin', look.spin), stretch: float('look.stretch', look.stretch),
    }),
    ...declare(words.int, { slots: integer('elements', elements), columns, rows: cellRows }),
    ...runs, table(rows).replace('VAT_CLIPS', 'VAT_KEYS'),
  ];
}

/** Returns the constants, vatFetch, the decoder and what calls it. @param {Manifest} manifest @param {Language} language */
export function buildShader(manifest, { words, constant, clips: clipTable, array, load, code, kinds, points, effect }) {
  const { kind, layout, clips, look, maxAge = 0, textures: { position, normal, bone, age } } = manifest;
  // A rig's ranges are in its table.
  const { relative, bias, scale } = kind === 'rig' ? { bias: [0, 0, 0], scale: [1, 1, 1] } : position ?? bone ?? {};
  const textures = listTextures(manifest);
  /** @type {(type: string, values: Record<string, unknown>) => string[]} */
  const declare = (type, values) => Object.entries(values).map(([name, value]) => constant(type, constantName(name), `${value}`));
  /** @type {(field: string, size: 3 | 4, values?: number[]) => string} */
  const vector = (field, size, values) => `${words[`vec${size}`]}(${Array.from({ length: size }, (_, i) => float(field, values?.[i])).join(', ')})`;
  const branchOf = (/** @type {string} */ role) => constantName(textures.find((texture) => texture.role === role)?.branch ?? 'none');
  return [
    ...[MODES, ROLES, BRANCHES].flatMap((names) => names.map((name, i) => constant(words.int, constantName(name), `${i}`))),
    ...declare('bool', { float_only: false }),
    ...declare(words.int, {
      width: integer('width', layout?.width), rows_per_frame: integer('rowsPerFrame', layout?.rowsPerFrame),
      frames_per_page: integer('framesPerPage', layout?.framesPerPage),
      position_encoding: branchOf('position'), normal_encoding: branchOf('normal'), tangent_encoding: branchOf('tangent'),
    }),
    ...declare('bool', { relative: !!relative, has_bones: !!bone, has_rig: kind === 'rig', has_topology: kind === 'topology', has_age: !!age, has_spare: !!normal?.spare }),
    ...declare(words.float, { max_age: float('maxAge', maxAge) }),
    ...declare(words.vec3, { bias: vector('bias', 3, bias), scale: vector('scale', 3, scale) }),
    ...declare(words.int, { clip_count: integer('number of clips', clips?.length) }),
    clipTable(clips.map(({ firstFrame, frames, duration, loop }) => vector('clip timing', 4, [firstFrame, frames, duration, loop ? 1 : 0]))),
    ...Object.entries(kind === 'rig' ? rigConstants(manifest) : {})
      .flatMap(([name, value]) => declare(typeof value === 'boolean' ? 'bool' : words.int, { [name]: value })),
    ...declare(words.int, kind === 'topology' ? topologyConstants(manifest) : {}),
    ...declare(words.vec4, kind === 'topology' ? { uvs: vector('topology.uvs', 4, manifest.topology?.uvs ?? [0, 0, 0, 0]) } : {}),
    ...isPoints(manifest) || look ? [
      ...declare('bool', { has_size: !!manifest.textures.size, has_color: !!manifest.textures.color }),
      ...declare(words.float, { max_width: float('maxWidth', manifest.maxWidth ?? 0) }),
    ] : [],
    ...look ? lookConstants(manifest, look, words, declare, clipTable) : [],
    // WebGL 2 and core WebGPU have 16-bit integers only unnormalised.
    ...textures.map(({ sampler, type }, binding) => array(sampler, type === 'short', binding)),
    `${words.fetch} {`,
    ...textures.map(({ role, sampler, type }) =>
      `if (role == ${constantName(role)}) {\nreturn ${type === 'short' ? `${words.vec4}(${load(sampler)}) / 65535.0` : load(sampler)};\n}`),
    `return ${words.vec4}(0.0);\n}`,
    ...look ? effect : isPoints(manifest) ? points : code(...known('kind', kinds, kind)),
  ].join('\n');
}
