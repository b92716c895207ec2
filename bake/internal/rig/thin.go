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
	// beam is how many of the last moments that some number of frames can reach are
	// tried as the next span's start.
	beam = 4
)

// section is a run of moments whose ends are kept. The search finds few frames
// between them, layer by layer: layer n is moments that n spans can reach.
type section struct {
	clip    int
	moments []*moment
	slacks  []float32
	base    int // of its moments in the window

	layer, next  []int
	before       []int     // the kept moment before each that was reached
	errors       []float32 // of that span
	tried, ahead int       // how far past the layer's last moment
	targets      []int     // of this round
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
			s.base, s.layer, s.ahead = len(moments), []int{0}, 16
			s.before, s.errors = make([]int, len(s.moments)), make([]float32, len(s.moments))
			moments, slacks = append(moments, s.moments...), append(slacks, s.slacks...)
		}
		r.kernels.load(newWindow(moments, 0, slacks))
		if err := r.search(ctx, slices.Clone(sections[:count]), g, limit); err != nil {
			return nil, nil, err
		}
		for _, s := range sections[:count] {
			path := []*moment{s.moments[0]}
			for at := len(s.moments) - 1; at > 0; at = s.before[at] {
				path, errors[s.clip] = append(path, s.moments[at]), max(errors[s.clip], float64(s.errors[at]))
			}
			slices.Reverse(path[1:])
			kept[s.clip] = append(kept[s.clip], path...)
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
		if open = slices.DeleteFunc(open, func(s *section) bool { return s.reach() == len(s.moments)-1 }); len(open) == 0 {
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

func (s *section) reach() int { return s.layer[len(s.layer)-1] }

// propose adds spans from each of the layer's moments to some ahead: to all of the
// nearest, and to ever fewer of those farther on.
func (s *section) propose(spans []spanRecord) []spanRecord {
	const sparser = 12
	s.targets = s.targets[:0]
	for left := len(s.moments) - 1 - s.reach(); s.tried < min(s.ahead, left); {
		s.tried = min(s.tried+1+s.tried/sparser, left)
		s.targets = append(s.targets, s.reach()+s.tried)
		for _, from := range s.layer {
			spans = append(spans, spanRecord{uint32(s.base + from), uint32(s.base + s.reach() + s.tried)})
		}
	}
	return spans
}

// learn takes the errors of the section's spans, and returns the rest.
func (s *section) learn(errors []float32, limit float32) []float32 {
	for _, target := range s.targets {
		own := errors[:len(s.layer)]
		best := slices.Index(own, slices.Min(own))
		// The very next moment is all that there is, even if it is not good enough.
		if target == s.reach()+1 && !(own[max(best, 0)] <= limit) {
			best = len(own) - 1
		} else if best < 0 || own[best] > limit {
			errors = errors[len(own):]
			continue
		}
		s.next, s.before[target], s.errors[target], errors = append(s.next, target), s.layer[best], own[best], errors[len(own):]
	}
	farthest := s.next[len(s.next)-1]
	if advance := farthest - s.reach(); 4*advance >= 3*s.tried && s.reach()+s.tried < len(s.moments)-1 {
		s.ahead = 2 * s.tried
	} else {
		s.layer, s.next, s.tried, s.ahead = s.next[max(len(s.next)-beam, 0):], nil, 0, advance+advance/2+6
	}
	return errors
}
