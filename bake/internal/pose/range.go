package pose

import (
	"context"
	"iter"
	"math/bits"
	"slices"
	"sync"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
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
	boxes, palette, runs, marks *gpu.Buffer
	cull, findRange             []*gpu.Binding
	paletteRange                *gpu.Binding
}

const (
	// rangeRun is the most frames that one invocation of the range kernel covers: the
	// bits of a word of marks.
	rangeRun = 32
	// seedGap is the frames between those that are measured first. They bring each
	// box near its final size, so that most clusters of the others can be culled.
	seedGap = 16
)

// sweep yields the overall frames of a manifest in groups of at most so many. The seeds
// of all clips come first, and share no group with the others.
func sweep(m *vat.Manifest, most int) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		for _, seeds := range []bool{true, false} {
			var frames []int
			for _, clip := range m.Clips {
				for i := range clip.Frames {
					if (i%seedGap == min(seedGap, clip.Frames)/2) != seeds {
						continue
					}
					if frames = append(frames, clip.FirstFrame+i); len(frames) == most {
						if !yield(frames) {
							return
						}
						frames = frames[:0]
					}
				}
			}
			if len(frames) > 0 && !yield(frames) {
				return
			}
		}
	}
}

func (g *GPU) compileRange(boxesWords, paletteWords int) {
	k, mostClusters := &g.ranges, 0
	for _, chunk := range g.Chunks {
		mostClusters = max(mostClusters, kernel.CeilDiv(chunk.Count, kernel.LineThreads))
	}
	k.boxes, k.palette = g.Arena.Buffer(4*boxesWords), g.Arena.Buffer(4*paletteWords)
	k.runs = g.Arena.Buffer(g.Capacity * int(unsafe.Sizeof(runRecord{})))
	k.marks = g.Arena.Buffer(4 * mostClusters * kernel.CeilDiv(g.framesTogether(), rangeRun))
	resources := gpu.Resources{"extents": k.boxes, "runs": k.runs, "marks": k.marks}
	k.cull = g.CompileChunks("cull", kernel.Block, wgsl.Values{"ClusterSize": kernel.LineThreads}, resources)
	k.findRange = g.CompileChunks("range", kernel.Line, nil, resources)
	k.paletteRange = g.Compile("palette_range", kernel.Block, nil, g.Resources, gpu.Resources{"extents": k.palette})
}

// widenBy records the widening of the boxes by some frames.
func (g *GPU) widenBy(c *gpu.Commands, m *vat.Manifest, group []int) {
	k, frames := &g.ranges, make([]frameRecord, len(group))
	for i, frame := range group {
		frames[i] = g.frameRecord(m, frame)
	}
	runs := runsOf(frames, g.LongestRun)
	kernel.Write(c, k.runs, runs...)
	g.pose(c, frames)
	for i, chunk := range g.Chunks {
		clusters := kernel.CeilDiv(chunk.Count, kernel.LineThreads)
		c.Clear(k.marks)
		kernel.DispatchGrid(c, k.cull[i], kernel.Block, clusters, len(frames))
		c.Dispatch(k.findRange[i], clusters, len(runs), 1)
	}
	kernel.DispatchGrid(c, k.paletteRange, kernel.Block, len(g.Palette.Entries), len(frames))
}

// Range implements Poser.
func (g *GPU) Range(ctx context.Context, m *vat.Manifest, progress func(int)) (*Extent, error) {
	k := &g.ranges
	boxesWords, paletteWords := pack.BoxWords*(1+len(m.Clips)), pack.BoxWords+1+2*len(g.Palette.Entries)
	if k.findRange == nil {
		g.compileRange(boxesWords, paletteWords)
	}
	if err := g.Err(); err != nil {
		return nil, err
	}
	done := 0
	for group := range sweep(m, g.framesTogether()) {
		progress(done)
		if err := g.submitAndWait(ctx, func(c *gpu.Commands) {
			if done == 0 {
				c.Clear(k.boxes)
				c.Clear(k.palette)
			}
			g.widenBy(c, m, group)
		}); err != nil {
			return nil, err
		}
		done += len(group)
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

// runsOf cuts frames into runs that stay within one clip and one word of marks.
func runsOf(frames []frameRecord, longest int) []runRecord {
	var runs []runRecord
	for i, frame := range frames {
		if last := len(runs) - 1; i%rangeRun == 0 || runs[last].Clip != frame.Group || bits.OnesCount32(runs[last].Frames) == longest {
			runs = append(runs, runRecord{Word: uint32(i / rangeRun), Clip: frame.Group})
		}
		runs[len(runs)-1].Frames |= 1 << (i % rangeRun)
	}
	return runs
}

// Range is the Go twin of range.wgsl.
func (c *CPU) Range(ctx context.Context, m *vat.Manifest, progress func(int)) (*Extent, error) {
	const framesTogether = 1024
	seen, clips, values, done := newPaletteSurvey(len(c.entries)), slices.Repeat([]lanes.Box{emptyBox}, len(m.Clips)), emptyBox, 0
	var mu sync.Mutex
	for group := range sweep(m, framesTogether) {
		if err := forEach(ctx, len(group), func(w *Worker, i int) {
			moment, clip := c.Moment(m, group[i])
			at := c.At(moment)
			defer c.Recycle(at)
			mu.Lock()
			ownBounds, ownValues := clips[clip], values
			mu.Unlock()
			for n, batch := range c.Batches {
				if !c.clusters.cull(n, &at.Pose, &ownBounds, &ownValues) {
					w.Widen(&ownBounds, &ownValues, batch, &at.Pose)
				}
			}
			mu.Lock()
			defer mu.Unlock()
			widen(&clips[clip], &ownBounds.Low, &ownBounds.High)
			widen(&values, &ownValues.Low, &ownValues.High)
			seen.paletteRange(at.Palette)
			done++
			progress(done)
		}); err != nil {
			return nil, err
		}
	}
	found := &Extent{Ranges: Ranges{moved(values, c.ValueOrigin), moved(seen.translations, c.Origin)}, Upright: seen.upright, Mirrored: seen.mirrored}
	for _, box := range clips {
		found.Clips = append(found.Clips, moved(box, c.Origin))
	}
	return found, nil
}

func moved(box lanes.Box, by [3]float64) (bounds vat.Bounds) {
	for axis, shift := range by {
		bounds.Min[axis], bounds.Max[axis] = float64(box.Low[axis])+shift, float64(box.High[axis])+shift
	}
	return bounds
}
