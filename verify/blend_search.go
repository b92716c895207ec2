package verify

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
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
	reference   *Reference
	vertices    []partVertex // those that it follows
	clip, index int          // in the scene, and of the earlier frame
	// played returns where a player puts each of the vertices, with a share of the later frame.
	played func(mix float64) func(k int) Vec
	known  float64 // an error that the clip has elsewhere
	// bounds is set for a rig, whose bounds hold at all times and which stores its jumps.
	bounds  *vat.Bounds
	outside tally
	excuses []float64 // how far each vertex jumps, or nil
}

// suspects are vertices, with their errors at both ends of some time.
type suspects struct {
	vertices    []int // among the search's; nil stands for all
	first, last []Vec
	most        []float64 // that each error may reach in between
}

func (s *suspects) add(vertex int, first, last Vec, most float64) {
	s.vertices, s.most = append(s.vertices, vertex), append(s.most, most)
	s.first, s.last = append(s.first, first), append(s.last, last)
}

// run takes the errors on the two frames. It measures the final ones itself if they are nil.
func (s *blendSearch) run(first, final []Vec) {
	s.translations = emptyBox()
	for _, piece := range s.pieces {
		if piece.jump && s.bounds == nil {
			s.measureJump(piece)
		}
	}
	for i, piece := range s.pieces {
		last := final
		if i < len(s.pieces)-1 || last == nil {
			pose, played := s.pose(piece.end), s.played(s.mix(piece.end))
			last = make([]Vec, len(s.vertices))
			for k := range last {
				last[k] = s.errorAt(pose, piece.end, played(k), k)
			}
		}
		if !piece.jump {
			s.halve(piece.start, piece.end, &suspects{first: first, last: last}, 0)
		}
		first = last
	}
}

func (s *blendSearch) pose(time float64) *Pose {
	pose := s.reference.At(s.clip, time)
	s.translations.addTranslations(pose)
	return pose
}

func (s *blendSearch) observed(err, time float64, k int) *moment {
	at := s.vertices[k]
	return &moment{observation{err: err, allowed: math.Inf(1), frame: s.index, vertex: s.reference.scene.Parts[at.part].Offset + int(at.vertex)}, time}
}

// measureJump tells a jump from the motion of its few microseconds by the motion
// of as many before it.
func (s *blendSearch) measureJump(jump piece) {
	ahead, before, after := s.pose(2*jump.start-jump.end), s.pose(jump.start), s.pose(jump.end)
	if s.excused {
		s.excuses = make([]float64, len(s.vertices))
	}
	for k, at := range s.vertices {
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
func (s *blendSearch) errorAt(pose *Pose, time float64, played Vec, k int) Vec {
	at := s.vertices[k]
	truth := pose.Position(int(at.part), int(at.vertex))
	if s.bounds != nil {
		s.outside.checkWithin(s.bounds, truth, 0, s.index, k)
	}
	err := played.minus(truth)
	if err.dot(err) > s.worst.err*s.worst.err {
		if size := s.size(err, k); size > s.worst.err {
			s.worst = *s.observed(size, time, k)
		}
	}
	return err
}

// halve measures the middle of an arc, and then searches each half for the
// vertices that may yet have the clip's worst error there. An error that bows out
// from its chord by some distance does so by a quarter of that in each half; twice
// that is allowed for.
func (s *blendSearch) halve(start, end float64, whole *suspects, depth int) {
	toBeat := max(s.known, s.worst.err)
	if whole.vertices != nil && slices.Max(whole.most) <= toBeat || depth > mostHalvings {
		return
	}
	middle := (start + end) / 2
	pose, played := s.pose(middle), s.played(s.mix(middle))
	var early, late suspects
	for i, first := range whole.first {
		k, last := i, whole.last[i]
		if whole.vertices != nil {
			if k = whole.vertices[i]; whole.most[i] <= toBeat {
				continue
			}
		}
		err := s.errorAt(pose, middle, played(k), k)
		if s.worst.err > toBeat {
			toBeat = s.worst.err
		}
		// Most vertices end here, for one square root.
		margin := err.minus(first.plus(last).times(0.5)).length() / 2
		if room := toBeat - margin; room > 0 && err.dot(err) <= room*room && first.dot(first) <= room*room && last.dot(last) <= room*room {
			continue
		}
		size := s.size(err, k)
		if seen := max(size, s.size(first, k)); seen+margin > toBeat && margin > blendPrecision*seen {
			early.add(k, first, err, seen+margin)
		}
		if seen := max(size, s.size(last, k)); seen+margin > toBeat && margin > blendPrecision*seen {
			late.add(k, err, last, seen+margin)
		}
	}
	if early.vertices != nil {
		s.halve(start, middle, &early, depth+1)
	}
	if late.vertices != nil {
		s.halve(middle, end, &late, depth+1)
	}
}
