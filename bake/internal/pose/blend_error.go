package pose

import (
	"context"
	"slices"
	"sync"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/wgsl"
)

// framesOfABlend is the poses that one with a jump takes. Others take three.
const framesOfABlend = 5

// Blend compares a mix of the poses at two times with the pose at a third.
type Blend struct {
	Clip                  int // in the scene
	Earlier, Later, Truth float64
	Share                 float64 // of Later
	Group                 int
	// Jump has two times. Each vertex is excused the distance that it goes between them.
	Jump [2]float64
}

// Error is the worst distance from the true motion.
type Error struct{ OnFrames, Worst float32 }

// Join returns the worst of two.
func (e Error) Join(other Error) Error {
	return Error{max(e.OnFrames, other.OnFrames), max(e.Worst, other.Worst)}
}

// precisionNames are what blend_error.wgsl calls them.
var precisionNames = map[schema.Precision]string{
	schema.Exact: "exact", schema.Float: "float", schema.Unorm16: "unorm16", schema.Half: "half", schema.Unorm8: "unorm8", schema.HalfBones: "half bones",
}

// blendKernels are compiled when first needed.
type blendKernels struct {
	errors, packing *gpu.Buffer
	variants        map[blendVariant][]*gpu.Binding
}

type blendVariant struct {
	precision schema.Precision
	jumps     bool
}

func (g *GPU) blendKernel(kind blendVariant) []*gpu.Binding {
	k := &g.blends
	if k.variants == nil {
		k.variants = map[blendVariant][]*gpu.Binding{}
		k.errors = g.Arena.Buffer(len(g.Clips) * int(unsafe.Sizeof(Error{})))
		k.packing = kernel.Upload(g.Arena, pack.Record{})
	}
	if k.variants[kind] == nil {
		k.variants[kind] = g.CompileChunks("blend_error", kernel.Line, wgsl.Values{"Precision": precisionNames[kind.precision], "Jumps": kind.jumps},
			gpu.Resources{"extents": k.errors, "packing": k.packing})
	}
	return k.variants[kind]
}

// BlendError implements Poser.
func (g *GPU) BlendError(ctx context.Context, blends []Blend, groups int, stored *pack.Rounding) ([]Error, error) {
	record := stored.Record(g.ValueOrigin)
	if stored.Precision == schema.HalfBones {
		record = stored.Record(g.Origin)
	}
	jumps, poses := slices.ContainsFunc(blends, func(b Blend) bool { return b.Jump[0] != b.Jump[1] }), 3
	if jumps {
		poses = framesOfABlend
	}
	bindings := g.blendKernel(blendVariant{stored.Precision, jumps})
	if err := g.Err(); err != nil {
		return nil, err
	}
	together := g.framesTogether() / poses
	err := g.submitEach(ctx, kernel.CeilDiv(len(blends), together), func(i int) func(*gpu.Commands) {
		var frames []frameRecord
		for _, b := range blends[i*together : min((i+1)*together, len(blends))] {
			first := g.tracks.frameRecord(Moment{b.Clip, b.Earlier})
			first.Group, first.Share = uint32(b.Group), float32(b.Share)
			frames = append(frames, first)
			for _, time := range []float64{b.Later, b.Truth, b.Jump[0], b.Jump[1]}[:poses-1] {
				frames = append(frames, g.tracks.frameRecord(Moment{b.Clip, time}))
			}
		}
		return func(c *gpu.Commands) {
			if i == 0 {
				c.Clear(g.blends.errors)
				kernel.Write(c, g.blends.packing, record)
			}
			g.pose(c, frames)
			g.dispatchChunks(c, bindings, len(frames)/poses)
		}
	})
	if err != nil {
		return nil, err
	}
	return gpu.Read[Error](ctx, g.Device, g.blends.errors, groups)
}

// BlendError is the Go twin of blend_error.wgsl.
func (c *CPU) BlendError(ctx context.Context, blends []Blend, groups int, stored *pack.Rounding) ([]Error, error) {
	results := make([]Error, groups)
	var mu sync.Mutex
	return results, forEach(ctx, len(blends), func(w *Worker, i int) {
		found := c.blendErrorAt(w, &blends[i], stored)
		mu.Lock()
		defer mu.Unlock()
		results[blends[i].Group] = results[blends[i].Group].Join(found)
	})
}

func (c *CPU) blendErrorAt(w *Worker, b *Blend, stored *pack.Rounding) (found Error) {
	times, jump := []float64{b.Earlier, b.Later, b.Truth}, (*[2]lanes.Vectors)(nil)
	if b.Jump[0] != b.Jump[1] {
		times, jump = append(times, b.Jump[:]...), &w.jump
	}
	var poses [framesOfABlend]*Posed
	for i, time := range times {
		poses[i] = c.At(Moment{b.Clip, time})
	}
	var halfBones [2]lanes.Pose
	for i := 0; i < len(halfBones) && stored.Precision == schema.HalfBones; i++ {
		halfBones[i] = c.inHalves(poses[i], stored)
	}
	packing, positions := stored.Record(c.ValueOrigin), [...]*lanes.Vectors{&w.truth[0], &w.truth[1], &w.between, &w.jump[0], &w.jump[1]}
	for _, batch := range c.Batches {
		for i, at := range poses[:len(times)] {
			w.Positions(positions[i], batch, &at.Pose)
		}
		played := &w.truth
		for i := 0; i < len(played) && stored.Precision != schema.Exact; i++ {
			if played = &w.played; stored.Precision == schema.HalfBones {
				w.Positions(&played[i], batch, &halfBones[i])
			} else {
				w.Round(&played[i], &w.truth[i], batch, stored.Precision, &packing)
			}
			found.OnFrames = max(found.OnFrames, w.Farthest(&played[i], &played[i], 0, &w.truth[i], nil))
		}
		found.Worst = max(found.Worst, found.OnFrames, w.Farthest(&played[0], &played[1], float32(b.Share), &w.between, jump))
	}
	for _, at := range poses[:len(times)] {
		c.Recycle(at)
	}
	return found
}

// inHalves returns a pose as a player gets it back from half floats.
func (c *CPU) inHalves(at *Posed, stored *pack.Rounding) lanes.Pose {
	palette := make([]affine, len(at.Palette))
	for i := range palette {
		translation := stored.Round(c.Translation(at, i))
		for k, row := range &at.Palette[i] {
			for column, v := range row[:3] {
				palette[i][k][column] = float32(pack.RoundToHalf(float64(v)))
			}
			palette[i][k][3] = float32(translation[k] - c.Origin[k])
		}
	}
	return lanes.Pose{Palette: palette, Weights: at.Weights}
}
