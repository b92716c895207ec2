// The vatbake decoder for HLSL. It needs the bake's constants and the host's
// VatPages and vatFetch above it, and works in glTF's space. Textures travel in
// VatPages because material graphs hand them over as arguments. Its twins are
// decoder.wgsl and decoder.glsl.

// A vertex of the playback mesh. Only bone bakes read joints and weights, and
// only the others read lookup.
struct VatInput {
	float3 position;
	float3 normal;
	float3 tangent;
	float2 lookup;
	float4 joints;
	float4 weights;
};

// An animated vertex or particle. Age is a share of VAT_MAX_AGE.
struct VatVertex {
	float3 position;
	float3 normal;
	float3 tangent;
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
float2 vatLookup(int element) {
	int row = int(uint(element) / uint(VAT_WIDTH));
	return float2(float(element - row * VAT_WIDTH), float(row));
}

// A part hidden by a zero scale has no direction, and must not become NaN.
float3 vatUnit(float3 direction, float3 fallback) {
	float squared = dot(direction, direction);
	return squared > 1e-36 ? direction * rsqrt(squared) : fallback;
}
