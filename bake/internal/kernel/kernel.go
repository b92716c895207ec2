// Package kernel compiles and dispatches the kernels of a bake.
package kernel

import (
	"cmp"
	"maps"

	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// LineThreads is the size of the workgroup Line.
const LineThreads = 64

// The workgroups of the kernels that are not worth tuning.
var (
	Line  = wgsl.Shape{X: LineThreads, Y: 1}
	Block = wgsl.Shape{X: 8, Y: 8}
)

// Hooks let tests plant faults, and take the paths of other adapters.
type Hooks struct {
	Edit       func(name, source string) string
	AsHardware *bool
	ChunkSize  int // in particles
}

// Set compiles a job's kernels and owns its GPU memory.
type Set struct {
	Hooks
	Device    *gpu.Device
	Arena     *gpu.Arena
	sourceErr error
}

// NewSet returns a set that the caller releases.
func NewSet(device *gpu.Device, hooks Hooks) *Set {
	return &Set{Hooks: hooks, Device: device, Arena: device.NewArena()}
}

// Release frees the set's GPU memory.
func (k *Set) Release() { k.Arena.Release() }

// Err returns the first failure, which a set keeps as an arena does.
func (k *Set) Err() error { return cmp.Or(k.sourceErr, k.Arena.Err()) }

// Compile binds a kernel to the union of some sets of resources.
func (k *Set) Compile(name string, shape wgsl.Shape, values wgsl.Values, resources ...gpu.Resources) *gpu.Binding {
	source, err := wgsl.Source(name, shape, values)
	k.sourceErr = cmp.Or(k.sourceErr, err)
	if k.Edit != nil {
		source = k.Edit(name, source)
	}
	all := gpu.Resources{}
	for _, set := range resources {
		maps.Copy(all, set)
	}
	return k.Arena.Compile(name, source, all)
}

// Upload makes a buffer of records.
func Upload[T any](arena *gpu.Arena, records ...T) *gpu.Buffer {
	return arena.Upload(gpu.Bytes(records))
}

// Write puts records in a buffer.
func Write[T any](c *gpu.Commands, buffer *gpu.Buffer, records ...T) {
	c.Write(buffer, gpu.Bytes(records))
}

// CheckShape refuses a workgroup that the adapter cannot run.
func CheckShape(shape wgsl.Shape, adapter *gpu.Adapter) error {
	limits := &adapter.Limits
	if shape.X < 1 || shape.Y < 1 || shape.Frames < 0 || shape.Frames > wgsl.MaxFrames ||
		shape.Threads() > limits.WorkgroupInvocations || shape.X > limits.WorkgroupSize[0] || shape.Y > limits.WorkgroupSize[1] {
		return fault.Input.Errorf("workgroup %s does not fit %s, which allows %d threads, at most %dx%d",
			shape, adapter, limits.WorkgroupInvocations, limits.WorkgroupSize[0], limits.WorkgroupSize[1])
	}
	return nil
}

// DispatchGrid covers items by frames for a kernel that uses long_x.
func DispatchGrid(c *gpu.Commands, kernel *gpu.Binding, shape wgsl.Shape, items, frames int) {
	const mostGroups = 65535
	groups := CeilDiv(items, shape.X)
	layers := CeilDiv(groups, mostGroups)
	c.Dispatch(kernel, CeilDiv(groups, layers), CeilDiv(frames, shape.Y), layers)
}

// CeilDiv divides, rounding up.
func CeilDiv(a, b int) int { return (a + b - 1) / b }

// OnHardware picks between the kernels that suit a GPU and those that suit a software adapter.
func (k *Set) OnHardware() bool { return *cmp.Or(k.AsHardware, new(!k.Device.Adapter.Software())) }
