package rig

import (
	"context"
	"slices"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// spansTogether is how many spans one dispatch measures.
const spansTogether = 1 << 14

// onGPU runs the kernels.
type onGPU struct {
	*pose.GPU
	moments            int
	sizes              sizesRecord
	buffers            map[string]*gpu.Buffer
	resources          gpu.Resources
	toSplit, toMeasure *gpu.Binding
	// The next submission uploads a window that is set, and a gauge that is not this one.
	window *window
	gauge  *gauge
}

func newOnGPU(k *kernel.Set, r *Search, model *pose.Model, moments int, shape wgsl.Shape) (*onGPU, error) {
	poser, err := pose.NewGPU(k, model, true, moments, shape, wgsl.Shape{})
	if err != nil {
		return nil, err
	}
	g := &onGPU{GPU: poser, moments: moments, sizes: sizesRecord{Joints: uint32(len(r.joints)), Texels: uint32(r.floats / 4)}}
	slots := make([]slotsRecord, (r.floats-jointFloats*len(r.joints))/4)
	for i := range 4 * len(slots) {
		slot := r.slots[min(i, len(r.slots)-1)] // what pads a texel is never stored
		slots[i/4].Weights[i%4] = uint32(poser.FirstWeight(slot.node) + slot.target)
		slots[i/4].Rest[i%4] = float32(r.Scene.Nodes[slot.node].Weights[slot.target])
	}
	g.buffers, g.resources = map[string]*gpu.Buffer{}, gpu.Resources{"slots": kernel.Upload(k.Arena, slots...)}
	for name, size := range map[string]int{
		"sizes": int(unsafe.Sizeof(g.sizes)), "fresh": 4 * r.floats * poser.Capacity,
		"samples": 4 * r.floats * moments, "timings": int(unsafe.Sizeof(timingRecord{})) * moments,
		"spans": int(unsafe.Sizeof(spanRecord{})) * spansTogether, "errors": 4 * spansTogether,
		"joints": len(gpu.Bytes(r.unrounded.joints)), "pulls": len(gpu.Bytes(r.unrounded.pulls)), "grids": len(gpu.Bytes(r.unrounded.grids)),
	} {
		g.buffers[name] = k.Arena.Buffer(size)
		g.resources[name] = g.buffers[name]
	}
	g.toSplit = k.Compile("rig_split", kernel.Block, nil, poser.Resources, g.resources)
	g.toMeasure = k.Compile("rig_error", kernel.Block, nil, g.resources)
	if err := k.Err(); err != nil {
		k.Release()
		return nil, err
	}
	return g, nil
}

func (g *onGPU) origin() vec    { return g.Origin }
func (g *onGPU) capacity() int  { return g.moments }
func (g *onGPU) load(w *window) { g.window = w }
func (g *onGPU) release()       { g.Release() }

// submit uploads what has changed, and runs a kernel over items by count.
func (g *onGPU) submit(binding *gpu.Binding, items uint32, count int, gauge *gauge, first func(*gpu.Commands)) error {
	return g.Device.Submit(func(c *gpu.Commands) {
		if g.window != nil {
			kernel.Write(c, g.buffers["samples"], g.window.samples...)
			kernel.Write(c, g.buffers["timings"], g.window.timings...)
		}
		if gauge != g.gauge {
			kernel.Write(c, g.buffers["joints"], gauge.joints...)
			kernel.Write(c, g.buffers["grids"], gauge.grids...)
			if len(gauge.pulls) > 0 {
				kernel.Write(c, g.buffers["pulls"], gauge.pulls...)
			}
			if g.sizes.Exact = 0; gauge.exact {
				g.sizes.Exact = 1
			}
		}
		g.window, g.gauge, g.sizes.Count = nil, gauge, uint32(count)
		kernel.Write(c, g.buffers["sizes"], g.sizes)
		first(c)
		kernel.DispatchGrid(c, binding, kernel.Block, int(items), count)
	})
}

func (g *onGPU) split(ctx context.Context, moments []pose.Moment) ([]float32, error) {
	samples := make([]float32, 0, len(moments)*4*int(g.sizes.Texels))
	for batch := range slices.Chunk(moments, g.Capacity) {
		if err := g.submit(g.toSplit, g.sizes.Texels-3*g.sizes.Joints, len(batch), g.gauge, func(c *gpu.Commands) { g.Pose(c, batch) }); err != nil {
			return nil, err
		}
		fresh, err := gpu.Read[float32](ctx, g.Device, g.buffers["fresh"], len(batch)*4*int(g.sizes.Texels))
		if err != nil {
			return nil, err
		}
		samples = append(samples, fresh...)
	}
	return samples, nil
}

func (g *onGPU) errors(ctx context.Context, spans []spanRecord, gauge *gauge, limit float32) (errors []float32, _ error) {
	g.sizes.Limit = limit
	for batch := range slices.Chunk(spans, spansTogether) {
		if err := g.submit(g.toMeasure, g.sizes.Joints, len(batch), gauge, func(c *gpu.Commands) {
			kernel.Write(c, g.buffers["spans"], batch...)
			c.Clear(g.buffers["errors"])
		}); err != nil {
			return nil, err
		}
		found, err := gpu.Read[float32](ctx, g.Device, g.buffers["errors"], len(batch))
		if err != nil {
			return nil, err
		}
		errors = append(errors, found...)
	}
	return errors, nil
}

func (g *onGPU) tiles(m *vat.Manifest, frames []*moment, sources []uint32, gauge *gauge) (tile.Source, error) {
	together, buffers := tile.Plan(m, g.moments)
	tiles, err := tile.NewGPU(g.Set, m, together, buffers)
	if err != nil {
		return nil, err
	}
	values, targets := tiles.Targets(g.Origin)
	toPack := g.Compile("rig_pack", kernel.Block, values, g.resources, targets, gpu.Resources{"sources": kernel.Upload(g.Arena, sources...)})
	g.sizes.Elements, g.sizes.Width, g.sizes.RowsPerFrame = uint32(m.Elements), uint32(m.Layout.Width), uint32(m.Layout.RowsPerFrame)
	tiles.Draw = func(_ context.Context, span tile.Span) error {
		g.load(newWindow(frames[span.First:][:span.Frames], 0, nil))
		return g.submit(toPack, g.sizes.Elements, span.Frames, gauge, func(*gpu.Commands) {})
	}
	return tiles, g.Err()
}
