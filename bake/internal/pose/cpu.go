package pose

import (
	"context"
	"math"
	"sync"

	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/texfile"
)

// CPU is the Poser for machines without an adapter. It runs the kernels' Go twins.
type CPU struct {
	*Skeleton
	// ValueOrigin is the world point that stored values count from.
	ValueOrigin [3]float64
	Batches     []*lanes.Batch

	clusters clusters // one for each batch
}

// Worker is the working memory of one goroutine.
type Worker struct {
	lanes.Worker
	truth, played [2]lanes.Vectors
	between       lanes.Vectors
	jump          [2]lanes.Vectors
}

var workers = sync.Pool{New: func() any { return new(Worker) }}

// forEach is parallel.For with working memory.
func forEach(ctx context.Context, count int, work func(w *Worker, i int)) error {
	return parallel.For(ctx, count, func(i int) error {
		w := workers.Get().(*Worker)
		defer workers.Put(w)
		work(w, i)
		return nil
	})
}

// NewCPU returns a poser of positions, or else of offsets from the rest pose.
func NewCPU(model *Model, absolute bool) *CPU {
	c, rest := &CPU{Skeleton: NewSkeleton(model)}, model.StoredRest.Positions
	if absolute {
		rest, c.ValueOrigin = nil, c.Origin
	}
	room := make([]lanes.Vertex, lanes.Size)
	for _, chunk := range splitIntoChunks(model, model.hierarchy, rest, c.Origin, math.MaxInt32) {
		for first, vertices := range chunk.runs(room) {
			c.Batches = append(c.Batches, lanes.NewBatch(first, vertices))
			c.clusters.add(vertices)
		}
	}
	return c
}

// Release implements Poser.
func (c *CPU) Release() {}

// Tiles implements Poser.
func (c *CPU) Tiles(m *vat.Manifest, packer Packer) (tile.Source, error) {
	packFrame := packer.OnCPU(c, m)
	return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
		return forEach(ctx, span.Frames, func(w *Worker, i int) {
			moment, _ := c.Moment(m, span.First+i)
			at := c.At(moment)
			defer c.Recycle(at)
			packFrame(w, at, tile.SliceRows(rows, i*m.Layout.RowsPerFrame, m.Layout.RowsPerFrame))
		})
	}), nil
}
