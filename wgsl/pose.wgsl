// Builds the matrix palette. One invocation takes one entry of one frame from
// its inverse bind matrix up the hierarchy to world space. With Anchors it
// takes a node there instead, and replaces its local matrix; see pose.anchorGap.
// Go twin: bake/internal/pose/pose.go, which walks down instead.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}

// Mirrors pose.entryRecord.
struct Entry {
    inverse_bind: Affine,
    node: u32, // where the walk starts
    anchor: u32,
}

@group(0) @binding(1) var<storage, read> entries: array<Entry>;
@group(0) @binding(2) var<storage, read> parents: array<u32>;
@group(0) @binding(3) var<storage, {{if index . "Anchors"}}read_write{{else}}read{{end}}> locals: array<Affine>;
{{- if not (index . "Anchors")}}
@group(0) @binding(4) var<storage, read_write> palette: array<Affine>;
{{- end}}
{{- if index . "RecordTextures"}}
@group(0) @binding(5) var palette_texture: texture_storage_2d<rgba32float, write>;
{{template "shared/record_texture.wgsl" .}}
{{- end}}

const NO_PARENT: u32 = 0xffffffffu;

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let entry = long_x(id, groups);
    let frame = id.y;
{{- if index . "Anchors"}}
    // The buffer may end in zeros, and a root is no anchor.
    if entry >= arrayLength(&entries) || entries[entry].anchor == 0u || frame >= counts.frames {
        return;
    }
    let anchor = frame * counts.nodes + entries[entry].anchor;
    var world = locals[anchor];
{{- else}}
    if entry >= counts.entries || frame >= counts.frames {
        return;
    }
    var world = entries[entry].inverse_bind;
{{- end}}
    // Parents come before their children, and a root's is the largest u32. Mesa's
    // idle lanes read every parent as 0, and this test ends their walk too.
    var child = NO_PARENT;
    for (var node = entries[entry].node; node < child; node = parents[node]) {
        world = compose(locals[frame * counts.nodes + node], world);
        child = node;
    }
{{- if index . "Anchors"}}
    locals[anchor] = world;
{{- else}}
    palette[frame * counts.entries + entry] = world;
{{- end}}
{{- if index . "RecordTextures"}}
    let texel = record_texel(frame * counts.entries + entry, 3u);
    textureStore(palette_texture, texel, world.x);
    textureStore(palette_texture, texel + vec2(1u, 0u), world.y);
    textureStore(palette_texture, texel + vec2(2u, 0u), world.z);
{{- end}}
}
