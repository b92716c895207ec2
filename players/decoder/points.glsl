// Plays the slots of a bake of points, with their sizes and colours.

// Width is a share of VAT_MAX_WIDTH, and colour is linear. An empty slot has
// neither width nor alpha.
struct VatPoint {
	vec3 position;
	float width;
	vec4 color;
	float age;
};

// The point on one overall frame.
VatPoint vatPointFrame(vec2 lookup, int frame) {
	vec4 life = vatTexel(VAT_AGE, frame, lookup, 1, 0);
	float width = step(life.b, 0.5);
	vec4 color = vec4(1.0, 1.0, 1.0, width);
	if (VAT_HAS_SIZE) {
		vec4 bytes = vatBytes(vatTexel(VAT_SIZE, frame, lookup, 1, 0));
		width *= (bytes.r * 256.0 + bytes.g) / 65535.0;
	}
	if (VAT_HAS_COLOR) {
		vec4 texel = vatTexel(VAT_COLOR, frame, lookup, 1, 0);
		vec3 curved = pow((texel.rgb + 0.055) / 1.055, vec3(2.4));
		color *= vec4(mix(texel.rgb / 12.92, curved, step(vec3(0.04045), texel.rgb)), texel.a);
	}
	return VatPoint(vatStoredPosition(frame, lookup), width, color, life.r);
}

// The point at a moment. One that dies waits on its last frame.
VatPoint vatSamplePoint(vec2 lookup, VatCursor cursor) {
	float share = cursor.blend * step(vatTexel(VAT_AGE, cursor.next, lookup, 1, 0).g, 0.5);
	VatPoint a = vatPointFrame(lookup, cursor.frame);
	VatPoint b = vatPointFrame(lookup, cursor.next);
	return VatPoint(mix(a.position, b.position, share), mix(a.width, b.width, share), mix(a.color, b.color, share), mix(a.age, b.age, share));
}

// Takes the arguments of vatPlayTracks. At two moments a slot may hold two
// points, so a fade is a cut, half way through it.
VatPoint vatPlayPoint(vec2 lookup, vec4 track, vec4 previous, vec2 fade, float clock) {
	bool early = fade.y > 0.0 && clock - fade.x < 0.5 * fade.y;
	return vatSamplePoint(lookup, vatTrackCursor(early ? previous : track, clock));
}
