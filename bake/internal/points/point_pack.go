package points

import (
	"context"
	"math"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
)

// frameRecord is the host's side of PointFrame.
type frameRecord struct {
	Slots, Width, FirstRow uint32
	PerSecond, PerWidth    float32
}

// Tiles implements run.Mode. They must start in order.
func (b *Bake) Tiles(m *vat.Manifest, _ run.WriteFile) (tile.Source, error) {
	t, slots := &table{walk{source: &b.Order.source}, m, m.Textures.Color != nil}, make([]slotRecord, m.Elements)
	inverse := func(most float64) float32 { return float32(min(1/most, math.MaxFloat32)) }
	eachFrame := func(ctx context.Context, span tile.Span, store func(frameRecord) error) (err error) {
		for i := 0; i < span.Frames && err == nil; i++ {
			if err = t.fill(ctx, span.First+i, slots); err == nil {
				err = store(frameRecord{uint32(m.Elements), uint32(m.Layout.Width), uint32(i * m.Layout.RowsPerFrame), inverse(m.MaxAge), inverse(m.MaxWidth)})
			}
		}
		return err
	}
	k := b.Kernels
	if k == nil {
		return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
			return eachFrame(ctx, span, func(frame frameRecord) error {
				packFrame(m, frame, slots, rows)
				return nil
			})
		}), nil
	}
	size, adapter := len(slots)*int(unsafe.Sizeof(slots[0])), k.Device.Adapter
	if size > adapter.Limits.StorageBindingBytes {
		return nil, fault.Input.Errorf("one frame takes %d MiB, and %s allows a buffer of %d MiB; use ‹adapter› cpu", size>>20, adapter, adapter.Limits.StorageBindingBytes>>20)
	}
	frames, buffers := tile.Plan(m, m.Frames())
	tiles, err := tile.NewGPU(k, m, frames, buffers)
	if err != nil {
		return nil, err
	}
	values, targets := tiles.Targets([3]float64{})
	values["Size"], values["Color"] = m.Textures.Size != nil, m.Textures.Color != nil
	uniform, given := kernel.Upload(k.Arena, frameRecord{}), k.Arena.Buffer(size)
	toPack := k.Compile("point_pack", kernel.Line, values, targets, gpu.Resources{"frame": uniform, "slots": given})
	tiles.Draw = func(ctx context.Context, span tile.Span) error {
		return eachFrame(ctx, span, func(frame frameRecord) error {
			return k.Device.Submit(func(c *gpu.Commands) {
				kernel.Write(c, uniform, frame)
				kernel.Write(c, given, slots...)
				kernel.DispatchGrid(c, toPack, kernel.Line, m.Elements, 1)
			})
		})
	}
	return tiles, k.Err()
}

// packFrame is the Go twin of point_pack.wgsl.
func packFrame(m *vat.Manifest, frame frameRecord, slots []slotRecord, rows []texfile.Rows) {
	const full = math.MaxUint8
	rounding := pack.RoundingOf(m)
	for n := range slots {
		slot := &slots[n]
		column, row := m.Layout.Cell(n)
		row += int(frame.FirstRow)
		pack.StorePosition(&rows[0], m.Options.Position, column, row, rounding.ToRange(slot.position()))
		vacant := slot.Flags / empty * full
		rows[1].Set(column, row, texfile.Texel{max(pack.UnormBits(float64(slot.Age*frame.PerSecond), full), vacant), slot.Flags & jumped * full, vacant, full})
		if m.Textures.Size != nil {
			bits := pack.UnormBits(float64(slot.Width*frame.PerWidth), math.MaxUint16)
			rows[2].Set(column, row, texfile.Texel{bits >> 8, bits & full, 0, full})
		}
		if m.Textures.Color != nil {
			rows[len(rows)-1].Set(column, row, texfile.Texel{slot.Color & full, slot.Color >> 8 & full, slot.Color >> 16 & full, slot.Color >> 24})
		}
	}
}
