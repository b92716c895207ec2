package verify

import "github.com/vatbake/vatbake/verify/internal/lanes"

// jump is the poses on both sides of one, and one as long ahead of it.
type jump struct {
	ahead, before, after *Pose
	time                 float64
}

// moves sets how far the batch goes from one pose to another, and returns the most.
// It leaves the first pose's positions in truth.
func (s *scan) moves(out *lanes.Errors, from, to *Pose) float64 {
	s.place(&s.truth.Position, from)
	s.place(&s.truth.Normal, to)
	most, _ := lanes.Compare(s.batch.count, out, &zeros, &s.truth.Normal, &s.truth.Normal, 0, &s.truth.Position)
	return most
}

// excusesOf returns how far each vertex of the batch may be off in a span.
func (s *scan) excusesOf(in *span) *lanes.Lane {
	if in.excuse == nil {
		return &zeros.X
	}
	if s.excused != in {
		s.excused = in
		s.moves(&s.excuses, in.excuse.before, in.excuse.after)
	}
	return &s.excuses.Length
}

// measureJump finds the vertex that jumps farthest, of those that do more than move on.
func (s *scan) measureJump(in *span, at *jump) {
	sizes, motion, worst := &s.deeper[0], &s.deeper[1], in.worst
	if most := s.moves(sizes, at.before, at.after); most == 0 || most < worst.jump.err && (in.jumped || !in.excused) {
		return
	}
	s.moves(motion, at.before, at.ahead)
	for lane, size := range sizes.Length[:s.batch.count] {
		if size <= 2*motion.Length[lane]+ulp*laneVec(&s.truth.Position, lane).taxicab() {
			continue
		}
		if size >= worst.jump.err {
			worst.jump.raise(s.momentOf(in, size, at.time, lane))
		}
		if in.excused && !in.jumped {
			in.jumped, worst.jumps = true, worst.jumps+1
		}
	}
}
