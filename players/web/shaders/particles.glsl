uniform float vatSize;
varying vec2 vatCorner;
varying float vatAge;

// Returns a corner of a card that faces the camera, in view space. The corner's
// x and y are -1 or 1, and its z is the particle's number.
vec4 vatCard(vec3 corner, mat4 toView) {
	VatInput mesh = VatInput(vec3(0.0), vec3(0.0), vec3(0.0), vatLookup(int(corner.z)), vec4(0.0), vec4(0.0));
	VatVertex particle = vatPlayTracks(mesh, vatTrack, vatPrevious, vatFade, vatClock);
	vatCorner = corner.xy;
	vatAge = particle.age;
	vec2 offset = corner.xy * 0.5 * vatSize * length(toView[0].xyz);
	return toView * vec4(particle.position, 1.0) + vec4(offset, 0.0, 0.0);
}
