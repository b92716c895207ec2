package trial

import (
	"cmp"
	"context"
	"runtime"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// stepsBefore come before the checked step, so that the flow has reached the wall
// and the outlet. It is even, which leaves the tick in the first of its buffers.
const stepsBefore = 120

// step is the particles kernel. Timed runs go on moving the particles, and a
// check first puts them back.
type step struct {
	*particles.GPU
	options         *vat.ParticleOptions
	state, snapshot *gpu.Buffer
	before, after   []verify.Particle // each with a guard
	onCPU           *particles.CPU
}

// NewParticles tries the particles kernel.
func NewParticles(ctx context.Context, k *kernel.Set, count int) (*Load, error) {
	s := &step{options: vat.DefaultParticles()}
	s.options.Count = min(count, k.Device.Adapter.Limits.StorageBindingBytes/particles.Bytes-1)
	if err := s.start(ctx, k); err != nil {
		return nil, err
	}
	return &Load{Default: s.Shape, Elements: s.options.Count, Frames: 1, Bytes: s.options.Count * particles.Bytes, Subject: s}, nil
}

func (s *step) start(ctx context.Context, k *kernel.Set) (err error) {
	if err := s.options.Validate(); err != nil {
		return err
	}
	if s.GPU, err = particles.NewGPU(k, s.options, wgsl.Shape{}); err != nil {
		return err
	}
	if err := s.Advance(ctx, stepsBefore); err != nil {
		return err
	}
	buffers, _ := s.State()
	s.before, err = gpu.Read[verify.Particle](ctx, s.Device, buffers[0], s.options.Count+1)
	s.state, s.snapshot = buffers[0], kernel.Upload(s.Arena, s.before...)
	return cmp.Or(err, s.Err())
}

func (s *step) CompileShape(shape wgsl.Shape) (func(*gpu.Commands), error) { return s.StepIn(shape) }

func (s *step) Output(ctx context.Context, run func(*gpu.Commands)) (_ [][]byte, err error) {
	s.after, err = readAfter[verify.Particle](ctx, s.Device, s.state, len(s.before), func(c *gpu.Commands) {
		c.Copy(s.state, s.snapshot, len(s.before)*particles.Bytes)
		run(c)
	})
	return [][]byte{gpu.Bytes(s.after)}, err
}

func (s *step) Check(ctx context.Context) error {
	count, checker := s.options.Count, verify.NewParticleChecker(s.options, verify.Full)
	checker.CheckGuard(0, count, s.after[count])
	if err := checker.CheckStep(ctx, 0, stepsBefore, s.before[:count], s.after[:count]); err != nil {
		return err
	}
	return checker.Report().Err()
}

func (s *step) Reference(ctx context.Context) (int, error) {
	few := *s.options
	if few.Count = runtime.GOMAXPROCS(0) * referenceItemsOnACore; s.onCPU == nil {
		s.onCPU = particles.NewCPU(&few)
	}
	return few.Count, s.onCPU.Advance(ctx, 1)
}
