// The vatbake decoder for WGSL. It needs the bake's constants and the host's
// vatFetch, and works in glTF's space. Its twins are decoder.glsl and
// decoder.hlsl.

// A vertex of the playback mesh. Only bone bakes read joints and weights, and
// only the others read lookup.
struct VatInput {
	position: vec3<f32>,
	normal: vec3<f32>,
	tangent: vec3<f32>,
	lookup: vec2<f32>,
	joints: vec4<f32>,
	weights: vec4<f32>,
}

// An animated vertex or particle. Age is a share of VAT_MAX_AGE.
struct VatVertex {
	position: vec3<f32>,
	normal: vec3<f32>,
	tangent: vec3<f32>,
	spare: f32,
	age: f32,
}

// A VatVertex has no place for the UV and the linear colour of a topology's corner, so
// playing one leaves them here.
var<private> vatCornerUV: vec2<f32>;
var<private> vatCornerColor: vec4<f32> = vec4<f32>(1.0);

// A moment between two overall frames.
struct VatCursor {
	frame: i32,
	next: i32,
	blend: f32,
}

// The lookup of a particle or joint, from its number.
fn vatLookup(element: i32) -> vec2<f32> {
	let row = element / VAT_WIDTH;
	return vec2<f32>(f32(element - row * VAT_WIDTH), f32(row));
}

// A part hidden by a zero scale has no direction, and must not become NaN.
fn vatUnit(direction: vec3<f32>, fallback: vec3<f32>) -> vec3<f32> {
	let squared = dot(direction, direction);
	if (squared > 1e-36) {
		return direction * inverseSqrt(squared);
	}
	return fallback;
}
