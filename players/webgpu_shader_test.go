package players_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// editedTake draws one shot of a copy of a bake, with each pair of texts replaced in its shader file.
func (s *site) editedTake(t *testing.T, bake *vat.Bake, edits ...[2]string) take {
	copied := copyOf(t, bake)
	path := filepath.Join(copied.Dir, copied.Name+".vat.wgsl")
	data, err := os.ReadFile(path)
	check(t, err)
	shader := string(data)
	for _, edit := range edits {
		if !strings.Contains(shader, edit[0]) {
			t.Fatalf("there is no %q to replace", edit[0])
		}
		shader = strings.ReplaceAll(shader, edit[0], edit[1])
	}
	check(t, os.WriteFile(path, []byte(shader), 0o644))
	_, one := shoot(bake, s.add(copied)+".json")
	one.Shots = one.Shots[:1]
	return one
}

// With vatPlayPosed spoiled, a right picture shows that the player did not pose.
func TestWebGPUPlayerPosesUnlessThatSkipsAnEdit(t *testing.T) {
	s, bake := newSite(t), bakeCreatureRig(t, "--engine", "webgpu")
	cases := []struct {
		edit  [2]string
		poses bool
	}{
		{[2]string{"\n", "\r\n"}, true},
		{[2]string{"ambient = 0.3", "ambient = 0.4"}, true},
		{[2]string{"fn vatPlayPosed(", "fn gone("}, false},
		{[2]string{"let remaining =", "var remaining ="}, false},
		{[2]string{"let record =", "var record ="}, false},
		{[2]string{"return vatPlayTracks(", "return  vatPlayTracks("}, false},
	}
	var takes []take
	for _, test := range cases {
		takes = append(takes, s.editedTake(t, bake, [2]string{"* head.w;", "* head.w * 1e9;"}, test.edit))
	}
	view, _ := shoot(bake, "")
	want := silhouette(t, newExpectation(t, bake), view, takes[0].Shots[0].instance, 0)
	for i, got := range drawInChromium(t, s.add(bake), takes...) {
		if got.Error != "" {
			t.Fatalf("%q: %s", cases[i].edit, got.Error)
		}
		if share := mismatch(got.Pictures[0].Covered, want, want); (share > outlineTolerance) != cases[i].poses {
			t.Errorf("%q: %.1f%% of the pixels differ", cases[i].edit, 100*share)
		}
	}
}

func TestWebGPUPlayerPosesOnlyACrowdThatFits(t *testing.T) {
	const bindingBytes = 128 << 20 // WebGPU's default limit
	bake := bakeCreatureRig(t, "--engine", "webgpu")
	most := bindingBytes / posePartBytes / poseParts(&bake.Manifest)
	for i, got := range drawInChromium(t, newSite(t).add(bake), take{Count: most, Shots: []shot{}}, take{Count: most + 1, Shots: []shot{}}) {
		if poses := strings.Contains(got.Shader, "fn vatPoseAll"); got.Error != "" || poses != (i == 0) {
			t.Errorf("%d instances: posed is %t, with the error %q", most+i, poses, got.Error)
		}
	}
}

// bakePatchwork has a primitive with colors and normals, and one with neither.
func bakePatchwork(t *testing.T, flags ...string) *vat.Bake {
	f := gltftest.New()
	full := f.Draw(nil, f.Triangle(gltftest.Object{"COLOR_0": f.Same("VEC3", 1, 0.5, 0.1), "NORMAL": f.Same("VEC3", 0, 0.6, 0.8)}))
	bare := f.Draw(gltftest.Object{"translation": []float64{1, 0, 0}}, f.Triangle(nil))
	f.Clip("rise", gltftest.Move(full, 0, 1, 0))
	f.Add("scenes", gltftest.Object{"nodes": []int{full, bare}})
	return makeBake(t, append([]string{"bake", f.Save(t)}, flags...)...)
}

func TestWebGPUPlayerLeavesOutOnlyIdleAttributes(t *testing.T) {
	s := newSite(t)
	bakes := []*vat.Bake{bakePatchwork(t, "--engine", "webgpu"), bakeCreature(t, "--engine", "webgpu"), bakeArm(t, "--engine", "webgpu")}
	var takes []take
	for _, bake := range bakes {
		takes = append(takes, s.editedTake(t, bake), s.editedTake(t, bake, [2]string{"S: bool = true;", "S = true;"}))
	}
	results := drawInChromium(t, s.add(bakes[0]), takes...)
	for i, bake := range bakes {
		lean, whole := results[2*i], results[2*i+1]
		if lean.Error+whole.Error != "" {
			t.Fatal(lean.Error, whole.Error)
		}
		if got := lean.Pictures[0]; !slices.Contains(got.Covered, true) || !slices.Equal(got.Colors, whole.Pictures[0].Colors) {
			t.Errorf("bake %d: the picture is empty, or not the one that reads every attribute", i)
		}
		// The benchmark stands for the player only while both compile the same text.
		if lean.Shader != crowdShader(t, bake, methods(bake)[0]) {
			t.Errorf("bake %d: the player and the benchmark compile different shaders", i)
		}
	}
}
