package players

import (
	"embed"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
)

//go:embed decoder
var decoders embed.FS

// Language is a shading language, spelled as its file extension.
type Language string

// The languages that have a decoder.
const (
	WGSL Language = "wgsl"
	GLSL Language = "glsl" // ES 3.00 without a #version line; also valid in Godot
	HLSL Language = "hlsl"
)

// Decoder returns shader source that plays the bake: its constants, then fetch,
// then the decoder. Fetch is the host's source for this function:
//
//	WGSL  fn vatFetch(role: i32, page: i32, texel: vec2<i32>) -> vec4<f32>
//	GLSL  vec4 vatFetch(int role, int page, ivec2 texel)
//	HLSL  float4 vatFetch(VatPages pages, int role, int page, int2 texel), and struct VatPages
//
// It returns one unfiltered texel, with row 0 at the top of the file and
// integers as 0..1. Role is VAT_POSITION, VAT_NORMAL, VAT_TANGENT, VAT_BONE or
// VAT_AGE; only those that the bake has are asked for. WGSLFetch writes one.
//
// The host fills a VatInput in glTF's space and calls, with pages as a first
// argument to the last three in HLSL:
//
//	vatLookup(n)                             lookup of particle n, for draws without a mesh
//	vatCursor(clip, seconds, mode)           mode is VAT_AS_BAKED, VAT_LOOP or VAT_ONCE
//	vatSample(mesh, cursor)                  a VatVertex: position, normal, tangent, spare, age
//	vatCrossfade(mesh, first, second, fade)  the same, between two cursors
//	vatPlayTracks(mesh, track, previous, fade, clock)  the same, from data that stays fixed as the clock runs
func Decoder(m *vat.Manifest, language Language, fetch string) string {
	body, err := decoders.ReadFile("decoder/decoder." + string(language))
	if err != nil {
		panic(err) // Only a Language outside the constants above has no file.
	}
	return constants(m, language) + "\n" + strings.TrimSpace(fetch) + "\n\n" + string(body)
}

// WGSLFetch returns a vatFetch for WGSL. It binds one texture_2d_array for each
// of m.Textures.Roles(), at bindings 0, 1, ... of the group, with a layer a
// page. Formats are rgba8unorm, rgba16float and rgba32float, and rgba16uint for
// unorm16, which core WebGPU lacks. No sampler is needed.
func WGSLFetch(m *vat.Manifest, group int) string {
	var bindings, branches strings.Builder
	for i, role := range m.Textures.Roles() {
		name := "vat_" + string(role)
		sample, load := "f32", "textureLoad("+name+", texel, page, 0)"
		if m.Textures.Get(role).Encoding == vat.Unorm16 {
			sample, load = "u32", "vec4<f32>("+load+") / 65535.0"
		}
		fmt.Fprintf(&bindings, "@group(%d) @binding(%d) var %s: texture_2d_array<%s>;\n", group, i, name, sample)
		fmt.Fprintf(&branches, "\tif (role == %s) {\n\t\treturn %s;\n\t}\n", constantName(string(role)), load)
	}
	return bindings.String() + "\nfn vatFetch(role: i32, page: i32, texel: vec2<i32>) -> vec4<f32> {\n" +
		branches.String() + "\treturn vec4<f32>(0.0);\n}\n"
}

// A name's place in one of these lists is its value in shaders.
var (
	shaderModes = []string{"as_baked", "loop", "once"}
	shaderRoles = []vat.Role{vat.RolePosition, vat.RoleNormal, vat.RoleTangent, vat.RoleBone, vat.RoleAge}
	// Other encodings need no more than a fetch.
	shaderEncodings = []vat.Encoding{vat.None, vat.F16, vat.Split16, vat.F32Bytes, vat.Oct8, vat.XY8, vat.AG8}
)

func constantName(name string) string { return "VAT_" + strings.ToUpper(name) }

