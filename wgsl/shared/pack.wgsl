// Turns values into the bits of their texels. The bits go to uint textures,
// because drivers disagree on how a store to a float texture rounds.
// Go twin: bake/internal/lanes/encode.go.

// Mirrors pack.Record.
struct Packing {
    bias: vec3<f32>,
    inverse_scale: vec3<f32>, // 0 on an axis that never moves
    scale: vec3<f32>,
}

fn to_range(v: vec3<f32>, packing: Packing) -> vec3<f32> {
    return fma(v, packing.inverse_scale, -packing.bias * packing.inverse_scale);
}

fn half_bits(v: vec4<f32>) -> vec4<u32> {
    let xy = pack2x16float(v.xy);
    let zw = pack2x16float(v.zw);
    return vec4(xy & 0xffffu, xy >> 16u, zw & 0xffffu, zw >> 16u);
}

// Clamped, because the pass that found the range may have rounded differently.
fn signed_half_bits(v: vec3<f32>) -> vec4<u32> {
    return half_bits(vec4(clamp(v, vec3(-1.0), vec3(1.0)), 1.0));
}

fn unorm_bits(v: vec3<f32>, top: f32) -> vec3<u32> {
    return vec3<u32>(saturate(v) * top + 0.5);
}

// For components of a unit vector, which need no clamp to stay in 0..255.
fn signed_bytes(v: vec3<f32>) -> vec3<u32> {
    return vec3<u32>(fma(v, vec3(127.5), vec3(128.0)));
}

fn bytes_of(v: f32) -> vec4<u32> {
    return (vec4(bitcast<u32>(v)) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu);
}

fn direction_f16(v: vec3<f32>, spare: u32) -> vec4<u32> {
    return half_bits(vec4(v, 1.0));
}

fn direction_xyz8(v: vec3<f32>, spare: u32) -> vec4<u32> {
    return vec4(signed_bytes(v), 255u);
}

fn direction_oct8(v: vec3<f32>, spare: u32) -> vec4<u32> {
    let p = v.xy / (abs(v.x) + abs(v.y) + abs(v.z));
    let folded = (1.0 - abs(p.yx)) * select(vec2(-1.0), vec2(1.0), p >= vec2(0.0));
    return vec4(signed_bytes(vec3(select(p, folded, v.z < 0.0), 0.0)).xy, spare, 255u);
}

fn direction_xy8(v: vec3<f32>, spare: u32) -> vec4<u32> {
    return vec4(signed_bytes(v).xy, select(0u, 255u, v.z >= 0.0), spare);
}

fn direction_ag8(v: vec3<f32>, spare: u32) -> vec4<u32> {
    let xy = direction_xy8(v, spare);
    return vec4(255u, xy.y, xy.z, xy.x);
}
