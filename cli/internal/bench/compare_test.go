package bench

import (
	"encoding/json"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// reportText returns a report of one kernel, from each width's seconds an item.
func reportText(t *testing.T, kernel Kernel, items int, seconds map[int]float64) string {
	sweep := &Sweep{Name: kernel, Load: Load{Elements: items, Frames: 1}}
	for width, time := range seconds {
		samples := slices.Repeat([]float64{0.99 * time * float64(items), 1.01 * time * float64(items)}, 5)
		sweep.Candidates = append(sweep.Candidates, &Candidate{Workgroup: line(width), Verified: true, Timing: &Timing{Samples: samples}})
	}
	text, err := json.Marshal(Report{Format: reportFormat, Version: reportVersion, Kernels: []*Sweep{sweep}})
	must(t, err)
	return string(text)
}

func compareTexts(t *testing.T, texts ...string) (*Comparison, error) {
	var paths []string
	for _, text := range texts {
		paths = append(paths, gltftest.Write(t, t.TempDir(), "report.json", []byte(text)))
	}
	return Compare(paths)
}

func TestCompareFindsTheShapeThatLosesLeast(t *testing.T) {
	c, err := compareTexts(t,
		reportText(t, Skin, 100, map[int]float64{8: 1, 64: 1.25, 256: 4}),
		reportText(t, Skin, 900, map[int]float64{8: 5, 64: 1.26, 256: 1, 1024: 0.63}))
	must(t, err)
	kernel := c.Kernels[0]
	if kernel.Portable != line(64) || len(kernel.Shapes) != 3 || len(c.Warnings) != 1 || !strings.Contains(c.Warnings[0], "different loads") {
		t.Fatalf("%+v, with the warnings %q", kernel, c.Warnings)
	}
	for i, want := range []struct {
		width   int
		loss    float64
		verdict stats.Verdict
	}{{64, 0.5, stats.Undecided}, {256, 0.75, stats.Faster}, {8, 0.874, stats.Slower}} {
		got := kernel.Shapes[i]
		if verdict := got.Runs[1].OverFirst.Verdict; got.Workgroup.X != want.width || math.Abs(got.WorstLoss-want.loss) > 1e-9 || verdict != want.verdict {
			t.Errorf("place %d has %s, %s, losing %g; want %+v", i+1, got.Workgroup, verdict, got.WorstLoss, want)
		}
	}
}

func TestCompareRefusesWhatItCannotUse(t *testing.T) {
	good := reportText(t, Skin, 1, map[int]float64{8: 1})
	edited := func(right, wrong string) string { return strings.Replace(good, right, wrong, 1) }
	for _, test := range []struct{ text, message string }{
		{"", "not a report"},
		{"{}", "format"},
		{edited(`"version":1`, `"version":2`), "version 2"},
		{edited(`"kernels":[`, `"kernels":[null,`), "no load"},
		{edited(`"elements":1`, `"elements":0`), "no load"},
		{edited(`"candidates":[`, `"candidates":[null,`), "no workgroup"},
		{edited(`"candidates":[`, `"candidates":[{"workgroup":"4","verified":true},`), "no usable samples"},
		{edited(`"candidates":[`, `"candidates":[{"workgroup":"8"},`), "twice"},
		{edited(`[0.99`, `[0`), "no usable samples"},
		{edited(`"verified":true`, `"verified":false`), "in common"},
		{reportText(t, Pose, 1, map[int]float64{8: 1}), "in common"},
	} {
		if _, err := compareTexts(t, good, test.text); err == nil || fault.KindOf(err) != fault.Input || !strings.Contains(err.Error(), test.message) {
			t.Errorf("got %v, want %q, for %s", err, test.message, test.text)
		}
	}
}
