// Reads the depth maps.

@group(0) @binding(14) var sunMap: texture_depth_2d;
@group(0) @binding(15) var depthSampler: sampler_comparison;

// Tap n of count, spread evenly over the unit disc by the golden angle.
fn discTap(n: i32, count: i32) -> vec2<f32> {
	let angle = f32(n) * 2.39996323;
	return sqrt((f32(n) + 0.5) / f32(count)) * vec2<f32>(cos(angle), sin(angle));
}

// A point's place in a depth map, and its depth. The maps' rims are empty.
fn inMap(projection: mat4x4<f32>, position: vec3<f32>) -> vec3<f32> {
	let seen = (projection * vec4<f32>(position, 1.0)).xyz;
	return vec3<f32>(seen.xy * vec2<f32>(0.5, -0.5) + 0.5, min(seen.z, 1.0));
}

fn sunlit(position: vec3<f32>) -> f32 {
	let seen = inMap(view.sun, position);
	return textureSampleCompareLevel(sunMap, depthSampler, seen.xy, seen.z);
}
