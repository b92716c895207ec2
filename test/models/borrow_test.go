package models

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/testenv"
)

// playInThree returns the positions of each file, in each frame.
func playInThree(t *testing.T, frames int, paths ...string) (positions [][][]vec) {
	t.Helper()
	command := exec.CommandContext(t.Context(), testenv.Tool(t, "node"), append([]string{"testdata/play.js", strconv.Itoa(frames)}, paths...)...)
	command.Stderr = t.Output()
	output, err := command.Output()
	if err := cmp.Or(err, json.Unmarshal(output, &positions)); err != nil {
		t.Fatal(err)
	}
	return positions
}

// farthestFrom returns how far the last clip is from some frames.
func (p *player) farthestFrom(frames [][]vec, place mgl64.Mat4) (worst float64) {
	for frame, positions := range frames {
		for v, want := range positions {
			got := p.vertex(0, p.Clips[len(p.Clips)-1].FirstFrame+frame, v).position
			worst = max(worst, got.minus(vec(mgl64.TransformCoordinate(mgl64.Vec3(want), place))).length())
		}
	}
	return worst
}

func TestBorrowedClipsPlayAsThreePlaysTheirOwnFile(t *testing.T) {
	prefixed := func(prefix string) func(string) string { return func(name string) string { return prefix + name } }
	zUp := mgl64.HomogRotate3DX(math.Pi / 2).Mul4(mgl64.Scale3D(0.01, 0.01, 0.01))
	elsewhere := mgl64.Translate3D(5, 0, -2).Mul4(mgl64.HomogRotate3DY(2))
	rolled := func(name string) mgl64.Quat { // about the bone, which no offset shows
		return map[bool]mgl64.Quat{true: mgl64.QuatRotate(1.2, mgl64.Vec3{1, 0, 0}), false: mgl64.QuatIdent()}[strings.HasSuffix(name, "Arm")]
	}
	cases := map[string]struct {
		model, file figure
		place       mgl64.Mat4 // from the file's world to the model's
		played      *figure    // if that is not the file with its skin
		says        string
	}{
		"the same rig":                {says: "matched 17 of its nodes"},
		"namespaces":                  {model: figure{rename: prefixed("mixamorig:")}, file: figure{rename: prefixed("Armature|mixamorig1:")}, says: "17 of them past"},
		"a prefix without colon":      {model: figure{rename: prefixed("mixamorig:")}, file: figure{rename: prefixed("mixamorig"), noSkin: true}},
		"case and separators":         {model: figure{rename: prefixed("Bip01 ")}, file: figure{rename: func(name string) string { return strings.ToLower(strings.Replace(name, "t", "t_", 1)) }}},
		"centimetres":                 {file: figure{unit: 100}, place: mgl64.Scale3D(0.01, 0.01, 0.01), says: "the units, by 0.01"},
		"an armature in the file":     {file: figure{above: zUp, compensated: true, noSkin: true}, says: "the transform above"},
		"an armature in the model":    {model: figure{above: zUp, compensated: true}, file: figure{cubic: true}},
		"a file that lies down":       {file: figure{above: zUp}, place: zUp.Inv()},
		"a model that is placed":      {model: figure{above: elsewhere}, place: elsewhere},
		"other axes":                  {model: figure{axes: anyAxes(1)}, file: figure{axes: anyAxes(2), cubic: true}, says: "the axes of 16 joints"},
		"other axes without a skin":   {file: figure{axes: anyAxes(3), noSkin: true}},
		"other axes, saved in a pose": {model: figure{posed: true}, file: figure{axes: anyAxes(4), posed: true}},
		"saved with a joint moved":    {file: figure{axes: anyAxes(4), posed: true, reaches: true}},
		"other rolls":                 {file: figure{axes: rolled, noSkin: true}, says: "the axes of 4 joints"},
		"a pose without a skin":       {model: figure{axes: anyAxes(5)}, file: figure{axes: anyAxes(5), posed: true, noSkin: true}},
		"an A-pose":                   {model: figure{lowered: 45}, file: figure{stillHead: true}},
		"an A-pose with other axes":   {file: figure{lowered: 45, axes: anyAxes(6)}},
		"a root that the model lacks": {model: figure{noRoot: true}, file: figure{axes: anyAxes(7), above: zUp, compensated: true}},
		"longer legs":                 {model: figure{legs: 1.5}, file: figure{axes: anyAxes(8)}, played: &figure{legs: 1.5}, says: "scaled the travel by 1.5"},
		"everything": {
			model: figure{axes: anyAxes(9), rename: prefixed("a:"), noRoot: true}, place: mgl64.Scale3D(0.01, 0.01, 0.01),
			file: figure{axes: anyAxes(10), rename: prefixed("b|"), unit: 100, above: zUp, compensated: true, lowered: 30, posed: true},
		},
	}
	names := slices.Sorted(maps.Keys(cases))
	var paths []string
	for _, name := range names {
		played := *cmp.Or(cases[name].played, new(cases[name].file))
		played.noSkin = false
		paths = append(paths, gltftest.Write(t, t.TempDir(), "played.glb", played.file().GLB()))
	}
	const frames, within = 8, 2e-5
	for i, want := range playInThree(t, frames, paths...) {
		t.Run(names[i], func(t *testing.T) {
			c := cases[names[i]]
			c.model.still = true
			options := vat.Options{Animations: []string{"Walk=" + c.file.file().Save(t)}, FPS: frames - 1, Position: vat.F32}
			p := bakeModel(t, c.model.file().Save(t), options)
			if worst := p.farthestFrom(want, cmp.Or(c.place, mgl64.Ident4())); !(worst <= within) || !strings.Contains(fmt.Sprint(p.notes), c.says) {
				t.Errorf("it is %.3g m from three.js's, and says %q", worst, p.notes)
			}
		})
	}
}

