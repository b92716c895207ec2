// Plays the particles of an effect, with its look.

// Velocity is a second's travel, and angle is in radians. Colour is linear, and
// not multiplied by alpha. Age is a share of the particle's own life. An empty
// slot has neither width nor alpha.
struct VatParticle {
	float3 position;
	float3 velocity;
	float width;
	float4 color;
	float angle;
	float age;
};

// Three numbers from 0 to 1 that never change for a slot.
float3 vatSlotRandom(float2 lookup) {
	uint h = uint(lookup.y + 0.5) * uint(VAT_WIDTH) + uint(lookup.x + 0.5) + 1u;
	h = (h ^ (h >> 16u)) * 569420461u;
	h = (h ^ (h >> 15u)) * 1935289751u;
	h = h ^ (h >> 15u);
	return float3(float(h & 1023u), float((h >> 10u) & 1023u), float((h >> 20u) & 1023u)) / 1023.0;
}

// Blends a run of VAT_KEYS that is spread evenly over a life.
float4 vatOverLife(int first, int count, float age) {
	float place = age * float(count - 1);
	int key = min(int(place), count - 1);
	return lerp(VAT_KEYS[first + key], VAT_KEYS[first + min(key + 1, count - 1)], place - float(key));
}

// The particle at a moment. It shows only between two frames of one life, and so
// never before its birth or after its death.
VatParticle vatSampleParticle(VatPages pages, float2 lookup, VatCursor cursor) {
	VatPoint a = vatPointFrame(pages, lookup, cursor.frame);
	VatPoint b = vatPointFrame(pages, lookup, cursor.next);
	float alive = a.width * b.width * step(vatTexel(pages, VAT_AGE, cursor.next, lookup, 1, 0).g, 0.5);
	float age = lerp(a.age, b.age, cursor.blend);
	float3 random = vatSlotRandom(lookup);
	float width = vatOverLife(VAT_FIRST_SIZE, VAT_SIZE_KEYS, age).x * (1.0 - VAT_VARY * random.x);
	float3 light = vatOverLife(VAT_FIRST_COLOR, VAT_COLOR_KEYS, age).rgb * vatOverLife(VAT_FIRST_BRIGHTNESS, VAT_BRIGHTNESS_KEYS, age).x;
	float opacity = vatOverLife(VAT_FIRST_OPACITY, VAT_OPACITY_KEYS, age).x;
	float angle = sign(VAT_SPIN) * 6.2831853 * random.y + radians(VAT_SPIN) * (2.0 * random.z - 1.0) * age;
	float3 travel = (b.position - a.position) * alive;
	float4 color = lerp(a.color, b.color, cursor.blend) * float4(light, opacity * alive);
	VatParticle result = {a.position + travel * cursor.blend, travel * VAT_FRAME_RATE, width * alive, color, angle, age};
	return result;
}

// Takes the arguments of vatPlayTracks. A fade is a cut, as in vatPlayPoint.
VatParticle vatPlayParticle(VatPages pages, float2 lookup, float4 track, float4 previous, float2 fade, float clock) {
	bool early = fade.y > 0.0 && clock - fade.x < 0.5 * fade.y;
	return vatSampleParticle(pages, lookup, vatTrackCursor(early ? previous : track, clock));
}

// How far a corner of a card, from -1 to 1, lies to the camera's right and up.
// Motion is the velocity along the same two axes, in the units of width.
float2 vatCardOffset(float2 corner, float width, float angle, float2 motion) {
	float extra = length(motion) * VAT_STRETCH;
	float2 up = float2(-sin(angle), cos(angle));
	if (extra > 0.001 * width) {
		up = normalize(motion);
	}
	return 0.5 * (corner.x * width * float2(up.y, -up.x) + corner.y * (width + extra) * up);
}

// Where that corner lies in the sprite, from its top left.
float2 vatCardUV(float2 corner, float age) {
	int cell = min(int(age * float(VAT_COLUMNS * VAT_ROWS)), VAT_COLUMNS * VAT_ROWS - 1);
	int row = cell / VAT_COLUMNS;
	float2 start = float2(float(cell - row * VAT_COLUMNS), float(row));
	return (start + 0.5 + corner * float2(0.5, -0.5)) / float2(float(VAT_COLUMNS), float(VAT_ROWS));
}
