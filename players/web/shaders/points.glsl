uniform float vatSize;
varying vec2 vatCorner;
varying vec4 vatPointColor;

// Returns a corner of a card that faces the camera, in view space. The corner's
// x and y are -1 or 1, and its z is the slot's number.
vec4 vatCard(vec3 corner, mat4 toView) {
	VatPoint held = vatPlayPoint(vatLookup(int(corner.z)), vatTrack, vatPrevious, vatFade, vatClock);
	vatCorner = corner.xy;
	vatPointColor = held.color;
	vec2 offset = corner.xy * 0.5 * held.width * vatSize * length(toView[0].xyz);
	return toView * vec4(held.position, 1.0) + vec4(offset, 0.0, 0.0);
}
