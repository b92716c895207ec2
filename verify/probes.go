package verify

import (
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// Probe is a moment at which a player's blend is compared with the true motion.
type Probe struct {
	Frame int     // within the clip; the blend is from it to the next
	Mix   float64 // the share of the next frame
	Time  float64 // in the source
}

const (
	// longestJump is the most seconds that a blend across a jump may last and still
	// be excused. It is one frame of film, with room for rounding.
	longestJump = 1.05 / 24
	// longestArc is the most seconds of linear keys that are taken for a single arc.
	longestArc = 0.05
)

// Motion knows where a clip's keys and jumps are.
type Motion struct {
	keys, jumps []float64
	splines     bool
}

// NewMotion collects the distinct key times of a clip. A jump is a STEP key that
// changes the value, or two keys at one time.
func NewMotion(clip *scene.Clip) *Motion {
	var motion Motion
	var previous []float32
	var channels []*scene.Channel
	for i := range clip.Channels {
		inputs := inputsOf(&clip.Channels[i])
		channels, motion.splines = append(channels, inputs...), motion.splines || len(inputs) > 1
		if closing := newTrack(&clip.Channels[i], clip).closing; closing != nil && closing.stepped {
			motion.jumps = append(motion.jumps, closing.end-scene.StepSlack(closing.end))
		} else if closing != nil {
			motion.keys, motion.splines = append(motion.keys, closing.end-closing.seconds), true
		}
	}
	for _, channel := range channels {
		motion.splines = motion.splines || channel.Interpolation == scene.CubicSpline
		// Channels mostly share their times, and then add no new keys.
		fresh := channel.Interpolation != scene.Step && !slices.Equal(channel.Times, previous)
		if fresh {
			previous = channel.Times
		}
		for i, key := range channel.Times {
			time := float64(key)
			if fresh {
				motion.keys = append(motion.keys, time)
			}
			switch {
			case i > 0 && channel.Interpolation == scene.Step && stepsAt(channel, i):
				motion.jumps = append(motion.jumps, time-scene.StepSlack(time))
			case i > 0 && channel.Interpolation != scene.Step && key == channel.Times[i-1]:
				motion.jumps = append(motion.jumps, time)
			}
		}
	}
	motion.keys, motion.jumps = distinctTimes(motion.keys), distinctTimes(motion.jumps)
	return &motion
}

func stepsAt(channel *scene.Channel, key int) bool {
	values := channel.Values[(key-1)*channel.Width:]
	return !slices.Equal(values[:channel.Width], values[channel.Width:2*channel.Width])
}

func distinctTimes(times []float64) []float64 {
	slices.Sort(times)
	var distinct []float64
	for _, time := range times {
		if len(distinct) == 0 || time-distinct[len(distinct)-1] > scene.StepSlack(time) {
			distinct = append(distinct, time)
		}
	}
	return distinct
}

// piece is a time in which the true motion is one arc, or else jumps.
type piece struct {
	start, end float64
	jump       bool
}

// interval is the time from one frame to the next, in pieces without gaps.
type interval struct {
	from, to float64
	pieces   []piece
	// excused is set if it is short and holds just one jump. No frame rate can
	// follow that, so each vertex may be off by as much as it jumps.
	excused bool
}

func (i *interval) mix(time float64) float64 {
	if i.to == i.from {
		return 0
	}
	return (time - i.from) / (i.to - i.from)
}

// curveCuts cut a span that may bend both ways. One that eases in and out crosses
// its chord in the middle, and is farthest from it at 0.21 and 0.79: the middles
// of the outer pieces.
var curveCuts = []float64{0.42, 0.58}

func (m *Motion) after(clip *vat.Clip, frame int) interval {
	return m.between(frameTime(clip, frame), frameTime(clip, min(frame+1, clip.Frames-1)))
}

func (m *Motion) between(from, to float64) interval {
	found := interval{from: from, to: to}
	slack, start := scene.StepSlack(found.to), found.from
	reach := func(end float64, jump bool) {
		found.pieces, start = append(found.pieces, piece{start, end, jump}), end
	}
	smoothlyTo := func(end float64) {
		for _, key := range append(slices.Clone(within(m.keys, start+slack, end-slack)), end) {
			if from := start; m.splines || key-from > longestArc {
				for _, cut := range curveCuts {
					reach(from+cut*(key-from), false)
				}
			}
			reach(key, false)
		}
	}
	jumps := within(m.jumps, found.from, found.to)
	for _, jump := range jumps {
		if jump-slack > start {
			smoothlyTo(jump - slack)
		}
		reach(min(jump+2*slack, found.to), true)
	}
	if start < found.to || len(found.pieces) == 0 {
		smoothlyTo(found.to)
	}
	found.excused = len(jumps) == 1 && found.to-found.from <= longestJump
	return found
}

// Probes returns the moments after one frame of a baked clip and before the next
// at which the error is likely to be worst: the source's keys, both sides of each
// jump, and the middle of each arc between them. If the interval holds a jump that
// is excused, jump has a moment on each side of it; otherwise the two are equal.
func (m *Motion) Probes(clip *vat.Clip, frame int) (probes []Probe, jump [2]float64) {
	found := m.after(clip, frame)
	probe := func(time float64) { probes = append(probes, Probe{frame, found.mix(time), time}) }
	for i, piece := range found.pieces {
		if i > 0 {
			probe(piece.start)
		}
		if !piece.jump || len(found.pieces) == 1 {
			probe((piece.start + piece.end) / 2)
		}
		if piece.jump && found.excused {
			jump = [2]float64{piece.start, piece.end}
		}
	}
	return probes, jump
}

// Between is Probes for callers that pass over an interval with an excused jump.
func (m *Motion) Between(clip *vat.Clip, frame int) (probes []Probe, excused bool) {
	probes, jump := m.Probes(clip, frame)
	if jump[0] != jump[1] {
		return nil, true
	}
	return probes, false
}

// within returns the sorted times that are after from, and not after to.
func within(times []float64, from, to float64) []float64 {
	after := func(limit float64) int { return sort.Search(len(times), func(i int) bool { return times[i] > limit }) }
	return times[after(from):max(after(from), after(to))]
}
