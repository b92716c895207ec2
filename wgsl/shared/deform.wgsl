// Morphing and skinning of one vertex, for every kernel that needs a pose.
// Go twin: bake/internal/lanes/plain_skin.go.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}

// Mirrors pose.vertexRecord.
struct Vertex {
    position: vec3<f32>,
    first_morph: u32,
    normal: vec3<f32>,
    end_morph: u32,
    rest: vec3<f32>, // what a relative bake takes off
    spare: f32,
    joints: vec4<u32>, // palette entries
    weights: vec4<f32>,
    tangent: vec3<f32>,
    more: u32, // where further influences start; a zero weight ends them
}

// Mirrors pose.influenceRecord.
struct Influence {
    entry: u32,
    weight: f32,
}

// One target's offsets for one vertex. Mirrors pose.morphRecord.
struct Morph {
    position: vec3<f32>,
    weight: u32, // index into a frame's morph weights
    normal: vec3<f32>,
    tangent: vec3<f32>,
}

@group(0) @binding(1) var<uniform> chunk: Chunk;
@group(0) @binding(3) var<storage, read> more_influences: array<Influence>;
@group(0) @binding(4) var<storage, read> morphs: array<Morph>;
@group(0) @binding(6) var<storage, read> morph_weights: array<f32>;
{{- if index . "RecordTextures"}}
@group(0) @binding(2) var vertices: texture_2d<u32>;
@group(0) @binding(5) var palette_texture: texture_2d<f32>;
{{template "shared/record_texture.wgsl" .}}

fn vertex_at(index: u32) -> Vertex {
    let texel = record_texel(index, 6u);
    let position = textureLoad(vertices, texel, 0);
    let normal = textureLoad(vertices, texel + vec2(1u, 0u), 0);
    let rest = bitcast<vec4<f32>>(textureLoad(vertices, texel + vec2(2u, 0u), 0));
    let joints = textureLoad(vertices, texel + vec2(3u, 0u), 0);
    let weights = bitcast<vec4<f32>>(textureLoad(vertices, texel + vec2(4u, 0u), 0));
    let tangent = textureLoad(vertices, texel + vec2(5u, 0u), 0);
    return Vertex(
        bitcast<vec3<f32>>(position.xyz), position.w, bitcast<vec3<f32>>(normal.xyz), normal.w,
        rest.xyz, rest.w, joints, weights, bitcast<vec3<f32>>(tangent.xyz), tangent.w,
    );
}

fn matrix_at(index: u32) -> Affine {
    let texel = record_texel(index, 3u);
    return Affine(
        textureLoad(palette_texture, texel, 0),
        textureLoad(palette_texture, texel + vec2(1u, 0u), 0),
        textureLoad(palette_texture, texel + vec2(2u, 0u), 0),
    );
}
{{- else}}
@group(0) @binding(2) var<storage, read> vertices: array<Vertex>;
@group(0) @binding(5) var<storage, read> palette: array<Affine>;

fn vertex_at(index: u32) -> Vertex {
    return vertices[index];
}

fn matrix_at(index: u32) -> Affine {
    return palette[index];
}
{{- end}}

struct Surface {
    position: vec3<f32>,
    normal: vec3<f32>,
    tangent: vec3<f32>,
}

fn morphed(v: Vertex, frame: u32) -> Surface {
    var surface = Surface(v.position, v.normal, v.tangent);
{{- if .Morphs}}
    for (var i = v.first_morph; i < v.end_morph; i++) {
        let morph = morphs[i];
        let weight = morph_weights[frame * counts.weights + morph.weight];
        surface.position += weight * morph.position;
        surface.normal += weight * morph.normal;
        surface.tangent += weight * morph.tangent;
    }
{{- end}}
    return surface;
}

// A vertex's first four matrices. Those that no vertex of the model has are
// never loaded. (Testing each vertex's weights would slow a mesh without zeros.)
struct Joints {
    a: Affine,
    b: Affine,
    c: Affine,
    d: Affine,
}

fn load_joints(v: Vertex, frame: u32) -> Joints {
    let entries = frame * counts.entries + v.joints;
    let a = matrix_at(entries.x);
    let b = {{if gt .Influences 1}}matrix_at(entries.y){{else}}a{{end}};
    let c = {{if gt .Influences 2}}matrix_at(entries.z){{else}}a{{end}};
    let d = {{if gt .Influences 3}}matrix_at(entries.w){{else}}a{{end}};
    return Joints(a, b, c, d);
}

fn add_joint(sum: Affine, joint: Affine, weight: f32) -> Affine {
    let w = vec4(weight);
    return Affine(fma(w, joint.x, sum.x), fma(w, joint.y, sum.y), fma(w, joint.z, sum.z));
}

fn blend(joints: Joints, v: Vertex, frame: u32) -> Affine {
    var sum = Affine(v.weights.x * joints.a.x, v.weights.x * joints.a.y, v.weights.x * joints.a.z);
{{- if gt .Influences 1}}
    sum = add_joint(sum, joints.b, v.weights.y);
{{- end}}
{{- if gt .Influences 2}}
    sum = add_joint(sum, joints.c, v.weights.z);
{{- end}}
{{- if gt .Influences 3}}
    sum = add_joint(sum, joints.d, v.weights.w);
{{- end}}
{{- if gt .Influences 4}}
    for (var i = v.more; more_influences[i].weight > 0.0; i++) {
        sum = add_joint(sum, matrix_at(frame * counts.entries + more_influences[i].entry), more_influences[i].weight);
    }
{{- end}}
    return sum;
}

fn posed_position(v: Vertex, frame: u32) -> vec3<f32> {
    return transform_point(blend(load_joints(v, frame), v, frame), morphed(v, frame).position);
}
