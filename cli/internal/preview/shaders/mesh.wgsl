// Poses the vertices of one primitive, for the shaders that draw meshes.

// The Go twin is vertexRecord.
struct Vertex {
	@location(0) position: vec3<f32>,
	// Zero where the faces must give it.
	@location(1) normal: vec3<f32>,
	@location(2) uv: vec2<f32>,
	@location(3) color: vec4<f32>,
	// The lookup, or in a bone bake the joints.
	@location(4) elements: vec4<f32>,
	@location(5) weights: vec4<f32>,
	// Counts through all primitives.
	@location(6) number: u32,
}

// The Go twin is materialRecord.
struct Material {
	color: vec4<f32>,
	cutoff: f32,
	// 1 where alpha blends, else 0.
	blends: f32,
}

@group(0) @binding(11) var<uniform> material: Material;
@group(0) @binding(12) var colorMap: texture_2d<f32>;
@group(0) @binding(13) var colorSampler: sampler;

struct Posed {
	// In the bake's space.
	decoded: vec3<f32>,
	// In stage space.
	position: vec3<f32>,
	normal: vec3<f32>,
	uv: vec2<f32>,
	color: vec4<f32>,
}

fn turned(v: vec3<f32>, turn: vec2<f32>) -> vec3<f32> {
	return vec3<f32>(turn.x * v.x + turn.y * v.z, v.y, turn.x * v.z - turn.y * v.x);
}

fn pose(vertex: Vertex, number: u32) -> Posed {
	let member = members[number];
	let moved = play(VatInput(vertex.position, vertex.normal, vec3<f32>(0.0), vertex.elements.xy, vertex.elements, vertex.weights), member);
	let position = turned(toStage(moved.position), member.turn) + vec3<f32>(member.place.x, 0.0, member.place.y);
	let normal = select(vec3<f32>(0.0), turned(moved.normal, member.turn), any(vertex.normal != vec3<f32>(0.0)));
	return Posed(moved.position, position, normal, select(vertex.uv, vatCornerUV, VAT_HAS_TOPOLOGY), select(vertex.color, vatCornerColor, VAT_HAS_TOPOLOGY));
}

fn baseColor(uv: vec2<f32>, tint: vec4<f32>) -> vec4<f32> {
	return material.color * tint * textureSample(colorMap, colorSampler, uv);
}
