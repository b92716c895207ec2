package gpu

import (
	"context"
	"fmt"
	"slices"
	"unsafe"

	"github.com/cogentcore/webgpu/wgpu"
)

// Arena makes resources and releases them together. After its first failure it
// returns unusable placeholders, so check Err once before using any of them.
// One goroutine at a time may use an arena.
type Arena struct {
	device   *Device
	releases []func()
	err      error
}

// NewArena returns an empty arena. The caller releases it.
func (d *Device) NewArena() *Arena { return &Arena{device: d} }

// Err returns the arena's first failure.
func (a *Arena) Err() error { return a.err }

// Release frees everything that the arena made.
func (a *Arena) Release() {
	a.device.mu.Lock()
	defer a.device.mu.Unlock()
	for _, release := range slices.Backward(a.releases) {
		release()
	}
	a.releases = nil
}

// create runs one constructor under the device's lock, unless one has failed.
func (a *Arena) create(what string, construct func() error) {
	if a.err != nil {
		return
	}
	a.device.mu.Lock()
	defer a.device.mu.Unlock()
	if err := a.device.call(construct); err != nil {
		a.err = fmt.Errorf("creating %s on %s: %w", what, a.device.Adapter, err)
	}
}

// own is create for a resource that the arena has to release.
func own[T interface{ Release() }](a *Arena, what string, construct func() (T, error)) (resource T) {
	a.create(what, func() (err error) {
		if resource, err = construct(); err == nil {
			a.releases = append(a.releases, resource.Release)
		}
		return err
	})
	return resource
}

// Buffer is device memory that kernels bind as storage or as a uniform.
type Buffer struct {
	native *wgpu.Buffer
	size   int
}

// Size returns the buffer's length in bytes.
func (b *Buffer) Size() int { return b.size }

// Buffer makes a zeroed buffer of at least the given size.
func (a *Arena) Buffer(size int) *Buffer {
	// Whole vec4s suit every binding, and an empty array still needs room for
	// one element of any struct.
	const alignment, smallest = 16, 256
	buffer := &Buffer{size: max((size+alignment-1)/alignment*alignment, smallest)}
	buffer.native = a.nativeBuffer(buffer.size, wgpu.BufferUsageStorage|wgpu.BufferUsageUniform|
		wgpu.BufferUsageIndirect|wgpu.BufferUsageCopySrc|wgpu.BufferUsageCopyDst)
	return buffer
}

func (a *Arena) nativeBuffer(size int, usage wgpu.BufferUsage) *wgpu.Buffer {
	return own(a, fmt.Sprintf("a buffer of %d bytes", size), func() (*wgpu.Buffer, error) {
		return a.device.native.CreateBuffer(&wgpu.BufferDescriptor{Size: uint64(size), Usage: usage})
	})
}

// Upload makes a buffer that starts with data, whose length is a multiple of 4.
func (a *Arena) Upload(data []byte) *Buffer {
	buffer := a.Buffer(len(data))
	if len(data) > 0 {
		a.create("a buffer's contents", func() error { return a.device.queue.WriteBuffer(buffer.native, 0, data) })
	}
	return buffer
}

// Bytes views plain values, which hold no pointers, as the bytes a kernel reads.
func Bytes[T any](values []T) []byte {
	if len(values) == 0 {
		return nil
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(&values[0])), len(values)*int(unsafe.Sizeof(values[0])))
}

// Read copies the first count values of a buffer to the host, after all work
// submitted so far. For repeated large reads, keep a Readback instead.
func Read[T any](ctx context.Context, d *Device, buffer *Buffer, count int) ([]T, error) {
	values := make([]T, count)
	target := Bytes(values)
	own := d.takeReadback(len(target))
	err := own.arena.Err()
	if err == nil {
		err = own.read(ctx, target, buffer)
	}
	if err == nil && own.size == spareBytes {
		own = d.spare.Swap(own)
	}
	if own != nil {
		own.arena.Release()
	}
	if err != nil {
		return nil, err
	}
	return values, nil
}
