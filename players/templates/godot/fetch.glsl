{{range .Pages -}}
uniform highp sampler2D vat_{{.Name}} : filter_nearest, repeat_disable;
{{end}}
// Godot keeps glTF's axes, units, V direction and row order.
vec4 vatFetch(int role, int page, ivec2 texel) {
{{- range .Pages}}
	if ({{.Condition}}) {
		return texelFetch(vat_{{.Name}}, texel, 0);
	}
{{- end}}
	return vec4(0.0);
}
