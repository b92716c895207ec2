package cli

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/cli/internal/bench"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/wgsl"
)

const driverAdvice = "install your GPU's driver, or on Debian and Ubuntu `apt install mesa-vulkan-drivers libvulkan1`"

func adapterFlag(selector *string) cli.Flag {
	return general.flag(selector, "adapter", "`GPU` to use: an index, part of a name, vulkan, gl, metal, dx12, or cpu for no WebGPU")
}

func isCPU(selector string) bool { return strings.EqualFold(selector, "cpu") }

// openDevice opens the adapter for a command that cannot work without a GPU.
func openDevice(command, selector string) (*gpu.Device, error) {
	if isCPU(selector) {
		return nil, fault.Input.Errorf("%s needs a WebGPU adapter, so it cannot use --adapter cpu", command)
	}
	device, err := gpu.Open(selector)
	return device, withDriverAdvice(err)
}

func withDriverAdvice(err error) error {
	if errors.Is(err, gpu.ErrNoAdapter) {
		return fmt.Errorf("%w; %s", err, driverAdvice)
	}
	return err
}

// opener opens the adapter of a bake while models load. The device is left for
// the end of the process to close.
type opener struct {
	finish func()
	device *gpu.Device
	shapes bake.Workgroups
	err    error
	waited bake.Timing
}

// newOpener takes the shape of the main kernel of a kind of bake, or the zero shape.
func newOpener(t *terminal, selector string, kind vat.Kind, given wgsl.Shape) *opener {
	o := &opener{waited: bake.Timing{Stage: "wait for the adapter"}}
	var opening sync.WaitGroup
	if !isCPU(selector) {
		opening.Go(func() { o.device, o.err = gpu.Open(selector) })
	}
	o.finish = sync.OnceFunc(func() {
		started := time.Now()
		opening.Wait()
		if isCPU(selector) {
			t.note("no GPU was used, as --adapter cpu asks; for one, see `vatbake adapters`, or %s", driverAdvice)
		} else if selector == "" && errors.Is(o.err, gpu.ErrNoAdapter) {
			t.note("no GPU was used, as no adapter was found; %s", driverAdvice)
			o.err = nil
		}
		o.shapes = chooseWorkgroups(t, o.device, schema.KindOf(kind), given)
		o.waited.Seconds = time.Since(started).Seconds()
	})
	return o
}

// wait gives a nil device, and says so once, when the work has to run on the CPU.
func (o *opener) wait() (*gpu.Device, bake.Workgroups, error) {
	o.finish()
	return o.device, o.shapes, withDriverAdvice(o.err)
}

// chooseWorkgroups gives each kernel without a given shape the one that is saved
// for the device, which may be nil. No fault in the cache is a reason not to bake.
func chooseWorkgroups(t *terminal, device *gpu.Device, kind schema.Kind, given wgsl.Shape) (shapes bake.Workgroups) {
	var used []string
	cache, cacheErr := bench.UserCache()
	choose := func(kernel bench.Kernel, given wgsl.Shape) wgsl.Shape {
		if given != (wgsl.Shape{}) || device == nil || cacheErr != nil {
			return given
		}
		saved, err := cache.Load(&device.Adapter, kernel)
		if err != nil {
			t.note("ignoring a saved workgroup, as %v; `vatbake bench --save` renews it", err)
		} else if saved != (wgsl.Shape{}) {
			used = append(used, fmt.Sprintf("%s %s", kernel, saved))
		}
		return saved
	}
	switch {
	case !kind.FromModel:
		shapes.Particles = choose(bench.Particles, given)
	case kind.Skinned: // by the player, so not here
		shapes.Pose, shapes.Skin = choose(bench.Pose, wgsl.Shape{}), given
	default:
		shapes.Pose, shapes.Skin = choose(bench.Pose, wgsl.Shape{}), choose(bench.Skin, given)
	}
	if len(used) > 0 {
		t.note("using the workgroups that `vatbake bench` saved: %s", strings.Join(used, ", "))
	}
	return shapes
}
