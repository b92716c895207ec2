package bake

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/wgsl"
)

// gpuTiles is the tileSource on a GPU. It owns the textures that a kernel packs
// into, and brings them back in the byte order of their files.
type gpuTiles struct {
	*kernels
	manifest *vat.Manifest
	frames   int
	planes   []plane
	slots    []tileSlot
	// draw submits the work that fills the textures with a tile. The owner sets it.
	draw func(ctx context.Context, tile span) error
}

// plane is one texture of a tile.
type plane struct {
	role    vat.Role
	texture *gpu.Texture
	order   texfile.RowOrder
	offset  int // in a read-back
	stride  int
	// arrange and arranged are nil when the host puts the rows in order.
	arrange  *gpu.Binding
	arranged *gpu.Buffer
}

type tileSlot struct {
	readback *gpu.Readback
	host     []texfile.Rows
}

var uintFormats = map[int]gpu.TextureFormat{4: "rgba8uint", 8: "rgba16uint", 16: "rgba32uint"}

// newGPUTiles makes tiles of at most the given frames, in the kernels' arena.
func newGPUTiles(k *kernels, m *vat.Manifest, mostFrames int) (*gpuTiles, error) {
	adapter := &k.device.Adapter
	// Each slot beyond those that keep the cores busy only costs memory.
	frames, slots := planTiles(m, mostFrames, max(3, runtime.GOMAXPROCS(0)))
	t := &gpuTiles{kernels: k, manifest: m, frames: frames, slots: make([]tileSlot, slots)}
	rows, size := frames*m.Layout.RowsPerFrame, 0
	for _, role := range m.Textures.Roles() {
		encoding := m.Textures.Get(role).Encoding
		width := m.Layout.Width * role.Texels(encoding)
		if max(width, rows) > adapter.Limits.TextureSide {
			return nil, fault.Input.Errorf("one frame takes %dx%d texels, and %s allows %d a side; lower ‹maxSize›, or use ‹adapter› cpu",
				width, rows, adapter, adapter.Limits.TextureSide)
		}
		p := plane{role: role, order: m.PageFormat(role).Order(), offset: size}
		p.texture = k.arena.Texture(width, rows, uintFormats[encoding.TexelBytes()])
		t.planArrange(&p, rows)
		const copyAlignment = 256
		size += ceilDiv(rows*p.stride, copyAlignment) * copyAlignment
		t.planes = append(t.planes, p)
	}
	for i := range t.slots {
		t.slots[i].readback = k.arena.Readback(size)
	}
	return t, k.err()
}

// planArrange leaves the ordering to the host where the adapter is the host's
// own cores, on which a plain loop costs less than a kernel.
func (t *gpuTiles) planArrange(p *plane, rows int) {
	words := ceilDiv(p.order.Bytes(), 4)
	adapter := &t.device.Adapter
	if t.arranger == arrangeOnHost || t.arranger == arrangeAsSuits && adapter.Software() || 4*words*rows > adapter.Limits.StorageBindingBytes {
		p.stride = p.texture.RowStride()
		return
	}
	p.stride, p.arranged = 4*words, t.arena.Buffer(4*words*rows)
	p.arrange = t.compile("arrange", lineShape, wgsl.Values{
		"Channels": p.order.Channels, "SampleBytes": p.order.Sample.Bytes(), "Planar": p.order.Planar, "BigEndian": p.order.BigEndian,
	}, gpu.Resources{
		"rows": upload(t.arena, arrangeRecord{uint32(p.texture.Width), uint32(p.order.Width), uint32(words)}),
		"tile": p.texture, "words": p.arranged,
	})
}

// targets returns what a kernel needs to store to the tile: for each role, the
// values Role and RoleFormat and the resource role_texture, and the packing of
// values that are measured from origin.
func (t *gpuTiles) targets(origin [3]float64) (wgsl.Values, gpu.Resources) {
	values := wgsl.Values{"Normal": "", "Tangent": ""}
	resources := gpu.Resources{
		"packing": upload(t.arena, newPackingRecord(t.manifest.Textures.Get(valueRole(t.manifest.Kind)), origin)),
	}
	for _, p := range t.planes {
		name := strings.ToUpper(string(p.role[:1])) + string(p.role[1:])
		values[name], values[name+"Format"] = string(t.manifest.Textures.Get(p.role).Encoding), p.texture.Format
		resources[string(p.role)+"_texture"] = p.texture
	}
	return values, resources
}

func (t *gpuTiles) tiling() (frames, slots int) { return t.frames, len(t.slots) }

func (t *gpuTiles) start(ctx context.Context, slot int, tile span) error {
	if err := t.draw(ctx, tile); err != nil {
		return err
	}
	rows, readback := tile.frames*t.manifest.Layout.RowsPerFrame, t.slots[slot].readback
	return t.device.Submit(func(c *gpu.Commands) {
		for _, p := range t.planes {
			if p.arrange == nil {
				c.ReadTexture(readback, p.offset, p.texture, rows)
				continue
			}
			c.Dispatch(p.arrange, ceilDiv(p.stride/4, lineThreads), rows, 1)
			c.ReadBuffer(readback, p.offset, p.arranged, rows*p.stride)
		}
	})
}

func (t *gpuTiles) rows(ctx context.Context, slot int, tile span) ([]texfile.Rows, error) {
	s := &t.slots[slot]
	data, err := s.readback.Wait(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading back frames from %d: %w", tile.first, err)
	}
	textures := make([]texfile.Rows, len(t.planes))
	for i, p := range t.planes {
		rows := texfile.Rows{RowOrder: p.order, Count: tile.frames * t.manifest.Layout.RowsPerFrame, Stride: p.stride, Data: data[p.offset:]}
		rgba := texfile.RowOrder{Sample: p.order.Sample, Channels: 4, Width: p.texture.Width}
		if p.arrange != nil || p.order == rgba {
			textures[i] = rows
			continue
		}
		if s.host == nil {
			s.host = newTileRows(t.manifest, t.frames)
		}
		rows.RowOrder, textures[i] = rgba, s.host[i].Slice(0, rows.Count)
		arrangeRows(&textures[i], &rows)
	}
	return textures, nil
}

func (t *gpuTiles) recycle(slot int) error { return t.slots[slot].readback.Recycle() }
