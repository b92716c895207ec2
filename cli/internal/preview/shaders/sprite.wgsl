// Draws each particle as one instance of a strip that faces the camera, and
// adds its light to the picture.

// The Go twin is spriteRecord.
struct Sprite {
	color: vec3<f32>,
	// The width, in the bake's units.
	size: f32,
	// The height over the width.
	tallness: f32,
}

@group(0) @binding(11) var<uniform> sprite: Sprite;
// Its colours are already multiplied by its alpha.
@group(0) @binding(12) var spriteMap: texture_2d<f32>;
@group(0) @binding(13) var smoothly: sampler;

// A sprite narrower than this many pixels would flicker as it crossed them.
const NARROWEST: f32 = 2.0;

// What the function particle gives. Its width and light are shares of the sprite's.
struct Spark {
	position: vec3<f32>,
	age: f32,
	light: vec3<f32>,
	width: f32,
}

struct Glint {
	@builtin(position) clip: vec4<f32>,
	@location(0) uv: vec2<f32>,
	@location(1) color: vec3<f32>,
}

// Like an ember, an ageing particle dims, and its weaker channels go first. It
// never goes out, since without a wall all particles reach the greatest age.
fn aged(color: vec3<f32>, age: f32) -> vec3<f32> {
	let hue = max(color / max(max(color.r, color.g), max(color.b, 1e-6)), vec3<f32>(1e-6));
	return color * pow(hue, vec3<f32>(age)) * (1.0 - 0.6 * age);
}

@vertex
fn card(@location(0) n: u32, @builtin(instance_index) number: u32) -> Glint {
	let state = particle(number);
	let center = view.camera * vec4<f32>(toStage(state.position), 1.0);
	let width = state.width * sprite.size * view.shrink * view.focal / center.w;
	let drawn = max(width, NARROWEST);
	let corner = stripCorner(n);
	let offset = corner * vec2<f32>(0.5, 0.5 * sprite.tallness) * drawn * view.pixel * center.w;
	// A widened sprite is dimmed, to give the same light.
	let share = width / drawn;
	return Glint(center + vec4<f32>(offset, 0.0, 0.0), corner * vec2<f32>(0.5, -0.5) + 0.5, aged(sprite.color, state.age) * state.light * share * share);
}

@fragment
fn shine(glint: Glint) -> @location(0) vec4<f32> {
	return vec4<f32>(glint.color * textureSample(spriteMap, smoothly, glint.uv).rgb, 0.0);
}
