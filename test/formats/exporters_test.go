package formats

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/testenv"
)

// moments are times of a clip of a glTF model.
type moments struct {
	Name  string
	Times []float64
}

// exported is a pose as we read it from an export, and as the exporter had it, if it can tell.
type exported struct{ got, meant cloud }

// exporter turns a model's first clips into FBX, and returns a pose for each time of each.
type exporter func(t *testing.T, model string, clips []moments) [][]exported

func needExporters(t *testing.T) {
	if os.Getenv("VATBAKE_EXPORTERS") == "" {
		t.Skip("`make test-exporters` runs this")
	}
}

func blender(settings string) exporter {
	return func(t *testing.T, model string, clips []moments) [][]exported {
		dir, poses := t.TempDir(), make([][]exported, len(clips))
		request, _ := json.Marshal(clips)
		run(t, testenv.Tool(t, "blender"), "-b", "--factory-startup", "--python-exit-code", "1", "-P", testenv.Path(t, "scripts", "export_fbx.py"),
			"--", model, dir, settings, string(request))
		for i, clip := range clips {
			s := load(t, filepath.Join(dir, fmt.Sprint(i, ".fbx")))
			for k, meant := range readJSON[[]cloud](t, filepath.Join(dir, fmt.Sprint(i, ".json"))) {
				poses[i] = append(poses[i], exported{poseOf(s, 0, clip.Times[k]), meant})
			}
		}
		return poses
	}
}

func assimp(format string) exporter {
	return func(t *testing.T, model string, clips []moments) [][]exported {
		path, poses := filepath.Join(t.TempDir(), "model.fbx"), make([][]exported, len(clips))
		run(t, testenv.Tool(t, "assimp"), "export", model, path, "-f"+format)
		s, restore := load(t, path), droppedRoot(load(t, model)).Mul4(mgl64.Scale3D(100, 100, 100))
		wantWarning(t, s, "assimp states centimetres")
		for i, clip := range clips {
			for _, time := range clip.Times {
				got := poseOf(s, i, time)
				for k := range got {
					got[k] = mgl64.TransformCoordinate(got[k], restore)
				}
				poses[i] = append(poses[i], exported{got: got})
			}
		}
		return poses
	}
}

// droppedRoot is the transform of a model's only root node, which assimp leaves out of an export.
func droppedRoot(s *scene.Scene) mgl64.Mat4 {
	roots := slices.DeleteFunc(slices.Clone(s.Nodes), func(n scene.Node) bool { return n.Parent >= 0 })
	switch root := roots[0]; {
	case len(roots) > 1:
		return mgl64.Ident4()
	case root.Matrix != nil:
		return *root.Matrix
	default:
		turn := mgl64.Quat{V: mgl64.Vec3(root.Rotation[:]), W: root.Rotation[3]}
		return product(move(mgl64.Vec3(root.Translation).Elem()), turn.Mat4(), grow(mgl64.Vec3(root.Scale).Elem()))
	}
}

// expectedPose has some of the vertices of a pose.
type expectedPose struct {
	Clip           int
	Time, Diagonal float64
	Vertices       [][6]float64 // node, primitive, vertex, x, y, z
}

// wantExport holds an export to its exporter's poses, and to the expected ones as far as the
// exporter itself kept to those: Blender's glTF importer does not slerp or keep tangents.
func wantExport(t *testing.T, export exporter, model string, expected []expectedPose) {
	const mostClips = 3
	var clips []moments
	var wanted [][]expectedPose
	for i, clip := range load(t, model).Clips {
		own := slices.DeleteFunc(slices.Clone(expected), func(p expectedPose) bool { return p.Clip != i })
		if clip.Name == fmt.Sprint("animation_", i) {
			clip.Name = fmt.Sprint("Anim_", i) // Blender's name for it
		}
		if i < mostClips {
			clips, wanted = append(clips, moments{clip.Name, []float64{}}), append(wanted, own)
			for _, pose := range own {
				clips[i].Times = append(clips[i].Times, pose.Time)
			}
		}
	}
	var fromMeant, fromExpected float64
	count := 0
	for i, poses := range export(t, model, clips) {
		for k, pose := range poses {
			want, subject, lost := wanted[i][k], fmt.Sprintf("%s at %g s", clips[i].Name, clips[i].Times[k]), 0.0
			var sample cloud
			for _, v := range want.Vertices {
				sample = append(sample, mgl64.Vec3(v[3:]))
			}
			if pose.meant != nil {
				fromMeant, lost = max(fromMeant, wantSame(t, subject, pose.got, pose.meant, agreement)), sample.farthestFrom(pose.meant)/want.Diagonal
			}
			fromExpected, count = max(fromExpected, wantWithin(t, subject, sample.farthestFrom(pose.got)/want.Diagonal, agreement+lost)), count+1
		}
	}
	if t.Logf("%d poses within %.2g of the expected ones, and %.2g of the exporter's", count, fromExpected, fromMeant); count == 0 {
		t.Error("nothing was compared")
	}
}

func TestExportsOfOurOwnModel(t *testing.T) {
	needExporters(t)
	model := testenv.Path(t, "testdata", "creature.glb")
	original := load(t, model)
	var expected []expectedPose
	for i, clip := range original.Clips {
		for _, share := range []float64{0, 0.3, 0.77} {
			want := expectedPose{Clip: i, Time: clip.Start + share*clip.Duration}
			pose := poseOf(original, i, want.Time)
			for _, point := range pose {
				want.Vertices = append(want.Vertices, [6]float64{3: point[0], point[1], point[2]})
			}
			want.Diagonal = pose.diagonal()
			expected = append(expected, want)
		}
	}
	for name, settings := range map[string]string{
		"defaults": `{}`,
		"Z up":     `{"axis_up": "Z", "axis_forward": "Y", "apply_scale_options": "FBX_SCALE_ALL", "use_tspace": true}`,
		"odd axes": `{"axis_up": "-X", "axis_forward": "Z", "primary_bone_axis": "X", "secondary_bone_axis": "-Y", "add_leaf_bones": false}`,
	} {
		t.Run(name, func(t *testing.T) { wantExport(t, blender(settings), model, expected) })
	}
}

func TestExportsOfTheCorpus(t *testing.T) {
	needExporters(t)
	type entry struct{ Name, File string }
	index := readJSON[[]entry](t, shared(t, "corpus", "index.json"))
	for program, export := range map[string]exporter{"Blender": blender(`{}`), "assimp": assimp("fbx"), "assimp text": assimp("fbxa")} {
		for _, name := range []string{
			"Fox", "CesiumMan", "RiggedFigure", "RiggedSimple", "KayKitKnight", "KenneySoldier", "KenneyPlatformer", "RobotExpressive",
			"AnimatedMorphCube", "BoxAnimated", "CesiumMilkTruck",
		} {
			t.Run(program+"/"+name, func(t *testing.T) {
				if lost := map[string]string{"AnimatedMorphCube": "morph keys", "RobotExpressive": "bind pose"}[name]; lost != "" && program != "Blender" {
					t.Skip("assimp does not export its " + lost)
				}
				model := shared(t, "corpus", index[slices.IndexFunc(index, func(e entry) bool { return e.Name == name })].File)
				wantExport(t, export, model, readJSON[[]expectedPose](t, shared(t, "corpus", "expected", name+".json")))
			})
		}
	}
}
