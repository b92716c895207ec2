// A transform as the three rows of its 3x4 matrix; w is the translation.
struct Affine {
    x: vec4<f32>,
    y: vec4<f32>,
    z: vec4<f32>,
}

fn compose_row(row: vec4<f32>, inner: Affine) -> vec4<f32> {
    return row.x * inner.x + row.y * inner.y + row.z * inner.z + vec4(0.0, 0.0, 0.0, row.w);
}

// Applies inner first.
fn compose(outer: Affine, inner: Affine) -> Affine {
    return Affine(compose_row(outer.x, inner), compose_row(outer.y, inner), compose_row(outer.z, inner));
}

// The products below spell out fma, which folds each addend into its product's
// instructions: the skin kernel is bound by their count.

fn dot_plus(a: vec3<f32>, b: vec3<f32>, c: f32) -> f32 {
    return fma(a.x, b.x, fma(a.y, b.y, fma(a.z, b.z, c)));
}

fn fused_cross(a: vec3<f32>, b: vec3<f32>) -> vec3<f32> {
    return fma(a.yzx, b.zxy, -a.zxy * b.yzx);
}

fn transform_vector(m: Affine, v: vec3<f32>, plus: vec3<f32>) -> vec3<f32> {
    return vec3(dot_plus(m.x.xyz, v, plus.x), dot_plus(m.y.xyz, v, plus.y), dot_plus(m.z.xyz, v, plus.z));
}

fn transform_point(m: Affine, p: vec3<f32>) -> vec3<f32> {
    return transform_vector(m, p, vec3(m.x.w, m.y.w, m.z.w));
}

fn affine_determinant(m: Affine) -> f32 {
    return dot_plus(fused_cross(m.x.xyz, m.y.xyz), m.z.xyz, 0.0);
}

fn largest_entry(m: Affine) -> f32 {
    let v = max(abs(m.x.xyz), max(abs(m.y.xyz), abs(m.z.xyz)));
    return max(v.x, max(v.y, v.z));
}

// Scales the largest entry to 1, so that products of entries stay within float32.
fn levelled(m: Affine) -> Affine {
    let factor = 1.0 / max(largest_entry(m), 1e-32);
    return Affine(m.x * factor, m.y * factor, m.z * factor);
}

// Returns 1 for an upright levelled matrix and -1 for a mirroring one. It is 0
// for one so flat (pose.flatness) that its determinant's sign is rounding noise.
fn handedness(m: Affine) -> f32 {
    let yz = cross(m.y.xyz, m.z.xyz);
    let zx = cross(m.z.xyz, m.x.xyz);
    let xy = cross(m.x.xyz, m.y.xyz);
    let volume = affine_determinant(m);
    return select(0.0, sign(volume), abs(volume) > 1e-4 * sqrt(dot(yz, yz) + dot(zx, zx) + dot(xy, xy)));
}

// The cofactor matrix times n: the inverse transpose times the determinant. It
// needs no division, so a zero scale gives no NaN.
fn transform_cofactor(m: Affine, n: vec3<f32>, plus: vec3<f32>) -> vec3<f32> {
    let zn = fused_cross(m.z.xyz, n);
    return vec3(dot_plus(m.y.xyz, zn, plus.x), dot_plus(-m.x.xyz, zn, plus.y), dot_plus(fused_cross(m.x.xyz, m.y.xyz), n, plus.z));
}
