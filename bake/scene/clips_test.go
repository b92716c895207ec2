package scene

import (
	"math"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/internal/gltftest"
)

func TestKeyRate(t *testing.T) {
	even := func(rate float64, keys int, start, rounding float64) (times []float32) {
		for i := range keys {
			times = append(times, float32(math.Round((start+float64(i)/rate)/rounding)*rounding))
		}
		return times
	}
	for name, c := range map[string]struct {
		timelines [][]float32
		want      float64
	}{
		"even":            {[][]float32{even(24, 18, 0, 1e-9)}, 24},
		"long and late":   {[][]float32{even(120, 40_000, 100, 1e-9)}, 120},
		"five decimals":   {[][]float32{even(30, 20, 0, 1e-5)}, 30},
		"milliseconds":    {[][]float32{even(60, 61, 0, 1e-3)}, 60},
		"NTSC":            {[][]float32{even(30/1.001, 300, 0, 1e-9)}, 30 / 1.001},
		"two keys":        {[][]float32{{1, 5}}, 0.25},
		"thinned":         {[][]float32{{0, 1.25, 2.5, 89.0 / 24}}, 24},
		"two timelines":   {[][]float32{{0, 0.5, 1}, {0, 1.0 / 3, 1}}, 6},
		"faked step":      {[][]float32{{0, 0.4999, 0.5, 1}}, 2},
		"repeated time":   {[][]float32{{0, 0.5, 0.5, 1}}, 2},
		"single keys":     {[][]float32{{0}, {2}}, 0.5},
		"a single moment": {[][]float32{{3}}, 0},
	} {
		var clip Clip
		clip.setTiming(c.timelines)
		wantNear(t, name, []float64{clip.KeyRate}, c.want)
	}
}

func TestNamesAreSafeAndUnique(t *testing.T) {
	f := gltftest.New()
	f.Draw(object{"name": "bell\a\u009b\u202e"}, f.Triangle(nil))
	for _, name := range []string{"run", "", "run", "run_2", "animation_1", "\x1b[2J"} {
		f.Clip(name, gltftest.Move(0, 1, 0, 0))
	}
	s := loadFile(t, f)
	got := []string{s.Nodes[0].Name}
	for _, clip := range s.Clips {
		got = append(got, clip.Name)
	}
	if want := []string{"bell___", "run", "animation_1_2", "run_3", "run_2", "animation_1", "_[2J"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWarnsOfSkippedChannels(t *testing.T) {
	f := gltftest.Rig()
	move := gltftest.Move(0, 1, 0, 0)
	f.Clip("odd", move, move, move, gltftest.Channel{Node: 0, Path: "weights", Times: []float32{0, 3}, Values: []float32{0, 1}})
	f.Set("animations/1/channels/2/target", object{"path": "pointer", "extensions": object{"KHR_animation_pointer": object{}}})
	s := loadFile(t, f)
	wantWarning(t, s, "animations[1]", "KHR_animation_pointer", "same property", "without morph targets")
	if clip := s.Clips[1]; len(clip.Channels) != 1 || clip.Duration != 3 {
		t.Errorf("got %+v", clip)
	}
}

func TestAnimatedMatrixNodeIsSplit(t *testing.T) {
	f := gltftest.New()
	f.Clip("", gltftest.Move(f.Draw(object{"matrix": []int{1: 2, 4: -3, 10: 4, 12: 5, 15: 1}}, f.Triangle(nil)), 1, 0, 0))
	node := loadFile(t, f).Nodes[0]
	wantNear(t, "transform", slices.Concat(node.Translation[:], node.Rotation[:], node.Scale[:]), 5, 0, 0, 0, 0, math.Sqrt2/2, math.Sqrt2/2, 2, 3, 4)
	if node.Matrix != nil {
		t.Error("the node kept its matrix")
	}
}

func TestLibraryWithOtherMorphTargets(t *testing.T) {
	library := gltftest.Rig()
	library.Set(rigPrimitive+"/targets", []object{{}, {}})
	library.Set("animations/0/samplers/1/output", library.Floats("SCALAR", 0, 0, 1, 1))
	library.JSON["extensionsRequired"] = []string{"KHR_draco_mesh_compression"} // its meshes are not read
	s := mustLoad(t, gltftest.Rig().Save(t), Options{Animations: []string{library.Save(t)}})
	wantWarning(t, s, "another number of morph targets", `"wave_2"`)
	if channels := s.Clips[1].Channels; len(channels) != 1 || channels[0].Path != Rotation {
		t.Errorf("got %+v", channels)
	}
}

func TestRefusesUselessLibraries(t *testing.T) {
	model, library := gltftest.Rig().Save(t), gltftest.New()
	library.Node(object{"name": "tail"})
	wantRefusal(t, model, Options{Animations: []string{library.Save(t)}}, "animations: there are none")
	library.Clip("wag", gltftest.Move(0, 1, 0, 0))
	wantRefusal(t, model, Options{Animations: []string{library.Save(t)}}, `found no node: "tail"`)
	wantRefusal(t, library.Save(t), Options{}, "pass this file with ‹animations›")
}

func TestHiddenNodesAreLeftOut(t *testing.T) {
	f := gltftest.New()
	f.Node(object{"children": []int{1}, "extensions": object{"KHR_node_visibility": object{"visible": false}}})
	f.Draw(nil, f.Triangle(nil))
	f.Node(object{"mesh": 0})
	s := loadFile(t, f)
	if wantWarning(t, s, "nodes[0]", "KHR_node_visibility"); len(s.Parts) != 1 || s.Parts[0].Node != 2 {
		t.Errorf("got %+v", s.Parts)
	}
}

func TestRefusesUnknownChoices(t *testing.T) {
	model := gltftest.Rig().Save(t)
	wantRefusal(t, model, Options{Scene: "1"}, `‹scene› "1"`, "choose from: 0")
	wantRefusal(t, model, Options{Nodes: []string{"leg"}}, `‹nodes› "leg"`, `2 "body"`)
	wantRefusal(t, model, Options{ExcludeNodes: []string{"-1"}}, `‹excludeNodes› "-1"`)
	wantRefusal(t, model, Options{ExcludeNodes: []string{"body"}}, "leave no mesh")
}
