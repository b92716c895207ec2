package bake

import (
	"bytes"
	"context"
	"errors"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/trial"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// ErrOtherBytes reports a shape whose output is within the tolerances, yet not
// the same as that of the first shape verified.
var ErrOtherBytes = errors.New("within the tolerances, but it would change the baked bytes")

// Trial runs one kernel of a bake by itself, on a fixed load, so that workgroup
// shapes can be checked and timed. One goroutine at a time may use it.
type Trial struct {
	// Default is the shape that a bake uses. Its Frames is 0 if the kernel has no
	// loop over frames.
	Default wgsl.Shape
	// One run computes Elements joints, vertices or particles in each of Frames,
	// and writes Bytes of results.
	Elements, Frames, Bytes int

	kernels *kernel.Set
	arenas  []*gpu.Arena // one for each compiled shape
	subject trial.Subject
	proven  [][]byte // the first output that matched the reference
}

// Release frees the trial's GPU memory.
func (t *Trial) Release() {
	for _, arena := range t.arenas {
		arena.Release()
	}
	t.kernels.Release()
}

// Compile returns a function that records one run in a shape, or says why the
// adapter or the load does not allow that shape.
func (t *Trial) Compile(shape wgsl.Shape) (run func(*gpu.Commands), err error) {
	if err := kernel.CheckShape(shape, &t.kernels.Device.Adapter); err != nil {
		return nil, err
	}
	// A shape that fails to compile must not fail those after it.
	owner, own := t.kernels.Arena, t.kernels.Device.NewArena()
	t.arenas = append(t.arenas, own)
	t.kernels.Arena = own
	defer func() { t.kernels.Arena = owner }()
	return t.subject.CompileShape(shape)
}

// Verify wipes the output and runs once. The first output that passes is
// compared in full with the float64 reference; later ones must equal it. A
// wrong output is an error of the same kind as a bake's failed check.
func (t *Trial) Verify(ctx context.Context, run func(*gpu.Commands)) error {
	output, err := t.subject.Output(ctx, run)
	if err != nil || slices.EqualFunc(output, t.proven, bytes.Equal) {
		return err
	}
	if err := t.subject.Check(ctx); err != nil {
		return err
	}
	if t.proven != nil {
		return ErrOtherBytes
	}
	for _, part := range output {
		t.proven = append(t.proven, bytes.Clone(part))
	}
	return nil
}

// Reference computes some of a run's items with the float64 reference, on every
// core, and returns how many. It is there to be timed.
func (t *Trial) Reference(ctx context.Context) (items int, err error) {
	return t.subject.Reference(ctx)
}

func newTrial(k *kernel.Set, prepare func(*kernel.Set) (*trial.Load, error)) (*Trial, error) {
	load, err := prepare(k)
	if err != nil {
		k.Release()
		return nil, err
	}
	return &Trial{Default: load.Default, Elements: load.Elements, Frames: load.Frames, Bytes: load.Bytes, kernels: k, subject: load.Subject}, nil
}

// NewSkinTrial prepares the skin kernel, with the default encodings, on frames
// spread over the scene's longest clip. Zero frames asks for as many as a bake
// skins at once. The caller releases the trial.
func NewSkinTrial(ctx context.Context, device *gpu.Device, s *scene.Scene, frames int) (*Trial, error) {
	return newTrial(kernel.NewSet(device, kernel.Hooks{}), func(k *kernel.Set) (*trial.Load, error) { return trial.NewSkin(ctx, k, s, frames) })
}

// NewPoseTrial is NewSkinTrial for the pose kernel. Its matrices are checked by
// the vertices that they move.
func NewPoseTrial(ctx context.Context, device *gpu.Device, s *scene.Scene, frames int) (*Trial, error) {
	return newTrial(kernel.NewSet(device, kernel.Hooks{}), func(k *kernel.Set) (*trial.Load, error) { return trial.NewPose(ctx, k, s, frames) })
}

// NewParticleTrial prepares one step of the default simulation, with at most as
// many particles as one binding holds. The caller releases the trial.
func NewParticleTrial(ctx context.Context, device *gpu.Device, count int) (*Trial, error) {
	return newTrial(kernel.NewSet(device, kernel.Hooks{}), func(k *kernel.Set) (*trial.Load, error) { return trial.NewParticles(ctx, k, count) })
}