func TestEditedClipsBakeInEveryMode(t *testing.T) {
	model := figure{noRoot: true, axes: anyAxes(1)}.file().Save(t)
	for _, options := range []vat.Options{{Mode: vat.KindBone}, {Mode: vat.KindRig}, {Mode: vat.ModeAuto, MaxError: 0.0005}, {MaxError: 0.003}} {
		options.Animations, options.CloseLoops = []string{"Take=" + figure{unit: 100, cubic: true}.file().Save(t)}, []string{"Walk", "Own=0.5"}
		options.Clips = []string{"Walk=Take@0.1..0.9s", "Take", "Own=mixamo.com"}
		if p := bakeModel(t, model, options); !p.Clips[0].Loop || p.Clips[1].Loop || !p.Clips[2].Loop {
			t.Errorf("%+v gave the clips %+v", options, p.Clips)
		}
	}
}

func wantRefusal(t *testing.T, model string, options vat.Options, words ...string) {
	t.Helper()
	_, err := bake.Prepare(t.Context(), bake.Job{Model: model, Dir: t.TempDir(), Options: options})
	for _, word := range words {
		if fault.KindOf(err) != fault.Input || !strings.Contains(fmt.Sprint(err), word) {
			t.Errorf("%q is not in the refusal: %v", word, err)
		}
	}
}

func TestRigsThatCannotBeReconciledAreRefused(t *testing.T) {
	renamed := func(pairs ...string) func(string) string { return strings.NewReplacer(pairs...).Replace }
	model := figure{}.file().Save(t)
	for want, file := range map[string]figure{
		`"LeftHand" hangs from "Head" here, and from "LeftForeArm"`: {parents: map[string]string{"LeftHand": "Head"}},
		`joint "LeftArm" has other axes`:                            {lowered: 120, axes: anyAxes(1)},
		`only 3 of its 17`:                                          {rename: renamed("Left", "L", "Right", "R", "Chest", "Ribs", "Head", "Skull")},
		`joint "a:Head" is like the model's "Head"`:                 {rename: renamed("Head", "a:Head", "LeftHand", "b:Head")},
	} {
		wantRefusal(t, model, vat.Options{Animations: []string{file.file().Save(t)}}, want, "‹mapJoints›")
	}
	file := []string{figure{}.file().Save(t)}
	for want, pairs := range map[string][]string{
		"write FROM=TO": {"Head"}, `no one node called "Skull"`: {"Head=Skull"}, `has one node called "Skull"`: {"Skull=Head"},
		"with two joints": {"Head=Head", "Head=Chest"}, "with one joint": {"Head=Head", "Chest=Head"},
	} {
		wantRefusal(t, model, vat.Options{Animations: file, MapJoints: pairs}, want)
	}
}

