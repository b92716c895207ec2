// Finds evenly spaced frames, and decodes their positions and directions.

// Mode is VAT_AS_BAKED, VAT_LOOP or VAT_ONCE; time is seconds into the clip.
VatCursor vatCursor(int clip, float time, int mode) {
	vec4 entry = VAT_CLIPS[clamp(clip, 0, VAT_CLIP_COUNT - 1)];
	float phase = entry.z > 0.0 ? time / entry.z : 0.0;
	bool loops = mode == VAT_LOOP || (mode == VAT_AS_BAKED && entry.w > 0.5);
	float last = entry.y - 1.0;
	float place = (loops ? fract(phase) : clamp(phase, 0.0, 1.0)) * last;
	float whole = floor(place);
	return VatCursor(int(entry.x + whole), int(entry.x + min(whole + 1.0, last)), place - whole);
}

// Texel k of an element that takes the given number of texels.
vec4 vatTexel(int role, int frame, vec2 lookup, int texels, int k) {
	ivec2 cell = ivec2(floor(lookup + 0.5));
	int page = frame / VAT_FRAMES_PER_PAGE;
	int top = (frame - page * VAT_FRAMES_PER_PAGE) * VAT_ROWS_PER_FRAME;
	return vatFetch(role, page, ivec2(cell.x * texels + k, top + cell.y));
}

vec4 vatBytes(vec4 texel) {
	return floor(texel * 255.0 + 0.5);
}

float vatFloatByBits(vec4 bytes) {
	uvec4 b = uvec4(bytes);
	return uintBitsToFloat(b.r | (b.g << 8u) | (b.b << 16u) | (b.a << 24u));
}

float vatFloatByArithmetic(vec4 bytes) {
	float negative = step(128.0, bytes.a);
	float lowBit = step(128.0, bytes.b);
	float exponent = (bytes.a - 128.0 * negative) * 2.0 + lowBit;
	// The fraction has 23 bits. Zero and subnormals have no leading 1.
	float value = ((bytes.b - 128.0 * lowBit) * 65536.0 + bytes.g * 256.0 + bytes.r) * (1.0 / 8388608.0);
	value += min(exponent, 1.0);
	// exp2 need not be exact, so the power of two is built by squaring.
	float power = max(exponent, 1.0) - 127.0;
	float factor = power < 0.0 ? 0.5 : 2.0;
	power = abs(power);
	for (int i = 0; i < 7; i++) {
		float halved = floor(power * 0.5);
		value *= power > halved * 2.0 ? factor : 1.0;
		factor *= i < 6 ? factor : 1.0;
		power = halved;
	}
	return negative > 0.5 ? -value : value;
}

float vatStoredFloat(int frame, vec2 lookup, int axis) {
	vec4 bytes = vatBytes(vatTexel(VAT_POSITION, frame, lookup, 3, axis));
	return VAT_FLOAT_ONLY ? vatFloatByArithmetic(bytes) : vatFloatByBits(bytes);
}

vec3 vatStoredPosition(int frame, vec2 lookup) {
	vec3 stored = vec3(0.0);
	if (VAT_POSITION_ENCODING == VAT_SPLIT16) {
		vec4 high = vatBytes(vatTexel(VAT_POSITION, frame, lookup, 2, 0));
		vec4 low = vatBytes(vatTexel(VAT_POSITION, frame, lookup, 2, 1));
		stored = (high.rgb * 256.0 + low.rgb) / 65535.0;
	} else if (VAT_POSITION_ENCODING == VAT_F32BYTES) {
		stored = vec3(vatStoredFloat(frame, lookup, 0), vatStoredFloat(frame, lookup, 1), vatStoredFloat(frame, lookup, 2));
	} else {
		stored = vatTexel(VAT_POSITION, frame, lookup, 1, 0).rgb;
	}
	return VAT_BIAS + VAT_SCALE * stored;
}

vec3 vatDirection(int encoding, vec4 texel) {
	vec4 s = texel * 2.0 - 1.0;
	vec3 direction = s.rgb;
	if (encoding == VAT_F16) {
		direction = texel.rgb;
	} else if (encoding == VAT_OCT8) {
		float z = 1.0 - abs(s.r) - abs(s.g);
		direction = vec3(s.rg + sign(s.rg) * min(z, 0.0), z);
	} else if (encoding == VAT_XY8 || encoding == VAT_AG8) {
		vec2 xy = vec2(encoding == VAT_AG8 ? s.a : s.r, s.g);
		direction = vec3(xy, sign(s.b) * sqrt(max(0.0, 1.0 - dot(xy, xy))));
	}
	return vatUnit(direction, vec3(0.0));
}
