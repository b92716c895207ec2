// Draws a primitive into the depth maps that shadows are read from.

struct Cast {
	@builtin(position) clip: vec4<f32>,
	@location(0) uv: vec2<f32>,
	@location(1) color: vec4<f32>,
}

@vertex
fn fromSun(vertex: Vertex, @builtin(instance_index) member: u32) -> Cast {
	let posed = pose(vertex, member);
	return Cast(view.sun * vec4<f32>(posed.position, 1.0), posed.uv, posed.color);
}

@vertex
fn fromBelow(vertex: Vertex, @builtin(instance_index) member: u32) -> Cast {
	let posed = pose(vertex, member);
	return Cast(view.underside * vec4<f32>(posed.position, 1.0), posed.uv, posed.color);
}

@fragment
fn cutOut(fragment: Cast) {
	// What is less than half opaque casts no shadow.
	if (baseColor(fragment.uv, fragment.color).a < max(material.cutoff, 0.5 * material.blends)) {
		discard;
	}
}
