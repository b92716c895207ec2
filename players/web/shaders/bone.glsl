attribute vec4 vatJoints;
attribute vec4 vatWeights;

VatVertex vatAnimate(vec3 restPosition, vec3 restNormal, vec3 restTangent) {
	VatInput mesh = VatInput(restPosition, restNormal, restTangent, vec2(0.0), vatJoints, vatWeights);
	return vatPlayTracks(mesh, vatTrack, vatPrevious, vatFade, vatClock);
}
