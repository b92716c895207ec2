// Stores a position in the bake's encoding. A cell is (element column, tile row).
// Go twin: bake/internal/lanes/encode.go, and bake/internal/pack/pack.go for particles.
{{template "shared/pack.wgsl" .}}

@group(0) @binding(10) var<uniform> packing: Packing;
@group(0) @binding(11) var position_texture: texture_storage_2d<{{.PositionFormat}}, write>;

fn store_position(cell: vec2<u32>, position: vec3<f32>) {
    let v = to_range(position, packing);
{{- if eq .Position "f16"}}
    textureStore(position_texture, cell, signed_half_bits(v));
{{- else if eq .Position "f32"}}
    textureStore(position_texture, cell, bitcast<vec4<u32>>(vec4(v, 1.0)));
{{- else if eq .Position "unorm16"}}
    textureStore(position_texture, cell, vec4(unorm_bits(v, 65535.0), 65535u));
{{- else if eq .Position "unorm8"}}
    textureStore(position_texture, cell, vec4(unorm_bits(v, 255.0), 255u));
{{- else if eq .Position "split16"}}
    let bits = unorm_bits(v, 65535.0);
    textureStore(position_texture, vec2(2u * cell.x, cell.y), vec4(bits >> vec3(8u), 255u));
    textureStore(position_texture, vec2(2u * cell.x + 1u, cell.y), vec4(bits & vec3(0xffu), 255u));
{{- else if eq .Position "f32bytes"}}
    textureStore(position_texture, vec2(3u * cell.x, cell.y), bytes_of(v.x));
    textureStore(position_texture, vec2(3u * cell.x + 1u, cell.y), bytes_of(v.y));
    textureStore(position_texture, vec2(3u * cell.x + 2u, cell.y), bytes_of(v.z));
{{- else}}{{.NoSuchEncoding}}
{{- end}}
}
