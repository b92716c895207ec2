package verify

import (
	"cmp"
	"math"
	"slices"

	"github.com/vatbake/vatbake/verify/internal/lanes"
)

const (
	// blendPrecision is how close, as a share, the search gets to the worst error.
	blendPrecision = 1e-6
	// blendNoise is more than float64 does to a position, as a share of its size.
	blendNoise = 0x1p-40
	// mostHalvings ends the search where the motion is not smooth, as where a
	// spline of rotations passes through zero.
	mostHalvings = 12
)

// span is the time from one frame to the next.
type span struct {
	interval
	clip, frame, next int // next is frame at a clip's end
	players           [2]*playback
	// The frame is checked at opens, which is from unless a rig jumps just after that.
	opens   float64
	opening *instant
	excuse  *jump // the one that excuses vertices as far as they jump
	jumped  bool
	worst   *clipBlend
}

// moment is an observation between two frames.
type moment struct {
	observation
	time float64
}

func (m *moment) raise(other *moment) {
	if other.worseThan(&m.observation) {
		*m = *other
	}
}

type blendFindings struct {
	worst, farthestJump moment
	jumps               int
	translations        box // of the palette, at every moment that was looked at
}

// clipBlend is what one scan knows of a clip between its frames.
type clipBlend struct {
	clip          int
	worst, jump   moment
	toBeat, noise float64
	jumps         int
	outside       tally // of a rig's bounds
}

func (s *scan) newSpan(frame int) *span {
	clip := clipAt(s.timings, frame)
	timing := &s.timings[clip]
	in := &span{clip: clip, frame: frame, next: min(frame+1, timing.FirstFrame+timing.Frames-1)}
	if s.rig != nil {
		in.interval, in.opens = s.rig.between(clip, frame, in.next)
	} else {
		in.interval = s.motions[clip].after(timing, frame-timing.FirstFrame)
		in.opens = in.from
	}
	if s.latest == nil || s.latest.clip != clip {
		s.latest = &clipBlend{clip: clip, noise: blendNoise * (vecOf(timing.Bounds.Min).taxicab() + vecOf(timing.Bounds.Max).taxicab())}
	}
	in.worst = s.latest
	return in
}

// addArcs adds the steps of a span, which ends on the next frame. It returns that
// frame's check, unless one of the steps has taken it.
func (s *scan) addArcs(in *span, next *instant, check *frameCheck) *frameCheck {
	if in.from == in.to {
		return check
	}
	for _, piece := range in.pieces {
		if piece.jump && s.rig == nil { // a rig stores its jumps
			// The motion of as many microseconds before it tells a jump from motion.
			found := &jump{s.truthAt(in, 2*piece.start-piece.end), s.truthAt(in, piece.start), s.truthAt(in, piece.end), piece.end}
			if in.excused {
				in.excuse = found
			}
			s.add(step{span: in, jump: found})
		}
	}
	start := in.opening
	for _, piece := range in.pieces {
		if piece.jump {
			continue
		}
		if start.time != piece.start {
			start = s.instantAt(in, piece.start)
		}
		arc := step{span: in, start: start, middle: s.instantAt(in, (piece.start+piece.end)/2), end: next}
		if piece.end == next.time && piece == in.pieces[len(in.pieces)-1] {
			arc.check, check = check, nil
		} else {
			arc.end = s.instantAt(in, piece.end)
		}
		s.add(arc)
		start = arc.end
	}
	return check
}

// errorsAt sets the batch's played positions less the true ones.
func (s *scan) errorsAt(in *span, at *instant, errors *lanes.Errors) {
	b, from, to := s.batch, &s.played[0], &s.played[0]
	if s.place(&s.truth.Position, at.truth); at.rig == nil {
		from, to = s.decoded(at.from), s.decoded(at.to)
	} else {
		b.played.Place(&from.Position, &at.rig.morph(b, &s.mesh, &s.morphed, false).Position, jointsOf(at.rig.joints))
		s.checkRigBounds(in)
	}
	if _, squares := lanes.Compare(b.count, errors, s.base, &from.Position, &to.Position, at.mix, &s.truth.Position); math.IsNaN(squares) && at.rig != nil {
		s.observe(in, math.Inf(1), at.time, slices.IndexFunc(errors.Length[:], math.IsNaN))
	}
}

// checkRigBounds is for bounds that hold at all times.
func (s *scan) checkRigBounds(in *span) {
	bounds := &s.timings[in.clip].Bounds
	stored := box{low: vecOf(bounds.Min), high: vecOf(bounds.Max)}
	reached := extentOf(s.batch.count, &s.truth.Position, &zeros)
	outside := !stored.holds(reached.low) || !stored.holds(reached.high)
	for lane := 0; lane < s.batch.count && outside; lane++ {
		in.worst.outside.checkWithin(bounds, laneVec(&s.truth.Position, lane), 0, in.frame, s.batch.first+lane)
	}
}

