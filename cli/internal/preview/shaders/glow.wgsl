// Spreads the light above 1 through ever smaller pictures, and back.

@group(0) @binding(1) var smoothly: sampler;

// Halves the source, keeping only its light above 1.
@fragment
fn excess(pixel: Pixel) -> @location(0) vec4<f32> {
	let last = vec2<i32>(textureDimensions(source)) - 1;
	var sum = vec3<f32>(0.0);
	for (var n = 0; n < 4; n++) {
		let light = finite(textureLoad(source, min(2 * vec2<i32>(pixel.at.xy) + vec2<i32>(n & 1, n >> 1u), last), 0).rgb);
		let peak = max(max(light.r, light.g), max(light.b, 1.0));
		sum += light * (1.0 - 1.0 / peak);
	}
	return vec4<f32>(sum / 4.0, 0.0);
}

// Resamples the source through a tent three texels wide.
@fragment
fn blur(pixel: Pixel) -> @location(0) vec4<f32> {
	let texel = 1.0 / vec2<f32>(textureDimensions(source));
	var sum = vec4<f32>(0.0);
	for (var n = 0; n < 9; n++) {
		let tap = vec2<f32>(f32(n % 3), f32(n / 3)) - 1.0;
		sum += (2.0 - abs(tap.x)) * (2.0 - abs(tap.y)) * textureSampleLevel(source, smoothly, pixel.uv + tap * texel, 0.0);
	}
	return sum / 16.0;
}
