package rig

import (
	"context"
	"slices"
)

const (
	// longestSection bounds the rounds of a search, whose sections all advance together.
	longestSection = 1024
	// loopLimit stays under the iterations after which Mesa ends an invocation's loops.
	loopLimit = 60_000
)

// section is a run of moments whose ends are kept. From each kept moment the search
// goes to the farthest that it can. Trying earlier ones too saves under 0.1% of frames.
type section struct {
	clip    int
	moments []*moment
	slacks  []float32
	base    int // of its moments in the window

	kept  []int
	worst float32
	// tried and ahead count from the last kept moment; reached is the best so far.
	tried, ahead int
	reached      int
	reachedErr   float32
	targets      []int // of this round
}

// sections cuts the clips at jumps that are larger than a blend may hide.
func (r *Search) sections(hidden float32) (sections []*section) {
	mostPulls := 0
	for _, pulls := range r.pulls {
		mostPulls = max(mostPulls, len(pulls))
	}
	longest := min(longestSection, r.kernels.capacity(), loopLimit/(mostPulls+2))
	for clip, moments := range r.moments {
		current := &section{clip: clip}
		for i := range moments {
			m := &moments[i]
			current.moments, current.slacks = append(current.moments, m), append(current.slacks, 0)
			jumps := i+1 < len(moments) && moments[i+1].time == m.time && m.gap > hidden
			if last := len(current.slacks) - 1; last > 0 {
				gap := moments[i-1].gap
				current.slacks[last-1], current.slacks[last] = max(current.slacks[last-1], gap), gap
			}
			if i+1 == len(moments) || jumps {
				sections, current = append(sections, current), &section{clip: clip}
			} else if len(current.moments) == longest {
				sections, current = append(sections, current), &section{clip: clip, moments: []*moment{m}, slacks: []float32{0}}
			}
		}
	}
	return sections
}

// thin returns the moments that each clip keeps, and its error.
func (r *Search) thin(ctx context.Context, g *gauge, limit float32) (kept [][]*moment, errors []float64, _ error) {
	kept, errors = make([][]*moment, len(r.moments)), make([]float64, len(r.moments))
	for sections := r.sections(limit / 16); len(sections) > 0; {
		var moments []*moment
		var slacks []float32
		count := 0
		for ; count < len(sections) && len(moments)+len(sections[count].moments) <= r.kernels.capacity(); count++ {
			s := sections[count]
			s.base, s.kept, s.ahead = len(moments), []int{0}, 16
			moments, slacks = append(moments, s.moments...), append(slacks, s.slacks...)
		}
		r.kernels.load(newWindow(moments, 0, slacks))
		if err := r.search(ctx, slices.Clone(sections[:count]), g, limit); err != nil {
			return nil, nil, err
		}
		for _, s := range sections[:count] {
			for _, at := range s.kept {
				kept[s.clip] = append(kept[s.clip], s.moments[at])
			}
			errors[s.clip] = max(errors[s.clip], float64(s.worst))
		}
		sections = sections[count:]
	}
	for clip := range kept {
		kept[clip] = slices.Compact(kept[clip]) // long sections share an end
	}
	return kept, errors, nil
}

func (r *Search) search(ctx context.Context, open []*section, g *gauge, limit float32) error {
	for {
		if open = slices.DeleteFunc(open, func(s *section) bool { return s.last() == len(s.moments)-1 }); len(open) == 0 {
			return nil
		}
		var spans []spanRecord
		for _, s := range open {
			spans = s.propose(spans)
		}
		errors, err := r.kernels.errors(ctx, spans, g, limit)
		if err != nil {
			return err
		}
		for _, s := range open {
			errors = s.learn(errors, limit)
		}
	}
}

func (s *section) last() int { return s.kept[len(s.kept)-1] }

// propose adds spans to all of the nearest moments, and to ever fewer of those farther on.
func (s *section) propose(spans []spanRecord) []spanRecord {
	const sparser = 24
	s.targets = s.targets[:0]
	for left := len(s.moments) - 1 - s.last(); s.tried < min(s.ahead, left); {
		s.tried = min(s.tried+1+s.tried/sparser, left)
		s.targets = append(s.targets, s.tried)
		spans = append(spans, spanRecord{uint32(s.base + s.last()), uint32(s.base + s.last() + s.tried)})
	}
	return spans
}

// learn takes the errors of the section's spans, and returns the rest.
func (s *section) learn(errors []float32, limit float32) []float32 {
	for i, target := range s.targets {
		// The very next moment is all that there is, even if it is not good enough.
		if errors[i] <= limit || target == 1 {
			s.reached, s.reachedErr = target, errors[i]
		}
	}
	if 4*s.reached >= 3*s.tried && s.last()+s.tried < len(s.moments)-1 {
		s.ahead = 2 * s.tried
	} else {
		s.kept, s.worst = append(s.kept, s.last()+s.reached), max(s.worst, s.reachedErr)
		s.tried, s.ahead = 0, 2*s.reached+8
	}
	return errors[len(s.targets):]
}
