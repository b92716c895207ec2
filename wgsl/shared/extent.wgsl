// Bounding boxes gathered with integer atomics, in a buffer that starts zeroed.
// A box is six words: the complements of its ordered minima, then its maxima.
// Go twin: bake/internal/pack/range.go.

@group(0) @binding(8) var<storage, read_write> extents: array<atomic<u32>>;

const HUGE: f32 = 3.4028234e38;

// Maps floats to integers that sort the same way.
fn ordered(v: vec3<f32>) -> vec3<u32> {
    let bits = bitcast<vec3<u32>>(v);
    return select(bits | vec3(0x80000000u), ~bits, bits >= vec3(0x80000000u));
}

// Reading first spares nearly every invocation a contended write.
fn raise(word: u32, value: u32) {
    if value > atomicLoad(&extents[word]) {
        atomicMax(&extents[word], value);
    }
}

fn raise3(word: u32, value: vec3<u32>) {
    raise(word, value.x);
    raise(word + 1u, value.y);
    raise(word + 2u, value.z);
}

fn widen(box: u32, low: vec3<f32>, high: vec3<f32>) {
    raise3(6u * box, ~ordered(low));
    raise3(6u * box + 3u, ordered(high));
}
