package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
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

// withAdvice adds the remedy to a failure of the GPU.
func withAdvice(err error) error {
	const others = "another --adapter from `vatbake adapters`; bake and particles also take --adapter cpu"
	switch {
	case errors.Is(err, gpu.ErrNoAdapter):
		return fmt.Errorf("%w; %s", err, driverAdvice)
	case errors.Is(err, gpu.ErrUnusable):
		return fmt.Errorf("%w; update the driver, or pick %s", err, others)
	case errors.Is(err, gpu.ErrLost):
		return fmt.Errorf("%w; run the command again, and if it recurs update the driver or pick %s", err, others)
	}
	return err
}

// opener opens an adapter while models load, and replaces a default one that
// proves unusable. Devices are left for the end of the process to close.
type opener struct {
	t        *terminal
	selector string
	// workgroups is nil for a command that cannot run on the CPU.
	workgroups func(*gpu.Device) bake.Workgroups
	finish     func()
	waited     bake.Timing

	mu     sync.Mutex
	device *gpu.Device // nil for the CPU
	shapes bake.Workgroups
	err    error
	tried  []int // the indices of adapters that have stood in
}

// newOpener takes the shape of the main kernel of a kind of bake, or the zero shape.
func newOpener(t *terminal, selector string, kind vat.Kind, given wgsl.Shape) *opener {
	return startOpener(t, selector, func(device *gpu.Device) bake.Workgroups {
		return chooseWorkgroups(t, device, schema.KindOf(kind), given)
	})
}

func startOpener(t *terminal, selector string, workgroups func(*gpu.Device) bake.Workgroups) *opener {
	o := &opener{t: t, selector: selector, workgroups: workgroups, waited: bake.Timing{Stage: "wait for the adapter"}}
	var opening sync.WaitGroup
	if !isCPU(selector) {
		opening.Go(func() { o.device, o.err = gpu.Open(selector) })
	}
	o.finish = sync.OnceFunc(func() {
		started := time.Now()
		opening.Wait()
		switch {
		case isCPU(selector):
			t.note("no GPU was used, as --adapter cpu asks")
			o.adopt(nil)
		case selector == "" && workgroups != nil && errors.Is(o.err, gpu.ErrNoAdapter):
			t.note("no GPU was used, as no adapter was found; %s", driverAdvice)
			o.adopt(nil)
		case o.err == nil:
			o.adopt(o.device)
		default:
			o.replace(nil, o.err)
		}
		o.waited.Seconds = time.Since(started).Seconds()
	})
	return o
}

func (o *opener) adopt(device *gpu.Device) {
	if o.device, o.err = device, nil; o.workgroups != nil {
		o.shapes = o.workgroups(device)
	}
}

// wait gives a nil device, and says so once, when the work has to run on the CPU.
func (o *opener) wait() (*gpu.Device, bake.Workgroups, error) {
	o.finish()
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.device, o.shapes, o.err
}

// replace reports whether work that ended so on a device should be done again,
// on the one that wait now gives. Waiting for a failure spares the usual run a
// trial compilation.
func (o *opener) replace(failed *gpu.Device, err error) bool {
	if o.selector != "" || !errors.Is(err, gpu.ErrUnusable) {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if failed != o.device {
		return true // another model of the batch came first
	}
	reason := strings.Join(strings.Fields(message(err)), " ")
	first, _ := gpu.Select("") // it has been selected before
	for _, adapter := range gpu.Ranked() {
		if adapter.Index == first.Index || slices.Contains(o.tried, adapter.Index) {
			continue
		}
		o.tried = append(o.tried, adapter.Index)
		if device, err := gpu.Open(strconv.Itoa(adapter.Index)); err == nil {
			o.t.warn(fmt.Sprintf("using %s instead, after this failure: %s", device.Adapter, reason))
			o.adopt(device)
			return true
		}
	}
	if o.workgroups == nil {
		return false
	}
	o.t.warn("using the CPU instead, after this failure: " + reason)
	o.adopt(nil)
	return true
}

// useDevice does work on the first device that proves usable.
func useDevice[T any](o *opener, work func(*gpu.Device, bake.Workgroups) (*T, error)) (*T, error) {
	for {
		device, shapes, err := o.wait()
		if err != nil {
			return nil, err
		}
		if result, err := work(device, shapes); !o.replace(device, err) {
			return result, err
		}
	}
}

// onGPU is useDevice for a command that cannot run on the CPU.
func onGPU[T any](t *terminal, command, selector string, work func(*gpu.Device) (*T, error)) (*T, error) {
	if isCPU(selector) {
		return nil, fault.Input.Errorf("%s needs a WebGPU adapter, so it cannot use --adapter cpu", command)
	}
	return useDevice(startOpener(t, selector, nil), func(device *gpu.Device, _ bake.Workgroups) (*T, error) { return work(device) })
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
