package points

import (
	"context"
	"io"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// Bake is the run.Mode of one bake of points.
type Bake struct {
	Order    *Order
	Motion   *Motion      // which has been measured already, since it decides the draft
	Source   *scene.Scene // as it was loaded, for the check
	Kernels  *kernel.Set  // nil on the CPU
	Coverage verify.Coverage
}

// Aged returns a draft with the age of the oldest point.
func (found *Motion) Aged(m *vat.Manifest) *vat.Manifest {
	aged := *m
	aged.MaxAge = float64(found.oldest)
	return &aged
}

// Measure implements run.Mode.
func (b *Bake) Measure(context.Context, *vat.Manifest) (run.Extent, error) {
	return b.Motion.Extent, nil
}

// Checker implements run.Mode. The check follows points from frame to frame, so it waits for the files.
func (b *Bake) Checker(context.Context, *vat.Manifest) (run.Checker, error) { return nil, nil }

// WriteMesh implements run.Mode.
func (b *Bake) WriteMesh(w io.Writer, m *vat.Manifest) ([]vat.Part, []string, error) {
	return nil, nil, particles.WriteCards(w, m)
}

// CheckFiles implements run.FileChecker. A budget is always checked.
func (b *Bake) CheckFiles(ctx context.Context, staged *vat.Bake, request *vat.Options, progress func(frames int)) (*verify.Report, error) {
	if b.Coverage == verify.Off && !b.Order.HasBudget() {
		return nil, nil
	}
	return verify.CheckPoints(ctx, staged, b.Source, request, progress)
}
