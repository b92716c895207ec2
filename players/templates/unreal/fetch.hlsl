{{template "hlslPages" .}}

float4 vatFetch(VatPages pages, int role, int page, int2 texel) {
	float4 value = (float4)0.0;
{{- range .Pages}}
	if ({{.Condition}}) {
		value = pages.{{.Name}}.Load(int3(texel, 0));
	}
{{- end}}
	return value;
}

// Unreal's glTF importer swaps Y and Z, turns metres into centimetres, and
// leaves UVs alone.
static const float VAT_UNITS = 100.0;

float3 vatSwapAxes(float3 v) {
	return v.xzy;
}

float2 vatStoredUV(float2 uv) {
	return uv;
}
