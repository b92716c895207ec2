uniform float vatSize;
varying vec2 vatSpriteUV;
varying vec4 vatPointColor;

// Returns a corner of a card that faces the camera, in view space. The corner's
// x and y are -1 or 1, and its z is the slot's number.
vec4 vatCard(vec3 corner, mat4 toView) {
	VatParticle held = vatPlayParticle(vatLookup(int(corner.z)), vatTrack, vatPrevious, vatFade, vatClock);
	vatSpriteUV = vatCardUV(corner.xy, held.age);
	vatPointColor = held.color;
	float width = held.width * vatSize / VAT_WIDEST * length(toView[0].xyz);
	vec2 offset = vatCardOffset(corner.xy, width, held.angle, (toView * vec4(held.velocity, 0.0)).xy);
	return toView * vec4(held.position, 1.0) + vec4(offset, 0.0, 0.0);
}
