// Packs the frames of a cache, which the host has read. One invocation takes one vertex of one frame.
// Go twin: bake/internal/cache/cache_pack.go.
{{template "shared/store_position.wgsl" .}}

// Mirrors cache.sizesRecord.
struct CacheSizes {
    vertices: u32,
    frames: u32,
    width: u32,
    rows_per_frame: u32,
}

@group(0) @binding(0) var<uniform> sizes: CacheSizes;
// These have three numbers for each vertex: at rest, and in each frame.
@group(0) @binding(1) var<storage, read> rest: array<f32>;
@group(0) @binding(2) var<storage, read> positions: array<f32>;
{{- if .Normal}}
@group(0) @binding(3) var<storage, read> normals: array<f32>;
@group(0) @binding(12) var normal_texture: texture_storage_2d<{{.NormalFormat}}, write>;
{{- end}}
{{- if .Spare}}
@group(0) @binding(4) var<storage, read> spares: array<f32>;
{{- end}}

@compute @workgroup_size({{.Shape.X}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let vertex = id.x + id.z * groups.x * {{.Shape.X}}u;
    if vertex >= sizes.vertices || id.y >= sizes.frames {
        return;
    }
    let own = 3u * vertex;
    let at = own + 3u * id.y * sizes.vertices;
    let cell = vec2(vertex % sizes.width, id.y * sizes.rows_per_frame + vertex / sizes.width);
    store_position(cell, vec3(positions[at], positions[at + 1u], positions[at + 2u]) - vec3(rest[own], rest[own + 1u], rest[own + 2u]));
{{- if .Normal}}
    // Opposite normals may add up to nothing, which then points up.
    let normal = vec3(normals[at], normals[at + 1u] + 1e-18, normals[at + 2u]);
    let spare = {{if .Spare}}unorm_bits(vec3(spares[vertex]), 255.0).x{{else}}{{.UnusedSpare}}u{{end}};
    textureStore(normal_texture, cell, direction_{{.Normal}}(normal * inverseSqrt(dot(normal, normal)), spare));
{{- end}}
}
