package budget

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
)

// blendsTogether bounds the memory of one round, beyond the blends of one clip.
const blendsTogether = 1 << 16

// climb moves some clips up to the first steps whose errors are within limit. It gives up
// when the choice would pass maxBytes, or rounding alone is too coarse.
//
// The clips advance together, a few blends a round. Each step that fails raises the
// least size, so a choice that is too large shows it before much is measured in full.
func (s *Search) climb(ctx context.Context, c *Choice, clips []int, limit float64, maxBytes int64) (reached bool, _ error) {
	for len(clips) > 0 {
		var open []int
		for _, clip := range clips {
			known, possible := s.skipFailed(c, clip, limit)
			if !possible {
				return false, nil
			}
			if !known.finished {
				open = append(open, clip)
				continue
			}
			c.Errors[clip], s.finished[clip], s.rates[clip].listed = float64(known.Worst), true, nil
			s.progress(len(s.finished))
		}
		if s.leastBytes(c) > maxBytes {
			return false, nil
		}
		if err := s.measureMore(ctx, c, open); err != nil {
			return false, err
		}
		clips = open
	}
	return true, nil
}

// skipFailed moves a clip to the first step that is not known to be above limit.
func (s *Search) skipFailed(c *Choice, clip int, limit float64) (_ partial, possible bool) {
	for rates := s.rates[clip]; c.steps[clip] < len(rates.frames); c.steps[clip]++ {
		known := rates.measured[trial{c.steps[clip], c.precision}]
		if float64(known.Worst) <= limit {
			return known, true
		}
		if float64(known.OnFrames) > limit && c.steps[clip] >= rates.keyStep {
			break
		}
	}
	return partial{}, false
}

// measureMore measures the next blends of the first clips, or of all if those are few.
func (s *Search) measureMore(ctx context.Context, c *Choice, clips []int) error {
	var blends []pose.Blend
	var added []partial
	for group := 0; group < len(clips) && len(blends) < blendsTogether; group++ {
		next, last := s.rates[clips[group]].nextBlends(trial{c.steps[clips[group]], c.precision})
		for _, blend := range next {
			blend.Group = group
			blends = append(blends, blend)
		}
		added = append(added, partial{blends: len(next), finished: last})
	}
	if len(added) == 0 {
		return nil
	}
	found, err := s.meter.Poser.BlendError(ctx, blends, len(added), pack.Fit(c.shortest, c.Mode.Range(s.ranges)))
	if err != nil {
		return err
	}
	for group, more := range added {
		measured, key := s.rates[clips[group]].measured, trial{c.steps[clips[group]], c.precision}
		measured[key] = partial{measured[key].Join(found[group]), measured[key].blends + more.blends, more.finished}
	}
	return nil
}
