// Plays the particles of an effect, with its look.

// Velocity is a second's travel, and angle is in radians. Colour is linear, and
// not multiplied by alpha. Age is a share of the particle's own life. An empty
// slot has neither width nor alpha.
struct VatParticle {
	position: vec3<f32>,
	velocity: vec3<f32>,
	width: f32,
	color: vec4<f32>,
	angle: f32,
	age: f32,
}

// Three numbers from 0 to 1 that never change for a slot.
fn vatSlotRandom(lookup: vec2<f32>) -> vec3<f32> {
	var h = u32(lookup.y + 0.5) * u32(VAT_WIDTH) + u32(lookup.x + 0.5) + 1u;
	h = (h ^ (h >> 16u)) * 569420461u;
	h = (h ^ (h >> 15u)) * 1935289751u;
	h = h ^ (h >> 15u);
	return vec3<f32>(f32(h & 1023u), f32((h >> 10u) & 1023u), f32((h >> 20u) & 1023u)) / 1023.0;
}

// Blends a run of VAT_KEYS that is spread evenly over a life.
fn vatOverLife(first: i32, count: i32, age: f32) -> vec4<f32> {
	let place = age * f32(count - 1);
	let key = min(i32(place), count - 1);
	return mix(VAT_KEYS[first + key], VAT_KEYS[first + min(key + 1, count - 1)], place - f32(key));
}

// The particle at a moment. It shows only between two frames of one life, and so
// never before its birth or after its death.
fn vatSampleParticle(lookup: vec2<f32>, cursor: VatCursor) -> VatParticle {
	let a = vatPointFrame(lookup, cursor.frame);
	let b = vatPointFrame(lookup, cursor.next);
	let alive = a.width * b.width * step(vatTexel(VAT_AGE, cursor.next, lookup, 1, 0).g, 0.5);
	let age = mix(a.age, b.age, cursor.blend);
	let random = vatSlotRandom(lookup);
	let width = vatOverLife(VAT_FIRST_SIZE, VAT_SIZE_KEYS, age).x * (1.0 - VAT_VARY * random.x);
	let light = vatOverLife(VAT_FIRST_COLOR, VAT_COLOR_KEYS, age).rgb * vatOverLife(VAT_FIRST_BRIGHTNESS, VAT_BRIGHTNESS_KEYS, age).x;
	let opacity = vatOverLife(VAT_FIRST_OPACITY, VAT_OPACITY_KEYS, age).x;
	let angle = sign(VAT_SPIN) * 6.2831853 * random.y + radians(VAT_SPIN) * (2.0 * random.z - 1.0) * age;
	let travel = (b.position - a.position) * alive;
	let color = mix(a.color, b.color, cursor.blend) * vec4<f32>(light, opacity * alive);
	return VatParticle(a.position + travel * cursor.blend, travel * VAT_FRAME_RATE, width * alive, color, angle, age);
}

// Takes the arguments of vatPlayTracks. A fade is a cut, as in vatPlayPoint.
fn vatPlayParticle(lookup: vec2<f32>, track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> VatParticle {
	let early = fade.y > 0.0 && clock - fade.x < 0.5 * fade.y;
	return vatSampleParticle(lookup, vatTrackCursor(select(track, previous, early), clock));
}

// How far a corner of a card, from -1 to 1, lies to the camera's right and up.
// Motion is the velocity along the same two axes, in the units of width.
fn vatCardOffset(corner: vec2<f32>, width: f32, angle: f32, motion: vec2<f32>) -> vec2<f32> {
	let extra = length(motion) * VAT_STRETCH;
	var up = vec2<f32>(-sin(angle), cos(angle));
	if (extra > 0.001 * width) {
		up = normalize(motion);
	}
	return 0.5 * (corner.x * width * vec2<f32>(up.y, -up.x) + corner.y * (width + extra) * up);
}

// Where that corner lies in the sprite, from its top left.
fn vatCardUV(corner: vec2<f32>, age: f32) -> vec2<f32> {
	let cell = min(i32(age * f32(VAT_COLUMNS * VAT_ROWS)), VAT_COLUMNS * VAT_ROWS - 1);
	let row = cell / VAT_COLUMNS;
	let start = vec2<f32>(f32(cell - row * VAT_COLUMNS), f32(row));
	return (start + 0.5 + corner * vec2<f32>(0.5, -0.5)) / vec2<f32>(f32(VAT_COLUMNS), f32(VAT_ROWS));
}
