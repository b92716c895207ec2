// The decoder above can be used alone. The player draws with what follows.
struct Scene {
	viewProjection: mat4x4<f32>,
	// Takes world space to the clip space of the shadow map.
	sunProjection: mat4x4<f32>,
	toSun: vec3<f32>,
	clock: f32,
	particleColor: vec3<f32>,
	particleSize: f32,
}

struct Instance {
	// Rotation, translation and a scale that is the same on all axes.
	model: mat4x4<f32>,
	track: vec4<f32>,
	previous: vec4<f32>,
	fade: vec4<f32>,
}

@group(1) @binding(0) var<uniform> scene: Scene;
@group(1) @binding(1) var<storage, read> instances: array<Instance>;

fn animate(mesh: VatInput, number: u32) -> VatVertex {
	let one = instances[number];
	var moved = play(mesh, number);
	moved.position = (one.model * vec4<f32>(moved.position, 1.0)).xyz;
	moved.normal = (one.model * vec4<f32>(moved.normal, 0.0)).xyz;
	moved.tangent = (one.model * vec4<f32>(moved.tangent, 0.0)).xyz;
	return moved;
}

struct Pixel {
	@builtin(position) clip: vec4<f32>,
	@location(0) position: vec3<f32>,
	@location(1) normal: vec3<f32>,
	@location(2) uv: vec2<f32>,
	@location(3) color: vec4<f32>,
}
