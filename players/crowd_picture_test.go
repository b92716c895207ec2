package players_test

import (
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// The last instance of a crowd is seen alone, through the inverse of its matrix.
func TestTheBenchmarkDrawsWhatGoDecodes(t *testing.T) {
	for _, kind := range crowdBakes {
		t.Run(kind.mode, func(t *testing.T) {
			build := bakeCreature
			if kind.mode == "rig" {
				build = bakeCreatureRig
			}
			bake := build(t, "--mode", kind.mode)
			e, ground := newExpectation(t, bake), newSquare(bake, 4)
			ground.spacing *= 10
			view, _ := shoot(bake, "")
			for _, fading := range []bool{false, true} {
				members := ground.members(bake.Clips, fading)
				last := members[len(members)-1]
				s := newStage(t, bake, pictureSide, pictureSide, undoing(view.matrix(), last.model))
				want, other := silhouette(t, e, view, last.instance, 0), silhouette(t, e, view, members[0].instance, 0)
				for _, how := range methods(bake) {
					expectOutline(t, s.covered(t, s.crowd(t, how, members)), want, other)
				}
			}
		})
	}
}

// The creature has vertex colors and the arm has none, so their vertices differ in size.
func TestTheStaticDrawShowsTheRestPose(t *testing.T) {
	for _, bake := range []*vat.Bake{bakeCreature(t), makeBake(t, "bake", gltftest.Rig().Save(t))} {
		view, told := shoot(bake, "")
		one := member{[16]float32{0: 1, 5: 1, 10: 1, 15: 1}, told.Shots[0].instance}
		s := newStage(t, bake, pictureSide, pictureSide, view.matrix())
		rest := outline(t, bake, view, func(v meshVertex) pose { return pose{position: widen(v.Position)} }, 0)
		expectOutline(t, s.covered(t, s.crowd(t, static, []member{one})), rest, silhouette(t, newExpectation(t, bake), view, one.instance, 0))
	}
}

func expectOutline(t *testing.T, got, want, other []bool) {
	t.Helper()
	share, otherShare := mismatch(got, want, want), mismatch(got, other, other)
	if !(share <= outlineTolerance && otherShare > 5*outlineTolerance) {
		t.Errorf("%.1f%% of the pixels differ, and %.1f%% from another pose", 100*share, 100*otherShare)
	}
}

// undoing returns a view times the inverse of a rotation and translation.
func undoing(view [16]float64, model [16]float32) (product [16]float64) {
	inverse := [16]float64{15: 1}
	for row := range 3 {
		for column := range 3 {
			inverse[4*column+row] = float64(model[4*row+column])
			inverse[12+row] -= float64(model[4*row+column] * model[12+column])
		}
	}
	for i := range product {
		for k := range 4 {
			product[i] += view[4*k+i%4] * inverse[i/4*4+k]
		}
	}
	return product
}

// Of a crowd on the benchmark's ground, no instance is cut off by the picture's edge or its depth.
func TestTheBenchmarkSeesItsWholeCrowd(t *testing.T) {
	bake := bakeCreature(t)
	for _, count := range []int{1, 10_000} {
		ground := newSquare(bake, count)
		view := ground.view()
		for _, one := range ground.members(bake.Clips, false) {
			for axis, middle := range []float64{0, 0, 0.5} {
				clip := view[axis]*float64(one.model[12]) + view[8+axis]*float64(one.model[14]) + view[12+axis]
				reach := ground.spacing * distance(vector{view[axis], view[4+axis], view[8+axis]}, vector{})
				if math.Abs(clip-middle)+reach > 1-middle {
					t.Fatalf("of %d, the instance at %v is out of sight along axis %d", count, one.model[12:15], axis)
				}
			}
		}
	}
}
