// The parameters of a simulation, its random numbers, and where particles appear.
// Go twin: verify/particle_start.go.
{{template "shared/noise.wgsl" .}}

// Mirrors particles.flowRecord.
struct Flow {
    seed: u32,
    stride: f32,
    drift: f32,
    frequency: f32,
    inlet_radius: f32,
    slope: f32, // radius gained over a unit of length
    length: f32,
    spacing: f32,
    columns: u32, // of the grid, and 0 without one
    rows: u32,
    period: u32, // steps in a loop, and 0 without one
    substeps: u32,
    lowest_below: f32, // these two split 0..1 for start_position
    middle_below: f32,
    inlet_depth: f32, // over which rebirths are spread
}

@group(0) @binding(2) var<uniform> flow: Flow;

// Stands for the step in draws that a particle makes once.
const AT_START: u32 = 0xffffffffu;

// The draws that a particle can make in a step.
const ANGLE: u32 = 0u;
const RADIUS: u32 = 1u;
const PHASE: u32 = 2u;
const RANK: u32 = 3u;
const DEPTHS: u32 = 4u; // and the next two

fn random_bits(n: u32, when: u32, draw: u32) -> u32 {
    return scramble(scramble(scramble(scramble(flow.seed) + n) + when) + draw);
}

// From 0 up to 1, in 24 bits so that it is exact.
fn random(n: u32, when: u32, draw: u32) -> f32 {
    return f32(random_bits(n, when, draw) >> 8u) * (1.0 / 16777216.0);
}

// WGSL lets sin and cos be off by 2⁻¹¹. Their series are good to float32 for a
// quarter of the angle, and two squarings as a complex number restore it.
fn random_direction(n: u32, when: u32) -> vec2<f32> {
    let a = (random(n, when, ANGLE) - 0.5) * 1.5707963268;
    let s = a * a;
    let cosine = 1.0 + s * (-0.5 + s * (1.0 / 24.0 + s * (-1.0 / 720.0 + s * (1.0 / 40320.0))));
    let sine = a * (1.0 + s * (-1.0 / 6.0 + s * (1.0 / 120.0 + s * (-1.0 / 5040.0 + s * (1.0 / 362880.0)))));
    return squared(squared(vec2(cosine, sine)));
}

fn squared(z: vec2<f32>) -> vec2<f32> {
    return vec2(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y);
}

fn radius_at(x: f32) -> f32 {
    return flow.inlet_radius + flow.slope * x;
}

// A point spread evenly over the cone's cross-section at x.
fn in_disc(x: f32, n: u32, when: u32) -> vec3<f32> {
    return vec3(x, radius_at(x) * sqrt(random(n, when, RADIUS)) * random_direction(n, when));
}

fn start_position(n: u32) -> vec3<f32> {
    if flow.columns != 0u {
        let cell = vec2<f32>(vec2(n / flow.columns, n % flow.columns));
        return vec3(0.0, (cell - 0.5 * vec2<f32>(vec2(flow.rows, flow.columns) - 1u)) * flow.spacing);
    }
    // The area at a share t of the length is r₀²(1-t)² + 2r₀r₁t(1-t) + r₁²t².
    // Those terms are the densities of the lowest, middle and highest of three
    // even draws, so picking one of them fills the volume evenly without a cube root.
    let a = random(n, AT_START, DEPTHS);
    let b = random(n, AT_START, DEPTHS + 1u);
    let c = random(n, AT_START, DEPTHS + 2u);
    let rank = random(n, AT_START, RANK);
    var share = max(max(a, b), c);
    if rank < flow.lowest_below {
        share = min(min(a, b), c);
    } else if rank < flow.middle_below {
        share = max(min(a, b), min(max(a, b), c));
    }
    return in_disc(share * flow.length, n, AT_START);
}
