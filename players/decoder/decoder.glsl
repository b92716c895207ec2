// The vatbake decoder for GLSL ES 3.00, kept within Godot's shading language.
// It needs the bake's constants and the host's vatFetch above it, and works in
// glTF's space. Its twins are decoder.wgsl and decoder.hlsl.

// A vertex of the playback mesh. Only bone bakes read joints and weights, and
// only the others read lookup.
struct VatInput {
	vec3 position;
	vec3 normal;
	vec3 tangent;
	vec2 lookup;
	vec4 joints;
	vec4 weights;
};

// An animated vertex or particle. Age is a share of VAT_MAX_AGE.
struct VatVertex {
	vec3 position;
	vec3 normal;
	vec3 tangent;
	float spare;
	float age;
};

// A moment between two overall frames.
struct VatCursor {
	int frame;
	int next;
	float blend;
};

// The lookup of a particle or joint, from its number.
vec2 vatLookup(int element) {
	int row = element / VAT_WIDTH;
	return vec2(float(element - row * VAT_WIDTH), float(row));
}

// A part hidden by a zero scale has no direction, and must not become NaN.
vec3 vatUnit(vec3 direction, vec3 fallback) {
	float squared = dot(direction, direction);
	return squared > 1e-36 ? direction * inversesqrt(squared) : fallback;
}
