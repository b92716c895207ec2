// One step of the simulation. One invocation moves one particle.
// Go twin: verify/particles.go.
{{template "shared/particle_state.wgsl" .}}
{{template "shared/particle_birth.wgsl" .}}

struct Tick {
    when: u32, // the step, counted from the start of the period in a loop
    substep: u32,
}

// Two buffers swap these roles, so that one submission can hold many steps.
@group(0) @binding(3) var<uniform> tick: Tick;
@group(0) @binding(4) var<storage, read_write> next_tick: Tick;

// Keeps inverseSqrt finite where the curl vanishes.
const LEAST_SQUARE: f32 = 1e-30;

fn reborn(n: u32) -> Particle {
{{- if .Cone}}
    return Particle(in_disc(flow.inlet_depth * random(n, tick.when, DEPTHS), n, tick.when), JUMPED);
{{- else}}
    return Particle(start_position(n), JUMPED);
{{- end}}
}

fn stepped(n: u32, particle: Particle) -> Particle {
    // Each particle forgets its past once a period, so the next period repeats it.
    if flow.period != 0u && random_bits(n, AT_START, PHASE) % flow.period == tick.when {
        return reborn(n);
    }
    let curl = curl_{{.Curl}}(particle.position * flow.frequency, flow.seed);
    let direction = curl * inverseSqrt(max(dot(curl, curl), LEAST_SQUARE));
    let p = particle.position + flow.stride * direction + vec3(flow.drift, 0.0, 0.0);
    let life = select(particle.life, particle.life & ~JUMPED, tick.substep == 0u) + 1u;
{{- if .Cone}}
    if p.x < 0.0 || p.x > flow.length {
        return reborn(n);
    }
    let radius = length(p.yz);
    let beyond = radius - radius_at(p.x);
    if beyond > 0.0 && radius > 0.0 {
        // The foot of the perpendicular on the wall, or the rim if that is nearer.
        let x = clamp(p.x + beyond * flow.slope / (1.0 + flow.slope * flow.slope), 0.0, flow.length);
{{- if .Scatter}}
        return Particle(vec3(x, radius_at(x) * random_direction(n, tick.when)), life | JUMPED);
{{- else}}
        return Particle(vec3(x, p.yz * (radius_at(x) / radius)), life);
{{- end}}
    }
{{- end}}
    return Particle(p, life);
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(id: Invocation) {
    let i = index_in_chunk(id);
    if i >= chunk.count {
        return;
    }
    particles[i] = stepped(chunk.first + i, particles[i]);
    if i == 0u {
        let when = tick.when + 1u;
        next_tick = Tick(select(when, 0u, when == flow.period), (tick.substep + 1u) % flow.substeps);
    }
}
