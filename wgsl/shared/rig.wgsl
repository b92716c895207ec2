// A sample is a rig at one moment: four texels for each joint, as a joint and its
// stretch are stored, and then the morph weights.

// Mirrors rig.sizesRecord.
struct RigSizes {
    joints: u32,
    texels: u32, // of a sample
    count: u32, // of spans, or of frames
    exact: u32, // 1 if numbers are stored as floats
    limit: f32, // an error past which measuring may stop
    elements: u32,
    width: u32,
    rows_per_frame: u32,
}

// Mirrors rig.gridRecord: the values that one texel can take in 16 bits.
struct RigGrid {
    bias: vec4<f32>,
    step: vec4<f32>,
    inverse_step: vec4<f32>, // 0 for a number that never changes
}

@group(0) @binding(1) var<uniform> sizes: RigSizes;

fn level(v: vec4<f32>, grid: RigGrid) -> vec4<f32> {
    return clamp(floor((v - grid.bias) * grid.inverse_step + 0.5), vec4(0.0), vec4(65535.0));
}

// Dividing by the squared length normalises the quaternion on the way.
fn rotation_of(q: vec4<f32>) -> mat3x3<f32> {
    let v = q.xyz * (2.0 / max(dot(q, q), 1e-30));
    let square = v * q.xyz;
    let mixed = v * q.yzx;
    let turn = v * q.w;
    return mat3x3(
        vec3(1.0 - square.y - square.z, mixed.x + turn.z, mixed.z - turn.y),
        vec3(mixed.x - turn.z, 1.0 - square.x - square.z, mixed.y + turn.x),
        vec3(mixed.z + turn.y, mixed.y - turn.x, 1.0 - square.x - square.y),
    );
}
