package models

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

type rigPlayer struct {
	*player
	reader *vat.RigReader
}

func bakeRig(t *testing.T, path string, options vat.Options) *rigPlayer {
	t.Helper()
	options.Mode = vat.KindRig
	p := bakeModel(t, path, options)
	reader, err := p.ReadRig()
	if err != nil {
		t.Fatal(err)
	}
	return &rigPlayer{p, reader}
}

func (p *rigPlayer) at(clip int, seconds float64) func(part, vertex int) vec {
	return p.positions(p.reader.Pose(p.reader.Cursor(clip, seconds)))
}

func (p *rigPlayer) positions(pose *vat.RigPose) func(part, vertex int) vec {
	return func(part, vertex int) (position vec) {
		cell := p.attribute(part, vertex, p.Lookup)
		record, err := p.reader.Vertex(int(cell[0]), int(cell[1]))
		if err != nil {
			p.t.Fatal(err)
		}
		bound, _, _ := pose.Morph(&record, p.attribute(part, vertex, "POSITION"), vec{}, vec{})
		for axis, row := range pose.Skin(&record) {
			position[axis] = row[0]*bound[0] + row[1]*bound[1] + row[2]*bound[2] + row[3]
		}
		return position
	}
}

// wantMotion compares one vertex of the first clip with a formula, at 500 times.
func (p *rigPlayer) wantMotion(part, vertex int, want func(seconds float64) vec) {
	p.t.Helper()
	for i := 0; i < 500 && !p.t.Failed(); i++ {
		seconds := p.Clips[0].Duration * float64(i) / 499
		p.wantNear(fmt.Sprintf("at %g s", seconds), p.at(0, seconds)(part, vertex), want(seconds), p.Rig.MaxError)
	}
}

func turn(node int, degrees ...float64) channel {
	c := channel{Node: node, Path: "rotation"}
	for i, angle := range degrees {
		c.Times, c.Values = append(c.Times, float32(i)), append(c.Values, gltftest.TurnZ(angle)...)
	}
	return c
}

func onCircle(degrees float64) vec {
	sin, cos := math.Sincos(degrees * math.Pi / 180)
	return vec{cos, sin, 0}
}

func TestRigFollowsUnevenScaleShearAndMirroring(t *testing.T) {
	for name, c := range map[string]struct {
		above     vec
		stretched bool
	}{"even": {vec{2, 2, 2}, false}, "mirrored": {vec{-1, 1, 1}, false}, "half a turn": {vec{-1, -1, 1}, false}, "sheared": {vec{3, -1, 1}, true}} {
		t.Run(name, func(t *testing.T) {
			f := gltftest.New()
			f.Node(object{"scale": c.above, "children": []int{1}})
			f.Clip("spin", turn(f.Draw(nil, f.Triangle(nil)), 0, 170, 340))
			p := bakeRig(t, f.Save(t), vat.Options{})
			p.wantMotion(0, 1, func(seconds float64) vec {
				v := onCircle(170 * seconds)
				return vec{c.above[0] * v[0], c.above[1] * v[1], 0}
			})
			if got := p.Elements > len(p.Rig.Nodes); got != c.stretched {
				t.Errorf("%d joints take %d elements", len(p.Rig.Nodes), p.Elements)
			}
		})
	}
}

func TestRigKeepsOnlyTheMomentsThatItNeeds(t *testing.T) {
	f, line := gltftest.New(), channel{Path: "translation"}
	f.Draw(nil, f.Triangle(nil))
	for key := range 3001 {
		x := math.Abs(float64(key-1234)) / 1000
		line.Times, line.Values = append(line.Times, float32(key)/100), append(line.Values, float32(x), 0, 0)
	}
	f.Clip("there and back", line)
	p := bakeRig(t, f.Save(t), vat.Options{})
	p.wantMotion(0, 0, func(seconds float64) vec { return vec{math.Abs(seconds-12.34) / 10} })
	if p.Frames() > 8 {
		t.Errorf("two straight lines take %d frames", p.Frames())
	}
}

func TestRigPlaysStepsAsJumps(t *testing.T) {
	f := gltftest.New()
	node := f.Draw(nil, f.Triangle(nil))
	times := []float32{0, 1.0 / 3, 0.5, 1}
	f.Clip("blink",
		channel{Node: node, Path: "scale", Interpolation: "STEP", Times: times, Values: []float32{1, 1, 1, 0, 0, 0, 2, 2, 2, 1, 1, 1}},
		channel{Node: node, Path: "translation", Times: []float32{0, 0.75, 0.75, 1}, Values: []float32{0, 0, 0, 0, 0.75, 0, 0, 5, 0, 0, 5, 0}})
	p := bakeRig(t, f.Save(t), vat.Options{})
	for seconds, want := range map[float64]vec{
		0.3333: {1, 0.3333}, 1.0 / 3: {0, 1.0 / 3}, 0.4999: {0, 0.4999}, 0.5: {2, 0.5}, 0.7499: {2, 0.7499}, 0.75: {2, 5}, 0.9999: {2, 5}, 1: {1, 5},
	} {
		p.wantNear(fmt.Sprint(seconds), p.at(0, seconds)(0, 1), want, p.Rig.MaxError)
	}
	if hidden := p.at(0, 0.4); hidden(0, 0) != hidden(0, 1) {
		t.Errorf("a hidden triangle reaches from %v to %v", hidden(0, 0), hidden(0, 1))
	}
	if len(p.warnings) > 0 {
		t.Errorf("warnings: %q", p.warnings)
	}
}

