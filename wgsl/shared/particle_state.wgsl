// The particles of one chunk: as many as fit one binding.

// Mirrors verify.Particle.
struct Particle {
    position: vec3<f32>,
    life: u32, // steps since birth, and JUMPED
}

// Set from a rebirth or a scatter until the next frame begins.
const JUMPED: u32 = 0x80000000u;

// Mirrors particles.particleChunkRecord.
struct ParticleChunk {
    first: u32,
    count: u32,
}

@group(0) @binding(0) var<uniform> chunk: ParticleChunk;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

struct Invocation {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
    @builtin(local_invocation_index) thread: u32,
}

// Counts past the limit on workgroups continue in z.
fn index_in_chunk(id: Invocation) -> u32 {
    return (id.group.x + id.group.z * id.groups.x) * {{.Shape.Threads}}u + id.thread;
}
