// A track is (clip, seconds into it when the clock reads 0, speed, mode).
VatCursor vatTrackCursor(vec4 track, float clock) {
	return vatCursor(int(track.x + 0.5), track.y + track.z * clock, int(track.w + 0.5));
}

// Plays an instance whose data need not change between frames. The previous
// track fades out over fade.y seconds from the clock reading fade.x.
VatVertex vatPlayTracks(VatInput mesh, vec4 track, vec4 previous, vec2 fade, float clock) {
	float remaining = fade.y > 0.0 ? 1.0 - (clock - fade.x) / fade.y : 0.0;
	VatCursor first = vatTrackCursor(track, clock);
	VatCursor second = first;
	if (remaining > 0.0) {
		second = vatTrackCursor(previous, clock);
	}
	return vatCrossfade(mesh, first, second, remaining);
}
