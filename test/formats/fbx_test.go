package formats

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
)

// publicFile is an entry of inputs/sources.json.
type publicFile struct {
	Name      string
	Reference []struct {
		File, Clip string
		Seconds    float64
	}
}

func publicFiles(t *testing.T, folder string, extensions ...string) []publicFile {
	files := slices.DeleteFunc(readJSON[struct{ Files []publicFile }](t, shared(t, "inputs", "sources.json")).Files, func(f publicFile) bool {
		return !strings.HasPrefix(f.Name, folder+"/") || !slices.Contains(extensions, filepath.Ext(f.Name)) || f.Reference == nil
	})
	if len(files) == 0 {
		t.Fatalf("%s has no file with a reference", folder)
	}
	return files
}

// readOBJ converts from the units and axes of the program that wrote it.
func readOBJ(t *testing.T, name string) (points cloud) {
	toModel := mgl64.Ident3().Mul(0.01)
	if strings.Contains(name, "/blender") {
		toModel = mgl64.Ident3()
	} else if strings.Contains(name, "/max") {
		toModel = toModel.Mul3(mgl64.Rotate3DX(-math.Pi / 2))
	}
	for line := range strings.Lines(string(read(t, shared(t, "inputs", name)))) {
		var v mgl64.Vec3
		if _, err := fmt.Sscanf(line, "v %g %g %g", &v[0], &v[1], &v[2]); err == nil {
			points = append(points, toModel.Mul3x1(v))
		}
	}
	return points
}

// cachedMesh names the mesh of a file whose motion is in a Maya cache beside it, and not in the file.
var cachedMesh = map[string]string{"fbx/maya_axes_anim_7700_ascii.fbx": "Y"}

func wantReferencePoses(t *testing.T, file publicFile, s *scene.Scene, firstClip int) {
	worst := 0.0
	for _, want := range file.Reference {
		clip := firstClip + slices.IndexFunc(s.Clips[firstClip:], func(c scene.Clip) bool { return strings.Contains(c.Name, want.Clip) })
		got, reference := poseOf(s, clip, want.Seconds), readOBJ(t, want.File)
		if cached := slices.IndexFunc(s.Parts, func(p scene.Part) bool { return s.Nodes[p.Node].Name == cachedMesh[file.Name] }); cached >= 0 {
			wantWarning(t, s, `"`+cachedMesh[file.Name]+`": vertex caches are not read`)
			got = slices.Delete(got, s.Parts[cached].Offset, s.Parts[cached].Offset+s.Parts[cached].Vertices)
			worst = max(worst, wantWithin(t, want.File, got.farthestFrom(reference)/reference.diagonal(), agreement))
		} else {
			worst = max(worst, wantSame(t, want.File, got, reference, agreement))
		}
	}
	t.Logf("%d poses within %.2g of the diagonal", len(file.Reference), worst)
}

func TestFBXAgreesWithItsExporter(t *testing.T) {
	for _, file := range publicFiles(t, "fbx", ".fbx") {
		t.Run(filepath.Base(file.Name), func(t *testing.T) {
			path := shared(t, "inputs", file.Name)
			if strings.Contains(file.Name, "_6100_") {
				if _, err := scene.Load(t.Context(), path, scene.Options{}); err == nil || !strings.Contains(err.Error(), "FBX 6.1") {
					t.Errorf("got %v", err)
				}
				return
			}
			s := load(t, path)
			warned := strings.Contains(strings.Join(s.Warnings, ""), "dual-quaternion")
			if warned != strings.Contains(file.Name, "_dq_") {
				t.Errorf("warnings: %q", s.Warnings)
			}
			if !warned {
				wantReferencePoses(t, file, s, 0)
				wantReferencePoses(t, file, load(t, path, path), len(s.Clips))
			}
		})
	}
}

func TestFBXClipsFromOtherFiles(t *testing.T) {
	const character = "fbx/maya_game_sausage_7500_binary"
	tried := 0
	for _, file := range publicFiles(t, "fbx", ".fbx") {
		if strings.HasPrefix(file.Name, character+"_") {
			wantReferencePoses(t, file, load(t, shared(t, "inputs", character+".fbx"), shared(t, "inputs", file.Name)), 0)
			tried++
		}
	}
	if tried == 0 {
		t.Error("there are no clips for the character")
	}
}
