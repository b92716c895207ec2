package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

const (
	// mostFinalists go into the final beside the default.
	mostFinalists = 3
	// finalShare of a kernel's time is kept for the final.
	finalShare = 0.25
)

// trial is the part of bake.Trial that a sweep drives.
type trial interface {
	Compile(shape wgsl.Shape) (run func(*gpu.Commands), err error)
	Verify(ctx context.Context, run func(*gpu.Commands)) error
	Reference(ctx context.Context) (items int, err error)
}

// sweeper fills in a Sweep that has its name, load and default.
type sweeper struct {
	*workbench
	*Sweep
	trial   trial
	fill    Fill
	runners map[wgsl.Shape]*runner // of the shapes that compiled
}

func (s *sweeper) run(ctx context.Context) error {
	if err := s.timeReference(ctx); err != nil {
		return err
	}
	verified, err := s.admit(ctx)
	if err != nil || len(verified) == 0 {
		return err
	}
	finalTime := time.Duration(finalShare * float64(s.Time))
	outcome, err := s.measure(ctx, fmt.Sprintf("%s: timing", s.Name), verified, s.Time-finalTime)
	if err != nil {
		return err
	}
	s.Rounds, s.Stop = len(outcome.Times[outcome.Leader]), outcome.Stop
	rank(s.Candidates)
	return s.confirm(ctx, finalTime)
}

// timeReference takes the best of a few calls, which is the fairest to the CPU.
func (s *sweeper) timeReference(ctx context.Context) error {
	const calls = 5
	for range calls {
		started := time.Now()
		items, err := s.trial.Reference(ctx)
		if err != nil {
			return err
		}
		// Windows' clock can stand still for half a millisecond.
		s.CPUItemsPerSecond = max(s.CPUItemsPerSecond, float64(items)/max(time.Since(started), time.Microsecond).Seconds())
	}
	s.CPUCores = runtime.GOMAXPROCS(0)
	return nil
}

// admit lists the candidates, and returns those that may be timed. All are
// compiled before any is checked, so that they are checked as they are timed.
func (s *sweeper) admit(ctx context.Context) (verified []*Candidate, err error) {
	shapes := sweptShapes(s.Shapes, s.Default, s.device.Adapter.Software())
	s.runners = map[wgsl.Shape]*runner{}
	for i, shape := range shapes {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		s.Progress(fmt.Sprintf("%s: compiling", s.Name), float64(i)/float64(len(shapes)))
		c := &Candidate{Workgroup: shape, Threads: shape.Threads()}
		s.Candidates = append(s.Candidates, c)
		if run, err := s.trial.Compile(shape); err != nil {
			c.Status, c.Reason = NotAllowed, err.Error()
		} else {
			s.runners[shape] = &runner{run: run}
		}
	}
	for i, c := range s.Candidates {
		if r := s.runners[c.Workgroup]; r != nil {
			s.Progress(fmt.Sprintf("%s: checking", s.Name), float64(i)/float64(len(shapes)))
			c.judge(s.trial.Verify(ctx, r.run))
		}
		// The wait fails on a lost device, which is not the fault of a shape.
		if err := cmp.Or(ctx.Err(), s.device.Wait(ctx)); err != nil {
			return nil, err
		}
		if c.Verified {
			verified = append(verified, c)
		}
	}
	return verified, nil
}

// judge records the outcome of a check.
func (c *Candidate) judge(err error) {
	switch {
	case err == nil:
		c.Verified = true
	case errors.Is(err, bake.ErrOtherBytes):
		c.Status, c.Reason = OtherBytes, err.Error()
	case fault.KindOf(err) == fault.Check:
		c.Status, c.Reason = Wrong, err.Error()
	default: // such as a dispatch of too many workgroups
		c.Status, c.Reason = NotAllowed, err.Error()
	}
}

// measure races candidates, and gives each its status and timing.
func (s *sweeper) measure(ctx context.Context, step string, candidates []*Candidate, limit time.Duration) (*stats.Outcome, error) {
	runners := make([]*runner, len(candidates))
	for i, c := range candidates {
		runners[i] = s.runners[c.Workgroup]
	}
	preset := s.indexOfDefault(candidates)
	outcome, err := s.race(ctx, step, runners, preset, limit)
	if err != nil {
		return nil, err
	}
	for i, c := range candidates {
		if c.Status, c.Timing = Slower, s.timing(outcome.Times[i], runners[i].batch); outcome.Tied(i) {
			c.Status = Tie
		}
		if preset >= 0 {
			c.OverDefault = new(stats.Paired(outcome.Times[i], outcome.Times[preset]))
		}
	}
	candidates[outcome.Leader].Status = Fastest
	return outcome, nil
}

func (s *sweeper) indexOfDefault(candidates []*Candidate) int {
	return slices.IndexFunc(candidates, func(c *Candidate) bool { return c.Workgroup == s.Default })
}

func (s *sweeper) timing(samples []float64, batch int) *Timing {
	t := &Timing{Seconds: stats.Median(samples), Batch: batch, Samples: samples}
	t.ItemsPerSecond, t.BytesPerSecond = s.Load.Items()/t.Seconds.Median, float64(s.Load.Bytes)/t.Seconds.Median
	t.FillShare, t.OverCPU = t.BytesPerSecond/s.fill.BytesPerSecond, t.ItemsPerSecond/s.CPUItemsPerSecond
	return t
}

// confirm picks the winner on fresh samples, since the best of many noisy
// medians flatters itself.
func (s *sweeper) confirm(ctx context.Context, limit time.Duration) error {
	for i, c := range s.Ranked() {
		if i < mostFinalists || c.Workgroup == s.Default {
			s.Final = append(s.Final, &Candidate{Workgroup: c.Workgroup, Threads: c.Threads, Verified: true})
		}
	}
	outcome, err := s.measure(ctx, fmt.Sprintf("%s: confirming", s.Name), s.Final, limit)
	if err != nil {
		return err
	}
	const favourite = 0
	winner := outcome.Winner(favourite, s.indexOfDefault(s.Final))
	s.Winner, s.Confirmed = s.Final[winner].Workgroup, winner == favourite
	rank(s.Final)
	return nil
}
