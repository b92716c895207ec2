// Plays the slots of a bake of points, with their sizes and colours.

// Width is a share of VAT_MAX_WIDTH, and colour is linear. An empty slot has
// neither width nor alpha.
struct VatPoint {
	position: vec3<f32>,
	width: f32,
	color: vec4<f32>,
	age: f32,
}

// The point on one overall frame.
fn vatPointFrame(lookup: vec2<f32>, frame: i32) -> VatPoint {
	let life = vatTexel(VAT_AGE, frame, lookup, 1, 0);
	var width = step(life.b, 0.5);
	var color = vec4<f32>(1.0, 1.0, 1.0, width);
	if (VAT_HAS_SIZE) {
		let bytes = vatBytes(vatTexel(VAT_SIZE, frame, lookup, 1, 0));
		width *= (bytes.r * 256.0 + bytes.g) / 65535.0;
	}
	if (VAT_HAS_COLOR) {
		let texel = vatTexel(VAT_COLOR, frame, lookup, 1, 0);
		let curved = pow((texel.rgb + 0.055) / 1.055, vec3<f32>(2.4));
		color *= vec4<f32>(mix(texel.rgb / 12.92, curved, step(vec3<f32>(0.04045), texel.rgb)), texel.a);
	}
	return VatPoint(vatStoredPosition(frame, lookup), width, color, life.r);
}

// The point at a moment. One that dies waits on its last frame.
fn vatSamplePoint(lookup: vec2<f32>, cursor: VatCursor) -> VatPoint {
	let share = cursor.blend * step(vatTexel(VAT_AGE, cursor.next, lookup, 1, 0).g, 0.5);
	let a = vatPointFrame(lookup, cursor.frame);
	let b = vatPointFrame(lookup, cursor.next);
	return VatPoint(mix(a.position, b.position, share), mix(a.width, b.width, share), mix(a.color, b.color, share), mix(a.age, b.age, share));
}

// Takes the arguments of vatPlayTracks. At two moments a slot may hold two
// points, so a fade is a cut, half way through it.
fn vatPlayPoint(lookup: vec2<f32>, track: vec4<f32>, previous: vec4<f32>, fade: vec2<f32>, clock: f32) -> VatPoint {
	let early = fade.y > 0.0 && clock - fade.x < 0.5 * fade.y;
	return vatSamplePoint(lookup, vatTrackCursor(select(track, previous, early), clock));
}
