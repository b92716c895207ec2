// Splits the palette of a rig's stand-in into rotations, places and stretches. One
// invocation writes, for one moment, a joint or four morph weights.
// Go twin: bake/internal/rig/rig_split.go.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}
{{template "shared/rig.wgsl" .}}

// Mirrors rig.slotsRecord.
struct RigSlots {
    weights: vec4<u32>,
    rest: vec4<f32>,
}

@group(0) @binding(2) var<storage, read> palette: array<Affine>;
@group(0) @binding(3) var<storage, read> morph_weights: array<f32>;
@group(0) @binding(4) var<storage, read> slots: array<RigSlots>;
@group(0) @binding(5) var<storage, read_write> fresh: array<vec4<f32>>;

// Each candidate is the quaternion times four times one of its components. The
// largest of those loses the least.
fn quaternion_of(m: Affine) -> vec4<f32> {
    let sums = vec3(m.y.z + m.z.y, m.z.x + m.x.z, m.x.y + m.y.x);
    let turns = vec3(m.z.y - m.y.z, m.x.z - m.z.x, m.y.x - m.x.y);
    let trace = m.x.x + m.y.y + m.z.z;
    let squares = vec4(1.0 - trace + 2.0 * vec3(m.x.x, m.y.y, m.z.z), 1.0 + trace);
    let largest = max(max(squares.x, squares.y), max(squares.z, squares.w));
    var q = vec4(turns, squares.w);
    q = select(q, vec4(squares.x, sums.z, sums.y, turns.x), squares.x == largest);
    q = select(q, vec4(sums.z, squares.y, sums.x, turns.y), squares.y == largest);
    q = select(q, vec4(sums.y, sums.x, squares.z, turns.z), squares.z == largest);
    return normalize(q);
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= sizes.texels - 3u * sizes.joints || id.y >= counts.frames {
        return;
    }
    if id.x >= sizes.joints {
        let slot = slots[id.x - sizes.joints];
        let at = id.y * counts.weights + slot.weights;
        let weights = vec4(morph_weights[at.x], morph_weights[at.y], morph_weights[at.z], morph_weights[at.w]);
        fresh[id.y * sizes.texels + 3u * sizes.joints + id.x] = weights - slot.rest;
        return;
    }
    let m = palette[id.y * counts.entries + 2u * id.x];
    let q = quaternion_of(palette[id.y * counts.entries + 2u * id.x + 1u]);
    // The columns of this product are the rows of the stretch.
    let k = mat3x3(m.x.xyz, m.y.xyz, m.z.xyz) * rotation_of(q);
    let at = id.y * sizes.texels + 4u * id.x;
    fresh[at] = q;
    fresh[at + 1u] = vec4(m.x.w, m.y.w, m.z.w, k[0].x);
    fresh[at + 2u] = vec4(k[0].yz, k[1].xy);
    fresh[at + 3u] = vec4(k[1].z, k[2]);
}
