package bench

import (
	"context"
	"time"

	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

const (
	// The sizes are several times the caches of each kind of adapter.
	hardwareFillBytes, softwareFillBytes = 256 << 20, 32 << 20
	// fillRowBytes is one row of the dispatch: 4,096 vectors.
	fillRowBytes, vectorBytes = 64 << 10, 16
	fillTime                  = 300 * time.Millisecond
)

// fillThreads are allowed on every adapter. The faster one sets the rate.
var fillThreads = []int{64, 256}

// fill is what fill.wgsl stores in a word of its buffer.
func fill(index int) uint32 { return uint32(index+1) * 0x9e3779b9 }

func (s *workbench) measureFill(ctx context.Context) (Fill, error) {
	size := hardwareFillBytes
	if s.device.Adapter.Software() {
		size = softwareFillBytes
	}
	rows := min(size, s.device.Adapter.Limits.StorageBindingBytes) / fillRowBytes
	arena := s.device.NewArena()
	defer arena.Release()
	buffer := arena.Buffer(rows * fillRowBytes)
	var runners []*runner
	for _, threads := range fillThreads {
		source, err := wgsl.Source("fill", wgsl.Shape{X: threads, Y: 1}, wgsl.Values{"Format": ""})
		if err != nil {
			return Fill{}, err
		}
		kernel := arena.Compile("fill", source, gpu.Resources{"vectors": buffer})
		if err := arena.Err(); err != nil {
			return Fill{}, err
		}
		r := &runner{run: func(c *gpu.Commands) { c.Dispatch(kernel, fillRowBytes/vectorBytes/threads, rows, 1) }}
		if err := s.checkFill(ctx, buffer, r); err != nil {
			return Fill{}, err
		}
		runners = append(runners, r)
	}
	outcome, err := s.race(ctx, "measuring the fill rate", runners, -1, min(fillTime, s.Time))
	if err != nil {
		return Fill{}, err
	}
	samples := outcome.Times[outcome.Leader]
	return Fill{Bytes: buffer.Size(), BytesPerSecond: float64(buffer.Size()) / stats.Median(samples).Median, Samples: samples}, nil
}

// checkFill makes sure that the rate counts only bytes that are written.
func (s *workbench) checkFill(ctx context.Context, buffer *gpu.Buffer, r *runner) error {
	err := s.device.Submit(func(c *gpu.Commands) {
		c.Clear(buffer)
		r.run(c)
	})
	if err != nil {
		return err
	}
	words, err := gpu.Read[uint32](ctx, s.device, buffer, buffer.Size()/4)
	if err != nil {
		return err
	}
	for i, word := range words {
		if word != fill(i) {
			return fault.Check.Errorf("%s stored %08x in word %d, where %08x belongs", s.device.Adapter, word, i, fill(i))
		}
	}
	return nil
}
