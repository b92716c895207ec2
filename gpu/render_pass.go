package gpu

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cogentcore/webgpu/wgpu"
)

// Geometry is device memory that holds vertices or 32-bit indices.
type Geometry struct{ native *wgpu.Buffer }

// Geometry uploads vertices or indices. Their length is a multiple of 4.
func (a *Arena) Geometry(data []byte) *Geometry {
	const smallest = 4 // binding an empty buffer aborts
	geometry := &Geometry{a.nativeBuffer(max(len(data), smallest), wgpu.BufferUsageVertex|wgpu.BufferUsageIndex|wgpu.BufferUsageCopyDst)}
	a.create(fmt.Sprintf("%d bytes of geometry", len(data)), func() error { return a.device.queue.WriteBuffer(geometry.native, 0, data) })
	return geometry
}

// Pass names the targets of some draws. Either may be nil.
type Pass struct {
	Color, Depth *Texture
	// Keep draws over what Color holds. Otherwise it starts as zeros. Depth
	// always starts as 1.
	Keep bool
}

// Draw is one draw call.
type Draw struct {
	Brush             *Brush
	Vertices, Indices *Geometry // either may be nil
	Count, Instances  int       // Count is of indices if there are any, else of vertices
	// Indirect replaces the two numbers above in a draw without indices. It holds
	// four uint32: vertices, instances, and two zeros. Such a draw needs Vertices:
	// without them, GL drops it once the geometry of an earlier draw is released.
	Indirect *Buffer
}

// Render runs draws in order.
func (c *Commands) Render(pass Pass, draws ...Draw) {
	c.do(func() error {
		if slices.ContainsFunc(draws, func(d Draw) bool { return d.Indirect != nil && d.Vertices == nil }) {
			return errors.New("an indirect draw has no vertices")
		}
		encoder := c.encoder.BeginRenderPass(pass.descriptor())
		defer encoder.Release()
		for _, draw := range draws {
			draw.record(encoder)
		}
		return encoder.End()
	})
}

func (p Pass) descriptor() *wgpu.RenderPassDescriptor {
	descriptor := &wgpu.RenderPassDescriptor{}
	if p.Color != nil {
		load := wgpu.LoadOpClear
		if p.Keep {
			load = wgpu.LoadOpLoad
		}
		descriptor.ColorAttachments = []wgpu.RenderPassColorAttachment{{View: p.Color.view, LoadOp: load, StoreOp: wgpu.StoreOpStore}}
	}
	if p.Depth != nil {
		descriptor.DepthStencilAttachment = &wgpu.RenderPassDepthStencilAttachment{
			View: p.Depth.view, DepthLoadOp: wgpu.LoadOpClear, DepthStoreOp: wgpu.StoreOpStore, DepthClearValue: 1,
		}
	}
	return descriptor
}

func (d Draw) record(encoder *wgpu.RenderPassEncoder) {
	encoder.SetPipeline(d.Brush.pipeline.native)
	encoder.SetBindGroup(0, d.Brush.group, nil)
	if d.Vertices != nil {
		encoder.SetVertexBuffer(0, d.Vertices.native, 0, wgpu.WholeSize)
	}
	switch {
	case d.Indirect != nil:
		encoder.DrawIndirect(d.Indirect.native, 0)
	case d.Indices != nil:
		encoder.SetIndexBuffer(d.Indices.native, wgpu.IndexFormatUint32, 0, wgpu.WholeSize)
		encoder.DrawIndexed(uint32(d.Count), uint32(d.Instances), 0, 0, 0)
	default:
		encoder.Draw(uint32(d.Count), uint32(d.Instances), 0, 0)
	}
}
