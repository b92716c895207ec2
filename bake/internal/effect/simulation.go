package effect

import (
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify"
)

// stepper holds the slots, and a guard after them.
type stepper interface {
	start(slots []verify.EffectSlot) error
	// advance takes the steps from first up to end.
	advance(ctx context.Context, first, end int) error
	// read returns a copy.
	read(ctx context.Context) ([]verify.EffectSlot, error)
}

// onCPU has the reference take the steps, and keeps float32 between them as a GPU does.
type onCPU struct {
	reference *verify.EffectReference
	slots     []verify.EffectSlot
}

func (s *onCPU) start(slots []verify.EffectSlot) error {
	s.slots = slices.Clone(slots)
	return nil
}

func (s *onCPU) advance(ctx context.Context, first, end int) error {
	return inRuns(ctx, len(s.slots)-1, func(from, to int) {
		for n := from; n < to; n++ {
			for step := first; step < end; step++ {
				s.slots[n] = s.reference.Step(n, step, s.slots[n])
			}
		}
	})
}

func (s *onCPU) read(context.Context) ([]verify.EffectSlot, error) { return slices.Clone(s.slots), nil }

func inRuns(ctx context.Context, count int, work func(first, end int)) error {
	const run = 256
	return parallel.For(ctx, kernel.CeilDiv(count, run), func(i int) error {
		work(i*run, min((i+1)*run, count))
		return nil
	})
}

// pass is one run through the steps.
type pass struct {
	stepper
	next          int                 // the step to take
	before, after []verify.EffectSlot // the latest one
	// checker, when set, is given every checkEvery-th step.
	checker    *verify.EffectReference
	checkEvery int
}

func newPass(s stepper, t *timetable) (*pass, error) {
	p := &pass{stepper: s, after: make([]verify.EffectSlot, t.slots+1)}
	for n := range t.slots {
		p.after[n] = t.unborn(n)
	}
	return p, s.start(p.after)
}

// reach takes the steps up to and including one. It reads back only that, and those that are checked.
func (p *pass) reach(ctx context.Context, frame, last int) (err error) {
	for p.next <= last && err == nil {
		step := last
		if p.checker != nil {
			step = min(last, kernel.CeilDiv(p.next, p.checkEvery)*p.checkEvery)
		}
		if p.before = p.after; step > p.next {
			if p.before, err = p.take(ctx, step); err != nil {
				return err
			}
		}
		if p.after, err = p.take(ctx, step+1); err == nil && p.checker != nil && step%p.checkEvery == 0 {
			err = p.checker.CheckStep(ctx, frame, step, p.before, p.after)
		}
	}
	return err
}

func (p *pass) take(ctx context.Context, end int) ([]verify.EffectSlot, error) {
	if err := p.advance(ctx, p.next, end); err != nil {
		return nil, err
	}
	p.next = end
	return p.read(ctx)
}
