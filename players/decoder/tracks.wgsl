// A track is (clip, seconds into it when the clock reads 0, speed, mode).
fn vatTrackCursor(track: vec4<f32>, clock: f32) -> VatCursor {
	return vatCursor(i32(track.x + 0.5), track.y + track.z * clock, i32(track.w + 0.5));
}

// Plays an instance whose data need not change between frames. The previous
// track fades out over fade.y seconds from the clock reading fade.x.
fn vatPlayTracks(mesh: VatInput, track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> VatVertex {
	let remaining = select(0.0, 1.0 - (clock - fade.x) / fade.y, fade.y > 0.0);
	let first = vatTrackCursor(track, clock);
	var second = first;
	if (remaining > 0.0) {
		second = vatTrackCursor(previous, clock);
	}
	return vatCrossfade(mesh, first, second, remaining);
}
