// Plays the slots of a bake of points, with their sizes and colours.

// Width is a share of VAT_MAX_WIDTH, and colour is linear. An empty slot has
// neither width nor alpha.
struct VatPoint {
	float3 position;
	float width;
	float4 color;
	float age;
};

// The point on one overall frame.
VatPoint vatPointFrame(VatPages pages, float2 lookup, int frame) {
	float4 life = vatTexel(pages, VAT_AGE, frame, lookup, 1, 0);
	float width = step(life.b, 0.5);
	float4 color = float4(1.0, 1.0, 1.0, width);
	if (VAT_HAS_SIZE) {
		float4 bytes = vatBytes(vatTexel(pages, VAT_SIZE, frame, lookup, 1, 0));
		width *= (bytes.r * 256.0 + bytes.g) / 65535.0;
	}
	if (VAT_HAS_COLOR) {
		float4 texel = vatTexel(pages, VAT_COLOR, frame, lookup, 1, 0);
		float3 curved = pow((texel.rgb + 0.055) / 1.055, 2.4);
		color *= float4(lerp(texel.rgb / 12.92, curved, step(0.04045, texel.rgb)), texel.a);
	}
	VatPoint result = {vatStoredPosition(pages, frame, lookup), width, color, life.r};
	return result;
}

// The point at a moment. One that dies waits on its last frame.
VatPoint vatSamplePoint(VatPages pages, float2 lookup, VatCursor cursor) {
	float share = cursor.blend * step(vatTexel(pages, VAT_AGE, cursor.next, lookup, 1, 0).g, 0.5);
	VatPoint a = vatPointFrame(pages, lookup, cursor.frame);
	VatPoint b = vatPointFrame(pages, lookup, cursor.next);
	VatPoint result = {lerp(a.position, b.position, share), lerp(a.width, b.width, share), lerp(a.color, b.color, share), lerp(a.age, b.age, share)};
	return result;
}

// Takes the arguments of vatPlayTracks. At two moments a slot may hold two
// points, so a fade is a cut, half way through it.
VatPoint vatPlayPoint(VatPages pages, float2 lookup, float4 track, float4 previous, float2 fade, float clock) {
	bool early = fade.y > 0.0 && clock - fade.x < 0.5 * fade.y;
	return vatSamplePoint(pages, lookup, vatTrackCursor(early ? previous : track, clock));
}
