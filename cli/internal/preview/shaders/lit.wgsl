// Lights a surface like a studio: a warm sun that casts shadows, a cool sky, a
// fill from the other side, and a little gloss. The strengths are set by eye.

const SUN: vec3<f32> = vec3<f32>(0.86, 0.78, 0.66);
const SKY: vec3<f32> = vec3<f32>(0.36, 0.41, 0.50);
const BOUNCE: vec3<f32> = vec3<f32>(0.19, 0.17, 0.17);
const FILL: vec3<f32> = vec3<f32>(0.10, 0.12, 0.16);
const TAPS: i32 = 8;

fn measure(number: u32, decoded: vec3<f32>) -> f32 {
	return 0.0;
}

fn softSunlit(position: vec3<f32>, normal: vec3<f32>) -> f32 {
	let blur = max(0.012, 1.5 * view.sunTexel);
	// The taps lie in the surface's plane and above it, so it cannot shadow itself.
	let across = vatUnit(cross(normal, view.toSun), view.right);
	let along = cross(normal, across);
	var sum = 0.0;
	for (var n = 0; n < TAPS; n++) {
		let tap = discTap(n, TAPS);
		sum += sunlit(position + (normal + across * tap.x + along * tap.y) * blur);
	}
	return sum / f32(TAPS);
}

// Leaves colours alone up to a knee, and eases the rest towards 1.
fn shoulder(color: vec3<f32>) -> vec3<f32> {
	let knee = 0.7;
	let over = max(color - knee, vec3<f32>(0.0));
	return color - over + (1.0 - knee) * over / (over + 1.0 - knee);
}

fn paint(base: vec3<f32>, measured: f32, position: vec3<f32>, normal: vec3<f32>) -> vec3<f32> {
	let toEye = normalize(view.eye - position);
	let facing = max(dot(normal, view.toSun), 0.0);
	var sun = vec3<f32>(0.0);
	if (facing > 0.0) {
		sun = SUN * facing * softSunlit(position, normal);
	}
	// Little of the sky reaches what is close to the ground.
	let sky = mix(BOUNCE, SKY, 0.5 + 0.5 * normal.y) * mix(0.7, 1.0, smoothstep(0.0, 0.25, position.y));
	let fill = FILL * max(dot(normal, normalize(view.right + 0.5 * toEye)), 0.0);
	let gloss = 0.22 * pow(max(dot(normal, normalize(view.toSun + toEye)), 1e-4), 48.0);
	let rim = 0.35 * pow(clamp(1.0 - dot(normal, toEye), 1e-4, 1.0), 4.0);
	return shoulder(base * (sun + sky + fill) + sun * gloss + sky * rim);
}
