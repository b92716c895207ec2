package pose

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
)

// Extent is how far a model moves.
type Extent struct {
	Ranges
	Clips []vat.Bounds
	// Upright and Mirrored say, for each entry of the palette, whether it ever is so.
	Upright, Mirrored []bool
}

// Ranges bound what modes may store.
type Ranges struct {
	Values       vat.Bounds // of the vertices: offsets, or positions
	Translations vat.Bounds // of the palette
}

// rangeKernels are compiled when first needed.
type rangeKernels struct {
	boxes, palette, runs *gpu.Buffer
	findRange            []*gpu.Binding
	paletteRange         *gpu.Binding
}

// rangeRun is the frames that one invocation of the range kernel covers, so
// that its twelve atomics are a small share of its work.
const rangeRun = 64

// Range implements Poser.
func (g *GPU) Range(ctx context.Context, m *vat.Manifest, progress func(int)) (*Extent, error) {
	k, entries := &g.ranges, len(g.Palette.Entries)
	boxesWords, paletteWords := pack.BoxWords*(1+len(m.Clips)), pack.BoxWords+1+2*entries
	if k.findRange == nil {
		k.boxes, k.palette = g.Arena.Buffer(4*boxesWords), g.Arena.Buffer(4*paletteWords)
		k.runs = g.Arena.Buffer(g.Capacity * int(unsafe.Sizeof(runRecord{})))
		k.findRange = g.CompileChunks("range", kernel.Line, nil, gpu.Resources{"extents": k.boxes, "runs": k.runs})
		k.paletteRange = g.Compile("palette_range", kernel.Block, nil, g.Resources, gpu.Resources{"extents": k.palette})
	}
	if err := g.Err(); err != nil {
		return nil, err
	}
	together := g.framesTogether()
	err := g.submitEach(ctx, kernel.CeilDiv(m.Frames(), together), func(i int) func(*gpu.Commands) {
		progress(i * together)
		frames := g.frameRecords(m, tile.Span{First: i * together, Frames: min(together, m.Frames()-i*together)})
		runs := runsOf(frames, min(rangeRun, g.LongestRun))
		return func(c *gpu.Commands) {
			if i == 0 {
				c.Clear(k.boxes)
				c.Clear(k.palette)
			}
			kernel.Write(c, k.runs, runs...)
			g.pose(c, frames)
			g.dispatchChunks(c, k.findRange, len(runs))
			kernel.DispatchGrid(c, k.paletteRange, kernel.Block, entries, len(frames))
		}
	})
	if err != nil {
		return nil, err
	}
	boxes, err := gpu.Read[uint32](ctx, g.Device, k.boxes, boxesWords)
	if err != nil {
		return nil, err
	}
	palette, err := gpu.Read[uint32](ctx, g.Device, k.palette, paletteWords)
	if err != nil {
		return nil, err
	}
	found := &Extent{Ranges: Ranges{Values: pack.DecodeBox(boxes, g.ValueOrigin), Translations: pack.DecodeBox(palette, g.Origin)}}
	for box := range slices.Chunk(boxes[pack.BoxWords:], pack.BoxWords) {
		found.Clips = append(found.Clips, pack.DecodeBox(box, g.Origin))
	}
	g.SawExtremes = palette[pack.BoxWords] != 0
	for seen := range slices.Chunk(palette[pack.BoxWords+1:], 2) {
		found.Upright, found.Mirrored = append(found.Upright, seen[0] != 0), append(found.Mirrored, seen[1] != 0)
	}
	return found, nil
}

// runsOf cuts frames into runs that stay within one clip.
func runsOf(frames []frameRecord, longest int) []runRecord {
	var runs []runRecord
	for i, frame := range frames {
		if last := len(runs) - 1; last < 0 || runs[last].Clip != frame.Group || int(runs[last].End-runs[last].First) == longest {
			runs = append(runs, runRecord{First: uint32(i), Clip: frame.Group})
		}
		runs[len(runs)-1].End = uint32(i + 1)
	}
	return runs
}

// Range is the Go twin of range.wgsl.
func (c *CPU) Range(ctx context.Context, m *vat.Manifest, progress func(int)) (*Extent, error) {
	entries := len(c.Palette.Entries)
	found := &Extent{Ranges: Ranges{pack.EmptyBox(), pack.EmptyBox()}, Upright: make([]bool, entries), Mirrored: make([]bool, entries)}
	for range m.Clips {
		found.Clips = append(found.Clips, pack.EmptyBox())
	}
	var mu sync.Mutex
	done := 0
	return found, parallel.For(ctx, m.Frames(), func(frame int) error {
		pose, baked := c.At(m, frame)
		bounds, values := pack.EmptyBox(), pack.EmptyBox()
		for p, part := range c.Scene.Parts {
			for v := range part.Vertices {
				position := pose.Position(p, v)
				pack.Widen(&bounds, position.Array())
				pack.Widen(&values, c.Value(position, part.Offset+v))
			}
		}
		mu.Lock()
		defer mu.Unlock()
		found.Clips[baked], found.Values = pack.Union(found.Clips[baked], bounds), pack.Union(found.Values, values)
		c.paletteRange(pose, found)
		done++
		progress(done)
		return nil
	})
}
