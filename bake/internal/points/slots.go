package points

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
)

// The flags of a slot.
const (
	jumped = 1 << iota // it does not hold the point that it held in the frame before
	empty
)

// slotRecord is the host's side of Slot in point_pack.wgsl: one slot in one frame.
type slotRecord struct {
	X, Y, Z    float32
	Age, Width float32 // in seconds, and the source's units
	Color      uint32  // sRGB and alpha, R in the lowest byte
	Flags      uint32
}

func (s *slotRecord) position() [3]float64 {
	return [3]float64{float64(s.X), float64(s.Y), float64(s.Z)}
}

// table gives each point a slot for its life. It takes a bake's frames in order.
type table struct {
	walk
	manifest *vat.Manifest
	colors   bool // whether they are needed
}

// fill sets the slots of an overall frame.
func (t *table) fill(ctx context.Context, frame int, slots []slotRecord) error {
	clip := &t.manifest.Clips[t.manifest.ClipAt(frame)]
	time := clip.Time(frame - clip.FirstFrame)
	at, share := t.locate(time)
	if err := t.reach(ctx, at); err != nil {
		return err
	}
	if share == 0 {
		time = float64(t.times[at])
	}
	corner := clip.Bounds.Min // which the range covers
	for i := range slots {
		slots[i] = slotRecord{X: float32(corner[0]), Y: float32(corner[1]), Z: float32(corner[2]), Color: math.MaxUint8 << 24, Flags: jumped | empty}
	}
	t.lives = slices.Clone(t.lives) // a bookmark may hold them
	for i := range t.lives {
		if own := &t.lives[i].slot; frame == clip.FirstFrame {
			*own = none
		} else if *own != none {
			slots[*own].Flags = 0
		}
	}
	free := 0
	for i := range t.lives {
		life := &t.lives[i]
		if life.slot == none {
			for slots[free].Flags&empty == 0 {
				free++
			}
			life.slot, slots[free].Flags = int32(free), jumped
		}
		slots[life.slot].Age = float32(time - float64(life.born))
		t.describe(&slots[life.slot], i, share)
	}
	return nil
}

// describe sets a slot to a point on its way to the next frame. One that dies before that waits.
func (t *table) describe(slot *slotRecord, point int, share float64) {
	to := int(t.onward[point])
	value := func(now, next []float32, width, k int) float32 {
		if share == 0 || to == none {
			return now[width*point+k]
		}
		return float32((1-share)*float64(now[width*point+k]) + share*float64(next[width*to+k]))
	}
	now, next := t.now, t.next
	slot.X, slot.Y, slot.Z = value(now.Positions, next.Positions, 3, 0), value(now.Positions, next.Positions, 3, 1), value(now.Positions, next.Positions, 3, 2)
	if now.Widths != nil {
		slot.Width = value(now.Widths, next.Widths, 1, 0)
	}
	if t.colors {
		slot.Color = uint32(float64(value(now.Colors, next.Colors, 4, 3))*math.MaxUint8+0.5) << 24
		for k := range 3 {
			slot.Color |= srgbByte(value(now.Colors, next.Colors, 4, k)) << (8 * k)
		}
	}
}

// srgbEdges has the least light of each byte. A search of it is exact on every machine,
// which a kernel's pow is not.
var srgbEdges = func() (edges [math.MaxUint8 + 1]float32) {
	for b := range edges {
		encoded := (float64(b) - 0.5) / math.MaxUint8
		if edges[b] = float32(encoded / 12.92); encoded > 0.04045 {
			edges[b] = float32(math.Pow((encoded+0.055)/1.055, 2.4))
		}
	}
	return edges
}()

func srgbByte(light float32) uint32 {
	var b uint8
	for bit := uint8(1 << 7); bit > 0; bit >>= 1 {
		if light >= srgbEdges[b|bit] {
			b |= bit
		}
	}
	return uint32(b)
}
