package cache

import (
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
)

// Given returns 3 numbers for each element of each frame of a tile. They are used before the next call.
type Given func(ctx context.Context, span tile.Span) (positions, normals []float32, err error)

// PackGiven packs absolute positions with k, or on the CPU if that is nil.
func PackGiven(k *kernel.Set, m *vat.Manifest, given Given) (tile.Source, error) {
	numbers := 3 * m.Elements
	if k != nil {
		return tilesOnGPU(k, m, make([]float32, numbers), make([]float32, m.Elements), given)
	}
	var batches []*lanes.Batch
	for first := 0; first < m.Elements; first += lanes.Size {
		still := []lanes.Vertex{{Influences: []lanes.Influence{{Weight: 1}}}}
		batches = append(batches, lanes.NewBatch(first, slices.Repeat(still, min(lanes.Size, m.Elements-first))))
	}
	encoder, w := lanes.NewEncoder(m, [3]float64{}), new(lanes.Worker)
	return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
		positions, normals, err := given(ctx, span)
		for i := 0; i < span.Frames && err == nil; i++ {
			frame := tile.SliceRows(rows, i*m.Layout.RowsPerFrame, m.Layout.RowsPerFrame)
			for _, batch := range batches {
				w.PackGiven(frame, encoder, batch, positions[i*numbers:], normals[i*numbers:])
			}
		}
		return err
	}), nil
}
