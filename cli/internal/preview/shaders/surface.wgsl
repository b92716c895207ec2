// Draws a primitive for the camera: triangles as they are, and points and lines
// as round strokes. lit.wgsl or heat.wgsl gives measure and paint.

// In pixels of the finished picture.
const LINE_RADIUS: f32 = 1.25;
const POINT_RADIUS: f32 = 2.5;

struct Fragment {
	@builtin(position) clip: vec4<f32>,
	@location(0) position: vec3<f32>,
	@location(1) normal: vec3<f32>,
	@location(2) uv: vec2<f32>,
	@location(3) color: vec4<f32>,
	@location(4) measured: f32,
	// Along and across a stroke from its start, and its length, in radii.
	@location(5) stroke: vec3<f32>,
}

@vertex
fn triangles(vertex: Vertex, @builtin(instance_index) member: u32) -> Fragment {
	return project(vertex, member);
}

fn project(vertex: Vertex, member: u32) -> Fragment {
	let posed = pose(vertex, member);
	let clip = view.camera * vec4<f32>(posed.position, 1.0);
	return Fragment(clip, posed.position, posed.normal, posed.uv, posed.color, measure(vertex.number, posed.decoded), vec3<f32>(0.0));
}

// The second Vertex of a line.
struct End {
	@location(7) position: vec3<f32>,
	@location(8) normal: vec3<f32>,
	@location(9) uv: vec2<f32>,
	@location(10) color: vec4<f32>,
	@location(11) elements: vec4<f32>,
	@location(12) weights: vec4<f32>,
	@location(13) number: u32,
}

// An instance is a line, or a point given twice, with six vertices a member.
@vertex
fn strokes(start: Vertex, end: End, @builtin(vertex_index) n: u32) -> Fragment {
	let member = n / 6u;
	let corner = stripCorner(n % 3u + n / 3u % 2u);
	let first = project(start, member);
	let second = project(Vertex(end.position, end.normal, end.uv, end.color, end.elements, end.weights, end.number), member);
	let radius = view.pixel * select(LINE_RADIUS, POINT_RADIUS, start.number == end.number);
	let span = (second.clip.xy / second.clip.w - first.clip.xy / first.clip.w) / radius;
	let along = vatUnit(vec3<f32>(span, 0.0), vec3<f32>(1.0, 0.0, 0.0)).xy;
	var result = first;
	if (corner.x > 0.0) {
		result = second;
	}
	let offset = (along * corner.x + vec2<f32>(-along.y, along.x) * corner.y) * radius;
	// A w of 1 keeps perspective from bending the round ends.
	result.clip = vec4<f32>(result.clip.xyz / result.clip.w + vec3<f32>(offset, 0.0), 1.0);
	result.stroke = vec3<f32>(corner.x + max(corner.x, 0.0) * length(span), corner.y, length(span));
	return result;
}

fn finished(fragment: Fragment, base: vec4<f32>, normal: vec3<f32>) -> vec4<f32> {
	let alpha = mix(1.0, clamp(base.a, 0.0, 1.0), material.blends);
	return vec4<f32>(paint(base.rgb, fragment.measured, fragment.position, normal) * alpha, alpha);
}

@fragment
fn face(fragment: Fragment, @builtin(front_facing) front: bool) -> @location(0) vec4<f32> {
	let base = baseColor(fragment.uv, fragment.color);
	let toEye = normalize(view.eye - fragment.position);
	let plane = vatUnit(cross(dpdx(fragment.position), dpdy(fragment.position)), toEye);
	let normal = vatUnit(select(-fragment.normal, fragment.normal, front), select(-plane, plane, dot(plane, toEye) > 0.0));
	if (base.a < material.cutoff) {
		discard;
	}
	return finished(fragment, base, normal);
}

@fragment
fn stroke(fragment: Fragment) -> @location(0) vec4<f32> {
	let base = baseColor(fragment.uv, fragment.color);
	let outward = length(vec2<f32>(fragment.stroke.x - clamp(fragment.stroke.x, 0.0, fragment.stroke.z), fragment.stroke.y));
	if (outward > 1.0 || base.a < material.cutoff) {
		discard;
	}
	// A dark rim shows a pale stroke against a pale background.
	let rim = 1.0 - 0.9 * smoothstep(0.3, 0.8, outward);
	return finished(fragment, vec4<f32>(base.rgb * rim, base.a), normalize(view.eye - fragment.position));
}
