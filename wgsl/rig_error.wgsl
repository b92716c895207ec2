// Bounds how far a blend of two stored samples puts any vertex from the samples
// between them. One invocation follows the box of one joint through one span.
// Go twin: bake/internal/rig/rig_error.go.
{{template "shared/rig.wgsl" .}}

// Mirrors rig.timingRecord.
struct RigTiming {
    time: f32,
    slack: f32, // what the samples on either side may hide
}

// Mirrors rig.spanRecord.
struct RigSpan {
    first: u32,
    last: u32,
}

// Mirrors rig.jointRecord. The vectors are half the edges of its box.
struct RigJoint {
    x: vec3<f32>,
    first_pull: u32,
    y: vec3<f32>,
    end_pull: u32,
    z: vec3<f32>,
    stretched: u32,
}

// Mirrors rig.pullRecord.
struct RigPull {
    slot: u32,
    reach: f32,
}

@group(0) @binding(2) var<storage, read> samples: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> timings: array<RigTiming>;
@group(0) @binding(4) var<storage, read> spans: array<RigSpan>;
@group(0) @binding(5) var<storage, read> joints: array<RigJoint>;
@group(0) @binding(6) var<storage, read> pulls: array<RigPull>;
@group(0) @binding(7) var<storage, read> grids: array<RigGrid>;
@group(0) @binding(8) var<storage, read_write> errors: array<atomic<u32>>;

fn truth(moment: u32, texel: u32) -> vec4<f32> {
    return samples[moment * sizes.texels + texel];
}

fn stored(moment: u32, texel: u32) -> vec4<f32> {
    let grid = grids[texel];
    let v = truth(moment, texel);
    return select(grid.bias + grid.step * level(v, grid), v, sizes.exact != 0u);
}

fn stretch_of(k: f32, a: vec4<f32>, b: vec4<f32>) -> mat3x3<f32> {
    return mat3x3(vec3(k, a.z, b.y), vec3(a.x, a.w, b.z), vec3(a.y, b.x, b.w));
}

fn size_of(m: mat3x3<f32>) -> f32 {
    return sqrt(dot(m[0], m[0]) + dot(m[1], m[1]) + dot(m[2], m[2]));
}

// The squared error of the worse of two opposite corners.
fn corners(centre: vec3<f32>, corner: vec3<f32>) -> f32 {
    return dot(centre, centre) + dot(corner, corner) + 2.0 * abs(dot(centre, corner));
}

// Returns how far morphs take vertices out of the box, and how far off they are.
fn morphs(joint: RigJoint, span: RigSpan, moment: u32, share: f32) -> vec2<f32> {
    var sum = vec2(0.0);
    for (var i = joint.first_pull; i < joint.end_pull; i++) {
        let texel = 4u * sizes.joints + (pulls[i].slot >> 2u);
        let pick = vec4<f32>(vec4(0u, 1u, 2u, 3u) == vec4(pulls[i].slot & 3u));
        let weight = truth(moment, texel);
        let off = mix(stored(span.first, texel), stored(span.last, texel), share) - weight;
        sum += pulls[i].reach * abs(vec2(dot(weight, pick), dot(off, pick)));
    }
    return sum;
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= sizes.joints || id.y >= sizes.count {
        return;
    }
    if bitcast<f32>(atomicLoad(&errors[id.y])) > sizes.limit {
        return;
    }
    let span = spans[id.y];
    let joint = joints[id.x];
    let at = 4u * id.x;
    var early = array(stored(span.first, at), stored(span.first, at + 1u), stored(span.first, at + 2u), stored(span.first, at + 3u));
    var late = array(stored(span.last, at), stored(span.last, at + 1u), stored(span.last, at + 2u), stored(span.last, at + 3u));
    if joint.stretched == 0u {
        early[2] = vec4(0.0, 0.0, 0.0, early[1].w);
        early[3] = early[2];
        late[2] = vec4(0.0, 0.0, 0.0, late[1].w);
        late[3] = late[2];
    }
    let start = timings[span.first].time;
    let seconds = timings[span.last].time - start;
    // Past half a turn a blend may cross zero, even where a hidden joint shows no error.
    var worst = select(0.0, 1e30, dot(early[0], late[0]) < -0.1);
    // The worst is most often in the middle, so the walk starts there.
    let count = span.last - span.first + 1u;
    for (var i = 0u; i < count && worst <= sizes.limit; i++) {
        let moment = span.first + (i + count / 2u) % count;
        let share = select(0.0, (timings[moment].time - start) / seconds, seconds > 0.0);
        let place = mix(early[1], late[1], share);
        let played = rotation_of(mix(early[0], late[0], share)) * stretch_of(place.w, mix(early[2], late[2], share), mix(early[3], late[3], share));
        let true_place = truth(moment, at + 1u);
        let off = played - rotation_of(truth(moment, at)) * stretch_of(true_place.w, truth(moment, at + 2u), truth(moment, at + 3u));
        let centre = place.xyz - true_place.xyz;
        let x = off * joint.x;
        let y = off * joint.y;
        let z = off * joint.z;
        let square = max(max(corners(centre, x + y + z), corners(centre, x + y - z)), max(corners(centre, x - y + z), corners(centre, x - y - z)));
        let gain = select(abs(place.w), size_of(played), joint.stretched != 0u);
        worst = max(worst, sqrt(square) + dot(morphs(joint, span, moment, share), vec2(size_of(off), gain)) + timings[moment].slack);
    }
    // Floats that are not negative sort as integers.
    atomicMax(&errors[id.y], bitcast<u32>(worst));
}
