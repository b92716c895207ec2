package verify

import (
	"slices"
	"sync"
	"unsafe"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify/internal/lanes"
)

// scan checks a run of frames, and the times between them. It lists the moments to look
// at, and takes each batch of vertices through all of them while it is in the cache.
type scan struct {
	*Checker
	*workspace
	steps    []step
	instants int // that the steps hold
	spans    []*span
	suspects []suspect
	latest   *clipBlend
	// halvings has the moments that the search between frames has posed.
	halvings     map[halving]*instant
	translations box // of the palette, at every moment of a bone bake
}

// instant is a moment at which a player is compared with the truth.
type instant struct {
	time  float64
	truth *Pose
	// A player shows a mix of two frames, or else a rig's pose.
	from, to *playback
	mix      float64
	rig      *rigPose
}

// step is one thing to do for each batch: to measure a jump, or to go to an instant. It
// may come there along an arc, and check a frame there.
type step struct {
	jump               *jump
	span               *span
	start, middle, end *instant
	check              *frameCheck
}

// workspace is the lanes of one batch.
type workspace struct {
	batch                 *batch
	source, mesh, morphed lanes.Surface // as they are before skinning
	truth                 lanes.Surface
	base                  *lanes.Vectors // what decoded positions are offsets from
	// played has what the last two frames decode to, or else a rig's pose.
	played   [2]lanes.Surface
	playedBy [2]*playback
	excuses  lanes.Errors
	excused  *span
	errors   [3]lanes.Errors
	// deeper has the errors at a middle, for each depth of halving.
	deeper [mostHalvings + 1]lanes.Errors
	chords [2]lanes.Lane
}

var (
	workspaces = sync.Pool{New: func() any { return new(workspace) }}
	poses      = sync.Pool{New: func() any { return new(Pose) }}
	zeros      lanes.Vectors
)

// scanFrames looks at the frames from first to last, and between them. It tallies those
// from firstOwn to lastOwn. players has one for each frame, unless the bake is a rig.
func (c *Checker) scanFrames(first, last, firstOwn, lastOwn int, players []*playback) {
	s := &scan{Checker: c, workspace: workspaces.Get().(*workspace), translations: emptyBox()}
	defer workspaces.Put(s.workspace)
	var previous *span
	for frame := first; frame <= last; frame++ {
		current := s.newSpan(frame)
		if players != nil {
			current.players = [2]*playback{players[frame-first], players[min(current.next, last)-first]}
		}
		current.opening = s.instantAt(current, current.opens)
		var check *frameCheck
		if frame >= firstOwn && frame <= lastOwn {
			check = c.startFrame(frame, current.opening)
		}
		if previous != nil && previous.next == frame {
			check = s.addArcs(previous, current.opening, check)
		}
		if previous = current; check != nil {
			s.add(step{end: current.opening, check: check})
		}
	}
	s.flush()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.found.translations.merge(&s.translations)
}

func (s *scan) instantAt(in *span, time float64) *instant {
	at := &instant{time: time, truth: s.truthAt(in, time), from: in.players[0], to: in.players[1], mix: in.mix(time)}
	if s.rig != nil {
		at.rig = s.rig.played(vat.RigCursor{Frame: in.frame, Next: in.next, Blend: at.mix})
	} else if at.mix == 0 {
		at.to = at.from
	}
	return at
}

func (s *scan) truthAt(in *span, time float64) *Pose {
	// Only frames are held to float32's errors, and a bone bake's range.
	pose := s.reference.poseAt(poses.Get().(*Pose), s.Clips[in.clip], time, time == in.opens || s.bones != nil)
	if s.instants++; s.bones != nil {
		s.translations.addTranslations(pose)
	}
	return pose
}

// mostInstants keeps the poses that one scan holds near a core's cache.
func (s *scan) mostInstants() int {
	const poseBytes, fewest, most = 4 << 20, 6, 256
	size := int(unsafe.Sizeof(transform{})) * (2*len(s.reference.order) + 2*len(s.reference.binds))
	if s.Scene.Cache != nil {
		size += s.Scene.Vertices() // which holds its frames to about 50 MB
	}
	return min(max(poseBytes/size, fewest), most)
}

func (s *scan) add(next step) {
	if s.steps = append(s.steps, next); next.span != nil && !slices.Contains(s.spans[max(len(s.spans)-1, 0):], next.span) {
		s.spans = append(s.spans, next.span)
	}
	if s.instants >= s.mostInstants() {
		s.flush()
	}
}

func (s *scan) flush() {
	s.shareWorst()
	for i := 0; i < len(s.batches) && len(s.steps) > 0; i++ {
		s.load(&s.batches[i], true)
		s.takeSteps()
	}
	for _, done := range s.steps {
		if done.check != nil {
			s.finishFrame(done.check)
		}
	}
	s.shareWorst()
	s.deepen()
	s.shareWorst()
	// Other poses may still be needed by later steps.
	for _, done := range s.steps {
		if done.middle != nil {
			poses.Put(done.middle.truth)
		}
		if done.check != nil && done.span != nil && done.start == done.span.opening {
			poses.Put(done.start.truth)
		}
	}
	s.steps, s.spans, s.instants = nil, nil, 0
}

func (s *scan) load(b *batch, directions bool) {
	s.batch, s.base, s.playedBy, s.excused = b, &zeros, [2]*playback{}, nil
	b.load(&s.source, directions)
	if s.rig != nil && directions {
		s.rig.loadDirections(&s.mesh, b)
	}
	fill(&s.mesh.Position, 0, b.count, s.Mesh.Positions[3*b.first:], 3)
	if pad(&s.mesh, b.count); s.relative {
		s.base = &s.mesh.Position
	}
}

func (s *scan) takeSteps() {
	first, middle, last := &s.errors[0], &s.errors[1], &s.errors[2]
	var reached *instant // whose errors first has
	for i := range s.steps {
		next := &s.steps[i]
		if next.jump != nil {
			s.measureJump(next.span, next.jump)
			continue
		}
		if next.middle != nil {
			if next.start != reached {
				s.errorsAt(next.span, next.start, first)
			}
			s.errorsAt(next.span, next.middle, middle)
		}
		if next.check != nil {
			s.screen(next.end, next.check, last)
		} else {
			s.errorsAt(next.span, next.end, last)
		}
		if next.middle != nil {
			s.judge(next, first, middle, last)
		}
		first, last, reached = last, first, next.end
	}
}

// place sets the batch's true positions.
func (s *scan) place(out *lanes.Vectors, pose *Pose) {
	s.batch.source.Place(out, &s.batch.morph(&s.source, &s.morphed, pose, false).Position, jointsOf(pose.palette))
}

// decoded returns what a frame plays as, without the base. Neighbours never displace
// each other.
func (s *scan) decoded(frame *playback) *lanes.Surface {
	slot := frame.index % 2
	if s.playedBy[slot] != frame {
		s.playedBy[slot] = frame
		frame.decode(&s.played[slot], &s.mesh, s.batch)
	}
	return &s.played[slot]
}
