// Package trial prepares kernels of a bake to run by themselves, for benchmarks.
package trial

import (
	"context"

	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// referenceItemsOnACore take a few milliseconds, which hides starting goroutines.
const referenceItemsOnACore = 20_000

// Load is a kernel with its work: Elements in each of Frames, which give Bytes.
type Load struct {
	Subject
	Default                 wgsl.Shape
	Elements, Frames, Bytes int
}

// Subject is what differs between the kernels.
type Subject interface {
	CompileShape(shape wgsl.Shape) (run func(*gpu.Commands), err error)
	// Output wipes the results, so that a shape which skips work cannot pass on those
	// of another, and runs once. Its bytes are valid until the next call.
	Output(ctx context.Context, run func(*gpu.Commands)) ([][]byte, error)
	// Check compares the latest output with the reference.
	Check(ctx context.Context) error
	Reference(ctx context.Context) (items int, err error)
}

// readAfter submits commands, and returns the start of a buffer.
func readAfter[T any](ctx context.Context, device *gpu.Device, buffer *gpu.Buffer, count int, record func(*gpu.Commands)) ([]T, error) {
	if err := device.Submit(record); err != nil {
		return nil, err
	}
	return gpu.Read[T](ctx, device, buffer, count)
}
