// Lays a tile's texels out as the rows of its file, so that the host need not
// touch them. One invocation makes one 32-bit word of one row.
// Go twin: bake/internal/tile/arrange.go.

// Mirrors tile.arrangeRecord.
struct Rows {
    texels: u32, // in a row of the tile
    width: u32, // in a row of the file, with any padding
    words: u32, // from one row to the next
}

@group(0) @binding(0) var<uniform> rows: Rows;
@group(0) @binding(1) var tile: texture_2d<u32>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

const CHANNELS: u32 = {{.Channels}}u;
const SAMPLE_BYTES: u32 = {{.SampleBytes}}u;

// Returns the bits of the row's sample at the given place.
fn sample_at(place: u32, y: u32) -> u32 {
{{- if .Planar}}
    let plane = place / rows.width;
    let x = place - plane * rows.width;
    let channel = CHANNELS - 1u - plane; // wraps past the last plane
{{- else}}
    let x = place / CHANNELS;
    let channel = place % CHANNELS;
{{- end}}
    if x >= rows.texels || channel >= CHANNELS {
        return 0u;
    }
    let bits = textureLoad(tile, vec2(x, y), 0)[channel];
{{- if and .BigEndian (eq .SampleBytes 2)}}
    return (bits >> 8u) | ((bits & 0xffu) << 8u);
{{- else}}
    return bits;
{{- end}}
}

@compute @workgroup_size({{.Shape.X}})
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    if id.x >= rows.words {
        return;
    }
    let samples = 4u / SAMPLE_BYTES;
    var word = 0u;
    for (var i = 0u; i < samples; i++) {
        word |= sample_at(id.x * samples + i, id.y) << (8u * SAMPLE_BYTES * i);
    }
    words[id.y * rows.words + id.x] = word;
}
