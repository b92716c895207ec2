package faults

import (
	"fmt"
	"math"
	"path/filepath"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// The model's values all lie on the grids, and its diagonal is √2. So a nudge just
// within what docs/format.md allows must pass, and one just beyond it must not.
func TestACompactMeshIsHeldToItsTolerances(t *testing.T) {
	const compact, degree = "bake --engine three --compress best ", math.Pi / 180
	for _, test := range []struct {
		command, attribute string
		at                 int
		allowed            float64
		says               string
	}{
		{compact + "--absolute", "POSITION", 2, math.Sqrt2 / 8192, "has the POSITION"},
		{compact + "--mode bone", "POSITION", 2, math.Sqrt2 / 32768, "has the POSITION"},
		{compact, "NORMAL", 0, 1.4 * degree, "has the NORMAL"},
		{compact, "TANGENT", 1, 1.4 * degree, "has the TANGENT"},
		{compact, "TEXCOORD_0", 1, 1.0 / 8192, "the source's TEXCOORD_0"},
		{compact, "COLOR_0", 1, 1.0 / 8192, "the source's COLOR_0"},
	} {
		t.Run(test.command+test.attribute, func(t *testing.T) {
			for _, share := range []float64{0.9, 1.1} {
				manifest := nudged(t, test.command, test.attribute, test.at, share*test.allowed)
				if share < 1 {
					expect(t, 0, "check passed", "verify", manifest)
				} else {
					expect(t, 1, test.says, "verify", manifest)
				}
			}
			expect(t, 1, test.says, "verify", nudged(t, "bake --engine three"+test.command[len(compact)-1:], test.attribute, test.at, 0.9*test.allowed))
		})
	}
	t.Run("offsets count from the stored POSITION", func(t *testing.T) {
		expect(t, 1, "the position is off", "verify", nudged(t, compact+"--position f32", "POSITION", 2, 1e-4))
	})
	t.Run("a bone's weights stay exact", func(t *testing.T) {
		expect(t, 1, "has the weight", "verify", nudged(t, compact+"--mode bone", "TEXCOORD_3", 1, 1e-5))
	})
}

// nudged bakes, adds to one number of the mesh, and returns the manifest's path.
func nudged(t *testing.T, text, attribute string, at int, by float64) string {
	args, manifest := command(t, text)
	expect(t, 0, "", args...)
	mesh, err := scene.ReadMesh(filepath.Join(filepath.Dir(manifest), "model"+vat.MeshSuffix))
	must(t, err)
	p := mesh.Primitives[0]
	p.Attributes[attribute][at] += float32(by)
	edit{mesh: func(f *gltftest.File) {
		f.Set(primitive+"attributes/"+attribute, f.Floats(fmt.Sprint("VEC", p.Widths[attribute]), p.Attributes[attribute]...))
	}}.apply(t, manifest)
	return manifest
}
