// The one part holds the instance's moments.
const VAT_POSE_PARTS: i32 = 1;

fn vatPosePart(part: i32, track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> mat3x4<f32> {
	let now = vatMoments(track, previous, fade, clock);
	return mat3x4<f32>(
		vec4<f32>(f32(now.first.frame), f32(now.first.next), now.first.blend, now.fade),
		vec4<f32>(f32(now.second.frame), f32(now.second.next), now.second.blend, 0.0),
		vec4<f32>(0.0));
}

fn vatPlayPosed(mesh: VatInput, instance: u32) -> VatVertex {
	let first = vat_poses[instance][0];
	let second = vat_poses[instance][1];
	return vatCrossfade(mesh, VatCursor(i32(first.x), i32(first.y), first.z), VatCursor(i32(second.x), i32(second.y), second.z), first.w);
}
