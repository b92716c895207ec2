package pose

import (
	"context"
	"math"
	"slices"
	"sync"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify"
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
	return results, parallel.For(ctx, len(blends), func(i int) error {
		found := c.blendErrorAt(blends[i], stored)
		mu.Lock()
		defer mu.Unlock()
		results[blends[i].Group] = results[blends[i].Group].Join(found)
		return nil
	})
}

func (c *CPU) blendErrorAt(b Blend, stored *pack.Rounding) (found Error) {
	earlier, later, truth := c.played(b.Clip, b.Earlier, stored), c.played(b.Clip, b.Later, stored), c.reference.At(b.Clip, b.Truth)
	var before, after *verify.Pose
	if b.Jump[0] != b.Jump[1] {
		before, after = c.reference.At(b.Clip, b.Jump[0]), c.reference.At(b.Clip, b.Jump[1])
	}
	for part := range c.Scene.Parts {
		for v := range c.Scene.Parts[part].Vertices {
			mixed, fromErr := earlier(part, v)
			to, toErr := later(part, v)
			for axis := range mixed {
				mixed[axis] += (to[axis] - mixed[axis]) * b.Share
			}
			between := distance(mixed, c.Value(truth.Position(part, v), c.Scene.Parts[part].Offset+v))
			if before != nil {
				between -= distance(before.Position(part, v).Array(), after.Position(part, v).Array())
			}
			found = found.Join(Error{max(fromErr, toErr), max(fromErr, toErr, between)})
		}
	}
	return found
}

// played gives each vertex's value as a player would get it, and its error.
func (c *CPU) played(clip int, time float64, stored *pack.Rounding) func(part, vertex int) ([3]float64, float32) {
	pose := c.reference.At(clip, time)
	var boneErrors [][3][4]float64
	for i := 0; stored.Precision == schema.HalfBones && i < len(c.Palette.Entries); i++ {
		boneErrors = append(boneErrors, halfBoneError(pose.Joint(c.Palette.Entries[i].Part, c.Palette.Entries[i].Joint), stored))
	}
	return func(part, vertex int) ([3]float64, float32) {
		want := c.Value(pose.Position(part, vertex), c.Scene.Parts[part].Offset+vertex)
		if boneErrors == nil {
			got := stored.Round(want)
			return got, distance(got, want)
		}
		got, bound := want, pose.Morphed(part, vertex)
		for k := range MeshInfluences {
			entry, weight := c.Influence(part, vertex, k)
			for axis, row := range &boneErrors[entry] {
				got[axis] += float64(weight) * (row[0]*bound.X + row[1]*bound.Y + row[2]*bound.Z + row[3])
			}
		}
		return got, distance(got, want)
	}
}

// halfBoneError returns what storing a matrix as half floats adds to it.
func halfBoneError(m [3][4]float64, stored *pack.Rounding) [3][4]float64 {
	translation := stored.Round([3]float64{m[0][3], m[1][3], m[2][3]})
	for k, row := range m {
		m[k] = [4]float64{pack.RoundToHalf(row[0]) - row[0], pack.RoundToHalf(row[1]) - row[1], pack.RoundToHalf(row[2]) - row[2], translation[k] - row[3]}
	}
	return m
}

func distance(a, b [3]float64) float32 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return float32(math.Sqrt(x*x + y*y + z*z))
}
