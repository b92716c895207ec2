// Draws how much light the ground loses to the subject, into the red channel.

@group(0) @binding(16) var undersideMap: texture_depth_2d;

// In stage space: the blur of the sun's shadow, and how far and from what
// height the subject darkens the ground that it is close to.
const PENUMBRA: f32 = 0.035;
const CONTACT_REACH: f32 = 0.16;
const CONTACT_HEIGHT: f32 = 0.3;
const TAPS: i32 = 48;

struct Spot {
	@builtin(position) clip: vec4<f32>,
	@location(0) position: vec3<f32>,
}

@vertex
fn ground(@builtin(vertex_index) n: u32) -> Spot {
	let corner = stripCorner(n) * view.reach;
	let position = vec3<f32>(corner.x, 0.0, corner.y);
	let clip = view.camera * vec4<f32>(position, 1.0);
	// The ground reaches past the depth range, which is fitted to the subject.
	return Spot(vec4<f32>(clip.xy, 0.5 * clip.w, clip.w), position);
}

@fragment
fn shade(spot: Spot) -> @location(0) vec4<f32> {
	var sun = 0.0;
	var sky = 0.0;
	for (var n = 0; n < TAPS; n++) {
		let tap = discTap(n, TAPS);
		let offset = vec3<f32>(tap.x, 0.0, tap.y);
		sun += sunlit(spot.position + offset * max(PENUMBRA, 2.0 * view.sunTexel));
		// A dome of taps: high things darken what is under them, low things what is beside them.
		let height = CONTACT_HEIGHT * (1.0 - dot(tap, tap));
		let seen = inMap(view.underside, spot.position + offset * CONTACT_REACH + vec3<f32>(0.0, height, 0.0));
		sky += textureSampleCompareLevel(undersideMap, depthSampler, seen.xy, seen.z);
	}
	let light = mix(0.58, 1.0, sun / f32(TAPS)) * mix(0.55, 1.0, sky / f32(TAPS));
	return vec4<f32>(1.0 - light, 0.0, 0.0, 0.0);
}
