package chart

import (
	"bytes"
	"encoding/xml"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// plotted draws a kernel with two shapes, one with a single 2D shape and one
// with none.
func plotted(t *testing.T, name string) []byte {
	timed := func(shape wgsl.Shape, rate float64) *bench.Candidate {
		seconds := stats.Interval{Median: 1 / rate, Low: 0.9 / rate, High: 1.1 / rate}
		return &bench.Candidate{Workgroup: shape, Threads: shape.Threads(), Timing: &bench.Timing{ItemsPerSecond: rate, Seconds: seconds}}
	}
	row, block, load := wgsl.Shape{X: 256, Y: 1, Frames: 4}, wgsl.Shape{X: 8, Y: 8, Frames: 16}, bench.Load{Elements: 1, Frames: 1, Unit: "items"}
	report := &bench.Report{Adapter: gpu.Adapter{Name: "R&D <card>"}, Kernels: []*bench.Sweep{
		{Name: bench.Skin, Load: load, Default: row, Winner: block, Candidates: []*bench.Candidate{timed(block, 120e9), timed(row, 52e9)}},
		{Name: bench.Pose, Load: load, Candidates: []*bench.Candidate{timed(block, 300)}},
		{Name: bench.Particles, Load: load, Candidates: []*bench.Candidate{{Workgroup: row}}},
	}}
	path := filepath.Join(t.TempDir(), name)
	if err := Write(path, report); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestSVGNamesWhatItShows(t *testing.T) {
	data := plotted(t, "plot.svg")
	if err := xml.Unmarshal(data, new(struct{})); err != nil {
		t.Fatal(err)
	}
	for _, label := range []string{"R&amp;D", "winner 8x8/16", "default 256x1/4", "billion items a second", ">120<", ">256<", "particles", "wall clock"} {
		if !strings.Contains(string(data), label) {
			t.Errorf("the plot lacks %q", label)
		}
	}
}

func TestPNGHasTheColourOfEachSeries(t *testing.T) {
	picture, err := png.Decode(bytes.NewReader(plotted(t, "plot.PNG")))
	if err != nil {
		t.Fatal(err)
	}
	seen := map[any]bool{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			seen[picture.At(x, y)] = true
		}
	}
	if !seen[palette[0]] || !seen[palette[1]] {
		t.Error("a series is missing")
	}
}
