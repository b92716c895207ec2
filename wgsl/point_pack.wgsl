// Packs one frame of a cache's points, to which the host has given slots. One invocation stores one slot.
// Go twin: bake/internal/points/point_pack.go.
{{template "shared/store_position.wgsl" .}}

// Mirrors points.frameRecord.
struct PointFrame {
    slots: u32,
    width: u32,
    first_row: u32, // in the tile
    // The inverses of the manifest's maxAge and maxWidth.
    per_second: f32,
    per_width: f32,
}

// Mirrors points.slotRecord.
struct Slot {
    x: f32,
    y: f32,
    z: f32,
    age: f32,
    width: f32,
    color: u32,
    flags: u32, // 1 if it jumped, and 2 if it is empty
}

@group(0) @binding(0) var<uniform> frame: PointFrame;
@group(0) @binding(1) var<storage, read> slots: array<Slot>;
@group(0) @binding(12) var age_texture: texture_storage_2d<{{.AgeFormat}}, write>;
{{- if .Size}}
@group(0) @binding(13) var size_texture: texture_storage_2d<{{.SizeFormat}}, write>;
{{- end}}
{{- if .Color}}
@group(0) @binding(14) var color_texture: texture_storage_2d<{{.ColorFormat}}, write>;
{{- end}}

@compute @workgroup_size({{.Shape.X}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let n = id.x + id.z * groups.x * {{.Shape.X}}u;
    if n >= frame.slots {
        return;
    }
    let slot = slots[n];
    let cell = vec2(n % frame.width, frame.first_row + n / frame.width);
    store_position(cell, vec3(slot.x, slot.y, slot.z));
    let age = unorm_bits(vec3(slot.age * frame.per_second), 255.0).x;
    // An empty slot has the greatest age, at which a simulation's shader shows nothing.
    let vacant = (slot.flags >> 1u) * 255u;
    textureStore(age_texture, cell, vec4(max(age, vacant), (slot.flags & 1u) * 255u, vacant, 255u));
{{- if .Size}}
    let width = unorm_bits(vec3(slot.width * frame.per_width), 65535.0).x;
    textureStore(size_texture, cell, vec4(width >> 8u, width & 0xffu, 0u, 255u));
{{- end}}
{{- if .Color}}
    textureStore(color_texture, cell, (vec4(slot.color) >> vec4(0u, 8u, 16u, 24u)) & vec4(0xffu));
{{- end}}
}
