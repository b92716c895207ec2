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
	return m.Parts, nil, b.Source.WriteCorners(w, scene.Corners{
		Frame: largest, Lookup: lookup, Normals: m.Textures.Normal != nil, Colors: m.Topology.Colors, Compact: m.Options.Compact(),
	})
}
