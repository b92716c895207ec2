package particles

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// particleRangeRun is the particles that share one visit to the atomics of the box.
const particleRangeRun = 16

func (s *GPU) particleRange(ctx context.Context, frames int, reach reachFrame) (vat.Bounds, error) {
	extents := s.Arena.Buffer(4 * pack.BoxWords)
	widenBox := s.overChunks("particle_range", particleRangeRun, wgsl.Values{"Run": particleRangeRun}, gpu.Resources{"extents": extents})
	err := s.Err()
	for frame := 0; frame < frames && err == nil; frame++ {
		if err = reach(ctx, frame); err == nil {
			err = s.Device.Submit(widenBox)
		}
	}
	if err != nil {
		return vat.Bounds{}, err
	}
	words, err := gpu.Read[uint32](ctx, s.Device, extents, pack.BoxWords)
	if err != nil {
		return vat.Bounds{}, err
	}
	return pack.DecodeBox(words, [3]float64{}), nil
}

// particleRange is the Go twin of particle_range.wgsl.
func (s *CPU) particleRange(ctx context.Context, frames int, reach reachFrame) (vat.Bounds, error) {
	box := pack.EmptyBox()
	for frame := range frames {
		if err := reach(ctx, frame); err != nil {
			return box, err
		}
		for n := range s.count {
			pack.Widen(&box, s.position(n))
		}
	}
	return box, nil
}
