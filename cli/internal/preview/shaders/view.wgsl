// What every drawing shader knows of a shot. Bindings below 8 are the decoder's.
//
// Stage space has glTF's axes, the ground at y = 0, and half the diagonal of the
// subject's bounds as its unit, so that one light and one blur suit any model.

// The Go twin is viewRecord.
struct View {
	camera: mat4x4<f32>,
	// These two take stage space to the depth maps seen from the sun and from
	// under the ground.
	sun: mat4x4<f32>,
	underside: mat4x4<f32>,
	origin: vec3<f32>,
	shrink: f32,
	eye: vec3<f32>,
	// The side of a texel of the sun's map, in stage space.
	sunTexel: f32,
	toSun: vec3<f32>,
	// The ground's half side.
	reach: f32,
	right: vec3<f32>,
	// The focal length, in pixels of the finished picture.
	focal: f32,
	// The size of such a pixel in clip space.
	pixel: vec2<f32>,
}

@group(0) @binding(8) var<uniform> view: View;

fn toStage(position: vec3<f32>) -> vec3<f32> {
	return (position - view.origin) * view.shrink;
}

// Corner n of a four-vertex strip, from -1 to 1.
fn stripCorner(n: u32) -> vec2<f32> {
	return vec2<f32>(f32(n & 1u), f32(n >> 1u)) * 2.0 - 1.0;
}
