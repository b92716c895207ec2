// Package faults shows that the check can fail: it plants faults in the baker's Go
// code, and edits stored bakes. Package bake plants them in the kernels.
package faults

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/cli"
	"github.com/vatbake/vatbake/internal/cachetest"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// model has a skin, a textured material, tangents, and two clips of which one loops.
func model(t *testing.T) string {
	f := gltftest.Rig()
	f.Set("meshes/0/primitives/0/attributes/TANGENT", f.Same("VEC4", 1, 0, 0, 1))
	f.Set("meshes/0/primitives/0/attributes/COLOR_0", f.Same("VEC3", 1, 0.5, 0))
	f.Set("animations", []any{})
	f.Clip("wave", gltftest.Channel{Node: 1, Path: "rotation", Times: []float32{0, 1}, Values: slices.Concat(gltftest.TurnZ(0), gltftest.TurnZ(90))})
	f.Clip("hop", gltftest.Channel{Path: "translation", Times: []float32{0, 0.5, 1}, Values: []float32{0, 0, 0, 0, 1, 0, 0, 0, 0}})
	return f.Save(t)
}

// lender has the model's joints in centimetres, under a turn that its clip makes up for.
func lender(t *testing.T) string {
	f, joints := gltftest.New(), gltftest.Rig().Get("nodes").([]any)
	name := func(joint int) any { return joints[joint].(gltftest.Object)["name"] }
	f.Node(gltftest.Object{"name": name(0), "children": []int{1}, "rotation": gltftest.TurnZ(-90)})
	f.Node(gltftest.Object{"name": name(1), "translation": []int{0, 100, 0}})
	f.Node(gltftest.Object{"children": []int{0}, "rotation": gltftest.TurnZ(90), "scale": []float32{0.01, 0.01, 0.01}})
	f.Clip("", gltftest.Channel{Path: "rotation", Times: []float32{0, 1}, Values: slices.Concat(gltftest.TurnZ(-90), gltftest.TurnZ(-40))})
	return f.Save(t)
}

// caches are the words of a command that stand for a sequence, in place of the model.
var caches = map[string]func(seconds float64) cachetest.Frame{
	"CLOTH":  func(seconds float64) cachetest.Frame { return cachetest.Flag(12, 8, seconds) },
	"FLUID":  func(seconds float64) cachetest.Frame { return cachetest.Blobs(10, 2*seconds).Painted() },
	"DEBRIS": func(seconds float64) cachetest.Frame { return cachetest.Debris(3, 4, float32(seconds)) },
}

// command turns "bake FLAGS" or "particles FLAGS" into arguments, and returns the manifest's path.
func command(t *testing.T, text string) (args []string, manifest string) {
	dir, name := t.TempDir(), "model"
	args = append(strings.Fields(text), "-o", dir, "--adapter", "cpu")
	if at := slices.Index(args, "LENDER"); at >= 0 {
		args[at] = "Lent=" + lender(t)
	}
	if at := slices.IndexFunc(args, func(arg string) bool { return caches[arg] != nil }); at >= 0 {
		frameAt := caches[args[at]]
		args[at] = cachetest.Sequence(t, "model_%d.obj", 0, 11, func(number int) []byte { return frameAt(float64(number) / 24).OBJ() })
	} else if args[0] == "bake" {
		source := model
		if slices.Contains(args, "--lod") {
			source = limb
		}
		args = append(args, source(t))
	} else {
		args, name = append(args, "--count", "200", "--frames", "6", "--warmup", "20"), "particles"
	}
	return args, filepath.Join(dir, name+".vat.json")
}

// expect runs the right program, and wants an exit code and some words.
func expect(t *testing.T, code int, says string, args ...string) {
	t.Helper()
	var output bytes.Buffer
	if got := cli.Run(t.Context(), args, &output, &output); got != code || !strings.Contains(output.String(), says) {
		t.Errorf("%s: want exit code %d and the words %q; got %d and\n%s", args[0], code, says, got, &output)
	}
}
