package cli

import (
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// opener opens the adapter that --adapter names while models load. The device
// is left for the end of the process to close.
type opener struct {
	c     *cli.Context
	given wgsl.Shape
	onCPU bool

	opening sync.WaitGroup
	once    sync.Once
	device  *gpu.Device
	shapes  bake.Workgroups
	err     error
	waited  time.Duration
}

func newOpener(c *cli.Context, given wgsl.Shape) *opener {
	selector := c.String("adapter")
	o := &opener{c: c, given: given, onCPU: strings.EqualFold(selector, "cpu")}
	if !o.onCPU {
		o.opening.Go(func() { o.device, o.err = gpu.Open(selector) })
	}
	return o
}

// wait gives a nil device, and says so once, when the work has to run on the CPU.
func (o *opener) wait() (*gpu.Device, bake.Workgroups, error) {
	o.once.Do(func() {
		started := time.Now()
		o.opening.Wait()
		if o.onCPU {
			note(o.c, "no GPU was used, as --adapter cpu asks; for one, see `vatbake adapters`, or %s", driverAdvice)
		} else if o.c.String("adapter") == "" && errors.Is(o.err, gpu.ErrNoAdapter) {
			note(o.c, "no GPU was used, as no adapter was found; %s", driverAdvice)
			o.err = nil
		}
		if o.err == nil {
			o.shapes = chooseWorkgroups(o.c, o.device, o.given)
		}
		o.waited = time.Since(started)
	})
	return o.device, o.shapes, withDriverAdvice(o.err)
}
