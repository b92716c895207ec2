package gpu

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cogentcore/webgpu/wgpu"
)

// Device is an open adapter.
type Device struct {
	Adapter Adapter

	// mu guards every call into the binding, which mixes up the errors of
	// concurrent callers.
	mu      sync.Mutex
	native  *wgpu.Device
	queue   *wgpu.Queue
	kernels map[string]*Kernel // by source
	loss    lossFlag
	lost    error // what every call gives after a loss

	spare atomic.Pointer[loneReadback]
}

// Open opens the adapter that Select finds. The caller closes the device.
func Open(selector string) (*Device, error) {
	adapter, err := Select(selector)
	if err != nil {
		return nil, err
	}
	native, loss := requestDevice(adapter)
	if native == nil {
		return nil, unusable{fmt.Errorf("opening %s failed (set %s=warn for the driver's reason)", adapter, logVariable)}
	}
	return &Device{Adapter: adapter, native: native, queue: native.GetQueue(), kernels: map[string]*Kernel{}, loss: loss}, nil
}

// Close releases the device and its kernels. Release its arenas first.
func (d *Device) Close() {
	if d.Wait(context.Background()) != nil {
		return // releasing a lost device aborts
	}
	if spare := d.spare.Swap(nil); spare != nil {
		spare.arena.Release()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, kernel := range d.kernels {
		kernel.pipeline.Release()
		kernel.layout.Release()
	}
	d.queue.Release()
	d.native.Release()
}

// Wait returns once all submitted work is done.
func (d *Device) Wait(ctx context.Context) error {
	return d.pollUntil(ctx, func(queueEmpty bool) bool { return queueEmpty })
}

// pollUntil never uses the binding's blocking poll, which gives up after five
// seconds and reports success. It calls done with the lock held.
func (d *Device) pollUntil(ctx context.Context, done func(queueEmpty bool) bool) error {
	const shortestPause, longestPause = 20 * time.Microsecond, time.Millisecond
	for started := time.Now(); ; {
		if finished, err := d.poll(done); finished || err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		// An idle Go program sleeps for a millisecond at least, which is longer than most
		// of a GPU's work. A software adapter needs the core.
		if !d.Adapter.Software() && time.Since(started) < longestPause {
			runtime.Gosched()
			continue
		}
		// A twentieth of the time waited so far bounds the delay that polling adds.
		time.Sleep(min(max(time.Since(started)/20, shortestPause), longestPause))
	}
}

func (d *Device) poll(done func(queueEmpty bool) bool) (finished bool, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	err = d.call(func() error {
		finished = done(d.native.Poll(false, nil))
		return nil
	})
	return finished, err
}
