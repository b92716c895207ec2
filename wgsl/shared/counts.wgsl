// Mirrors pose.countsRecord.
struct Counts {
    nodes: u32,
    entries: u32,
    weights: u32,
    frames: u32, // in this tile
    width: u32,
    rows_per_frame: u32,
    zero: u32, // a zero that the compiler cannot see
}

// Mirrors pose.frameRecord.
struct Frame {
    time: f32,
    time_rest: f32, // what float32 dropped from the time
    step_time: f32, // the latest STEP key that applies
    first_channel: u32,
    end_channel: u32,
    group: u32, // which result a measurement goes to
    share: f32, // of the second frame, in a blend
}

// The vertices that fit one binding. Mirrors pose.chunkRecord.
struct Chunk {
    first: u32,
    count: u32,
    first_row: u32,
    rows: u32,
}

@group(0) @binding(0) var<uniform> counts: Counts;

// Counts past the limit on workgroups continue in z.
fn long_x(id: vec3<u32>, groups: vec3<u32>) -> u32 {
    return id.x + id.z * groups.x * {{.Shape.X}}u;
}
