package bake

import (
	"math"
	"os"
	"regexp"
	"slices"
	"strconv"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
)

// trueErrorMM measures stored files, on the frames and between them.
func trueErrorMM(t *testing.T, report *Report) float64 {
	t.Helper()
	check, err := verify.Stored(t.Context(), report.Manifest, verify.StoredOptions{})
	must(t, err)
	return float64(max(check.Position.Worst, check.Blend.WorstMM))
}

// TestBudgetsAgainstBruteForce bakes every encoding at every rate that a budget
// may try, up to a size, and expects the search to find the best of them.
func TestBudgetsAgainstBruteForce(t *testing.T) {
	model, device := ballModel().Save(t), gputest.Device(t)
	type outcome struct {
		bytes   int64
		errorMM float64
	}
	var all []outcome
	for _, position := range []vat.Encoding{vat.Unorm8, vat.Unorm16, vat.F16, vat.F32Bytes} {
		for _, fps := range []float64{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64} { // the clip is keyed once a second
			report, _ := bakeModel(t, device, model, vat.Options{Position: position, FPS: vat.FrameRate(fps), Compress: "none"})
			all = append(all, outcome{report.TextureBytes, trueErrorMM(t, report)})
		}
	}
	for _, device := range []*gpu.Device{device, nil} {
		for _, limitMM := range []float64{30, 5, 0.5, 0.15} {
			report, _ := bakeModel(t, device, model, vat.Options{Mode: vat.KindVertex, MaxError: limitMM / millimetres})
			if got := trueErrorMM(t, report); got > limitMM || !report.Budget.Met || got != float64(report.Budget.ErrorMM) {
				t.Errorf("a limit of %g mm gave %g mm, reported as %+v", limitMM, got, report.Budget)
			}
			if i := slices.IndexFunc(all, func(o outcome) bool { return o.errorMM <= limitMM && o.bytes < report.TextureBytes }); i >= 0 {
				t.Errorf("a limit of %g mm took %d bytes, but %+v exists", limitMM, report.TextureBytes, all[i])
			}
		}
		for _, limit := range []int64{4000, 20_000, 100_000} {
			report, _ := bakeModel(t, device, model, vat.Options{Mode: vat.KindVertex, MaxBytes: limit})
			// The search ignores gains under 1%, and rounds in a range of its own.
			got := trueErrorMM(t, report)
			if i := slices.IndexFunc(all, func(o outcome) bool { return o.bytes <= limit && o.errorMM < 0.9*got }); i >= 0 || report.TextureBytes > limit {
				t.Errorf("%d bytes gave %g mm in %d bytes; outcome %d is better", limit, got, report.TextureBytes, i)
			}
		}
	}
}

func TestBudgetChoosesOnlyWhatIsFree(t *testing.T) {
	f, device := ballModel(), gputest.Device(t)
	f.Clip("slide", gltftest.Move(0, 1, 0, 0))
	model := f.Save(t)

	report, stored := bakeModel(t, device, model, vat.Options{MaxError: 0.0002})
	if stored.Kind != vat.KindBone || stored.Clips[1].Frames != 2 || stored.Clips[0].Frames < 30 || report.Budget.Bytes >= report.Budget.DefaultBytes {
		t.Errorf("a free choice gave %+v", report.Budget)
	}
	_, stored = bakeModel(t, device, model, vat.Options{MaxError: 0.01, Normal: vat.Oct8, Container: "exr", FPS: 50})
	if stored.Kind != vat.KindVertex || stored.Textures.Position.Encoding != vat.F16 || stored.Frames() != 102 {
		t.Errorf("fixed flags gave a %s bake of %d frames in %+v", stored.Kind, stored.Frames(), stored.Textures.Position)
	}
	if _, stored = bakeModel(t, device, gltftest.Rig().Save(t), vat.Options{MaxError: 0.01}); stored.Kind != vat.KindVertex {
		t.Error("an animated morph went into a bone bake")
	}
}

