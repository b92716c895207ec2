// Package particles is the mode that simulates particles and stores every one of every frame.
package particles

import (
	"context"
	"fmt"
	"io"
	"sync"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify"
)

// Bake is the run.Mode of one simulation. The second pass repeats the steps of
// the first exactly, so no frame is kept.
type Bake struct {
	Name      string
	Options   *vat.ParticleOptions
	Simulator simulator
	Coverage  verify.Coverage
	Clock     *run.Clock
	Progress  func(done, total int64) // in particle-steps; it may be nil

	manifest  *vat.Manifest
	stepsDone int                     // in both passes
	checker   *verify.ParticleChecker // nil in the first pass, and when the check is off
	// packed has the checker's picks by frame, until that frame's tile is back.
	packed sync.Map
}

// Measure implements run.Mode.
func (b *Bake) Measure(ctx context.Context, m *vat.Manifest) (run.Extent, error) {
	defer b.Clock.Stage("find the range")()
	box, err := b.Simulator.particleRange(ctx, m.Frames(), b.reach)
	if err != nil {
		return run.Extent{}, err
	}
	if !pack.IsFinite(box) {
		return run.Extent{}, fmt.Errorf("the simulation gave positions that are not finite, from %v to %v", box.Min, box.Max)
	}
	clip := m.Clips[0]
	clip.Bounds = box
	return run.Extent{Values: box, Clips: []vat.Clip{clip}}, b.Simulator.restart()
}

// Tiles implements run.Mode.
func (b *Bake) Tiles(m *vat.Manifest, write run.WriteFile) (tile.Source, error) {
	b.manifest = m
	return b.Simulator.particlePack(m, func(ctx context.Context, frame int) error { return b.reachAndKeep(ctx, frame, write) })
}

// Checker implements run.Mode.
func (b *Bake) Checker(ctx context.Context, _ *vat.Manifest) (run.Checker, error) {
	if b.Coverage == verify.Off {
		return nil, nil
	}
	if b.checker = verify.NewParticleChecker(b.Options, b.Coverage); b.checksSteps() {
		state, err := b.Simulator.read(ctx)
		if err != nil {
			return nil, err
		}
		b.checker.CheckStart(b.checker.Pick(0, state.particle))
	}
	return b, nil
}

// WriteMesh implements run.Mode.
func (b *Bake) WriteMesh(w io.Writer, m *vat.Manifest) ([]vat.Part, []string, error) {
	return nil, nil, writeCards(w, m)
}

// Check implements run.Checker.
func (b *Bake) Check(frame int, decoded *vat.Frame) {
	picked, _ := b.packed.LoadAndDelete(frame)
	b.checker.CheckTexels(b.manifest, frame, picked.([]verify.Particle), decoded)
}

// Report implements run.Checker.
func (b *Bake) Report() *verify.Report { return b.checker.Report() }

// checksSteps is false on the CPU, where the reference would be held against itself.
func (b *Bake) checksSteps() bool {
	_, onGPU := b.Simulator.(*GPU)
	return b.checker != nil && onGPU
}

// reach advances to a frame, and checks the steps that the checker wants.
func (b *Bake) reach(ctx context.Context, frame int) error {
	checked := func(step int) bool { return b.checksSteps() && b.checker.Wants(step) }
	for end := b.Options.StepsBefore(frame); b.Simulator.stepsTaken() < end; {
		first, steps := b.Simulator.stepsTaken(), 1
		var err error
		if checked(first) {
			err = takeCheckedStep(ctx, b.Simulator, b.checker, frame)
		} else {
			for first+steps < end && steps < stepsPerSubmission && !checked(first+steps) {
				steps++
			}
			err = b.Simulator.Advance(ctx, steps)
		}
		if err != nil {
			return err
		}
		if b.stepsDone += steps; b.Progress != nil {
			count := int64(b.Options.Count)
			b.Progress(count*int64(b.stepsDone), 2*count*int64(b.Options.StepsBefore(b.Options.Frames-1)))
		}
	}
	return ctx.Err()
}

// reachAndKeep is reach for a frame about to be packed: it takes what the check
// and the point cloud need of the state.
func (b *Bake) reachAndKeep(ctx context.Context, frame int, write run.WriteFile) error {
	wantsPLY := b.Options.PLY != nil && *b.Options.PLY == frame
	if err := b.reach(ctx, frame); err != nil || b.checker == nil && !wantsPLY {
		return err
	}
	state, err := b.Simulator.read(ctx)
	if err != nil {
		return err
	}
	if b.checker != nil {
		b.packed.Store(frame, b.checker.Pick(frame, state.particle))
	}
	if !wantsPLY {
		return nil
	}
	return write(b.Name+".ply", func(w io.Writer) error { return writePLY(w, b.manifest, frame, state) })
}
