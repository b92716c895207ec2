// The buffer that draws read as vat_poses.
@group(1) @binding(2) var<storage, read_write> vat_new_poses: array<mat3x4<f32>>;

@compute @workgroup_size(64)
fn vatPoseAll(@builtin(global_invocation_id) id: vec3<u32>) {
	let number = id.x / u32(VAT_POSE_PARTS);
	if (number < arrayLength(&instances)) {
		let one = instances[number];
		vat_new_poses[id.x] = vatPosePart(i32(id.x % u32(VAT_POSE_PARTS)), one.track, one.previous, one.fade.xy, scene.clock);
	}
}