// constants declares all that the decoder knows of a bake. They are numbers
// only: no name from a model reaches a shader.
func constants(m *vat.Manifest, language Language) string {
	w := &constantWriter{language: language}
	w.WriteString("// Playback modes, texture roles and encodings.\n")
	enumerate(w, shaderModes)
	enumerate(w, shaderRoles)
	enumerate(w, slices.Concat(shaderEncodings, []vat.Encoding{"plain"}))

	textures := &m.Textures
	value := textures.Position
	if value == nil {
		value = textures.Bone
	}
	w.WriteString("\n// True decodes f32bytes with float arithmetic instead of a bit cast.\n")
	w.declare("float_only", false)
	w.WriteString("\n// This bake.\n")
	w.declare("width", m.Layout.Width)
	w.declare("rows_per_frame", m.Layout.RowsPerFrame)
	w.declare("frames_per_page", m.Layout.FramesPerPage)
	w.declare("position_encoding", encodingOf(textures.Position))
	w.declare("normal_encoding", encodingOf(textures.Normal))
	w.declare("tangent_encoding", encodingOf(textures.Tangent))
	w.declare("relative", value.IsRelative())
	w.declare("has_bones", textures.Bone != nil)
	w.declare("has_age", textures.Age != nil)
	w.declare("has_spare", textures.Normal != nil && textures.Normal.Spare != "")
	w.declare("max_age", m.MaxAge)
	w.declare("bias", *value.Bias)
	w.declare("scale", *value.Scale)
	w.declare("clip_count", len(m.Clips))
	w.clips(m.Clips)
	return w.String()
}

func enumerate[Name ~string](w *constantWriter, names []Name) {
	for i, name := range names {
		w.declare(string(name), i)
	}
}

func encodingOf(texture *vat.Texture) vat.Encoding {
	switch {
	case texture == nil:
		return vat.None
	case slices.Contains(shaderEncodings, texture.Encoding):
		return texture.Encoding
	}
	return "plain"
}

type constantWriter struct {
	strings.Builder
	language Language
}

func (w *constantWriter) pick(wgsl, glsl, hlsl string) string {
	return map[Language]string{WGSL: wgsl, GLSL: glsl, HLSL: hlsl}[w.language]
}

func (w *constantWriter) declare(name string, value any) {
	kind, text := w.pick("i32", "int", "int"), fmt.Sprint(value)
	switch value := value.(type) {
	case vat.Encoding:
		text = constantName(string(value))
	case bool:
		kind = "bool"
	case float64:
		kind, text = w.pick("f32", "float", "float"), floats(value)
	case [3]float64:
		kind = w.pick("vec3<f32>", "vec3", "float3")
		text = kind + "(" + floats(value[:]...) + ")"
	}
	form := w.pick("const %[2]s: %[1]s = %[3]s;\n", "const %s %s = %s;\n", "static const %s %s = %s;\n")
	fmt.Fprintf(w, form, kind, constantName(name), text)
}

func (w *constantWriter) clips(clips []vat.Clip) {
	rows := make([]string, len(clips))
	for i, clip := range clips {
		loop := 0.0
		if clip.Loop {
			loop = 1
		}
		entry := floats(float64(clip.FirstFrame), float64(clip.Frames), clip.Duration, loop)
		rows[i] = "\t" + w.pick("vec4<f32>", "vec4", "float4") + "(" + entry + ")"
	}
	w.WriteString("// First frame, frames, seconds, and 1 if the clip's ends meet.\n")
	fmt.Fprintf(w, w.pick(
		// Older WGSL compilers cannot index a const array with a variable.
		"var<private> VAT_CLIPS: array<vec4<f32>, %[1]d> = array<vec4<f32>, %[1]d>(\n%[2]s);\n",
		"const vec4 VAT_CLIPS[%[1]d] = vec4[%[1]d](\n%[2]s);\n",
		"static const float4 VAT_CLIPS[%d] = {\n%s};\n",
	), len(clips), strings.Join(rows, ",\n"))
}

// floats writes float32 literals with commas between them. Each has a decimal
// point and no exponent, a form that every target language reads as a float.
func floats(values ...float64) string {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = strconv.FormatFloat(value, 'f', -1, 32)
		if !strings.Contains(texts[i], ".") {
			texts[i] += ".0"
		}
	}
	return strings.Join(texts, ", ")
}
