package players_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/players"
)

// built is what web/shader.js makes of a manifest.
type built struct {
	GLSL, WGSL, Error string
	Types             []string
}

func buildInJavaScript(t *testing.T, manifest string) (result built) {
	t.Helper()
	modules, err := players.BundleShaderModule()
	check(t, err)
	module := writeTemp(t, "shader.mjs", string(modules[0].Contents))
	check(t, json.Unmarshal(runTool(t, "node", "testdata/shader.js", module, writeTemp(t, "a.json", manifest)), &result))
	return result
}

var (
	shaderComment = regexp.MustCompile(`//.*`)
	shaderToken   = regexp.MustCompile(`\d+(\.\d+)?e[-+]\d+|\d+\.\d+|\w+|\S`)
)

// tokens splits a shader, with each float spelled in one way.
func tokens(shader string) []string {
	words := shaderToken.FindAllString(shaderComment.ReplaceAllString(shader, ""), -1)
	for i, word := range words {
		if value, err := strconv.ParseFloat(word, 32); err == nil && strings.ContainsAny(word, ".e") {
			words[i] = strconv.FormatFloat(value, 'e', -1, 32)
		}
	}
	return words
}

// expectRuntimeAgrees compares the web runtime's shaders and texel types with Go's.
func expectRuntimeAgrees(t *testing.T, bake *vat.Bake) {
	t.Helper()
	manifest, err := bake.Encode()
	check(t, err)
	got := buildInJavaScript(t, string(manifest))
	for _, pair := range [][2]string{{got.GLSL, filesFor(t, bake, "three")[".vat.glsl"]}, {got.WGSL, filesFor(t, bake, "webgpu")[".vat.wgsl"]}} {
		if !slices.Equal(tokens(pair[0]), tokens(pair[1])) {
			t.Errorf("JavaScript builds %s\n%.2500s\nand Go\n%.2500s", got.Error, pair[0], pair[1])
		}
	}
	names := map[texfile.Sample]string{texfile.Uint8: "byte", texfile.Uint16: "short", texfile.Half: "half", texfile.Float: "float"}
	var want []string
	for _, role := range bake.Textures.Roles() {
		want = append(want, names[schema.Must(role, bake.Textures.Get(role).Encoding).Sample])
	}
	if !slices.Equal(got.Types, want) {
		t.Errorf("JavaScript expects texels of %v, and they are %v", got.Types, want)
	}
}

func TestRuntimeTakesOnlyNumbersAndKnownWords(t *testing.T) {
	manifest, err := bakeStretched(t).Encode()
	check(t, err)
	for _, test := range []struct{ key, value, named string }{
		{"kind", `"constructor"`, "kind"},
		{"encoding", `"f16; discard"`, "position encoding"},
		{"encoding", `"toString"`, "position encoding"},
		{"width", `"1; discard"`, "width"},
		{"rowsPerFrame", "1.5", "rowsPerFrame"},
		{"framesPerPage", "0", "framesPerPage"},
		{"bias", `[0, "0", 0]`, "bias"},
		{"scale", "[1, 1]", "scale"},
		{"duration", "1e39", "clip timing"},
		{"frames", "null", "clip timing"},
	} {
		changed := regexp.MustCompile(`"`+test.key+`": *(\[[^]]*\]|"[^"]*"|[\d.]+)`).ReplaceAllLiteralString(string(manifest), `"`+test.key+`": `+test.value)
		if got := buildInJavaScript(t, changed); !strings.Contains(got.Error, "whose "+test.named+" is") {
			t.Errorf("%s %s: got the error %q", test.key, test.value, got.Error)
		}
	}
}
