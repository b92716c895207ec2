package gpu

import (
	"context"
	"errors"
	"fmt"

	"github.com/cogentcore/webgpu/wgpu"
)

// Readback is reusable host-visible memory. Its cycle is: one Submit that reads
// into it, Wait, use the bytes, Recycle.
type Readback struct {
	device *Device
	native *wgpu.Buffer
	size   int
	status mapStatus
	busy   bool // from Submit until Recycle
}

var errReadbackState = errors.New("a read-back was used out of turn")

// Readback makes a read-back buffer of at least the given size.
func (a *Arena) Readback(size int) *Readback {
	readback := &Readback{device: a.device, size: max(size+wgpu.MapAlignment-1, wgpu.MapAlignment) &^ (wgpu.MapAlignment - 1)}
	readback.native = a.nativeBuffer(readback.size, wgpu.BufferUsageMapRead|wgpu.BufferUsageCopyDst)
	if a.err == nil {
		readback.status = newMapStatus()
		a.releases = append(a.releases, func() {
			// After a cancelled Wait the callback is still to come, and needs its word.
			if readback.status.get() != mapPending {
				readback.status.free()
			}
		})
	}
	return readback
}

// Wait returns the buffer's bytes once they have arrived. They are valid until
// Recycle, or the release of the arena.
func (r *Readback) Wait(ctx context.Context) (data []byte, err error) {
	stopped := r.device.pollUntil(ctx, func(bool) bool {
		switch status := r.status.get(); {
		case !r.busy:
			err = errReadbackState
		case status == mapPending:
			return false
		case status == mapSucceeded:
			data = r.native.GetMappedRange(0, uint(r.size))
		default:
			err = fmt.Errorf("reading back from %s failed with status %d", r.device.Adapter, status)
		}
		return true
	})
	return data, errors.Join(stopped, err)
}

// Recycle readies the buffer for another Submit, after a successful Wait.
func (r *Readback) Recycle() error {
	r.device.mu.Lock()
	defer r.device.mu.Unlock()
	if !r.busy || r.status.get() != mapSucceeded {
		return errReadbackState
	}
	r.busy = false
	return r.device.call(r.native.Unmap)
}

// spareBytes is the size of the read-back that a device keeps for small reads. On NVIDIA,
// making one takes milliseconds, and a search reads hundreds of times.
const spareBytes = 64 << 10

// loneReadback has an arena to itself.
type loneReadback struct {
	*Readback
	arena *Arena
}

func (d *Device) takeReadback(size int) *loneReadback {
	if size <= spareBytes {
		if spare := d.spare.Swap(nil); spare != nil {
			return spare
		}
	}
	arena := d.NewArena()
	return &loneReadback{arena.Readback(max(size, spareBytes)), arena}
}

func (r *Readback) read(ctx context.Context, target []byte, source *Buffer) error {
	if err := r.device.Submit(func(c *Commands) { c.ReadBuffer(r, 0, source, len(target)) }); err != nil {
		return err
	}
	data, err := r.Wait(ctx)
	if err != nil {
		return err
	}
	copy(target, data)
	return r.Recycle()
}
