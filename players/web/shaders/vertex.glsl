attribute vec2 vatCell;

VatVertex vatAnimate(vec3 restPosition, vec3 restNormal, vec3 restTangent) {
	VatInput mesh = VatInput(restPosition, restNormal, restTangent, vatCell, vec4(0.0), vec4(0.0));
	return vatPlayTracks(mesh, vatTrack, vatPrevious, vatFade, vatClock);
}