func TestJointsAreMappedByHand(t *testing.T) {
	file := figure{rename: strings.NewReplacer("Head", "rig:Skull", "Chest", "Ribs").Replace}
	model, path := figure{still: true}.file().Save(t), gltftest.Write(t, t.TempDir(), "clip.glb", file.file().GLB())
	want := playInThree(t, 4, path)[0]
	options := vat.Options{Animations: []string{path}, FPS: 3, Position: vat.F32}
	p := bakeModel(t, model, options)
	if p.wantWarning(`"Ribs" (rotation), "rig:Skull" (rotation)`); !strings.Contains(p.notes[0], `left still: "Chest", "Head"`) {
		t.Errorf("it says %q", p.notes)
	}
	// The arms still go where the chest takes them.
	if hand := 3 * (limbIndex("LeftHand") - 1); p.vertex(0, 2, hand).position.minus(want[2][hand]).length() > 1e-5 {
		t.Errorf("the hand is at %v, and not %v", p.vertex(0, 2, hand).position, want[2][hand])
	}
	options.MapJoints = []string{"Skull=Head", "Ribs = Chest"}
	if worst := bakeModel(t, model, options).farthestFrom(want, mgl64.Ident4()); worst > 1e-5 {
		t.Errorf("it is %g m off", worst)
	}
}

func TestTheChoiceOfMeshesLeavesABorrowedMotionAlone(t *testing.T) {
	f := figure{posed: true, still: true}.file()
	sword := f.Draw(object{"name": "Sword"}, f.Triangle(nil))
	f.Get("nodes").([]any)[limbIndex("LeftHand")].(object)["children"] = []int{sword}
	options := vat.Options{Animations: []string{figure{legs: 1.4, axes: anyAxes(1)}.file().Save(t)}, FPS: 2, Position: vat.F32}
	whole := bakeModel(t, f.Save(t), options)
	options.Nodes = []string{"Sword"}
	bakeModel(t, f.Save(t), options).wantPositions(0, 1, whole.vertex(1, 1, 0).position, whole.vertex(1, 1, 1).position)
}

func TestAGuessAtRollsDrawsAWarning(t *testing.T) {
	bakeModel(t, figure{}.file().Save(t), vat.Options{Animations: []string{figure{axes: anyAxes(1), posed: true, noSkin: true}.file().Save(t)}}).wantWarning("export it with its skin")
}

func TestBorrowedMorphsGoByNameAndBorrowedClipsShowNodes(t *testing.T) {
	face := func(names ...string) *gltftest.File {
		f := gltftest.New()
		triangle := f.Triangle(nil)
		triangle["targets"] = []object{{"POSITION": f.Same("VEC3", 1, 0, 0)}, {"POSITION": f.Same("VEC3", 0, 1, 0)}}
		f.Draw(object{"name": "Face"}, triangle)
		f.Draw(object{"name": "Tear", "extensions": object{"KHR_node_visibility": object{"visible": false}}}, f.Triangle(nil))
		f.Set("meshes/0/extras", object{"targetNames": names})
		return f
	}
	file := face("Sad", "Smug")
	file.Clip("", scalars("STEP", []float32{0, 1}, 0, 1), scalars("", []float32{0, 1}, 0, 0, 0.5, 1))
	point(file, 0, visible(1))
	play(t, face("Angry", "Sad"), vat.Options{Animations: []string{file.Save(t)}, FPS: 1}, func(p *player) {
		p.wantShifted(0, 1, vec{0, 0.5})
		p.wantPositions(1, 0, vec{}, vec{}, vec{})
		p.wantShifted(1, 1, vec{})
		p.wantWarning(`lacks the morph targets "Smug"`)
	})
}
