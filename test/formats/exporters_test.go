package formats

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/testenv"
)

// exporter turns the first clips of a glTF model into FBX. It returns each as a scene and a clip of it.
type exporter func(t *testing.T, model string, original *scene.Scene) (exported []clipOf)

type clipOf struct {
	*scene.Scene
	clip int
}

const mostClips = 3

func needExporters(t *testing.T) {
	if os.Getenv("VATBAKE_EXPORTERS") == "" {
		t.Skip("`make test-exporters` runs this")
	}
}

func blender(settings string) exporter {
	return func(t *testing.T, model string, original *scene.Scene) (exported []clipOf) {
		dir, clips := t.TempDir(), original.Clips[:min(len(original.Clips), mostClips)]
		args := []string{"-b", "--factory-startup", "--python-exit-code", "1", "-P", "testdata/export_fbx.py", "--", model, dir, settings}
		for _, clip := range clips {
			if clip.Name == fmt.Sprint("animation_", clip.Index) {
				clip.Name = fmt.Sprint("Anim_", clip.Index)
			}
			args = append(args, clip.Name)
		}
		run(t, testenv.Tool(t, "blender"), args...)
		for i := range clips {
			exported = append(exported, clipOf{load(t, filepath.Join(dir, fmt.Sprint(i, ".fbx"))), 0})
		}
		return exported
	}
}

func assimp(format string) exporter {
	return func(t *testing.T, model string, _ *scene.Scene) (exported []clipOf) {
		path := filepath.Join(t.TempDir(), "model.fbx")
		run(t, testenv.Tool(t, "assimp"), "export", model, path, "-f"+format)
		s := load(t, path)
		t.Log(s.Warnings)
		for i := range min(len(s.Clips), mostClips) {
			exported = append(exported, clipOf{s, i})
		}
		return exported
	}
}

func TestExportsOfOurOwnModel(t *testing.T) {
	needExporters(t)
	model := testenv.Path(t, "testdata", "creature.glb")
	original := load(t, model)
	for _, settings := range []string{
		`{}`,
		`{"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL", "use_tspace": true, "path_mode": "COPY", "embed_textures": true}`,
		`{"axis_up": "-X", "axis_forward": "Z", "primary_bone_axis": "X", "secondary_bone_axis": "-Y", "add_leaf_bones": false}`,
	} {
		t.Run(settings, func(t *testing.T) {
			worst := 0.0
			for i, got := range blender(settings)(t, model, original) {
				for _, share := range []float64{0, 0.3, 0.77} {
					time := original.Clips[i].Start + share*original.Clips[i].Duration
					worst = max(worst, wantSame(t, original.Clips[i].Name, poseOf(got.Scene, got.clip, time), poseOf(original, i, time), agreement))
				}
			}
			t.Logf("within %.2g of the diagonal", worst)
		})
	}
}

func TestExportsOfTheCorpus(t *testing.T) {
	needExporters(t)
	type entry struct{ Name, File string }
	type pose struct {
		Clip           int
		Time, Diagonal float64
		Vertices       [][6]float64
	}
	index := readJSON[[]entry](t, shared(t, "corpus", "index.json"))
	for program, export := range map[string]exporter{"Blender": blender(`{}`), "assimp": assimp("fbx"), "assimp text": assimp("fbxa")} {
		for _, name := range []string{
			"Fox", "CesiumMan", "RiggedFigure", "RiggedSimple", "KayKitKnight", "KenneySoldier", "KenneyPlatformer", "RobotExpressive",
			"AnimatedMorphCube", "BoxAnimated", "CesiumMilkTruck",
		} {
			t.Run(program+"/"+name, func(t *testing.T) {
				model := shared(t, "corpus", index[slices.IndexFunc(index, func(e entry) bool { return e.Name == name })].File)
				exported, worst, poses := export(t, model, load(t, model)), 0.0, 0
				for _, want := range readJSON[[]pose](t, shared(t, "corpus", "expected", name+".json")) {
					if want.Clip < 0 || want.Clip >= len(exported) {
						continue
					}
					var sample cloud
					for _, v := range want.Vertices {
						sample = append(sample, mgl64.Vec3(v[3:]))
					}
					got := poseOf(exported[want.Clip].Scene, exported[want.Clip].clip, want.Time)
					worst, poses = max(worst, wantWithin(t, fmt.Sprintf("clip %d at %g s", want.Clip, want.Time), sample.farthestFrom(got)/want.Diagonal, agreement)), poses+1
				}
				if t.Logf("%d poses within %.2g of the diagonal", poses, worst); poses == 0 {
					t.Error("nothing was compared")
				}
			})
		}
	}
}