func TestJointsThatMoveAlikeShareAnEntry(t *testing.T) {
	f := gltftest.Rig()
	prop := f.Draw(object{"translation": vec{0, 0, 3}, "scale": vec{1, 2, -1}}, f.Triangle(nil))
	twin := f.Draw(object{"translation": vec{1, 0, 0}}, f.Triangle(nil))
	idle := f.Node(object{})
	f.Set("nodes/0/children", []int{1, twin, idle})
	f.Set("nodes/1/children", []int{prop})
	f.Set("animations", []any{})
	f.Clip("wave", turn(1, 0, 90), turn(twin, 0, 90), turn(idle, 0, 45))
	p := bakeRig(t, f.Save(t), vat.Options{})
	if !slices.Equal(p.Rig.Nodes, []int{-1, 1}) || p.Elements != 2 {
		t.Errorf("the joints are %v, in %d elements", p.Rig.Nodes, p.Elements)
	}
	p.wantMotion(1, 2, func(seconds float64) vec { return vec{1, 0, 3}.plus(onCircle(90 + 90*seconds).times(2)) })
	p.wantMotion(2, 1, func(seconds float64) vec { return vec{1, 0, 0}.plus(onCircle(90 * seconds)) })
}

func TestRigHoldsEightInfluencesAndMorphsInOneUVSet(t *testing.T) {
	const still = 3000
	f, joints := gltftest.New(), []int{}
	var moves []channel
	for j := range 8 {
		joints, moves = append(joints, f.Node(object{})), append(moves, gltftest.Move(j, float32(j), 0, 0))
	}
	same := func(values ...float32) int { return f.Floats("VEC4", slices.Repeat(values, still)...) }
	offsets := make([]float32, 3*still)
	offsets[1] = 2
	node := f.Draw(object{"skin": f.Skin(joints...), "weights": []float64{0.25}}, object{"mode": 0, "targets": []any{object{"POSITION": f.Positions(offsets...)}}, "attributes": object{
		"POSITION": f.Positions(append(make([]float32, 3*still-1), 1)...),
		"JOINTS_0": f.Accessor("VEC4", slices.Repeat([]uint8{0, 1, 2, 3}, still)), "WEIGHTS_0": same(0.125, 0.125, 0.125, 0.125),
		"JOINTS_1": f.Accessor("VEC4", slices.Repeat([]uint8{4, 5, 6, 7}, still)), "WEIGHTS_1": same(0.125, 0.125, 0.125, 0.125),
	}})
	f.Clip("spread", append(moves, channel{Node: node, Path: "weights", Times: []float32{0, 1}, Values: []float32{0, 1}})...)
	p := bakeRig(t, f.Save(t), vat.Options{})
	p.wantMotion(0, 0, func(seconds float64) vec { return vec{3.5 * seconds, 2 * seconds, 0} })
	p.wantMotion(0, 1, func(seconds float64) vec { return vec{3.5 * seconds, 0, 0} })
	if p.Lookup != "TEXCOORD_1" || p.mesh.Primitives[0].Attributes["TEXCOORD_2"] != nil || p.TextureBytes() > 2048 {
		t.Errorf("a morph of one vertex in %d takes %d bytes, with the lookup in %s", still, p.TextureBytes(), p.Lookup)
	}
}

// The shoulder has no vertices, and an average in world space would end at its hinge.
func TestACrossfadeKeepsTheLengthOfLimbs(t *testing.T) {
	f := gltftest.New()
	shoulder := f.Node(object{"translation": vec{0, 5, 0}, "children": []int{1}})
	hand := f.Draw(object{"translation": vec{2, 0, 0}}, f.Triangle(nil))
	f.Clip("down", turn(shoulder, -80, -80), turn(hand, 10, 10))
	f.Clip("up", turn(shoulder, 80, 80), turn(hand, 130, 130))
	p := bakeRig(t, f.Save(t), vat.Options{})
	for _, share := range []float64{0, 0.25, 0.5, 1} {
		arm := -80 + 160*share
		got := p.positions(p.reader.Fade(p.reader.Cursor(0, 0.5), p.reader.Cursor(1, 0.5), share))(0, 1)
		p.wantNear(fmt.Sprint(share), got, vec{0, 5, 0}.plus(onCircle(arm).times(2)).plus(onCircle(arm+10+120*share)), p.Rig.MaxError)
	}
}

func TestRigOfAFarOrDeepModel(t *testing.T) {
	for name, c := range map[string]struct {
		away  float64
		depth int
	}{"far": {30_000, 2}, "deepest with parents": {0, vat.MaxRigAncestors + 1}, "deeper": {0, vat.MaxRigAncestors + 2}} {
		t.Run(name, func(t *testing.T) {
			f := gltftest.New()
			var turns []channel
			for i := range c.depth - 1 {
				turns = append(turns, turn(f.Node(object{"children": []int{i + 1}}), 0, 1))
			}
			f.Clip("curl", append(turns, turn(f.Draw(nil, f.Triangle(nil)), 0, 1))...)
			f.Set("nodes/0/translation", vec{c.away, 0, 0})
			p := bakeRig(t, f.Save(t), vat.Options{})
			p.wantMotion(0, 1, func(seconds float64) vec { return vec{c.away}.plus(onCircle(float64(c.depth) * seconds)) })
			if name == "deeper" {
				p.wantWarning("crossfades")
			} else if len(p.warnings) > 0 || len(p.Rig.Nodes) != c.depth {
				t.Errorf("%d joints, and the warnings %q", len(p.Rig.Nodes), p.warnings)
			}
		})
	}
}
