package verify

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
)

// This is the float64 twin of particle_start.wgsl and shared/particle_birth.wgsl.

// atStart stands for the step in draws that a particle makes once.
const atStart = math.MaxUint32

// The draws that a particle can make in a step.
const (
	drawAngle = iota
	drawRadius
	drawPhase
	drawRank
	drawDepths // and the next two
)

func (f *Flow) randomBits(n int, when, draw uint32) uint32 {
	return scramble(scramble(scramble(scramble(f.options.Seed)+uint32(n))+when) + draw)
}

func (f *Flow) random(n int, when, draw uint32) float64 {
	return float64(f.randomBits(n, when, draw)>>8) / (1 << 24)
}

func (f *Flow) radiusAt(x float64) float64 { return f.options.InletRadius + f.slope*x }

// onCircle returns a point at a random angle round the axis.
func (f *Flow) onCircle(x, radius float64, n int, when uint32) Vec {
	sin, cos := math.Sincos((f.random(n, when, drawAngle) - 0.5) * 2 * math.Pi)
	return Vec{x, radius * cos, radius * sin}
}

func (f *Flow) inDisc(x float64, n int, when uint32) Vec {
	return f.onCircle(x, f.radiusAt(x)*math.Sqrt(f.random(n, when, drawRadius)), n, when)
}

func (f *Flow) startPosition(n int) Vec {
	o := &f.options
	if columns, rows := o.Grid[0], o.Grid[1]; columns > 0 {
		return Vec{0, float64(n/columns) - float64(rows-1)/2, float64(n%columns) - float64(columns-1)/2}.times(o.Spacing)
	}
	depths := [3]float64{f.random(n, atStart, drawDepths), f.random(n, atStart, drawDepths+1), f.random(n, atStart, drawDepths+2)}
	slices.Sort(depths[:])
	// The shares are rounded as the kernel gets them, so that both pick alike.
	inlet, outlet := o.InletRadius, o.OutletRadius
	whole, rank := inlet*inlet+inlet*outlet+outlet*outlet, float32(f.random(n, atStart, drawRank))
	depth := depths[2]
	if rank < float32(inlet*inlet/whole) {
		depth = depths[0]
	} else if rank < float32(inlet*(inlet+outlet)/whole) {
		depth = depths[1]
	}
	return f.inDisc(depth*o.Length, n, atStart)
}

// birth is where a particle is reborn: on the inlet, or without a cone at its start.
func (f *Flow) birth(n int, when uint32) outcome {
	if f.options.Shape == vat.ShapeNone {
		return outcome{position: f.startPosition(n), allowed: f.placing, reborn: true, jumped: true}
	}
	x := flagValue(f.options.SpreadInlet) * min(max(f.options.Drift, 0), f.options.Length) * f.random(n, when, drawDepths)
	return outcome{position: f.inDisc(x, n, when), allowed: f.placing, reborn: true, jumped: true}
}

// Start returns particle n before the first step.
func (f *Flow) Start(n int) Particle { return particleAt(f.startPosition(n), 0) }
