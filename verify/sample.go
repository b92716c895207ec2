package verify

import (
	"math/rand/v2"

	"github.com/vatbake/vatbake/fault"
)

// Coverage says how much of a bake is checked.
type Coverage string

// The coverages. The zero Coverage is Auto.
const (
	Auto Coverage = "auto" // all of a mesh bake, and a sample of particles above AutoLimit
	Full Coverage = "full"
	Off  Coverage = "off"
)

// AutoLimit is the most particle-frames that Auto checks in full.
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

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func gcd(a, b int) int {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}
