package particles

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
)

// simulator steps and packs particles, on a GPU or on the CPU.
type simulator interface {
	restart() error
	Advance(ctx context.Context, steps int) error
	stepsTaken() int
	// read returns the particles, which are valid until the next step.
	read(ctx context.Context) (particleState, error)
	// particleRange returns the box round the particles in every frame.
	particleRange(ctx context.Context, frames int, reach reachFrame) (vat.Bounds, error)
	// particlePack packs a manifest whose range is set. Its tiles must start in order.
	particlePack(m *vat.Manifest, reach reachFrame) (tile.Source, error)
	Release()
}

// reachFrame advances a simulator to a frame. Frames come in order.
type reachFrame func(ctx context.Context, frame int) error

// particleState is particles on the host, in chunks that each end with a guard.
type particleState struct {
	chunks    [][]verify.Particle
	chunkSize int // of all but the last, without the guard
}

func (s particleState) particle(n int) verify.Particle {
	if n < s.chunkSize {
		return s.chunks[0][n]
	}
	return s.chunks[n/s.chunkSize][n%s.chunkSize]
}

// takeCheckedStep takes one of the steps that lead to a frame.
func takeCheckedStep(ctx context.Context, s simulator, checker *verify.ParticleChecker, frame int) error {
	state, err := s.read(ctx)
	if err != nil {
		return err
	}
	step, before := s.stepsTaken(), checker.Pick(frame, state.particle)
	if err := s.Advance(ctx, 1); err != nil {
		return err
	}
	if state, err = s.read(ctx); err != nil {
		return err
	}
	for i, chunk := range state.chunks {
		last := len(chunk) - 1
		checker.CheckGuard(frame, i*state.chunkSize+last, chunk[last])
	}
	return checker.CheckStep(ctx, frame, step, before, checker.Pick(frame, state.particle))
}

// agePerStep returns the share of the manifest's maxAge that one step adds.
func agePerStep(m *vat.Manifest) float64 {
	return 1 / (float64(m.Options.FPS) * float64(m.Options.Substeps) * m.MaxAge)
}

// cpuParticleRun is the particles of one task: a few hundred microseconds a step.
const cpuParticleRun = 2048

// CPU has the reference take the steps, and keeps float32 state
// between them as a GPU does.
type CPU struct {
	flow  *verify.Flow
	count int
	state []verify.Particle // and a guard
	steps int
}

// NewCPU puts particles where they start.
func NewCPU(o *vat.ParticleOptions) *CPU {
	s := &CPU{flow: verify.NewFlow(o), count: o.Count, state: make([]verify.Particle, o.Count+1)}
	_ = s.restart() // cannot fail
	return s
}

func (s *CPU) each(ctx context.Context, visit func(n int)) error {
	return parallel.For(ctx, kernel.CeilDiv(s.count, cpuParticleRun), func(run int) error {
		for n := run * cpuParticleRun; n < min((run+1)*cpuParticleRun, s.count); n++ {
			visit(n)
		}
		return nil
	})
}

func (s *CPU) restart() error {
	s.steps = 0
	return s.each(context.Background(), func(n int) { s.state[n] = s.flow.Start(n) })
}

// Advance takes steps.
func (s *CPU) Advance(ctx context.Context, steps int) error {
	for range steps {
		if err := s.each(ctx, func(n int) { s.state[n] = s.flow.Step(n, s.steps, s.state[n]) }); err != nil {
			return err
		}
		s.steps++
	}
	return nil
}

func (s *CPU) stepsTaken() int { return s.steps }

func (s *CPU) read(context.Context) (particleState, error) {
	return particleState{chunks: [][]verify.Particle{s.state}, chunkSize: s.count}, nil
}

func (s *CPU) position(n int) [3]float64 {
	p := &s.state[n].Position
	return [3]float64{float64(p[0]), float64(p[1]), float64(p[2])}
}

// Release has nothing to free.
func (s *CPU) Release() {}
