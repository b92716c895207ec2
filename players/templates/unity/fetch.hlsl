{{template "hlslPages" .}}

// Unity counts rows from the bottom of an image.
float4 vatFetch(VatPages pages, int role, int page, int2 texel) {
	float4 value = (float4)0.0;
{{- range .Pages}}
	if ({{.Condition}}) {
		value = pages.{{.Name}}.Load(int3(texel.x, {{.Height}} - 1 - texel.y, 0));
	}
{{- end}}
	return value;
}

// glTFast and UnityGLTF negate X and flip V. Each change is its own inverse.
static const float VAT_UNITS = 1.0;

float3 vatSwapAxes(float3 v) {
	return float3(-v.x, v.y, v.z);
}

float2 vatStoredUV(float2 uv) {
	return float2(uv.x, 1.0 - uv.y);
}
