// Skins and packs. One invocation follows two vertices through a run of frames:
// it loads them once, and their matrices once if they have the same joints.
// Go twin: bake/internal/vertex/skin.go.
{{template "shared/deform.wgsl" .}}
{{template "shared/store_position.wgsl" .}}

{{if .Normal -}}
@group(0) @binding(12) var normal_texture: texture_storage_2d<{{.NormalFormat}}, write>;
{{- end}}
{{if .Tangent -}}
@group(0) @binding(13) var tangent_texture: texture_storage_2d<{{.TangentFormat}}, write>;
{{- end}}

const FRAMES: u32 = {{.Shape.Frames}}u;
// Columns between the two vertices: near enough to share joints, and far enough
// that neighbouring threads store whole cache lines.
const PAIR_GAP: u32 = {{.PairGap}}u;
// This much of the source direction is added to the transformed one, so that a
// part hidden by a zero scale keeps it. Its square is still a normal float.
const TRACE: f32 = 1e-18;

fn unit(v: vec3<f32>, flip: bool) -> vec3<f32> {
    let scale = inverseSqrt(dot_plus(v, v, 0.0) + 2e-38);
    return v * select(scale, -scale, flip);
}

fn store_vertex(v: Vertex, joints: Joints, cell: vec2<u32>, frame: u32) {
    let surface = morphed(v, frame);
    var skin = blend(joints, v, frame);
    store_position(cell, transform_point(skin, surface.position) - v.rest);
{{- if .Careful}}
    // Some matrix is flat or extreme. Other models are spared these instructions.
    skin = levelled(skin);
    let mirrored = handedness(skin) < 0.0;
{{- else}}
    let mirrored = affine_determinant(skin) < 0.0;
{{- end}}
{{- if .Normal}}
    let spare = {{if .Spare}}unorm_bits(vec3(v.spare), 255.0).x{{else}}{{.UnusedSpare}}u{{end}};
    let normal = unit(transform_cofactor(skin, surface.normal, TRACE * v.normal), mirrored);
    textureStore(normal_texture, cell, direction_{{.Normal}}(normal, spare));
{{- end}}
{{- if .Tangent}}
    let tangent = unit(transform_vector(skin, surface.tangent, TRACE * v.tangent), false);
    textureStore(tangent_texture, cell, direction_{{.Tangent}}(tangent, {{.UnusedSpare}}u));
{{- end}}
}

@compute @workgroup_size({{.Shape.X}}, {{.Shape.Y}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    // y counts the chunk's rows, then the runs of frames.
    let run = id.y / chunk.rows;
    let row = chunk.first_row + id.y - run * chunk.rows;
    let wanted = id.x + id.x / PAIR_GAP * PAIR_GAP + vec2(0u, PAIR_GAP);
    let row_start = row * counts.width - chunk.first; // wraps before the chunk
    let present = (wanted < vec2(counts.width)) & (row_start + wanted < vec2(chunk.count));
    if !any(present) {
        return;
    }
    // At the ragged edge, a lone vertex is its own partner.
    let columns = select(wanted.yx, wanted, present);
    let first = vertex_at(row_start + columns.x);
    let second = vertex_at(row_start + columns.y);
    let differ = any(first.joints != second.joints);
    let end = min((run + 1u) * FRAMES, counts.frames);
    for (var frame = run * FRAMES; frame < end; frame++) {
        let y = frame * counts.rows_per_frame + row;
        var joints = load_joints(first, frame);
        store_vertex(first, joints, vec2(columns.x, y), frame);
        if differ {
            joints = load_joints(second, frame);
        }
        store_vertex(second, joints, vec2(columns.y, y), frame);
    }
}
