package models

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

func (p *player) tracks() []float32 {
	tracks, err := p.ReadTracks()
	if err != nil {
		p.t.Fatal(err)
	}
	return tracks
}

// socket returns the first socket's matrix at a frame's time of an evenly spaced clip of a second.
func (p *player) socket(frame, frames int) (m mgl64.Mat4) {
	rowsOf := func(r [3][4]float64) mgl64.Mat4 { return mgl64.Mat4FromRows(r[0], r[1], r[2], mgl64.Vec4{3: 1}) }
	if p.Rig == nil {
		var rows [3][4]float64
		for i, v := range p.tracks()[*p.Sockets[0].First+12*frame:][:12] {
			rows[i/4][i%4] = float64(v)
		}
		return rowsOf(rows)
	}
	rig, err := p.ReadRig()
	if err != nil {
		p.t.Fatal(err)
	}
	pose := rig.Pose(rig.Cursor(0, float64(frame)/float64(frames-1)))
	return rowsOf(pose.Joints[*p.Sockets[0].Joint]).Mul4(rowsOf(*p.Sockets[0].Offset))
}

func TestASocketIsWhereThreePutsItsNode(t *testing.T) {
	const frames = 6
	file := figure{axes: anyAxes(1), above: mgl64.HomogRotate3DX(1).Mul4(mgl64.Scale3D(0.01, 0.01, 0.01)), compensated: true}
	bare, armed := file.file(), file.file()
	// The grip moves no vertex of the bake, and has keys of its own.
	for _, f := range []*gltftest.File{bare, armed} {
		grip := object{"name": "rig:Grip", "translation": []int{5, 0, 3}}
		if f == armed {
			grip["mesh"] = f.Mesh(f.Triangle(nil))
		}
		node := f.Node(grip)
		f.Get("nodes").([]any)[limbIndex("LeftHand")].(object)["children"] = []int{node}
		f.JSON["animations"] = []any{}
		f.Clip("swing", slices.Concat(file.keys(limbs[limbIndex("LeftArm")], limbIndex("LeftArm")), file.keys(limbs[limbIndex("Hips")], node))...)
	}
	want := playInThree(t, frames, gltftest.Write(t, t.TempDir(), "armed.glb", armed.GLB()))[0]
	for _, options := range []vat.Options{{FPS: frames - 1}, {Mode: vat.KindBone, FPS: frames - 1}, {Mode: vat.KindRig, MaxError: 1e-4}} {
		options.Sockets = []string{"Grip", "Head", "Grip"}
		p := bakeModel(t, bare.Save(t), options)
		if len(p.Sockets) != 2 || p.Sockets[0].Name != "Grip" {
			t.Fatalf("the sockets are %+v", p.Sockets)
		}
		for frame := range frames {
			for v, corner := range []mgl64.Vec3{{}, {1, 0, 0}, {0, 1, 0}} {
				p.wantNear(string(p.Kind), vec(mgl64.TransformCoordinate(corner, p.socket(frame, frames))), want[frame][v], options.MaxError)
			}
		}
	}
}

func TestTrackAndClipGiveBackTheSource(t *testing.T) {
	const frames = 31
	model := gltftest.Write(t, t.TempDir(), "walk.glb", figure{axes: anyAxes(2)}.file().GLB())
	want := playInThree(t, frames, model)[0]
	for node, last := range map[string][4]float64{"Root": {0, 0, 0.8, 0.6}, "Root:xz": {0, 0, 0.8, 0}, "Hips:XYZ": {0.586, -0.1, 1.126, 0}} {
		p := bakeModel(t, model, vat.Options{RootMotion: node, Position: vat.F32})
		track, keys := p.Clips[0].RootMotion, p.tracks()
		if got := keys[track.First+4*(track.Keys-1):]; track.Keys != frames || !slices.EqualFunc(got, last[:], func(a float32, b float64) bool { return math.Abs(float64(a)-b) < 1e-3 }) {
			t.Fatalf("%s: %d keys end on %v, and not %v", node, track.Keys, got, last)
		}
		for frame := range frames {
			key := keys[track.First+4*frame:]
			place := mgl64.Translate3D(float64(key[0]), float64(key[1]), float64(key[2])).Mul4(mgl64.HomogRotate3DY(float64(key[3])))
			for v := range want[frame] {
				p.wantNear(node, vec(mgl64.TransformCoordinate(mgl64.Vec3(p.vertex(0, frame, v).position), place)), want[frame][v], 1e-6)
			}
		}
	}
	for _, mode := range []vat.Kind{vat.KindVertex, vat.KindBone, vat.KindRig} {
		p := bakeModel(t, model, vat.Options{Mode: mode, RootMotion: "Root", CloseLoops: []string{"*"}, Sockets: []string{"Root"}, Clips: []string{"*@0.5..1s"}})
		if centre := p.socket(0, 2).Col(3); !p.Clips[0].Loop || centre.Vec3().Len() > 0.003 {
			t.Errorf("a %s bake starts at %v, with %+v", mode, centre, p.Clips[0])
		}
	}
}

