// Widens box 0 to hold the particles. One invocation takes a run of them.
// Go twin: bake/internal/particles/particle_range.go.
{{template "shared/particle_state.wgsl" .}}
{{template "shared/extent.wgsl" .}}

@compute @workgroup_size({{.Shape.X}})
fn main(id: Invocation) {
    let first = index_in_chunk(id) * {{.Run}}u;
    if first >= chunk.count {
        return;
    }
    var low = vec3(HUGE);
    var high = vec3(-HUGE);
    for (var i = first; i < min(first + {{.Run}}u, chunk.count); i++) {
        low = min(low, particles[i].position);
        high = max(high, particles[i].position);
    }
    widen(0u, low, high);
}
