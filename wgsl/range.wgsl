// Finds the range of the stored values (box 0) and each clip's bounds (the
// boxes after it). One invocation follows one vertex through those frames of a
// run that cull.wgsl marked, all of one clip.
// Go twin: bake/internal/pose/range.go.
{{template "shared/deform.wgsl" .}}
{{template "shared/extent.wgsl" .}}

// Mirrors pose.runRecord.
struct Run {
    word: u32, // which 32 frames
    frames: u32, // a bit for each
    clip: u32,
}

@group(0) @binding(7) var<storage, read> runs: array<Run>;
@group(0) @binding(9) var<storage, read> marks: array<u32>;

// A workgroup is a cluster.
@compute @workgroup_size({{.Shape.X}})
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(workgroup_id) cluster: vec3<u32>, @builtin(num_workgroups) clusters: vec3<u32>) {
    let run = runs[id.y];
    var left = run.frames & marks[run.word * clusters.x + cluster.x];
    if id.x >= chunk.count || left == 0u {
        return;
    }
    let v = vertex_at(id.x);
    var low = vec3(HUGE);
    var high = vec3(-HUGE);
    loop {
        let position = posed_position(v, 32u * run.word + firstTrailingBit(left));
        low = min(low, position);
        high = max(high, position);
        left &= left - 1u;
        if left == 0u {
            break;
        }
    }
    widen(0u, low - v.rest, high - v.rest);
    widen(1u + run.clip, low, high);
}
