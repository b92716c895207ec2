// Written by vatbake. The decoder comes first and can be used alone; the stages
// after it are those that the module beside this file draws with.

{{.Decoder}}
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
	var moved = vatPlayTracks(mesh, one.track, one.previous, one.fade.xy, scene.clock);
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
{{if .Particles}}
// One instance of a four-vertex strip for each particle of each copy.
@vertex
fn vertexMain(@builtin(vertex_index) corner: u32, @builtin(instance_index) number: u32) -> Pixel {
	let count = {{.Elements}}u;
	var mesh = VatInput();
	mesh.lookup = vatLookup(i32(number % count));
	let moved = animate(mesh, number / count);
	let uv = vec2<f32>(f32(corner & 1u), f32(corner >> 1u)) - 0.5;
	let axes = transpose(scene.viewProjection);
	let position = moved.position + (normalize(axes[0].xyz) * uv.x + normalize(axes[1].xyz) * uv.y) * scene.particleSize;
	let color = vec4<f32>(scene.particleColor, 1.0 - moved.age);
	return Pixel(scene.viewProjection * vec4<f32>(position, 1.0), position, vec3<f32>(0.0), uv, color);
}

@fragment
fn fragmentMain(pixel: Pixel) -> @location(0) vec4<f32> {
	return vec4<f32>(pixel.color.rgb * pixel.color.a * max(1.0 - 2.0 * length(pixel.uv), 0.0), 0.0);
}
{{- else}}
struct Material {
	color: vec4<f32>,
	alphaCutoff: f32,
}

@group(2) @binding(0) var<uniform> material: Material;
@group(2) @binding(1) var colorMap: texture_2d<f32>;
@group(2) @binding(2) var colorSampler: sampler;
@group(3) @binding(0) var shadowMap: texture_depth_2d;
@group(3) @binding(1) var shadowSampler: sampler_comparison;

struct Attributes {
	@location(0) position: vec3<f32>,
	// Zero where the primitive has none.
	@location(1) normal: vec3<f32>,
	@location(2) uv: vec2<f32>,
	@location(3) color: vec4<f32>,
	// The lookup, or in a bone bake the joints.
	@location(4) elements: vec4<f32>,
	@location(5) weights: vec4<f32>,
}

fn project(mesh: Attributes, number: u32, projection: mat4x4<f32>) -> Pixel {
	let moved = animate(VatInput(mesh.position, mesh.normal, vec3<f32>(0.0), mesh.elements.xy, mesh.elements, mesh.weights), number);
	let hasNormal = (VAT_HAS_BONES || VAT_NORMAL_ENCODING != VAT_NONE) && any(mesh.normal != vec3<f32>(0.0));
	let normal = select(vec3<f32>(0.0), moved.normal, hasNormal);
	return Pixel(projection * vec4<f32>(moved.position, 1.0), moved.position, normal, mesh.uv, mesh.color);
}

@vertex
fn vertexMain(mesh: Attributes, @builtin(instance_index) number: u32) -> Pixel {
	return project(mesh, number, scene.viewProjection);
}

@vertex
fn vertexShadow(mesh: Attributes, @builtin(instance_index) number: u32) -> Pixel {
	return project(mesh, number, scene.sunProjection);
}

fn baseColor(pixel: Pixel) -> vec4<f32> {
	return material.color * pixel.color * textureSample(colorMap, colorSampler, pixel.uv);
}

@fragment
fn fragmentShadow(pixel: Pixel) {
	if (baseColor(pixel).a < material.alphaCutoff) {
		discard;
	}
}

@fragment
fn fragmentMain(pixel: Pixel, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
	let color = baseColor(pixel);
	let face = vatUnit(cross(dpdy(pixel.position), dpdx(pixel.position)), scene.toSun);
	let normal = vatUnit(select(-pixel.normal, pixel.normal, front), face);
	if (color.a < material.alphaCutoff) {
		discard;
	}
	let seen = scene.sunProjection * vec4<f32>(pixel.position, 1.0);
	let sunlit = textureSampleCompareLevel(shadowMap, shadowSampler, seen.xy / seen.w * vec2<f32>(0.5, -0.5) + 0.5, seen.z / seen.w);
	let ambient = 0.3;
	return vec4<f32>(color.rgb * (ambient + (1.0 - ambient) * sunlit * max(dot(normal, scene.toSun), 0.0)), 1.0);
}
{{- end}}
