package verify

import (
	"iter"
	"math/rand/v2"

	"github.com/vatbake/vatbake/fault"
)

// Coverage says how much of a bake is checked.
type Coverage string

// The coverages. The zero Coverage is Auto.
const (
	Auto Coverage = "auto" // everything up to AutoLimit, and a sample above it
	Full Coverage = "full"
	Off  Coverage = "off"
)

// AutoLimit is the most vertex-frames that Auto checks in full.
const AutoLimit = 2_000_000

// Validate refuses a coverage that is none of the above.
func (c Coverage) Validate() error {
	if c != "" && c != Auto && c != Full && c != Off {
		return fault.Input.Errorf("‹verify› %s is not one of auto, full, off", c)
	}
	return nil
}

// sample picks the vertices to check in each frame. Frame after frame it walks
// one shuffled cycle of all vertices, so it touches every one of both.
type sample struct {
	vertices, perFrame int
	start, stride      int
}

func newSample(coverage Coverage, vertices, frames int) sample {
	if coverage == Full {
		return sampleOf(vertices, frames, vertices*frames)
	}
	return sampleOf(vertices, frames, AutoLimit)
}

// sampleOf picks at least the wanted number of vertex-frames, if there are so many.
func sampleOf(vertices, frames, wanted int) sample {
	if vertices*frames <= wanted {
		return sample{vertices: vertices, perFrame: vertices, stride: 1}
	}
	picked := sample{vertices: vertices, perFrame: ceilDiv(max(wanted, vertices), frames)}
	picked.start = rand.New(rand.NewPCG(uint64(vertices), uint64(frames))).IntN(vertices)
	// Steps by the golden ratio spread any run of them evenly over the mesh.
	const goldenShare = 0.6180339887498949
	picked.stride = max(1, int(goldenShare*float64(vertices)))
	for gcd(picked.stride, vertices) != 1 {
		picked.stride++
	}
	return picked
}

// first returns a frame's first vertex, and next the one after any vertex.
func (s sample) first(frame int) int {
	return (s.start + frame*s.perFrame%s.vertices*s.stride) % s.vertices
}

func (s sample) next(vertex int) int {
	if vertex += s.stride; vertex >= s.vertices {
		vertex -= s.vertices
	}
	return vertex
}

// runSample picks runs of neighbouring vertices, which share cache lines.
type runSample struct {
	runs             sample
	vertices, length int
}

func newRunSample(coverage Coverage, vertices, frames int) runSample {
	if coverage == Full || vertices*frames <= AutoLimit {
		return runSample{sampleOf(1, frames, frames), vertices, vertices}
	}
	const longest = 16
	length := min(longest, ceilDiv(AutoLimit, frames))
	runs := ceilDiv(vertices, length)
	return runSample{sampleOf(runs, frames, ceilDiv(AutoLimit*runs, vertices)), vertices, length}
}

func (s runSample) isFull() bool { return s.length == s.vertices && s.runs.vertices == 1 }

// in yields the first and end vertex of each of a frame's runs.
func (s runSample) in(frame int) iter.Seq2[int, int] {
	return func(yield func(first, end int) bool) {
		run := s.runs.first(frame)
		for i := 0; i < s.runs.perFrame && yield(run*s.length, min((run+1)*s.length, s.vertices)); i++ {
			run = s.runs.next(run)
		}
	}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
