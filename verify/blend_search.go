package verify

import (
	"math"
	"slices"
)

const (
	// blendPrecision is how close, as a share, the search gets to the worst error.
	blendPrecision = 1e-6
	// mostHalvings ends the search where the motion is not smooth, as where a
	// spline of rotations passes through zero.
	mostHalvings = 12
)

// blendSearch finds the worst error of the blend between two frames, at any time.
type blendSearch struct {
	interval
	blendFindings
	meter          *blendMeter
	clip, index    int // in the scene, and of the earlier frame
	earlier, later *decodedFrame
	known          float64   // an error that the clip has elsewhere
	excuses        []float64 // how far each vertex jumps, or nil
}

// suspect is a vertex, with its errors at both ends of some time.
type suspect struct {
	vertex      int // among the meter's
	first, last Vec
}

func (s *blendSearch) run() {
	s.translations = emptyBox()
	for _, piece := range s.pieces {
		if piece.jump {
			s.measureJump(piece)
		}
	}
	first := s.earlier.errors
	for i, piece := range s.pieces {
		last := s.later.errors
		if i < len(s.pieces)-1 {
			pose := s.pose(piece.end)
			last = make([]Vec, len(first))
			for k := range last {
				last[k] = s.errorAt(pose, piece.end, k)
			}
		}
		if !piece.jump {
			s.halve(piece.start, piece.end, len(first), func(k int) suspect { return suspect{k, first[k], last[k]} }, 0)
		}
		first = last
	}
}

func (s *blendSearch) pose(time float64) *Pose {
	pose := s.meter.reference.At(s.clip, time)
	s.translations.addTranslations(pose)
	return pose
}

func (s *blendSearch) observed(err, time float64, k int) *moment {
	at := s.meter.vertices[k]
	return &moment{observation{err: err, allowed: math.Inf(1), frame: s.index, vertex: s.meter.Scene.Parts[at.part].Offset + int(at.vertex)}, time}
}

// measureJump tells a jump from the motion of its few microseconds by the motion
// of as many before it.
func (s *blendSearch) measureJump(jump piece) {
	ahead, before, after := s.pose(2*jump.start-jump.end), s.pose(jump.start), s.pose(jump.end)
	if s.excused {
		s.excuses = make([]float64, len(s.meter.vertices))
	}
	for k, at := range s.meter.vertices {
		part, vertex := int(at.part), int(at.vertex)
		from := before.Position(part, vertex)
		size := after.Position(part, vertex).minus(from).length()
		if s.excused {
			s.excuses[k] = size
		}
		if size > 2*from.minus(ahead.Position(part, vertex)).length()+ulp*from.taxicab() && size > s.farthestJump.err {
			s.farthestJump = *s.observed(size, jump.end, k)
			s.jumps = int(flagValue(s.excused))
		}
	}
}

// size returns the length of an error, less what the vertex is excused.
func (s *blendSearch) size(err Vec, k int) float64 {
	if s.excuses != nil {
		return err.length() - s.excuses[k]
	}
	return err.length()
}

// errorAt returns the played position less the true one, and keeps the worst.
func (s *blendSearch) errorAt(pose *Pose, time float64, k int) Vec {
	at, a := s.meter.vertices[k], s.earlier.positions[k]
	err := a.plus(s.later.positions[k].minus(a).times(s.mix(time))).minus(pose.Position(int(at.part), int(at.vertex)))
	if size := s.size(err, k); size > s.worst.err {
		s.worst = *s.observed(size, time, k)
	}
	return err
}

// halve measures the middle of an arc, and then searches each half for the
// vertices that may yet have the clip's worst error there. An error that bows out
// from its chord by some distance does so by a quarter of that in each half; twice
// that is allowed for.
func (s *blendSearch) halve(start, end float64, count int, suspectAt func(i int) suspect, depth int) {
	type bowed struct {
		suspect
		most float64
	}
	middle := (start + end) / 2
	pose := s.pose(middle)
	var halves [2][]bowed
	for i := range count {
		whole := suspectAt(i)
		k := whole.vertex
		err := s.errorAt(pose, middle, k)
		bow, size := err.minus(whole.first.plus(whole.last).times(0.5)).length(), s.size(err, k)
		for side, half := range [2]suspect{{k, whole.first, err}, {k, err, whole.last}} {
			seen := max(size, s.size([2]Vec{whole.first, whole.last}[side], k))
			if most := seen + bow/2; most > max(s.known, s.worst.err) && bow/2 > blendPrecision*seen {
				halves[side] = append(halves[side], bowed{half, most})
			}
		}
	}
	for side, ends := range [2][2]float64{{start, middle}, {middle, end}} {
		left := slices.DeleteFunc(halves[side], func(b bowed) bool { return b.most <= s.worst.err })
		if len(left) > 0 && depth < mostHalvings {
			s.halve(ends[0], ends[1], len(left), func(i int) suspect { return left[i].suspect }, depth+1)
		}
	}
}
