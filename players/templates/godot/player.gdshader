// Written by vatbake. The script beside this file sets the uniforms, and defines
// DOUBLE_SIDED, MASKED, BLENDED, NORMAL_MAPPED and FLAT where a surface needs them.
shader_type spatial;
{{if .Particles -}}
render_mode unshaded, blend_add, depth_draw_never, cull_disabled;
{{- else -}}
#ifdef DOUBLE_SIDED
render_mode cull_disabled;
#endif
{{- end}}

{{.Decoder}}
// Track, previous track and fade of each instance, in three texels. A MultiMesh's
// own custom data is too small, and only half floats in the Compatibility renderer.
uniform highp sampler2D vat_instances : filter_nearest, repeat_disable;
uniform float vat_clock;

VatVertex vatAnimate(VatInput mesh, int number) {
	int perRow = textureSize(vat_instances, 0).x / 3;
	ivec2 place = ivec2(number % perRow * 3, number / perRow);
	vec4 track = texelFetch(vat_instances, place, 0);
	vec4 previous = texelFetch(vat_instances, place + ivec2(1, 0), 0);
	vec4 fade = texelFetch(vat_instances, place + ivec2(2, 0), 0);
	return vatPlayTracks(mesh, track, previous, fade.xy, vat_clock);
}
{{$sets := .Sets}}
{{- if .Particles}}
uniform vec4 particle_color : source_color = vec4(1.0, 0.6, 0.3, 1.0);
uniform float particle_size = 0.1;
{{- else}}
uniform vec4 albedo_color : source_color = vec4(1.0);
uniform sampler2D albedo_texture : source_color, hint_default_white;
uniform sampler2D normal_texture : hint_normal;
uniform float normal_scale = 1.0;
// glTF packs roughness in G and metalness in B of one image.
uniform sampler2D roughness_texture : hint_default_white;
uniform float roughness = 1.0;
uniform float metallic = 0.0;
uniform vec3 emission : source_color = vec3(0.0);
uniform sampler2D emission_texture : source_color, hint_default_black;
// 0 adds the texture to the color, and 1 multiplies by it.
uniform int emission_operator = 0;
uniform float emission_energy_multiplier = 1.0;
uniform float alpha_scissor_threshold = 0.5;
uniform vec3 uv1_scale = vec3(1.0);
uniform vec3 uv1_offset = vec3(0.0);
{{- end}}

void vertex() {
{{- if .Bones}}
	vec4 joints = vec4({{godotUV (index $sets 0)}}, {{godotUV (index $sets 1)}});
	vec4 weights = vec4({{godotUV (index $sets 2)}}, {{godotUV (index $sets 3)}});
	VatInput mesh = VatInput(VERTEX, NORMAL, vec3(0.0), vec2(0.0), joints, weights);
{{- else}}
	VatInput mesh = VatInput(VERTEX, NORMAL, vec3(0.0), {{godotUV (index $sets 0)}}, vec4(0.0), vec4(0.0));
{{- end}}
	// Godot warns if a shader names TANGENT on a mesh that has none.
#ifdef NORMAL_MAPPED
	mesh.tangent = TANGENT;
#endif
	VatVertex moved = vatAnimate(mesh, INSTANCE_ID);
	VERTEX = moved.position;
{{- if .Particles}}
	mat3 toView = mat3(MODELVIEW_MATRIX);
	VERTEX += normalize(vec3(1.0, 0.0, 0.0) * toView) * (UV.x - 0.5) * particle_size;
	VERTEX += normalize(vec3(0.0, 1.0, 0.0) * toView) * (0.5 - UV.y) * particle_size;
	COLOR = particle_color * vec4(1.0, 1.0, 1.0, 1.0 - moved.age);
{{- else}}
#ifdef NORMAL_MAPPED
	BINORMAL = cross(moved.normal, moved.tangent) * (dot(cross(NORMAL, TANGENT), BINORMAL) < 0.0 ? -1.0 : 1.0);
	TANGENT = moved.tangent;
#endif
	NORMAL = moved.normal;
	UV = UV * uv1_scale.xy + uv1_offset.xy;
{{- end}}
}

void fragment() {
{{- if .Particles}}
	ALBEDO = COLOR.rgb;
	ALPHA = COLOR.a * max(1.0 - 2.0 * length(UV - 0.5), 0.0);
{{- else}}
	vec4 base = albedo_color * texture(albedo_texture, UV) * COLOR;
	vec4 finish = texture(roughness_texture, UV);
	ALBEDO = base.rgb;
	ROUGHNESS = roughness * finish.g;
	METALLIC = metallic * finish.b;
	vec3 glow = texture(emission_texture, UV).rgb;
	EMISSION = (emission_operator == 0 ? emission + glow : emission * glow) * emission_energy_multiplier;
#ifdef FLAT
	vec3 face = normalize(cross(dFdx(VERTEX), dFdy(VERTEX)));
	NORMAL = dot(face, VIEW) < 0.0 ? -face : face;
#elif defined(NORMAL_MAPPED)
	NORMAL_MAP = texture(normal_texture, UV).rgb;
	NORMAL_MAP_DEPTH = normal_scale;
#endif
#if defined(MASKED) || defined(BLENDED)
	ALPHA = base.a;
#endif
#ifdef MASKED
	ALPHA_SCISSOR_THRESHOLD = alpha_scissor_threshold;
#endif
{{- end}}
}
