// Draws one level of a mipmap from the level before.
@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var smoothly: sampler;

struct Pixel {
	@builtin(position) clip: vec4<f32>,
	@location(0) uv: vec2<f32>,
}

@vertex
fn cover(@builtin(vertex_index) n: u32) -> Pixel {
	let uv = 2.0 * vec2<f32>(f32(n & 1u), f32(n >> 1u));
	return Pixel(vec4<f32>(2.0 * uv.x - 1.0, 1.0 - 2.0 * uv.y, 0.0, 1.0), uv);
}

@fragment
fn halve(pixel: Pixel) -> @location(0) vec4<f32> {
	return textureSample(larger, smoothly, pixel.uv);
}
