package bake

import (
	"cmp"
	"maps"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// lineThreads is the workgroup of the kernels that are not worth tuning.
const lineThreads = 64

var lineShape = wgsl.Shape{X: lineThreads, Y: 1}

// kernels compiles a job's kernels and owns its GPU memory. Like an arena, it
// keeps its first failure for err.
type kernels struct {
	device    *gpu.Device
	arena     *gpu.Arena
	sourceErr error
	// Tests set these: edit plants faults, and arranger overrides the adapter's.
	edit     func(name, source string) string
	arranger arranger
}

func newKernels(device *gpu.Device) *kernels {
	return &kernels{device: device, arena: device.NewArena()}
}

func (k *kernels) err() error { return cmp.Or(k.sourceErr, k.arena.Err()) }

// compile binds a kernel to the union of some sets of resources.
func (k *kernels) compile(name string, shape wgsl.Shape, values wgsl.Values, resources ...gpu.Resources) *gpu.Binding {
	source, err := wgsl.Source(name, shape, values)
	k.sourceErr = cmp.Or(k.sourceErr, err)
	if k.edit != nil {
		source = k.edit(name, source)
	}
	all := gpu.Resources{}
	for _, set := range resources {
		maps.Copy(all, set)
	}
	return k.arena.Compile(name, source, all)
}

func upload[T any](arena *gpu.Arena, records ...T) *gpu.Buffer {
	return arena.Upload(gpu.Bytes(records))
}

func write[T any](c *gpu.Commands, buffer *gpu.Buffer, records ...T) {
	c.Write(buffer, gpu.Bytes(records))
}

// checkShape refuses a workgroup that the adapter cannot run.
func checkShape(shape wgsl.Shape, adapter *gpu.Adapter) error {
	limits := &adapter.Limits
	if shape.X < 1 || shape.Y < 1 || shape.Frames < 0 || shape.Frames > wgsl.MaxFrames ||
		shape.Threads() > limits.WorkgroupInvocations || shape.X > limits.WorkgroupSize[0] || shape.Y > limits.WorkgroupSize[1] {
		return fault.Input.Errorf("workgroup %s does not fit %s, which allows %d threads, at most %dx%d",
			shape, adapter, limits.WorkgroupInvocations, limits.WorkgroupSize[0], limits.WorkgroupSize[1])
	}
	return nil
}

// dispatchGrid covers items by frames for a kernel that uses long_x.
func dispatchGrid(c *gpu.Commands, kernel *gpu.Binding, shape wgsl.Shape, items, frames int) {
	const mostGroups = 65535
	groups := ceilDiv(items, shape.X)
	layers := ceilDiv(groups, mostGroups)
	c.Dispatch(kernel, ceilDiv(groups, layers), ceilDiv(frames, shape.Y), layers)
}
