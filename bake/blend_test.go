package bake

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

// denseErrorMM plays a vertex bake's first clip at thousands of moments.
func denseErrorMM(t *testing.T, plan *Plan, stored *vat.Bake, part int) (worst float64) {
	model, clip := plan.order.Model, stored.Clips[0]
	reference, frames := verify.NewReference(model.Scene), particleFrames(t, stored)
	const moments = 20_000
	for i := range moments {
		share := (float64(i) + 0.5) / moments
		whole, mix := math.Modf(share * float64(clip.Frames-1))
		truth := reference.At(0, clip.Start+share*clip.Duration)
		for v := range model.Scene.Parts[part].Vertices {
			n := model.Scene.Parts[part].Offset + v
			a, b := frames[int(whole)].Position(stored.Layout.Cell(n)), frames[int(whole)+1].Position(stored.Layout.Cell(n))
			for axis := range a {
				a[axis] += (b[axis]-a[axis])*mix + float64(model.Rest.Positions[3*n+axis])
			}
			worst = max(worst, millimetres*vat.Bounds{Min: a, Max: truth.Position(part, v).Array()}.Diagonal())
		}
	}
	return worst
}

// wobblingChain has three joints, each with random keys at uneven times.
func wobblingChain(seed uint64, interpolation string) *gltftest.File {
	random, f := rand.New(rand.NewPCG(seed, 1)), gltftest.New()
	f.Node(gltftest.Object{"children": []int{1}})
	f.Node(gltftest.Object{"children": []int{2}, "translation": []float64{1, 0, 0}})
	f.Draw(gltftest.Object{"translation": []float64{1, 0, 0}}, f.Triangle(nil))
	var channels []gltftest.Channel
	for node := range 3 {
		c := gltftest.Channel{Node: node, Path: "rotation", Interpolation: interpolation, Times: []float32{0, 0.2 + 0.6*random.Float32(), 1}}
		for range c.Times {
			value := gltftest.TurnZ(160*random.Float64() - 80)
			if interpolation == "CUBICSPLINE" {
				value = slices.Concat([]float32{random.Float32(), 0, 3 * random.Float32(), 0}, value, []float32{0, random.Float32(), -3 * random.Float32(), 0})
			}
			c.Values = append(c.Values, value...)
		}
		channels = append(channels, c)
	}
	f.Clip("wobble", channels...)
	return f
}

func TestTheBlendFigureIsTheWorstAtAnyTime(t *testing.T) {
	for _, interpolation := range []string{"LINEAR", "CUBICSPLINE"} {
		for seed := range uint64(6) {
			model := wobblingChain(seed, interpolation).Save(t)
			for _, options := range []vat.Options{{FPS: 1}, {FPS: 7}, {FPS: 30}, {MaxError: 0.3}, {MaxError: 0.02}} {
				options.Mode = vat.KindVertex
				plan := planFor(t, model, options)
				report, stored := bakePlan(t, gputest.Device(t), plan)
				got, dense := float64(max(report.Verify.Blend.WorstMM, report.Verify.Position.Worst)), denseErrorMM(t, plan, stored, 0)
				// The moments may pass either side of a corner, and so find a little less.
				if got < dense*(1-1e-5) || got > dense*1.01 || options.MaxError > 0 && dense > options.MaxError*millimetres {
					t.Errorf("%s %d, %v fps within %v m: reported %g mm, and playing gives %g", interpolation, seed, options.FPS, options.MaxError, got, dense)
				}
			}
		}
	}
}

// spinner turns a triangle 30 degrees a frame, beside a node whose STEP keys fall in every frame.
func spinner(stepperHasMesh bool) *gltftest.File {
	f := gltftest.New()
	spin := gltftest.Channel{Node: f.Draw(nil, f.Triangle(nil)), Path: "rotation"}
	step := gltftest.Channel{Node: f.Node(gltftest.Object{}), Path: "translation", Interpolation: "STEP"}
	if stepperHasMesh {
		f.Set("nodes/1/mesh", 0)
	}
	for key := range 31 {
		spin.Times, spin.Values = append(spin.Times, float32(key)/30), append(spin.Values, gltftest.TurnZ(30*float64(key))...)
		step.Times, step.Values = spin.Times, append(step.Values, float32(key%2), 0, 0)
	}
	f.Clip("spin", spin, step)
	return f
}

func TestABudgetExcusesOnlyTheVerticesThatJump(t *testing.T) {
	for _, device := range []*gpu.Device{gputest.Device(t), nil} {
		for _, stepperHasMesh := range []bool{false, true} {
			plan := planFor(t, spinner(stepperHasMesh).Save(t), vat.Options{MaxError: 0.001, Mode: vat.KindVertex})
			report, stored := bakePlan(t, device, plan)
			if worst := denseErrorMM(t, plan, stored, 0); worst > 1 {
				t.Errorf("the spinning part is off by %g mm in %d frames", worst, stored.Frames())
			}
			warned := strings.Contains(fmt.Sprint(report.Warnings), "jumps by 1000.0 mm")
			if jumps := report.Verify.Blend.Jumps; warned != stepperHasMesh || jumps != map[bool]int{true: 30}[stepperHasMesh] {
				t.Errorf("with a mesh on the stepping node (%t), %d jumps and the warnings %q", stepperHasMesh, jumps, report.Warnings)
			}
		}
	}
}

func TestAVisibleErrorBetweenFramesIsWarnedAbout(t *testing.T) {
	model := spinner(false).Save(t)
	for fps, want := range map[vat.FrameRate]bool{30: true, 60: false} {
		// The corner is 1 m from the axis, and the triangle's diagonal 1.41 m.
		report, _ := bakeModel(t, gputest.Device(t), model, vat.Options{FPS: fps, Position: vat.F32})
		sagitta := millimetres * (1 - math.Cos(15*30/float64(fps)*math.Pi/180))
		if got := float64(report.Verify.Blend.WorstMM); math.Abs(got-sagitta) > 0.01 {
			t.Errorf("at %v fps the figure is %g mm, not %g", fps, got, sagitta)
		}
		if warned := strings.Contains(fmt.Sprint(report.Warnings), "raise ‹fps›, or let ‹maxError› 7mm"); warned != want {
			t.Errorf("at %v fps the warnings are %q", fps, report.Warnings)
		}
	}
}
