// Written by vatbake, for a Custom Function node named VatPlay in Shader Graph's
// vertex stage. Give the node the inputs and outputs of VatPlay_float, at the
// end of this file, in their order. Vectors are in object space.
#ifndef {{.ID}}_INCLUDED
#define {{.ID}}_INCLUDED

{{.Decoder}}
{{template "hlslAnimate" .}}

void VatPlay_float(float3 position, float3 normal, float3 tangent, {{template "hlslSets" .}}
	float4 track, float4 previous, float2 fade, float clock,
	{{range .Pages}}UnityTexture2D {{.Name}}, {{end}}
	out float3 outPosition, out float3 outNormal, out float3 outTangent, out float outSpare, out float outAge) {
	VatPages pages;
{{- range .Pages}}
	pages.{{.Name}} = {{.Name}}.tex;
{{- end}}
	VatVertex result = vatAnimate(pages, position, normal, tangent, {{template "hlslSetArguments" .}}track, previous, fade, clock);
	outPosition = result.position;
	outNormal = result.normal;
	outTangent = result.tangent;
	outSpare = result.spare;
	outAge = result.age;
}

#endif
