package cache

import (
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
)

// sizesRecord is the host's side of CacheSizes.
type sizesRecord struct{ Vertices, Frames, Width, RowsPerFrame uint32 }

// Tiles implements pose.Poser. On the CPU it is the Go twin of cache_pack.wgsl.
func (p *Poser) Tiles(m *vat.Manifest, _ pose.Packer) (tile.Source, error) {
	if p.kernels != nil {
		return tilesOnGPU(p.kernels, m, p.rest, p.spares(), func(ctx context.Context, span tile.Span) (_, _ []float32, err error) {
			positions, normals := make([][]float32, span.Frames), make([][]float32, span.Frames)
			err = p.forEach(ctx, span.Frames, func(_ *worker, i int) { positions[i], normals[i] = p.surface(m, span.First+i) })
			return slices.Concat(positions...), slices.Concat(normals...), err
		})
	}
	encoder := lanes.NewEncoder(m, [3]float64{})
	return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
		return p.forEach(ctx, span.Frames, func(w *worker, i int) {
			positions, normals := p.surface(m, span.First+i)
			frame := tile.SliceRows(rows, i*m.Layout.RowsPerFrame, m.Layout.RowsPerFrame)
			for _, batch := range p.batches {
				w.PackGiven(frame, encoder, batch, positions, normals)
			}
		})
	}), nil
}

// surface returns an overall frame, with normals if the bake has them.
func (p *Poser) surface(m *vat.Manifest, frame int) (positions, normals []float32) {
	moment, _ := p.Moment(m, frame)
	at := p.at(moment.Clip, moment.Time)
	if m.Textures.Normal != nil {
		normals = at.Normals()
	}
	return at.Positions(), normals
}

func tilesOnGPU(k *kernel.Set, m *vat.Manifest, rest, spares []float32, given Given) (tile.Source, error) {
	numbers := len(rest)
	most := k.Device.Adapter.Limits.StorageBindingBytes / (4 * numbers)
	if most == 0 {
		return nil, fault.Input.Errorf("one frame takes %d MiB, and %s allows a buffer of %d MiB; use ‹adapter› cpu", 4*numbers>>20, k.Device.Adapter, k.Device.Adapter.Limits.StorageBindingBytes>>20)
	}
	frames, buffers := tile.Plan(m, most)
	tiles, err := tile.NewGPU(k, m, frames, buffers)
	if err != nil {
		return nil, err
	}
	values, targets := tiles.Targets([3]float64{})
	values["Spare"], values["UnusedSpare"] = m.Options.Spare != "", pack.UnusedSpare(m.Options.Normal)
	sizes, positions, normals := kernel.Upload(k.Arena, sizesRecord{}), k.Arena.Buffer(4*numbers*frames), k.Arena.Buffer(4*numbers*frames)
	toPack := k.Compile("cache_pack", kernel.Line, values, targets, gpu.Resources{
		"sizes": sizes, "positions": positions, "normals": normals, "rest": kernel.Upload(k.Arena, rest...), "spares": kernel.Upload(k.Arena, spares...),
	})
	tiles.Draw = func(ctx context.Context, span tile.Span) error {
		places, directions, err := given(ctx, span)
		if err != nil {
			return err
		}
		return k.Device.Submit(func(c *gpu.Commands) {
			kernel.Write(c, sizes, sizesRecord{uint32(m.Elements), uint32(span.Frames), uint32(m.Layout.Width), uint32(m.Layout.RowsPerFrame)})
			if kernel.Write(c, positions, places...); m.Textures.Normal != nil {
				kernel.Write(c, normals, directions...)
			}
			kernel.DispatchGrid(c, toPack, kernel.Line, m.Elements, span.Frames)
		})
	}
	return tiles, k.Err()
}
