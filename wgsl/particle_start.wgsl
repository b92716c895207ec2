// Puts the particles where they start. One invocation places one.
// Go twin: verify/particle_start.go.
{{template "shared/particle_state.wgsl" .}}
{{template "shared/particle_birth.wgsl" .}}

@compute @workgroup_size({{.Shape.X}})
fn main(id: Invocation) {
    let i = index_in_chunk(id);
    if i >= chunk.count {
        return;
    }
    particles[i] = Particle(start_position(chunk.first + i), 0u);
}
