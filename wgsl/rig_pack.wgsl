// Packs the samples that a rig keeps. One invocation stores one element of one frame.
// Go twin: bake/internal/rig/rig_pack.go.
{{template "shared/rig.wgsl" .}}

@group(0) @binding(2) var<storage, read> samples: array<vec4<f32>>;
@group(0) @binding(3) var<storage, read> sources: array<u32>; // each element's first texel in a sample
@group(0) @binding(7) var<storage, read> grids: array<RigGrid>;
@group(0) @binding(11) var rig_texture: texture_storage_2d<{{.RigFormat}}, write>;

fn texel_bits(frame: u32, texel: u32) -> vec4<u32> {
    let v = samples[frame * sizes.texels + texel];
    let levels = level(v, grids[texel]);
{{- if eq .Rig "unorm16"}}
    return vec4<u32>(levels);
{{- else if eq .Rig "f32"}}
    return bitcast<vec4<u32>>(v);
{{- else}}{{.NoSuchEncoding}}
{{- end}}
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= sizes.elements || id.y >= sizes.count {
        return;
    }
    let x = 2u * (id.x % sizes.width);
    let y = id.y * sizes.rows_per_frame + id.x / sizes.width;
    textureStore(rig_texture, vec2(x, y), texel_bits(id.y, sources[id.x]));
    textureStore(rig_texture, vec2(x + 1u, y), texel_bits(id.y, sources[id.x] + 1u));
}
