// Writes memory and reads none. One invocation stores one vector of a buffer,
// which gives the benchmark its ceiling, or wipes one texel of a texture.
// Go twin: cli/internal/bench/fill.go.
{{if .Format -}}
@group(0) @binding(0) var texels: texture_storage_2d<{{.Format}}, write>;
{{- else -}}
@group(0) @binding(0) var<storage, read_write> vectors: array<vec4<u32>>;
{{- end}}

@compute @workgroup_size({{.Shape.X}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
{{- if .Format}}
    if id.x < textureDimensions(texels).x {
        textureStore(texels, id.xy, vec4(0u));
    }
{{- else}}
    // The host dispatches exactly one invocation a vector. Multiplying by 2^32
    // over the golden ratio leaves nothing for memory compression to save.
    let index = id.y * groups.x * {{.Shape.X}}u + id.x;
    vectors[index] = (4u * index + vec4(1u, 2u, 3u, 4u)) * 0x9e3779b9u;
{{- end}}
}
