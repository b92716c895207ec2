// Looks over the palette for the range of its translations, and for entries that
// mirror, flatten or scale to extremes. One invocation reads one entry of one frame.
// Go twin: bake/internal/pose/palette_range.go.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}
{{template "shared/extent.wgsl" .}}

@group(0) @binding(1) var<storage, read> palette: array<Affine>;

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) groups: vec3<u32>) {
    let entry = long_x(id, groups);
    if entry >= counts.entries || id.y >= counts.frames {
        return;
    }
    let m = palette[id.y * counts.entries + entry];
    let translation = vec3(m.x.w, m.y.w, m.z.w);
    widen(0u, translation, translation);

    // After the box comes a word for "some matrix needs care", then for each entry
    // one for "seen upright" and one for "seen mirrored".
    let side = handedness(levelled(m));
    let size = largest_entry(m);
    if side == 0.0 || size < 1e-4 || size > 1e4 {
        raise(6u, 1u);
    }
    if side != 0.0 {
        raise(7u + 2u * entry + u32(side < 0.0), 1u);
    }
}
