// Packs the particles as one frame of a tile. One invocation stores one.
// Go twin: bake/internal/particles/particle_pack.go.
{{template "shared/particle_state.wgsl" .}}
{{template "shared/store_position.wgsl" .}}

// Mirrors particles.particleFrameRecord.
struct ParticleFrame {
    width: u32,
    first_row: u32, // in the tile
    age_per_step: f32, // as a share of the manifest's maxAge
}

@group(0) @binding(2) var<uniform> frame: ParticleFrame;
@group(0) @binding(12) var age_texture: texture_storage_2d<{{.AgeFormat}}, write>;

@compute @workgroup_size({{.Shape.X}})
fn main(id: Invocation) {
    let i = index_in_chunk(id);
    if i >= chunk.count {
        return;
    }
    let particle = particles[i];
    let n = chunk.first + i;
    let cell = vec2(n % frame.width, frame.first_row + n / frame.width);
    store_position(cell, particle.position);
    let age = unorm_bits(vec3(f32(particle.life & ~JUMPED) * frame.age_per_step), 255.0).x;
    textureStore(age_texture, cell, vec4(age, select(0u, 255u, particle.life >= JUMPED), 0u, 255u));
}
