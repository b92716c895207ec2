package pose

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/gpu"
)

// framesTogether keeps one submission to about a second on a slow adapter, for
// Ctrl-C and for drivers that reset a busy GPU.
func (g *GPU) framesTogether() int {
	vertexFrames := 128 << 20
	if g.Device.Adapter.Software() {
		vertexFrames = 8 << 20
	}
	return min(g.Capacity, max(3, vertexFrames/g.Scene.Vertices()))
}

// submitAndWait keeps the queue, and the uploads that wait in it, short. It waits
// by reading, since Device.Wait would also wait for the other models of a batch.
func (g *GPU) submitAndWait(ctx context.Context, record func(*gpu.Commands)) error {
	if err := g.Device.Submit(record); err != nil {
		return err
	}
	_, err := gpu.Read[uint32](ctx, g.Device, g.countsBuf, 1)
	return err
}

// submitEach submits count pieces of work, and waits between them.
func (g *GPU) submitEach(ctx context.Context, count int, piece func(i int) func(*gpu.Commands)) error {
	for i := range count - 1 {
		if err := g.submitAndWait(ctx, piece(i)); err != nil {
			return err
		}
	}
	return g.Device.Submit(piece(count - 1))
}

func (g *GPU) dispatchChunks(c *gpu.Commands, bindings []*gpu.Binding, height int) {
	for i, b := range g.Chunks {
		c.Dispatch(bindings[i], kernel.CeilDiv(b.Count, kernel.LineThreads), height, 1)
	}
}
