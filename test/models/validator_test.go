package models

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/fbxtest"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/outside"
	"github.com/vatbake/vatbake/internal/testenv"
)

// validate returns the Khronos validator's errors for each file.
func validate(t *testing.T, paths []string) [][]string {
	t.Helper()
	testenv.NodePackage(t, "gltf-validator")
	command := exec.Command(testenv.Tool(t, "node"), append([]string{"testdata/validate.js"}, paths...)...)
	command.Stderr = os.Stderr
	text, err := command.Output()
	if err != nil {
		t.Fatal(err)
	}
	var errors [][]string
	if err := json.Unmarshal(text, &errors); err != nil || len(errors) != len(paths) {
		t.Fatalf("%d reports for %d files: %v", len(errors), len(paths), err)
	}
	return errors
}

// wantValidMeshes validates each model's playback mesh, for vertex and bone bakes. The
// validator sees the values of a compact mesh only once another program has decompressed it.
func wantValidMeshes(t *testing.T, models []string, decompress bool) {
	t.Helper()
	var meshes []string
	for _, model := range models {
		s, err := scene.Load(t.Context(), model, scene.Options{})
		if err != nil {
			t.Fatal(err)
		}
		for sets, pose := range map[int]*scene.Pose{1: s.RestPose(), 4: s.BindPose()} {
			var mesh, compact bytes.Buffer
			uvSets := slices.Repeat([][]float32{make([]float32, 2*s.Vertices())}, sets)
			_, err := s.WriteMesh(&mesh, pose, uvSets)
			_, compactErr := s.WriteCompactMesh(&compact, pose, uvSets)
			if err != nil || compactErr != nil {
				t.Fatal(err, compactErr)
			}
			save := func(suffix string, file *bytes.Buffer) {
				meshes = append(meshes, gltftest.Write(t, t.TempDir(), filepath.Base(model)+suffix, file.Bytes()))
			}
			save(".glb", &mesh)
			if save(".compact.glb", &compact); decompress && sets == 1 {
				save(".decompressed.glb", &compact)
				outside.Optimiser{Command: "decompress"}.Rewrite(t, meshes[len(meshes)-1])
			}
		}
	}
	for i, errors := range validate(t, meshes) {
		if len(errors) > 0 {
			t.Errorf("%s: %v", filepath.Base(meshes[i]), errors[:min(len(errors), 5)])
		}
	}
}

func TestCorpusMeshesAreValid(t *testing.T) {
	var models []string
	for _, model := range corpus(t) {
		if !model.draco() {
			models = append(models, model.File)
		}
	}
	wantValidMeshes(t, models, false)
}

func TestMadeUpMeshesAreValid(t *testing.T) {
	gaps := gltftest.Rig()
	gaps.Set(firstPrimitive+"/attributes/TANGENT", gaps.Same("VEC4", 2, 0, 0, 1))
	gaps.Set(firstPrimitive+"/attributes/COLOR_0", gaps.Same("VEC3", 2, 0, -1))
	gaps.Set("materials/0/normalTexture", object{"index": gaps.Texture("missing.png")})
	gaps.Set("materials/0/extensions", object{"KHR_materials_clearcoat": object{"clearcoatTexture": object{"index": 0}}})
	gaps.Set("nodes/0/scale", []int{-1, 0, 3})
	creature := testenv.Path(t, "testdata", "creature.glb")
	wantValidMeshes(t, []string{gaps.Save(t), fbxtest.Rig().Save(t), everyMode().Save(t), creature, gltfpack(t, creature, "-cc")}, true)
}

func TestValidatorFindsFaults(t *testing.T) {
	f := gltftest.New()
	f.Draw(nil, f.Triangle(object{"NORMAL": f.Same("VEC3", 0, 0, 2)}))
	if errors := validate(t, []string{f.Save(t)}); !strings.Contains(strings.Join(errors[0], " "), "NON_UNIT") {
		t.Errorf("got %v for normals of length 2", errors)
	}
}
