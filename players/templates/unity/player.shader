// Written by vatbake, for the Universal Render Pipeline. Every pass animates, so
// that shadows and depth move with the mesh.
Shader "vatbake/{{.ID}}" {
	Properties {
		_VatTrack ("Clip, time offset, speed, mode", Vector) = (0, 0, 1, 0)
		_VatPrevious ("Track that fades out", Vector) = (0, 0, 1, 0)
		_VatFade ("Fade start, fade seconds", Vector) = (0, 0, 0, 0)
{{- range .Pages}}
		[NoScaleOffset] _Vat_{{.Name}} ("{{.Role}} page {{.Index}}", 2D) = "black" {}
{{- end}}
		[MainTexture] _BaseMap ("Base map", 2D) = "white" {}
{{- if .Particles}}
		[MainColor] [HDR] _BaseColor ("Color", Color) = (1, 0.6, 0.3, 1)
		_ParticleSize ("Particle size", Float) = 0.1
{{- else}}
		[MainColor] _BaseColor ("Base color", Color) = (1, 1, 1, 1)
		[NoScaleOffset] [Normal] _BumpMap ("Normal map", 2D) = "bump" {}
		_Metallic ("Metallic", Range(0, 1)) = 0
		_Smoothness ("Smoothness", Range(0, 1)) = 0.3
		[Toggle(_ALPHATEST_ON)] _AlphaClip ("Alpha clipping", Float) = 0
		_Cutoff ("Alpha cutoff", Range(0, 1)) = 0.5
		[Enum(UnityEngine.Rendering.CullMode)] _Cull ("Cull", Float) = 2
{{- end}}
	}

	HLSLINCLUDE
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Core.hlsl"
#include "Packages/com.unity.render-pipelines.universal/ShaderLibrary/Lighting.hlsl"

{{.Decoder}}
{{template "hlslAnimate" .}}
{{range .Pages}}
Texture2D<float4> _Vat_{{.Name}};
{{- end}}
TEXTURE2D(_BaseMap);
SAMPLER(sampler_BaseMap);
TEXTURE2D(_BumpMap);
SAMPLER(sampler_BumpMap);

CBUFFER_START(UnityPerMaterial)
	float4 _BaseMap_ST;
	float4 _BaseColor;
	float _Metallic;
	float _Smoothness;
	float _Cutoff;
	float _ParticleSize;
CBUFFER_END

// Outside UnityPerMaterial, so that GPU instancing, not the SRP Batcher, draws.
UNITY_INSTANCING_BUFFER_START(VatInstances)
	UNITY_DEFINE_INSTANCED_PROP(float4, _VatTrack)
	UNITY_DEFINE_INSTANCED_PROP(float4, _VatPrevious)
	UNITY_DEFINE_INSTANCED_PROP(float4, _VatFade)
UNITY_INSTANCING_BUFFER_END(VatInstances)

struct Attributes {
	float3 position : POSITION;
	float3 normal : NORMAL;
	float4 tangent : TANGENT;
	float4 color : COLOR;
	float2 uv : TEXCOORD0;
{{- range .Sets}}
	float2 uv{{.}} : TEXCOORD{{.}};
{{- end}}
	UNITY_VERTEX_INPUT_INSTANCE_ID
};

struct Varyings {
	float4 positionCS : SV_POSITION;
	float3 positionWS : TEXCOORD0;
	float3 normalWS : TEXCOORD1;
	float4 tangentWS : TEXCOORD2;
	float4 color : TEXCOORD3;
	float2 uv : TEXCOORD4;
	float fog : TEXCOORD5;
	UNITY_VERTEX_OUTPUT_STEREO
};

Varyings Animate(Attributes mesh) {
	Varyings result = (Varyings)0;
	UNITY_SETUP_INSTANCE_ID(mesh);
	UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(result);
	VatPages pages;
{{- range .Pages}}
	pages.{{.Name}} = _Vat_{{.Name}};
{{- end}}
	VatVertex moved = vatAnimate(pages, mesh.position, mesh.normal, mesh.tangent.xyz, {{range .Sets}}mesh.uv{{.}}, {{end}}
		UNITY_ACCESS_INSTANCED_PROP(VatInstances, _VatTrack), UNITY_ACCESS_INSTANCED_PROP(VatInstances, _VatPrevious),
		UNITY_ACCESS_INSTANCED_PROP(VatInstances, _VatFade).xy, _Time.y);
	result.positionWS = TransformObjectToWorld(moved.position);
{{- if .Particles}}
	float2 corner = (mesh.uv - 0.5) * _ParticleSize;
	result.positionWS += UNITY_MATRIX_V[0].xyz * corner.x + UNITY_MATRIX_V[1].xyz * corner.y;
	result.color = _BaseColor * float4(1.0, 1.0, 1.0, 1.0 - moved.age);
	result.uv = mesh.uv;
{{- else}}
	result.normalWS = TransformObjectToWorldNormal(moved.normal);
	result.tangentWS = float4(TransformObjectToWorldDir(moved.tangent), mesh.tangent.w * GetOddNegativeScale());
	result.color = _BaseColor * mesh.color;
	result.uv = TRANSFORM_TEX(mesh.uv, _BaseMap);
{{- end}}
	result.positionCS = TransformWorldToHClip(result.positionWS);
	result.fog = ComputeFogFactor(result.positionCS.z);
	return result;
}

float4 BaseColor(Varyings pixel) {
	float4 color = SAMPLE_TEXTURE2D(_BaseMap, sampler_BaseMap, pixel.uv) * pixel.color;
#ifdef _ALPHATEST_ON
	clip(color.a - _Cutoff);
#endif
	return color;
}
{{- if not .Particles}}

float3 WorldNormal(Varyings pixel, bool front) {
{{- if .Flat}}
	// This bake has no normals, so each face gives its own, on the camera's side.
	float3 normal = normalize(cross(ddy(pixel.positionWS), ddx(pixel.positionWS)));
	return dot(normal, GetWorldSpaceNormalizeViewDir(pixel.positionWS)) < 0.0 ? -normal : normal;
{{- else}}
	float3 bump = UnpackNormal(SAMPLE_TEXTURE2D(_BumpMap, sampler_BumpMap, pixel.uv));
	float3 bitangent = pixel.tangentWS.w * cross(pixel.normalWS, pixel.tangentWS.xyz);
	float3 normal = normalize(bump.x * pixel.tangentWS.xyz + bump.y * bitangent + bump.z * pixel.normalWS);
	return front ? normal : -normal;
{{- end}}
}

float4 DepthFragment(Varyings pixel) : SV_Target {
	BaseColor(pixel);
	return pixel.positionCS.zzzz;
}
{{- end}}
	ENDHLSL

	SubShader {
{{- if .Particles}}
		Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Transparent" "Queue" = "Transparent" "DisableBatching" = "True" }

		Pass {
			Tags { "LightMode" = "UniversalForward" }
			Blend One One
			ZWrite Off
			Cull Off
			HLSLPROGRAM
			#pragma target 3.5
			#pragma vertex Animate
			#pragma fragment Glow
			#pragma multi_compile_instancing

			float4 Glow(Varyings pixel) : SV_Target {
				float4 color = BaseColor(pixel);
				return float4(color.rgb * color.a * saturate(1.0 - 2.0 * length(pixel.uv - 0.5)), 0.0);
			}
			ENDHLSL
		}
{{- else}}
		// Batching would move vertices to world space before they are decoded.
		Tags { "RenderPipeline" = "UniversalPipeline" "RenderType" = "Opaque" "DisableBatching" = "True" }
		Cull [_Cull]

		Pass {
			Tags { "LightMode" = "UniversalForwardOnly" }
			HLSLPROGRAM
			{{template "pragmas"}}
			#pragma vertex Animate
			#pragma fragment Shade
			#pragma multi_compile _ _MAIN_LIGHT_SHADOWS _MAIN_LIGHT_SHADOWS_CASCADE _MAIN_LIGHT_SHADOWS_SCREEN
			#pragma multi_compile _ _ADDITIONAL_LIGHTS
			#pragma multi_compile _ _FORWARD_PLUS _CLUSTER_LIGHT_LOOP
			#pragma multi_compile_fragment _ _ADDITIONAL_LIGHT_SHADOWS
			#pragma multi_compile_fragment _ _SHADOWS_SOFT _SHADOWS_SOFT_LOW _SHADOWS_SOFT_MEDIUM _SHADOWS_SOFT_HIGH
			#pragma multi_compile_fog

			float4 Shade(Varyings pixel, bool front : SV_IsFrontFace) : SV_Target {
				UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(pixel);
				InputData place = (InputData)0;
				place.positionWS = pixel.positionWS;
				place.normalWS = WorldNormal(pixel, front);
				place.viewDirectionWS = GetWorldSpaceNormalizeViewDir(pixel.positionWS);
				place.normalizedScreenSpaceUV = GetNormalizedScreenSpaceUV(pixel.positionCS);
			#ifdef _MAIN_LIGHT_SHADOWS_SCREEN
				place.shadowCoord = ComputeScreenPos(TransformWorldToHClip(pixel.positionWS));
			#else
				place.shadowCoord = TransformWorldToShadowCoord(pixel.positionWS);
			#endif
				place.bakedGI = SampleSH(place.normalWS);
				place.shadowMask = half4(1.0, 1.0, 1.0, 1.0);
				SurfaceData surface = (SurfaceData)0;
				surface.albedo = BaseColor(pixel).rgb;
				surface.metallic = _Metallic;
				surface.smoothness = _Smoothness;
				surface.occlusion = 1.0;
				surface.alpha = 1.0;
				return float4(MixFog(UniversalFragmentPBR(place, surface).rgb, pixel.fog), 1.0);
			}
			ENDHLSL
		}

		Pass {
			Tags { "LightMode" = "ShadowCaster" }
			ColorMask 0
			HLSLPROGRAM
			{{template "pragmas"}}
			#pragma vertex CastShadow
			#pragma fragment DepthFragment
			#pragma multi_compile_vertex _ _CASTING_PUNCTUAL_LIGHT_SHADOW

			float3 _LightDirection;
			float3 _LightPosition;

			Varyings CastShadow(Attributes mesh) {
				Varyings result = Animate(mesh);
			#ifdef _CASTING_PUNCTUAL_LIGHT_SHADOW
				float3 toLight = normalize(_LightPosition - result.positionWS);
			#else
				float3 toLight = _LightDirection;
			#endif
				float4 biased = TransformWorldToHClip(ApplyShadowBias(result.positionWS, result.normalWS, toLight));
				// A caster in front of the near plane is flattened onto it.
			#if UNITY_REVERSED_Z
				biased.z = min(biased.z, UNITY_NEAR_CLIP_VALUE);
			#else
				biased.z = max(biased.z, UNITY_NEAR_CLIP_VALUE);
			#endif
				result.positionCS = biased;
				return result;
			}
			ENDHLSL
		}

		Pass {
			Tags { "LightMode" = "DepthOnly" }
			ColorMask R
			HLSLPROGRAM
			{{template "pragmas"}}
			#pragma vertex Animate
			#pragma fragment DepthFragment
			ENDHLSL
		}

		Pass {
			Tags { "LightMode" = "DepthNormalsOnly" }
			HLSLPROGRAM
			{{template "pragmas"}}
			#pragma vertex Animate
			#pragma fragment NormalFragment

			float4 NormalFragment(Varyings pixel, bool front : SV_IsFrontFace) : SV_Target {
				BaseColor(pixel);
				return float4(WorldNormal(pixel, front), 0.0);
			}
			ENDHLSL
		}
{{- end}}
	}
}
{{- define "pragmas" -}}
			#pragma target 3.5
			#pragma multi_compile_instancing
			#pragma shader_feature_local_fragment _ALPHATEST_ON
{{- end}}
