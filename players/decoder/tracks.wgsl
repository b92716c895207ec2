// What an instance shows: the arguments of vatCrossfade.
struct VatMoments {
	first: VatCursor,
	second: VatCursor,
	fade: f32,
}

// A track is (clip, seconds into it when the clock reads 0, speed, mode).
fn vatTrackCursor(track: vec4<f32>, clock: f32) -> VatCursor {
	return vatCursor(i32(track.x + 0.5), track.y + track.z * clock, i32(track.w + 0.5));
}

// The previous track fades out over fade.y seconds from the clock reading fade.x.
fn vatMoments(track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> VatMoments {
	let remaining = select(0.0, 1.0 - (clock - fade.x) / fade.y, fade.y > 0.0);
	let first = vatTrackCursor(track, clock);
	var second = first;
	if (remaining > 0.0) {
		second = vatTrackCursor(previous, clock);
	}
	return VatMoments(first, second, remaining);
}

// Plays an instance whose data need not change between frames.
fn vatPlayTracks(mesh: VatInput, track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> VatVertex {
	let now = vatMoments(track, previous, fade, clock);
	return vatCrossfade(mesh, now.first, now.second, now.fade);
}
