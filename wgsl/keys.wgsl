// Samples the keys. One invocation computes, for one frame, either a node's
// local matrix or one morph weight.
// Go twin: bake/internal/pose/keys.go.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}

// Mirrors pose.nodeRecord: a fixed matrix, or translation, rotation and scale
// in its three rows.
struct Node {
    rest: Affine,
    is_matrix: u32,
}

// Mirrors pose.weightRecord.
struct Weight {
    node: u32,
    component: u32,
    rest: f32,
}

// Mirrors pose.channelRecord. A clip's channels are sorted by property.
struct Channel {
    property: u32, // 4 * node + path
    interpolation: u32,
    count: u32,
    width: u32,
    times: u32, // offsets into keys
    values: u32,
}

@group(0) @binding(1) var<storage, read> frames: array<Frame>;
@group(0) @binding(2) var<storage, read> nodes: array<Node>;
@group(0) @binding(3) var<storage, read> weights: array<Weight>;
@group(0) @binding(4) var<storage, read> channels: array<Channel>;
@group(0) @binding(5) var<storage, read> keys: array<f32>;
@group(0) @binding(6) var<storage, read_write> locals: array<Affine>;
@group(0) @binding(7) var<storage, read_write> morph_weights: array<f32>;

const TRANSLATION: u32 = 0u;
const ROTATION: u32 = 1u;
const SCALE: u32 = 2u;
const WEIGHTS: u32 = 3u;
const STEP: u32 = 0u;
const CUBIC_SPLINE: u32 = 2u;
// Keys this close to half a turn apart are a tie that float32 cannot call. The
// host has settled those (pose.tieMargin).
const TIE_MARGIN: f32 = 1e-6;

// Returns the first channel whose property is not below the given one.
fn find_channel(frame: Frame, property: u32) -> u32 {
    var low = frame.first_channel;
    var high = frame.end_channel;
    while low < high {
        let middle = (low + high) >> 1u;
        if channels[middle].property < property { low = middle + 1u; } else { high = middle; }
    }
    return low;
}

// Counts the keys at or before a time.
fn keys_until(channel: Channel, time: f32) -> u32 {
    var low = 0u;
    var high = channel.count;
    while low < high {
        let middle = (low + high) >> 1u;
        if keys[channel.times + middle] <= time { low = middle + 1u; } else { high = middle; }
    }
    return low;
}

// Reads four numbers whatever the width; the host pads the end of keys.
fn load(channel: Channel, run: u32, component: u32) -> vec4<f32> {
    let at = channel.values + run * channel.width + component;
    return vec4(keys[at], keys[at + 1u], keys[at + 2u], keys[at + 3u]);
}

// sin(t * angle) / sin(angle), for t = (t.x, t.y), as a power series in
// cos(angle) - 1. WGSL allows sin an error of 2^-11, half a millimetre a metre.
// Each term is under half the one before, so 24 exhaust float32.
fn slerp_weights(t: vec2<f32>, cosine: f32) -> vec2<f32> {
    var sum = vec2(1.0);
    for (var i = 24.0; i > 0.5; i -= 1.0) {
        sum = 1.0 + sum * (t * t - i * i) * ((cosine - 1.0) / (i * (2.0 * i + 1.0)));
    }
    return t * sum;
}

fn slerp(a: vec4<f32>, b: vec4<f32>, t: f32) -> vec4<f32> {
    let cosine = dot(a, b);
    let side = select(1.0, -1.0, cosine < -TIE_MARGIN);
    let w = slerp_weights(vec2(1.0 - t, t), min(side * cosine, 1.0));
    return w.x * a + side * w.y * b;
}

fn hermite(channel: Channel, key: u32, component: u32, t: f32, span: f32) -> vec4<f32> {
    let s = 1.0 - t;
    let start = load(channel, 3u * key + 1u, component);
    let leaving = load(channel, 3u * key + 2u, component);
    let arriving = load(channel, 3u * key + 3u, component);
    let end = load(channel, 3u * key + 4u, component);
    return start + (end - start) * (t * t * (3.0 - 2.0 * t)) + (leaving * s - arriving * t) * (s * t * span);
}

fn sample_property(frame: Frame, node: u32, path: u32, component: u32, rest: vec4<f32>) -> vec4<f32> {
    let index = find_channel(frame, 4u * node + path);
    if index == frame.end_channel {
        return rest;
    }
    let channel = channels[index];
    if channel.property != 4u * node + path {
        return rest;
    }
    let cubic = channel.interpolation == CUBIC_SPLINE;
    let next = keys_until(channel, select(frame.time, frame.step_time, channel.interpolation == STEP));
    let key = max(next, 1u) - 1u;
    let value = load(channel, select(key, 3u * key + 1u, cubic), component);
    if channel.interpolation == STEP || next == 0u || next == channel.count {
        return value;
    }
    let start = keys[channel.times + key];
    let span = keys[channel.times + next] - start;
    // The max stops a compiler from adding the two parts of the time first.
    let t = min((max(frame.time - start, 0.0) + frame.time_rest) / span, 1.0);
    if cubic {
        return hermite(channel, key, component, t, span);
    }
    let following = load(channel, next, component);
    if path == ROTATION {
        return slerp(value, following, t);
    }
    return value + (following - value) * t;
}

// Dividing by the squared length normalises the quaternion on the way.
fn from_trs(translation: vec3<f32>, q: vec4<f32>, scale: vec3<f32>) -> Affine {
    let v = q.xyz * (2.0 / max(dot(q, q), 1e-30));
    let square = v * q.xyz;
    let mixed = v * q.yzx; // xy, yz, zx
    let turn = v * q.w;
    return Affine(
        vec4(vec3(1.0 - square.y - square.z, mixed.x - turn.z, mixed.z + turn.y) * scale, translation.x),
        vec4(vec3(mixed.x + turn.z, 1.0 - square.x - square.z, mixed.y - turn.x) * scale, translation.y),
        vec4(vec3(mixed.z - turn.y, mixed.y + turn.x, 1.0 - square.x - square.y) * scale, translation.z),
    );
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let item = long_x(id, groups);
    if item >= counts.nodes + counts.weights || id.y >= counts.frames {
        return;
    }
    let frame = frames[id.y];
    let is_node = item < counts.nodes;
    var weight = Weight(item, 0u, 0.0);
    var node = nodes[select(0u, item, is_node)];
    if !is_node {
        weight = weights[item - counts.nodes];
        node.rest.x = vec4(weight.rest);
    }
    // One call in a loop keeps the compiler from inlining the sampler four times.
    var values = array(node.rest.x, node.rest.y, node.rest.z);
    for (var i = 0u; i < select(1u, 3u, is_node); i++) {
        values[i] = sample_property(frame, weight.node, select(WEIGHTS, i, is_node), weight.component, values[i]);
    }
    if !is_node {
        morph_weights[id.y * counts.weights + item - counts.nodes] = values[0].x;
    } else if node.is_matrix != 0u {
        locals[id.y * counts.nodes + item] = node.rest;
    } else {
        locals[id.y * counts.nodes + item] = from_trs(values[TRANSLATION].xyz, values[ROTATION], values[SCALE].xyz);
    }
}
