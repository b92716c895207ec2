// A host with compute can do once for each instance what vatPlayTracks does for
// each vertex. Before it draws, it stores vatPosePart(part, ...) at
// instance * VAT_POSE_PARTS + part in this buffer. Its vertices then call vatPlayPosed.
@group(1) @binding(2) var<storage, read> vat_poses: array<mat3x4<f32>>;
