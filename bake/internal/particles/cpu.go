package particles

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
)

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