func TestImpossibleBudgetNamesOneThatWorks(t *testing.T) {
	model, device := ballModel().Save(t), gputest.Device(t)
	for _, options := range []vat.Options{
		{MaxError: 1e-9}, {MaxError: 1e-4, Position: vat.Unorm8}, {MaxError: 1e-4, FPS: 5}, {MaxBytes: 10}, {MaxError: 1e-3, MaxBytes: 100},
	} {
		plan := planFor(t, model, options)
		report, err := plan.Bake(t.Context(), device, Workgroups{})
		if entries, _ := os.ReadDir(plan.job.Dir); err == nil || fault.KindOf(err) != fault.Check || report.Budget.Met || len(entries) > 0 {
			t.Fatalf("%+v gave %v and left %v", options, err, entries)
		}
		advice := regexp.MustCompile(`‹maxError› (\S+)mm and ‹maxBytes› (\d+)`).FindStringSubmatch(err.Error())
		errorMM, _ := strconv.ParseFloat(advice[1], 64)
		if options.MaxError > 0 {
			options.MaxError, options.MaxBytes = errorMM/millimetres, 0
		} else {
			options.MaxBytes, _ = strconv.ParseInt(advice[2], 10, 64)
		}
		bakeModel(t, device, model, options)
	}
}

func TestBudgetKeepsJumpsShort(t *testing.T) {
	f := gltftest.New()
	f.Draw(nil, f.Triangle(nil))
	f.Clip("blink", gltftest.Channel{
		Path: "translation", Interpolation: "STEP", Times: []float32{0, 1, 2}, Values: []float32{0, 0, 0, 5, 0, 0, 0, 0, 0},
	})
	report, stored := bakeModel(t, gputest.Device(t), f.Save(t), vat.Options{MaxError: 0.001})
	if frames := stored.Clips[0].Frames; frames != 2*24+1 || report.Verify.Blend.Jumps != 2 {
		t.Errorf("got %d frames and %+v", frames, report.Verify.Blend)
	}
}

// Both motions pass through the middle of the straight line between their ends.
func TestBudgetSeesMotionThatAgreesAtTheMidpoint(t *testing.T) {
	for name, c := range map[string]struct {
		channel gltftest.Channel
		at, x   float64
	}{
		"ease in and out": {gltftest.Channel{
			Interpolation: "CUBICSPLINE", Times: []float32{0, 1}, Values: []float32{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0},
		}, 0.3, 0.216},
		"even steps": {gltftest.Channel{Interpolation: "STEP", Times: []float32{0, 1, 2}, Values: []float32{0, 0, 0, 1, 0, 0, 2, 0, 0}}, 0.45, 0},
	} {
		f := gltftest.New()
		f.Draw(nil, f.Triangle(nil))
		c.channel.Path = "translation"
		f.Clip(name, c.channel)
		for _, options := range []vat.Options{{MaxError: 0.0005}, {MaxBytes: 20_000}} {
			options.Mode = vat.KindVertex
			_, stored := bakeModel(t, gputest.Device(t), f.Save(t), options)
			whole, share := math.Modf(c.at * float64(stored.Frames()-1))
			x := 0.0
			for next, weight := range []float64{1 - share, share} {
				frame, err := stored.ReadFrame(int(whole) + next)
				must(t, err)
				x += weight * frame.Position(0, 0)[0]
			}
			if math.Abs(x-c.x) > 0.0005 {
				t.Errorf("%s, %+v: %d frames play x = %g, not %g", name, options, stored.Frames(), x, c.x)
			}
		}
	}
}

func TestBudgetFitsItsRangeToArcsBetweenSparseKeys(t *testing.T) {
	report, _ := bakeModel(t, gputest.Device(t), gltftest.Rig().Save(t), vat.Options{MaxError: 0.005, Position: vat.F16})
	if !report.Budget.Met || report.Frames > 20 {
		t.Errorf("got %+v", report.Budget)
	}
}
