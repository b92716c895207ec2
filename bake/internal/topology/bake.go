package topology

import (
	"context"
	"io"

	"github.com/vatbake/vatbake/bake/internal/cache"
	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/verify"
)

// Bake is the run.Mode of a topology bake. Its tiles must start in order.
type Bake struct {
	*Survey
	Source   *scene.Scene // as it was loaded, for the check
	Kernels  *kernel.Set  // nil on the CPU
	Coverage verify.Coverage
}

// Measure implements run.Mode.
func (b *Bake) Measure(context.Context, *vat.Manifest) (run.Extent, error) {
	return run.Extent{Values: b.box, Clips: b.clips}, nil
}

// Tiles implements run.Mode. A row holds the next vertices, whichever frames they are of.
func (b *Bake) Tiles(m *vat.Manifest, _ run.WriteFile) (tile.Source, error) {
	frames := &reader{Survey: b.Survey}
	var left scene.FrameMesh
	var positions, normals []float32
	return cache.PackGiven(b.Kernels, m, func(ctx context.Context, span tile.Span) (_, _ []float32, _ error) {
		wanted := 3 * span.Frames * m.Elements
		for positions, normals = positions[:0], normals[:0]; len(positions) < wanted; {
			if len(left.Positions) == 0 {
				next, err := frames.next(ctx)
				if err != nil {
					return nil, nil, err
				} else if next == nil { // the end of the last row
					next = &scene.FrameMesh{Positions: make([]float32, wanted-len(positions)), Normals: make([]float32, wanted-len(positions))}
				}
				left = *next
			}
			n := min(len(left.Positions), wanted-len(positions))
			positions, normals = append(positions, left.Positions[:n]...), append(normals, left.Normals[:n]...)
			left.Positions, left.Normals = left.Positions[n:], left.Normals[n:]
		}
		return positions, normals, nil
	})
}

// Index implements run.Indexed: two texels for each overall frame, then one for each triangle.
func (b *Bake) Index(ctx context.Context) func() (texfile.Texel, error) {
	frames, heads := &reader{Survey: b.Survey}, 0
	var left []uint32
	halves := func(a, b int) texfile.Texel {
		return texfile.Texel{uint32(a) & 0xffff, uint32(a) >> 16, uint32(b) & 0xffff, uint32(b) >> 16}
	}
	return func() (texel texfile.Texel, _ error) {
		if heads < 2*len(b.shown) {
			f := &b.stored[b.shown[heads/2]]
			if heads++; heads%2 == 1 {
				return halves(f.FirstVertex, f.FirstTriangle), nil
			}
			return halves(f.Vertices, f.Triangles), nil
		}
		for len(left) == 0 {
			next, err := frames.next(ctx)
			if next == nil {
				return texel, err
			}
			left = next.Indices
		}
		for k, index := range left[:3] {
			texel[k], texel[3] = index&0xffff, texel[3]|index>>16<<(5*k)
		}
		left = left[3:]
		return texel, nil
	}
}

// Checker implements run.Mode. CheckFiles does its work.
func (b *Bake) Checker(context.Context, *vat.Manifest) (run.Checker, error) { return nil, nil }

// CheckFiles implements run.FileChecker. A budget is always checked.
func (b *Bake) CheckFiles(ctx context.Context, staged *vat.Bake, request *vat.Options, progress func(frames int)) (*verify.Report, error) {
	if b.Coverage == verify.Off && !draft.HasBudget(*request) {
		return nil, nil
	}
	return verify.Topology(ctx, staged, b.Source, request, progress)
}

// WriteMesh implements run.Mode. The mesh has the shape of the largest frame.
func (b *Bake) WriteMesh(w io.Writer, m *vat.Manifest) ([]vat.Part, []string, error) {
	largest, err := b.readAgain(b.largest)
	if err != nil {
		return nil, nil, err
	}
	lookup := make([]float32, 0, 2*len(largest.Indices))
	for corner := range largest.Indices {
		lookup = append(lookup, float32(corner%vat.HalfExactLimit), float32(corner/vat.HalfExactLimit))
	}
	return m.Parts, nil, b.Source.WriteCorners(w, largest, lookup, m.Textures.Normal != nil, m.Options.Compact())
}
