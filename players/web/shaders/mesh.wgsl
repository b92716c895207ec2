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

// Fetching an attribute can cost more than decoding, so the player sets each of
// these to false where it is so for the whole mesh.
const SOME_HAVE_COLORS: bool = true;
const SOME_LACK_NORMALS: bool = true;

fn project(mesh: Attributes, number: u32, projection: mat4x4<f32>) -> Pixel {
	let moved = animate(VatInput(mesh.position, mesh.normal, vec3<f32>(0.0), mesh.elements.xy, mesh.elements, mesh.weights), number);
	let hasNormal = (VAT_HAS_BONES || VAT_HAS_RIG || VAT_NORMAL_ENCODING != VAT_NONE) && (!SOME_LACK_NORMALS || any(mesh.normal != vec3<f32>(0.0)));
	let normal = select(vec3<f32>(0.0), moved.normal, hasNormal);
	let color = select(select(vec4<f32>(1.0), mesh.color, SOME_HAVE_COLORS), vatCornerColor, VAT_HAS_TOPOLOGY);
	return Pixel(projection * vec4<f32>(moved.position, 1.0), moved.position, normal, select(mesh.uv, vatCornerUV, VAT_HAS_TOPOLOGY), color);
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
