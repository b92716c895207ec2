package tile

import (
	"context"
	"fmt"
	"strings"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/wgsl"
)

// GPU is the Source on a GPU. It owns the textures that a kernel packs
// into, and brings them back in the byte order of their files.
type GPU struct {
	*kernel.Set
	Manifest *vat.Manifest
	frames   int
	bytes    int // of a read-back
	planes   []plane
	buffers  []tileBuffer
	// Draw submits the work that fills the textures with a tile. The owner sets it.
	Draw func(ctx context.Context, span Span) error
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

type tileBuffer struct {
	readback *gpu.Readback
	host     []texfile.Rows
}

var uintFormats = map[int]gpu.TextureFormat{4: "rgba8uint", 8: "rgba16uint", 16: "rgba32uint"}

// NewGPU makes buffers for tiles of at most the given frames, in the set's arena.
func NewGPU(k *kernel.Set, m *vat.Manifest, frames, buffers int) (*GPU, error) {
	adapter := &k.Device.Adapter
	t := &GPU{Set: k, Manifest: m, frames: frames, buffers: make([]tileBuffer, buffers)}
	rows, size := frames*m.Layout.RowsPerFrame, 0
	for _, role := range m.Textures.FrameRoles() {
		encoding := m.Textures.Get(role).Encoding
		width := m.Layout.Width * role.Texels(encoding)
		if max(width, rows) > adapter.Limits.TextureSide {
			return nil, fault.Input.Errorf("one frame takes %dx%d texels, and %s allows %d a side; lower ‹maxSize›, or use ‹adapter› cpu",
				width, rows, adapter, adapter.Limits.TextureSide)
		}
		p := plane{role: role, order: m.PageFormat(role).Order(), offset: size}
		p.texture = k.Arena.Texture(width, rows, uintFormats[encoding.TexelBytes()])
		t.planArrange(&p, rows)
		const copyAlignment = 256
		size += kernel.CeilDiv(rows*p.stride, copyAlignment) * copyAlignment
		t.planes = append(t.planes, p)
	}
	t.bytes = size
	return t, k.Err()
}

// planArrange leaves the ordering to the host where the adapter is the host's
// own cores, on which a plain loop costs less than a kernel.
func (t *GPU) planArrange(p *plane, rows int) {
	words := kernel.CeilDiv(p.order.Bytes(), 4)
	if !t.OnHardware() || 4*words*rows > t.Device.Adapter.Limits.StorageBindingBytes {
		p.stride = p.texture.RowStride()
		return
	}
	p.stride, p.arranged = 4*words, t.Arena.Buffer(4*words*rows)
	p.arrange = t.Compile("arrange", kernel.Line, wgsl.Values{
		"Channels": p.order.Channels, "SampleBytes": p.order.Sample.Bytes(), "Planar": p.order.Planar, "BigEndian": p.order.BigEndian,
	}, gpu.Resources{
		"rows": kernel.Upload(t.Arena, arrangeRecord{uint32(p.texture.Width), uint32(p.order.Width), uint32(words)}),
		"tile": p.texture, "words": p.arranged,
	})
}

// Targets returns what a kernel needs to store to the tile: for each role, the
// values Role and RoleFormat and the resource role_texture, and the packing of
// values that are measured from origin.
func (t *GPU) Targets(origin [3]float64) (wgsl.Values, gpu.Resources) {
	values := wgsl.Values{"Normal": "", "Tangent": ""}
	resources := gpu.Resources{}
	if t.Manifest.Rig == nil { // a rig has a range for each number
		resources["packing"] = kernel.Upload(t.Arena, pack.RoundingOf(t.Manifest).Record(origin))
	}
	for _, p := range t.planes {
		name := strings.ToUpper(string(p.role[:1])) + string(p.role[1:])
		values[name], values[name+"Format"] = string(t.Manifest.Textures.Get(p.role).Encoding), p.texture.Format
		resources[string(p.role)+"_texture"] = p.texture
	}
	return values, resources
}

// Tiling implements Source.
func (t *GPU) Tiling() (frames, buffers int) { return t.frames, len(t.buffers) }

// Start implements Source.
func (t *GPU) Start(ctx context.Context, buffer int, span Span) error {
	if t.buffers[buffer].readback == nil { // slow to make, so the first tiles do not wait for all
		t.buffers[buffer].readback = t.Arena.Readback(t.bytes)
	}
	if err := t.Err(); err != nil {
		return err
	}
	if err := t.Draw(ctx, span); err != nil {
		return err
	}
	rows, readback := span.Frames*t.Manifest.Layout.RowsPerFrame, t.buffers[buffer].readback
	return t.Device.Submit(func(c *gpu.Commands) {
		for _, p := range t.planes {
			if p.arrange == nil {
				c.ReadTexture(readback, p.offset, p.texture, rows)
				continue
			}
			c.Dispatch(p.arrange, kernel.CeilDiv(p.stride/4, kernel.LineThreads), rows, 1)
			c.ReadBuffer(readback, p.offset, p.arranged, rows*p.stride)
		}
	})
}

// Rows implements Source.
func (t *GPU) Rows(ctx context.Context, buffer int, span Span) ([]texfile.Rows, error) {
	s := &t.buffers[buffer]
	data, err := s.readback.Wait(ctx)
	if err != nil {
		return nil, fmt.Errorf("reading back frames from %d: %w", span.First, err)
	}
	textures := make([]texfile.Rows, len(t.planes))
	for i, p := range t.planes {
		rows := texfile.Rows{RowOrder: p.order, Count: span.Frames * t.Manifest.Layout.RowsPerFrame, Stride: p.stride, Data: data[p.offset:]}
		rgba := texfile.RowOrder{Sample: p.order.Sample, Channels: 4, Width: p.texture.Width}
		if p.arrange != nil || p.order == rgba {
			textures[i] = rows
			continue
		}
		if s.host == nil {
			s.host = newTileRows(t.Manifest, t.frames)
		}
		rows.RowOrder, textures[i] = rgba, s.host[i].Slice(0, rows.Count)
		arrange(&textures[i], &rows)
	}
	return textures, nil
}

// Recycle implements Source.
func (t *GPU) Recycle(buffer int) error { return t.buffers[buffer].readback.Recycle() }

// Wiper returns what records the wiping of every texel.
func (t *GPU) Wiper() func(*gpu.Commands) {
	var wipes []*gpu.Binding
	for _, p := range t.planes {
		wipes = append(wipes, t.Compile("fill", kernel.Line, wgsl.Values{"Format": p.texture.Format}, gpu.Resources{"texels": p.texture}))
	}
	return func(c *gpu.Commands) {
		for i, p := range t.planes {
			c.Dispatch(wipes[i], kernel.CeilDiv(p.texture.Width, kernel.LineThreads), t.frames*t.Manifest.Layout.RowsPerFrame, 1)
		}
	}
}
