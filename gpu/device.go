package gpu

import (
	"context"
	"fmt"
	"sync"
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
}

// Open opens the adapter that Select finds. The caller closes the device.
func Open(selector string) (*Device, error) {
	adapter, err := Select(selector)
	if err != nil {
		return nil, err
	}
	descriptor := &wgpu.DeviceDescriptor{RequiredLimits: &wgpu.RequiredLimits{Limits: usableLimits(adapter.native)}}
	if adapter.Timestamps {
		descriptor.RequiredFeatures = []wgpu.FeatureName{wgpu.FeatureNameTimestampQuery}
	}
	native, err := adapter.native.RequestDevice(descriptor)
	if err != nil {
		return nil, fmt.Errorf("opening %s (set %s=warn for the driver's reason): %w", adapter, logVariable, err)
	}
	return &Device{Adapter: adapter, native: native, queue: native.GetQueue(), kernels: map[string]*Kernel{}}, nil
}

// Close releases the device and its kernels. Release its arenas first.
func (d *Device) Close() {
	_ = d.Wait(context.Background()) // only a cancelled context fails it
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
		d.mu.Lock()
		finished := done(d.native.Poll(false, nil))
		d.mu.Unlock()
		if finished {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		// A twentieth of the time waited so far bounds the delay that polling adds.
		time.Sleep(min(max(time.Since(started)/20, shortestPause), longestPause))
	}
}
