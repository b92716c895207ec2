package bench

import (
	"context"
	"math"
	"time"

	"github.com/vatbake/vatbake/cli/internal/bench/stats"
	"github.com/vatbake/vatbake/gpu"
)

const (
	// A sample lasts long enough to drown the clock's own cost: microseconds for
	// timestamps, and a tenth of a millisecond for a submission.
	shortestStampedSample, shortestWallSample = 2e-3, 15e-3
	// largestBatch bounds the time that recording a sample takes.
	largestBatch = 256
	// One of these parts of a race, up to longestWarmUp, is not measured.
	warmUpParts, longestWarmUp = 6, time.Second
)

// runner is a compiled shape.
type runner struct {
	run   func(*gpu.Commands)
	batch int
}

// sample returns the mean seconds of a run in one batch.
func (s *workbench) sample(ctx context.Context, r *runner) (float64, error) {
	seconds, err := s.timer.Time(ctx, func(c *gpu.Commands) {
		for range r.batch {
			r.run(c)
		}
	})
	return seconds / float64(r.batch), err
}

// warmUp runs every shape, and goes on for a time: a GPU that sat idle through
// the checks takes a while to reach its speed. The samples only size the batches.
func (s *workbench) warmUp(ctx context.Context, runners []*runner, duration time.Duration) error {
	for i, started := 0, time.Now(); i < len(runners) || time.Since(started) < duration; i++ {
		if err := s.sizeBatch(ctx, runners[i%len(runners)]); err != nil {
			return err
		}
	}
	return nil
}

func (s *workbench) sizeBatch(ctx context.Context, r *runner) error {
	shortest := shortestStampedSample
	if s.timer.Period() == 0 {
		shortest = shortestWallSample
	}
	for r.batch = 1; ; {
		seconds, err := s.sample(ctx, r)
		if err != nil {
			return err
		}
		needed := int(min(math.Ceil(shortest/seconds), largestBatch))
		if needed <= r.batch {
			return nil
		}
		r.batch = needed
	}
}

// race samples runners until their intervals are tight or the time is up.
func (s *workbench) race(ctx context.Context, step string, runners []*runner, yardstick int, limit time.Duration) (*stats.Outcome, error) {
	started, taken := time.Now(), 0
	s.Progress(step, 0)
	if err := s.warmUp(ctx, runners, min(limit/warmUpParts, longestWarmUp)); err != nil {
		return nil, err
	}
	return stats.Race{
		Entrants: len(runners), Yardstick: yardstick, Random: s.random,
		TimeIsUp: func() bool { return time.Since(started) >= limit },
		Sample: func(i int) (float64, error) {
			s.Progress(step, min(1, float64(time.Since(started))/float64(limit), float64(taken)/float64(stats.FewestSamples*len(runners))))
			taken++
			return s.sample(ctx, runners[i])
		},
	}.Run()
}