func (s *scan) momentOf(in *span, err, time float64, lane int) *moment {
	return &moment{observation{err: err, allowed: math.Inf(1), frame: in.frame, vertex: s.batch.first + lane}, time}
}

func (s *scan) observe(in *span, err, time float64, lane int) {
	in.worst.worst.raise(s.momentOf(in, err, time, lane))
	in.worst.toBeat = max(in.worst.toBeat, err)
}

// mayBeat reports whether an error would be a clip's worst by a margin that matters.
func (c *clipBlend) mayBeat(err float64) bool { return err > c.toBeat*(1+blendPrecision)+c.noise }

// bow keeps the worst of an arc's errors, and returns how far each half may go.
func (s *scan) bow(in *span, start, end float64, first, middle, last *lanes.Errors) (early, late float64) {
	excuses := s.excusesOf(in)
	most, early, late := lanes.Bow(s.batch.count, first, middle, last, excuses)
	for lane := 0; lane < s.batch.count && most > in.worst.toBeat; lane++ {
		for i, errors := range [...]*lanes.Errors{first, middle, last} {
			if errors.Length[lane]-excuses[lane] == most {
				s.observe(in, most, start+(end-start)*float64(i)/2, lane)
			}
		}
	}
	return early, late
}

// suspect is an arc in which a batch may have its clip's worst error.
type suspect struct {
	*step
	batch *batch
	most  float64
}

func (s *scan) judge(arc *step, first, middle, last *lanes.Errors) {
	if early, late := s.bow(arc.span, arc.start.time, arc.end.time, first, middle, last); arc.span.worst.mayBeat(max(early, late)) {
		s.suspects = append(s.suspects, suspect{arc, s.batch, max(early, late)})
	}
}

// deepen searches the suspects, the likeliest first, which mostly clears the others.
func (s *scan) deepen() {
	s.suspects = slices.DeleteFunc(s.suspects, func(it suspect) bool { return !it.span.worst.mayBeat(it.most) })
	slices.SortStableFunc(s.suspects, func(a, b suspect) int { return cmp.Compare(b.most, a.most) })
	s.halvings = map[halving]*instant{}
	for _, it := range s.suspects {
		if !it.span.worst.mayBeat(it.most) {
			continue
		}
		s.load(it.batch, false)
		s.errorsAt(it.span, it.start, &s.errors[0])
		s.errorsAt(it.span, it.end, &s.errors[1])
		s.halve(it.span, it.middle, it.start.time, it.end.time, &s.errors[0], &s.errors[1], 0)
	}
	s.forgetHalvings()
	s.suspects = nil
}

func (s *scan) forgetHalvings() {
	for _, at := range s.halvings {
		poses.Put(at.truth)
	}
	clear(s.halvings)
}

func (s *scan) halvingAt(in *span, time float64) *instant {
	key := halving{in, time}
	if s.halvings[key] == nil {
		if len(s.halvings) > 2*s.mostInstants() {
			s.forgetHalvings()
		}
		s.halvings[key] = s.instantAt(in, time)
	}
	return s.halvings[key]
}

type halving struct {
	span *span
	time float64
}

// halve measures the middle of an arc, and then searches each half in which the batch
// may yet have the clip's worst error.
func (s *scan) halve(in *span, at *instant, start, end float64, first, last *lanes.Errors, depth int) {
	middle := &s.deeper[depth]
	s.errorsAt(in, at, middle)
	early, late := s.bow(in, start, end, first, middle, last)
	halves := [2]struct {
		most, start, end float64
		first, last      *lanes.Errors
	}{{early, start, at.time, first, middle}, {late, at.time, end, middle, last}}
	if late > early {
		halves[0], halves[1] = halves[1], halves[0]
	}
	for _, half := range halves {
		if in.worst.mayBeat(half.most) && depth < mostHalvings {
			s.halve(in, s.halvingAt(in, (half.start+half.end)/2), half.start, half.end, half.first, half.last, depth+1)
		}
	}
}

// shareWorst hands in what the scan has found between frames, and learns what others have.
func (s *scan) shareWorst() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, in := range s.spans {
		own, truth := in.worst, &s.truths[in.clip]
		truth.blend = max(truth.blend, own.toBeat)
		s.found.worst.raise(&own.worst)
		s.found.farthestJump.raise(&own.jump)
		s.total.bounds.merge(&own.outside)
		s.found.jumps += own.jumps
		own.toBeat, own.jump, own.jumps, own.outside = truth.blend, s.found.farthestJump, 0, tally{}
	}
}

func (c *Checker) blendReport() *Blend {
	worst, jump := &c.found.worst, &c.found.farthestJump
	blend := &Blend{WorstMM: Number(toMillimetres(worst.err)), Time: worst.time, Location: c.locate(worst.frame, worst.vertex), Jumps: c.found.jumps}
	if jump.err > 0 {
		blend.FarthestJump = &Jump{Number(toMillimetres(jump.err)), jump.time, c.locate(jump.frame, jump.vertex)}
	}
	return blend
}
