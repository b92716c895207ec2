package rig

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
)

// jointFloats is a joint's share of a sample: a quaternion, a place, and the nine
// numbers of its stretch by rows.
const jointFloats, placeAt, stretchAt = 16, 4, 7

// kernels do a rig's arithmetic, on a GPU or on the CPU.
type kernels interface {
	// origin is the world point that samples take as zero.
	origin() vec
	// capacity is how many moments a window may have.
	capacity() int
	// split returns the samples of some moments, end to end.
	split(ctx context.Context, moments []pose.Moment) ([]float32, error)
	load(w *window)
	// errors bounds the error of spans of the loaded window. One that is above limit
	// may be larger still. Spans of one start come together, the shortest first, and
	// any before one within limit may be reported as above it.
	errors(ctx context.Context, spans []spanRecord, g *gauge, limit float32) ([]float32, error)
	// tiles packs frames. sources has each element's first texel in a sample.
	tiles(m *vat.Manifest, frames []*moment, sources []uint32, g *gauge) (tile.Source, error)
	release()
}

// window is the moments that spans refer to.
type window struct {
	samples []float32
	timings []timingRecord
}

// newWindow gives neighbouring quaternions of so many joints the same sign. slacks may be nil.
func newWindow(moments []*moment, joints int, slacks []float32) *window {
	w := &window{make([]float32, 0, len(moments)*len(moments[0].sample)), make([]timingRecord, len(moments))}
	for i, m := range moments {
		if w.samples, w.timings[i].Time = append(w.samples, m.sample...), m.time; slacks != nil {
			w.timings[i].Slack = slacks[i]
		}
		align(w.samples[i*len(m.sample):], w.samples[max(i-1, 0)*len(m.sample):], joints)
	}
	return w
}

func align(sample, previous []float32, joints int) {
	for at := 0; at < jointFloats*joints; at += jointFloats {
		if q, p := sample[at:at+4], previous[at:at+4]; q[0]*p[0]+q[1]*p[1]+q[2]*p[2]+q[3]*p[3] < 0 {
			q[0], q[1], q[2], q[3] = -q[0], -q[1], -q[2], -q[3]
		}
	}
}

// gauge is how samples are stored, and the boxes by which their error is judged.
type gauge struct {
	joints []jointRecord
	pulls  []pullRecord
	grids  []gridRecord // for each texel of a sample
	exact  bool         // numbers are stored as floats, and grids are not used
	// widestStep is the most that a step of 16 bits, over the range of its number, moves a vertex.
	widestStep float64
}

// The records below are the host's side of WGSL structs, which name them.

type sizesRecord struct {
	Joints, Texels, Count, Exact  uint32
	Limit                         float32
	Elements, Width, RowsPerFrame uint32
}

type gridRecord struct{ Bias, Step, InverseStep [4]float32 }

type slotsRecord struct {
	Weights [4]uint32
	Rest    [4]float32
}

type timingRecord struct{ Time, Slack float32 }

type spanRecord struct{ First, Last uint32 }

type jointRecord struct {
	X         [3]float32
	FirstPull uint32
	Y         [3]float32
	EndPull   uint32
	Z         [3]float32
	Stretched uint32
}

type pullRecord struct {
	Slot  uint32
	Reach float32
}
