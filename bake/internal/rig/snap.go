package rig

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/vatbake/vatbake/internal/meshopt"
)

// snapping is the grids of a compact mesh and its morph offsets, in the world. Numbers
// with few bits compress well.
type snapping struct {
	positions, offsets float64 // 0 leaves them as they are
	err                float64 // the most that both move a vertex
}

func (r *Search) snapping(s *survey, limit float64) snapping {
	// The mesh takes a small share of the limit, and keeps 12 bits however loose that is.
	const share, fewestSteps = 1.0 / 16, 1 << 12
	grid, weights := min(share*limit, r.size/fewestSteps), 0.0
	for _, pulls := range r.pulls {
		sum := 0.0
		for _, slot := range slices.Sorted(maps.Keys(pulls)) {
			sum += r.farthestWeight(s, slot)
		}
		weights = max(weights, sum)
	}
	snap := snapping{positions: grid, offsets: grid / max(weights, 1)}
	snap.err = math.Sqrt(3) / 2 * (snap.positions + snap.offsets*weights)
	return snap
}

// gainOf returns the most that any of a record's joints lengthens a vector.
func (f *Fit) gainOf(record []float32) (gain float64) {
	for k := range int(record[0]) {
		gain = max(gain, f.survey.gain[int(record[2+2*k])])
	}
	return gain
}

// snappedPositions gives each part one grid, so that its seams stay closed.
func (f *Fit) snappedPositions() []float32 {
	r := f.rig
	if f.snap.positions == 0 {
		return r.mesh.Positions
	}
	positions := slices.Clone(r.mesh.Positions)
	for _, part := range r.Scene.Parts {
		gain := 0.0
		for _, at := range r.recordOf[part.Offset:][:part.Vertices] {
			gain = max(gain, f.gainOf(r.records[4*at:]))
		}
		meshopt.Snap(positions[3*part.Offset:][:3*part.Vertices], f.snap.positions/cmp.Or(gain, 1))
	}
	return positions
}

func (f *Fit) snapRecords(records []float32) {
	const directionGrid = 1.0 / 1024
	for len(records) > 0 && f.snap.offsets > 0 {
		grid, morphs := f.snap.offsets/cmp.Or(f.gainOf(records), 1), int(records[1])
		records = records[4*(1+int(records[0])/2):]
		for texel := range morphs * f.rig.morphTexels {
			meshopt.Snap(records[:3], []float64{grid, directionGrid, directionGrid}[texel%f.rig.morphTexels])
			records = records[4:]
		}
	}
}
