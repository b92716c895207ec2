package particles

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
)

type particleFrameRecord struct {
	Width, FirstRow uint32
	AgePerStep      float32
}

func (s *GPU) particlePack(m *vat.Manifest, reach reachFrame) (tile.Source, error) {
	frames, buffers := tile.Plan(m, m.Frames())
	tiles, err := tile.NewGPU(s.Set, m, frames, buffers)
	if err != nil {
		return nil, err
	}
	values, resources := tiles.Targets([3]float64{})
	frame := kernel.Upload(s.Arena, particleFrameRecord{})
	resources["frame"] = frame
	record := s.overChunks("particle_pack", 1, values, resources)
	tiles.Draw = func(ctx context.Context, span tile.Span) error {
		for i := range span.Frames {
			if err := reach(ctx, span.First+i); err != nil {
				return err
			}
			if err := s.Device.Submit(func(c *gpu.Commands) {
				kernel.Write(c, frame, particleFrameRecord{uint32(m.Layout.Width), uint32(i * m.Layout.RowsPerFrame), float32(agePerStep(m))})
				record(c)
			}); err != nil {
				return err
			}
		}
		return nil
	}
	return tiles, s.Err()
}

// particlePack is the Go twin of particle_pack.wgsl.
func (s *CPU) particlePack(m *vat.Manifest, reach reachFrame) (tile.Source, error) {
	return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
		for i := range span.Frames {
			if err := reach(ctx, span.First+i); err != nil {
				return err
			}
			if err := s.packFrame(ctx, m, &rows[0], &rows[1], i*m.Layout.RowsPerFrame); err != nil {
				return err
			}
		}
		return nil
	}), nil
}

func (s *CPU) packFrame(ctx context.Context, m *vat.Manifest, positions, ages *texfile.Rows, firstRow int) error {
	perStep, rounding := agePerStep(m), pack.RoundingOf(m)
	return s.each(ctx, func(n int) {
		column, row := m.Layout.Cell(n)
		pack.StorePosition(positions, m.Options.Position, column, firstRow+row, rounding.ToRange(s.position(n)))
		texel := texfile.Texel{0: pack.UnormBits(float64(s.state[n].Age())*perStep, math.MaxUint8), 3: math.MaxUint8}
		if s.state[n].Jumped() {
			texel[1] = math.MaxUint8
		}
		ages.Set(column, firstRow+row, texel)
	})
}
