package particles

import (
	"context"
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// checkStep takes one step, and compares it with the reference for every particle.
func (s *GPU) checkStep(ctx context.Context) (*verify.Report, error) {
	checker := verify.NewParticleChecker(&s.options, verify.Full)
	err := takeCheckedStep(ctx, s, checker, 0)
	return checker.Report(), err
}

func TestParticleCountsPastTheLimitOnWorkgroups(t *testing.T) {
	o := vat.DefaultParticles()
	o.Count = 2*65_535 + 3
	s, err := NewGPU(kernel.NewSet(gputest.Device(t), kernel.Hooks{}), o, wgsl.Shape{X: 2, Y: 1})
	must(t, err)
	defer s.Release()
	must(t, s.Advance(t.Context(), 3))
	report, err := s.checkStep(t.Context())
	must(t, err)
	if err := report.Err(); err != nil || report.Particles.Steps != int64(o.Count) {
		t.Errorf("checked %d steps: %v", report.Particles.Steps, err)
	}
	buffers, counts := s.State()
	state, err := gpu.Read[verify.Particle](t.Context(), s.Device, buffers[0], counts[0])
	must(t, err)
	if last := state[o.Count-1]; last.Age() != 4 && !last.Jumped() {
		t.Errorf("after four steps the last particle is %+v", last)
	}
}

func TestBothCurlKernelsTakeNearlyTheSameStep(t *testing.T) {
	o := vat.DefaultParticles()
	o.Count, o.Shape = 5000, vat.ShapeNone
	var states []particleState
	for _, o.Curl = range []string{vat.CurlAnalytic, vat.CurlDifference} {
		s, err := NewGPU(kernel.NewSet(gputest.Device(t), kernel.Hooks{}), o, wgsl.Shape{})
		must(t, err)
		defer s.Release()
		must(t, s.Advance(t.Context(), 1))
		state, err := s.read(t.Context())
		must(t, err)
		states = append(states, state)
	}
	var apart float64
	for n := range o.Count {
		for axis, v := range states[0].particle(n).Position {
			apart += math.Abs(float64(v-states[1].particle(n).Position[axis])) / float64(o.Count)
		}
	}
	if !(apart > 0 && apart < o.Step/200) {
		t.Errorf("the steps are %g apart on average", apart)
	}
}