func TestATurnGoesOnPastHalfWayAndASomersaultIsNoTurn(t *testing.T) {
	for axis, want := range map[mgl64.Vec3]float64{{0, 1, 0}: 3 * math.Pi, {1, 0.001, 0}: 0} {
		turns := channel{Path: "rotation"}
		for key := range 7 {
			q := mgl64.QuatRotate(float64(min(key, 4+2*int(axis[1])))*math.Pi/2, axis.Normalize())
			turns.Times, turns.Values = append(turns.Times, float32(key)), append(turns.Values, floats(append(q.V[:], q.W)...)...)
		}
		keys := bakeModel(t, animated(turns).Save(t), vat.Options{RootMotion: "0"}).tracks()
		for i := 3; i < len(keys); i += 4 {
			if turn := float64(keys[i]); math.Abs(turn-want*float64(i/4)/float64(len(keys)/4-1)) > 0.01 {
				t.Fatalf("about %v, key %d turns by %g", axis, i/4, turn)
			}
		}
	}
}

func TestRootMotionOfTheWrongNodeDrawsAWarning(t *testing.T) {
	model := figure{}.file().Save(t)
	bakeModel(t, model, vat.Options{RootMotion: "Armature"}).wantWarning("stays in place in every clip")
	bakeModel(t, model, vat.Options{RootMotion: "Spine"}).wantWarning(`is not under "Spine"`)
}

func TestEventsComeFromFlagsAndExtras(t *testing.T) {
	f := takes("rig:Take", "Other", "Odd")
	f.Set("animations/0/extras", object{"events": []object{{"name": "hit", "time": 2.5}, {"name": "late", "time": 9}, {"name": "early", "time": 1}}})
	f.Set("animations/1/extras", "a note")
	f.Set("animations/2/extras", object{"events": "none"})
	p := bakeModel(t, f.Save(t), vat.Options{
		FPS: 1, Clips: []string{"rig:Take", "Cut=rig:Take@2..3s", "Other"}, Events: []string{"rig:Take:sound:step@0.3s", "Cut: end @ 24F", "C*:end@1.002s"},
	})
	for i, want := range [][]vat.Event{{{Name: "early"}, {Name: "sound:step", Time: 0.3}, {Name: "hit", Time: 1.5}}, {{Name: "hit", Time: 0.5}, {Name: "end", Time: 1}}, nil} {
		if got := p.Clips[i].Game().Events; !slices.Equal(got, want) {
			t.Errorf("clip %d has %v, and not %v", i, got, want)
		}
	}
	p.wantWarning(`"late" at 9 s is left out`)
	p.wantWarning("animations[2].extras.events is left out")
}

func shields() *gltftest.File {
	f := gltftest.New()
	f.JSON["materials"] = []object{{"name": "Cloth"}, {"name": "Skin"}}
	for i, name := range []string{"Body", "Face", "Round", "Square", "Boss"} {
		triangle := f.Triangle(nil)
		triangle["material"] = flagOf(i == 1)
		f.Draw(object{"name": name}, triangle)
	}
	f.Set("nodes/3/children", []int{4})
	f.Clip("go", gltftest.Move(0, 1, 0, 0))
	return f
}

func flagOf(set bool) int { return map[bool]int{true: 1}[set] }

func TestTintAndSwitchesSplitTheMesh(t *testing.T) {
	for _, mode := range []vat.Kind{vat.KindVertex, vat.KindBone, vat.KindRig} {
		p := bakeModel(t, shields().Save(t), vat.Options{Mode: mode, Tints: []string{"Skin", "Square"}, Switches: []string{"2", "Square", "Boss"}})
		want := []vat.Switch{{Name: "Round", Node: 2, Primitives: []int{2}}, {Name: "Square", Node: 3, Primitives: []int{3, 4}}, {Name: "Boss", Node: 4, Primitives: []int{4}}}
		if !slices.Equal(p.Tint, []int{1, 3, 4}) || len(p.mesh.Primitives) != 5 || !reflect.DeepEqual(p.Switches, want) {
			t.Errorf("%s: got %+v", mode, p.Game)
		}
	}
}

func TestBadGameFlagsAreRefused(t *testing.T) {
	for want, options := range map[string]vat.Options{
		`"Bodi": there is no such node (did you mean`: {Sockets: []string{"Bodi"}},
		`the materials are "Cloth", "Skin"`:           {Tints: []string{"Team"}},
		"no baked mesh is at or under":                {Switches: []string{"Round"}, ExcludeNodes: []string{"Round"}},
		"comes :xz, :xyz or nothing":                  {RootMotion: "Body:y"},
		"‹rootMotion› \"Hips\": there is no":          {RootMotion: "Hips:xz"},
		"write CLIP:NAME@TIME":                        {Events: []string{"go:step@0.3"}},
		`no baked clip is called "Go"`:                {Events: []string{"Go:step@0.3s"}},
		`"go" lasts 1 s`:                              {Events: []string{"go:step@1.1s"}},
	} {
		wantRefusal(t, shields().Save(t), options, want)
	}
}
