package gpu

import (
	"fmt"
	"slices"

	"github.com/cogentcore/webgpu/wgpu"
)

// Commands records work that runs in order. Submit reports its first failure.
type Commands struct {
	device    *Device
	encoder   *wgpu.CommandEncoder
	readbacks []*Readback
	err       error
}

// Submit records commands and queues them, without waiting for them to run.
// The device is locked during record, which must use nothing but its argument.
func (d *Device) Submit(record func(*Commands)) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.call(func() error { return d.submit(record) }); err != nil {
		return fmt.Errorf("submitting work to %s: %w", d.Adapter, err)
	}
	return nil
}

func (d *Device) submit(record func(*Commands)) error {
	encoder, err := d.native.CreateCommandEncoder(nil)
	if err != nil {
		return err
	}
	defer encoder.Release()
	commands := &Commands{device: d, encoder: encoder}
	record(commands)
	var finished *wgpu.CommandBuffer
	commands.do(func() (err error) {
		finished, err = encoder.Finish(nil)
		return err
	})
	if commands.err != nil {
		return commands.err
	}
	defer finished.Release()
	d.queue.Submit(finished)
	for _, readback := range commands.readbacks {
		readback.busy = true
		readback.status.start(readback.native, readback.size)
	}
	return nil
}

// do runs one step, unless an earlier one failed.
func (c *Commands) do(step func() error) {
	if c.err == nil {
		c.err = c.device.call(step)
	}
}

// Write replaces the start of a buffer. It takes effect after earlier
// submissions and before every command of this one.
func (c *Commands) Write(buffer *Buffer, data []byte) {
	c.do(func() error { return c.device.queue.WriteBuffer(buffer.native, 0, data) })
}

// Clear zeroes a buffer.
func (c *Commands) Clear(buffer *Buffer) {
	c.do(func() error { return c.encoder.ClearBuffer(buffer.native, 0, uint64(buffer.size)) })
}

// Copy copies the first size bytes of one buffer to another.
func (c *Commands) Copy(target, source *Buffer, size int) {
	c.do(func() error { return c.encoder.CopyBufferToBuffer(source.native, 0, target.native, 0, uint64(size)) })
}

// Dispatch runs a kernel in x by y by z workgroups.
func (c *Commands) Dispatch(binding *Binding, x, y, z int) {
	c.do(func() error {
		if limit := c.device.Adapter.Limits.WorkgroupsPerDimension; max(x, y, z) > limit {
			return fmt.Errorf("%s needs %dx%dx%d workgroups, and the limit is %d a side", binding.kernel.name, x, y, z, limit)
		}
		pass := c.encoder.BeginComputePass(nil)
		defer pass.Release()
		pass.SetPipeline(binding.kernel.pipeline)
		pass.SetBindGroup(0, binding.group, nil)
		pass.DispatchWorkgroups(uint32(x), uint32(y), uint32(z))
		return pass.End()
	})
}

// ReadBuffer copies the first size bytes of a buffer to an offset in target.
// Both numbers are multiples of 4.
func (c *Commands) ReadBuffer(target *Readback, offset int, source *Buffer, size int) {
	c.claim(target)
	c.do(func() error {
		return c.encoder.CopyBufferToBuffer(source.native, 0, target.native, uint64(offset), uint64(size))
	})
}

// ReadTexture copies the top rows of a texture, RowStride apart, to an offset
// in target that is a multiple of 256.
func (c *Commands) ReadTexture(target *Readback, offset int, source *Texture, rows int) {
	c.claim(target)
	c.do(func() error {
		return c.encoder.CopyTextureToBuffer(source.native.AsImageCopy(), &wgpu.ImageCopyBuffer{
			Buffer: target.native,
			Layout: wgpu.TextureDataLayout{Offset: uint64(offset), BytesPerRow: uint32(source.RowStride()), RowsPerImage: uint32(rows)},
		}, &wgpu.Extent3D{Width: uint32(source.Width), Height: uint32(rows), DepthOrArrayLayers: 1})
	})
}

func (c *Commands) claim(readback *Readback) {
	c.do(func() error {
		if readback.busy {
			return errReadbackState // submitting a mapped buffer aborts
		}
		if !slices.Contains(c.readbacks, readback) {
			c.readbacks = append(c.readbacks, readback)
		}
		return nil
	})
}
