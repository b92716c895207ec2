// Marks the frames in which a cluster of vertices may widen the range (box 0) or its
// clip's bounds. One invocation tests the boxes of one cluster's joints in one frame.
// Go twin: bake/internal/pose/cull.go.
{{template "shared/affine.wgsl" .}}
{{template "shared/counts.wgsl" .}}
{{template "shared/extent.wgsl" .}}

// Mirrors pose.clusterRecord. One without boxes is always skinned.
struct Cluster {
    rest_low: vec3<f32>,
    first_box: u32,
    rest_high: vec3<f32>,
    end_box: u32,
    first_reach: u32,
    end_reach: u32,
}

// Holds the vertices that follow one entry. Mirrors pose.jointBoxRecord.
struct JointBox {
    centre: vec3<f32>,
    entry: u32,
    half: vec3<f32>,
}

// The most that one target moves a vertex. Mirrors pose.reachRecord.
struct Reach {
    reach: vec3<f32>,
    weight: u32,
}

@group(0) @binding(1) var<storage, read> frames: array<Frame>;
@group(0) @binding(2) var<storage, read> clusters: array<Cluster>;
@group(0) @binding(3) var<storage, read> boxes: array<JointBox>;
@group(0) @binding(4) var<storage, read> reaches: array<Reach>;
@group(0) @binding(5) var<storage, read> palette: array<Affine>;
@group(0) @binding(6) var<storage, read> morph_weights: array<f32>;
@group(0) @binding(7) var<uniform> chunk: Chunk;
// For each 32 frames and each cluster, a bit for each frame.
@group(0) @binding(9) var<storage, read_write> marks: array<atomic<u32>>;

const CLUSTER_SIZE: u32 = {{.ClusterSize}}u;
const SLACK: f32 = 0.0009765625; // pose.cullSlack

fn words_at(word: u32) -> vec3<u32> {
    return vec3(atomicLoad(&extents[word]), atomicLoad(&extents[word + 1u]), atomicLoad(&extents[word + 2u]));
}

fn holds(box: u32, low: vec3<f32>, high: vec3<f32>) -> bool {
    return all((~ordered(low) <= words_at(6u * box)) & (ordered(high) <= words_at(6u * box + 3u)));
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let frame = id.y;
    let cluster_count = (chunk.count + CLUSTER_SIZE - 1u) / CLUSTER_SIZE;
    if id.x >= cluster_count || frame >= counts.frames {
        return;
    }
    let cluster = clusters[id.x];
    var morphed = vec3(0.0);
    var reach = cluster.first_reach;
{{- if .Morphs}}
    for (; reach < cluster.end_reach; reach++) {
        morphed += abs(morph_weights[frame * counts.weights + reaches[reach].weight]) * reaches[reach].reach;
    }
{{- end}}
    var low = vec3(HUGE);
    var high = vec3(-HUGE);
    var i = cluster.first_box;
    for (; i < cluster.end_box; i++) {
        let box = boxes[i];
        let m = palette[frame * counts.entries + box.entry];
        let grown = vec4((box.half + morphed) * (1.0 + SLACK) + SLACK * abs(box.centre), SLACK);
        let half = vec3(dot(abs(m.x), grown), dot(abs(m.y), grown), dot(abs(m.z), grown));
        let centre = transform_point(m, box.centre);
        low = min(low, centre - half);
        high = max(high, centre + half);
    }
    // Mesa may have ended a long loop early.
    let bounded = reach == cluster.end_reach && i == cluster.end_box && i > cluster.first_box;
    if !(bounded && holds(1u + frames[frame].group, low, high) && holds(0u, low - cluster.rest_high, high - cluster.rest_low)) {
        atomicOr(&marks[frame / 32u * cluster_count + id.x], 1u << (frame % 32u));
    }
}
