// Packs the palette. One invocation stores the three rows of one entry in one frame.
// Go twin: bake/internal/bone/bone.go.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}
{{template "shared/pack.wgsl" .}}

@group(0) @binding(1) var<storage, read> palette: array<Affine>;
@group(0) @binding(10) var<uniform> packing: Packing;
@group(0) @binding(11) var bone_texture: texture_storage_2d<{{.BoneFormat}}, write>;

fn row_bits(linear: vec3<f32>, translation: f32) -> vec4<u32> {
{{- if eq .Bone "f16"}}
    return half_bits(vec4(linear, clamp(translation, -1.0, 1.0)));
{{- else if eq .Bone "f32"}}
    return bitcast<vec4<u32>>(vec4(linear, translation));
{{- else}}{{.NoSuchEncoding}}
{{- end}}
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let entry = long_x(id, groups);
    if entry >= counts.entries || id.y >= counts.frames {
        return;
    }
    let m = palette[id.y * counts.entries + entry];
    let translation = to_range(vec3(m.x.w, m.y.w, m.z.w), packing);
    let x = 3u * (entry % counts.width);
    let y = id.y * counts.rows_per_frame + entry / counts.width;
    textureStore(bone_texture, vec2(x, y), row_bits(m.x.xyz, translation.x));
    textureStore(bone_texture, vec2(x + 1u, y), row_bits(m.y.xyz, translation.y));
    textureStore(bone_texture, vec2(x + 2u, y), row_bits(m.z.xyz, translation.z));
}
