// Finds evenly spaced frames, and decodes their positions and directions.

// Mode is VAT_AS_BAKED, VAT_LOOP or VAT_ONCE; time is seconds into the clip.
fn vatCursor(clip: i32, time: f32, mode: i32) -> VatCursor {
	let entry = VAT_CLIPS[clamp(clip, 0, VAT_CLIP_COUNT - 1)];
	let phase = select(0.0, time / entry.z, entry.z > 0.0);
	let loops = mode == VAT_LOOP || (mode == VAT_AS_BAKED && entry.w > 0.5);
	let last = entry.y - 1.0;
	let place = select(clamp(phase, 0.0, 1.0), fract(phase), loops) * last;
	let whole = floor(place);
	return VatCursor(i32(entry.x + whole), i32(entry.x + min(whole + 1.0, last)), place - whole);
}

// Texel k of an element that takes the given number of texels.
fn vatTexel(role: i32, frame: i32, lookup: vec2<f32>, texels: i32, k: i32) -> vec4<f32> {
	let cell = vec2<i32>(lookup + 0.5);
	let page = i32(u32(frame) / u32(VAT_FRAMES_PER_PAGE));
	let top = (frame - page * VAT_FRAMES_PER_PAGE) * VAT_ROWS_PER_FRAME;
	return vatFetch(role, page, vec2<i32>(cell.x * texels + k, top + cell.y));
}

fn vatBytes(texel: vec4<f32>) -> vec4<f32> {
	return floor(texel * 255.0 + 0.5);
}

fn vatFloatByBits(bytes: vec4<f32>) -> f32 {
	let b = vec4<u32>(bytes);
	return bitcast<f32>(b.r | (b.g << 8u) | (b.b << 16u) | (b.a << 24u));
}

fn vatFloatByArithmetic(bytes: vec4<f32>) -> f32 {
	let negative = step(128.0, bytes.a);
	let lowBit = step(128.0, bytes.b);
	let exponent = (bytes.a - 128.0 * negative) * 2.0 + lowBit;
	// The fraction has 23 bits. Zero and subnormals have no leading 1.
	var value = ((bytes.b - 128.0 * lowBit) * 65536.0 + bytes.g * 256.0 + bytes.r) * (1.0 / 8388608.0);
	value += min(exponent, 1.0);
	// exp2 need not be exact, so the power of two is built by squaring.
	var power = max(exponent, 1.0) - 127.0;
	var factor = select(2.0, 0.5, power < 0.0);
	power = abs(power);
	for (var i = 0; i < 7; i++) {
		let halved = floor(power * 0.5);
		value *= select(1.0, factor, power > halved * 2.0);
		factor *= select(1.0, factor, i < 6);
		power = halved;
	}
	return select(value, -value, negative > 0.5);
}

fn vatStoredFloat(frame: i32, lookup: vec2<f32>, axis: i32) -> f32 {
	let bytes = vatBytes(vatTexel(VAT_POSITION, frame, lookup, 3, axis));
	if (VAT_FLOAT_ONLY) {
		return vatFloatByArithmetic(bytes);
	}
	return vatFloatByBits(bytes);
}

fn vatStoredPosition(frame: i32, lookup: vec2<f32>) -> vec3<f32> {
	var stored = vec3<f32>(0.0);
	if (VAT_POSITION_ENCODING == VAT_SPLIT16) {
		let high = vatBytes(vatTexel(VAT_POSITION, frame, lookup, 2, 0));
		let low = vatBytes(vatTexel(VAT_POSITION, frame, lookup, 2, 1));
		stored = (high.rgb * 256.0 + low.rgb) / 65535.0;
	} else if (VAT_POSITION_ENCODING == VAT_F32BYTES) {
		stored = vec3<f32>(vatStoredFloat(frame, lookup, 0), vatStoredFloat(frame, lookup, 1), vatStoredFloat(frame, lookup, 2));
	} else {
		stored = vatTexel(VAT_POSITION, frame, lookup, 1, 0).rgb;
	}
	return VAT_BIAS + VAT_SCALE * stored;
}

fn vatDirection(encoding: i32, texel: vec4<f32>) -> vec3<f32> {
	let s = texel * 2.0 - 1.0;
	var direction = s.rgb;
	if (encoding == VAT_F16) {
		direction = texel.rgb;
	} else if (encoding == VAT_OCT8) {
		let z = 1.0 - abs(s.r) - abs(s.g);
		direction = vec3<f32>(s.rg + sign(s.rg) * min(z, 0.0), z);
	} else if (encoding == VAT_XY8 || encoding == VAT_AG8) {
		let xy = vec2<f32>(select(s.r, s.a, encoding == VAT_AG8), s.g);
		direction = vec3<f32>(xy, sign(s.b) * sqrt(max(0.0, 1.0 - dot(xy, xy))));
	}
	return vatUnit(direction, vec3<f32>(0.0));
}
