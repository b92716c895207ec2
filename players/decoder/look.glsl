// Plays the particles of an effect, with its look.

// Velocity is a second's travel, and angle is in radians. Colour is linear, and
// not multiplied by alpha. Age is a share of the particle's own life. An empty
// slot has neither width nor alpha.
struct VatParticle {
	vec3 position;
	vec3 velocity;
	float width;
	vec4 color;
	float angle;
	float age;
};

// Three numbers from 0 to 1 that never change for a slot.
vec3 vatSlotRandom(vec2 lookup) {
	uint h = uint(lookup.y + 0.5) * uint(VAT_WIDTH) + uint(lookup.x + 0.5) + 1u;
	h = (h ^ (h >> 16u)) * 569420461u;
	h = (h ^ (h >> 15u)) * 1935289751u;
	h = h ^ (h >> 15u);
	return vec3(float(h & 1023u), float((h >> 10u) & 1023u), float((h >> 20u) & 1023u)) / 1023.0;
}

// Blends a run of VAT_KEYS that is spread evenly over a life.
vec4 vatOverLife(int first, int count, float age) {
	float place = age * float(count - 1);
	int key = min(int(place), count - 1);
	return mix(VAT_KEYS[first + key], VAT_KEYS[first + min(key + 1, count - 1)], place - float(key));
}

// The particle at a moment. It shows only between two frames of one life, and so
// never before its birth or after its death.
VatParticle vatSampleParticle(vec2 lookup, VatCursor cursor) {
	VatPoint a = vatPointFrame(lookup, cursor.frame);
	VatPoint b = vatPointFrame(lookup, cursor.next);
	float alive = a.width * b.width * step(vatTexel(VAT_AGE, cursor.next, lookup, 1, 0).g, 0.5);
	float age = mix(a.age, b.age, cursor.blend);
	vec3 random = vatSlotRandom(lookup);
	float width = vatOverLife(VAT_FIRST_SIZE, VAT_SIZE_KEYS, age).x * (1.0 - VAT_VARY * random.x);
	vec3 light = vatOverLife(VAT_FIRST_COLOR, VAT_COLOR_KEYS, age).rgb * vatOverLife(VAT_FIRST_BRIGHTNESS, VAT_BRIGHTNESS_KEYS, age).x;
	float opacity = vatOverLife(VAT_FIRST_OPACITY, VAT_OPACITY_KEYS, age).x;
	float angle = sign(VAT_SPIN) * 6.2831853 * random.y + radians(VAT_SPIN) * (2.0 * random.z - 1.0) * age;
	vec3 travel = (b.position - a.position) * alive;
	vec4 color = mix(a.color, b.color, cursor.blend) * vec4(light, opacity * alive);
	return VatParticle(a.position + travel * cursor.blend, travel * VAT_FRAME_RATE, width * alive, color, angle, age);
}

// Takes the arguments of vatPlayTracks. A fade is a cut, as in vatPlayPoint.
VatParticle vatPlayParticle(vec2 lookup, vec4 track, vec4 previous, vec2 fade, float clock) {
	bool early = fade.y > 0.0 && clock - fade.x < 0.5 * fade.y;
	return vatSampleParticle(lookup, vatTrackCursor(early ? previous : track, clock));
}

// How far a corner of a card, from -1 to 1, lies to the camera's right and up.
// Motion is the velocity along the same two axes, in the units of width.
vec2 vatCardOffset(vec2 corner, float width, float angle, vec2 motion) {
	float extra = length(motion) * VAT_STRETCH;
	vec2 up = vec2(-sin(angle), cos(angle));
	if (extra > 0.001 * width) {
		up = normalize(motion);
	}
	return 0.5 * (corner.x * width * vec2(up.y, -up.x) + corner.y * (width + extra) * up);
}

// Where that corner lies in the sprite, from its top left.
vec2 vatCardUV(vec2 corner, float age) {
	int cell = min(int(age * float(VAT_COLUMNS * VAT_ROWS)), VAT_COLUMNS * VAT_ROWS - 1);
	int row = cell / VAT_COLUMNS;
	vec2 start = vec2(float(cell - row * VAT_COLUMNS), float(row));
	return (start + 0.5 + corner * vec2(0.5, -0.5)) / vec2(float(VAT_COLUMNS), float(VAT_ROWS));
}
