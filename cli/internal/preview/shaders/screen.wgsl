// Covers a target with one strip, for passes that work on whole pictures.

@group(0) @binding(0) var source: texture_2d<f32>;

struct Pixel {
	@builtin(position) at: vec4<f32>,
	@location(0) uv: vec2<f32>,
}

@vertex
fn cover(@builtin(vertex_index) n: u32) -> Pixel {
	let uv = vec2<f32>(f32(n & 1u), f32(n >> 1u));
	return Pixel(vec4<f32>(uv * vec2<f32>(2.0, -2.0) + vec2<f32>(-1.0, 1.0), 0.0, 1.0), uv);
}

// Added light may overflow a half float. Far less than this is white already.
fn finite(light: vec3<f32>) -> vec3<f32> {
	return min(light, vec3<f32>(1000.0));
}
