// Package wgsltest holds Go records against the layout of their WGSL structs.
package wgsltest

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// wgslLayout is a type's alignment and size under WGSL's rules.
type wgslLayout struct {
	align, size int
	offsets     map[string]int // by member name, without underscores
}

// wgslStructs lays out the structs of all shaders.
func wgslStructs(t *testing.T) func(name string) wgslLayout {
	var source strings.Builder
	for _, pattern := range []string{"*.wgsl", "shared/*.wgsl"} {
		paths, err := filepath.Glob(testenv.Path(t, "wgsl", pattern))
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			source.Write(text)
		}
	}
	roundUp := func(n, to int) int { return (n + to - 1) / to * to }
	var layout func(name string) wgslLayout
	layout = func(name string) wgslLayout {
		builtIn := map[string]wgslLayout{"u32": {4, 4, nil}, "i32": {4, 4, nil}, "f32": {4, 4, nil}, "vec3": {16, 12, nil}, "vec4": {16, 16, nil}}
		if known, ok := builtIn[name]; ok {
			return known
		}
		body := regexp.MustCompile(`struct ` + name + ` \{([^}]*)\}`).FindStringSubmatch(source.String())
		if body == nil {
			t.Fatalf("no shader has struct %s", name)
		}
		result := wgslLayout{offsets: map[string]int{}}
		for _, member := range regexp.MustCompile(`(?m)^\s*(\w+): (\w+)`).FindAllStringSubmatch(body[1], -1) {
			inner := layout(member[2])
			offset := roundUp(result.size, inner.align)
			result.offsets[strings.ReplaceAll(member[1], "_", "")] = offset
			result.align, result.size = max(result.align, inner.align), offset+inner.size
		}
		result.size = roundUp(result.size, result.align)
		return result
	}
	return layout
}

// ExpectLayouts compares records with the WGSL structs that they are listed under.
func ExpectLayouts(t *testing.T, records map[string]any) {
	layout := wgslStructs(t)
	for name, record := range records {
		goType, offsets := reflect.TypeOf(record), map[string]int{}
		for field := range goType.Fields() {
			if field.Name != "_" {
				offsets[strings.ToLower(field.Name)] = int(field.Offset)
			}
		}
		if want := layout(name); int(goType.Size()) != want.size || !reflect.DeepEqual(offsets, want.offsets) {
			t.Errorf("%s: Go has %d bytes at %v, and WGSL %d at %v", name, goType.Size(), offsets, want.size, want.offsets)
		}
	}
}
