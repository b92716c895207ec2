// Puts what was drawn on the background, and encodes it as sRGB.

// The Go twin is finishRecord.
struct Finish {
	background: vec3<f32>,
	// The source has this many texels on each side of a pixel.
	samples: i32,
}

@group(0) @binding(1) var smoothly: sampler;
@group(0) @binding(2) var<uniform> finish: Finish;
// The ground's shade under meshes, and the glow round particles.
@group(0) @binding(3) var effect: texture_2d<f32>;

// Shadows lose more red than blue, since the sky still lights them.
const SHADE_TINT: vec3<f32> = vec3<f32>(1.08, 1.0, 0.84);
// The share of the excess light that each of the glow's sizes adds.
const GLOW: f32 = 0.12;

fn encoded(light: vec3<f32>) -> vec4<f32> {
	let c = clamp(light, vec3<f32>(1e-6), vec3<f32>(1.0));
	return vec4<f32>(select(1.055 * pow(c, vec3<f32>(1.0 / 2.4)) - 0.055, 12.92 * c, c <= vec3<f32>(0.0031308)), 1.0);
}

@fragment
fn overGround(pixel: Pixel) -> @location(0) vec4<f32> {
	let first = vec2<i32>(pixel.at.xy) * finish.samples;
	let count = finish.samples * finish.samples;
	var sum = vec4<f32>(0.0);
	for (var n = 0; n < count; n++) {
		sum += textureLoad(source, first + vec2<i32>(n % finish.samples, n / finish.samples), 0) / f32(count);
	}
	let shade = textureSampleLevel(effect, smoothly, pixel.uv, 0.0).r;
	return encoded(sum.rgb + (1.0 - sum.a) * finish.background * (1.0 - shade * SHADE_TINT));
}

@fragment
fn exposed(pixel: Pixel) -> @location(0) vec4<f32> {
	let light = finite(textureLoad(source, vec2<i32>(pixel.at.xy), 0).rgb) + GLOW * textureSampleLevel(effect, smoothly, pixel.uv, 0.0).rgb;
	// Like film, each channel saturates alone, so dense light turns white.
	return encoded(1.0 - (1.0 - finish.background) * exp(-light));
}
