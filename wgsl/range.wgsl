// Finds the range of the stored values (box 0) and each clip's bounds (the
// boxes after it). One invocation follows one vertex through a run of frames,
// all of one clip.
// Go twin: bake/internal/pose/range.go.
{{template "shared/deform.wgsl" .}}
{{template "shared/extent.wgsl" .}}

// Mirrors pose.runRecord.
struct Run {
    first: u32,
    end: u32,
    clip: u32,
}

@group(0) @binding(7) var<storage, read> runs: array<Run>;

@compute @workgroup_size({{.Shape.X}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= chunk.count {
        return;
    }
    let v = vertices[id.x];
    let run = runs[id.y];
    var low = vec3(HUGE);
    var high = vec3(-HUGE);
    for (var frame = run.first; frame < run.end; frame++) {
        let position = posed_position(v, frame);
        low = min(low, position);
        high = max(high, position);
    }
    widen(0u, low - v.rest, high - v.rest);
    widen(1u + run.clip, low, high);
}
