package budget

import (
	"cmp"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify"
)

// highestSearchedFPS is the most frames a second that a budget tries.
const highestSearchedFPS = 960

// rateFactors are the divisors and multiples of a clip's key rate that are tried.
// Multiples put a frame on every key, where the motion has its corners.
var rateFactors = []float64{1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 20, 24, 32, 40, 48, 64, 96, 128, 192, 256, 384, 512, 768, 960}

// rates are the frame counts that one clip may have, rising, with the errors
// measured so far. A step is an index into them.
type rates struct {
	model    *pose.Model
	clip     int // among the baked clips
	motion   *verify.Motion
	frames   []int
	keyStep  int // the first with at least the source's key rate
	measured map[trial]partial
	// listed has the blends of the step that is being measured.
	listed     []pose.Blend
	listedStep int
}

// trial is one step at one precision.
type trial struct {
	step      int
	precision schema.Precision
}

// partial is the error of a trial's first blends.
type partial struct {
	pose.Error
	blends   int
	finished bool
}

// newRates has a single step when the user fixed the rate.
func newRates(m *pose.Model, clip int, fixed vat.FrameRate) *rates {
	source := &m.Scene.Clips[m.Clips[clip]]
	r := &rates{model: m, clip: clip, motion: verify.NewMotion(m.Moving(clip)), measured: map[trial]partial{}}
	if fixed != 0 {
		r.frames = []int{m.FrameCounts(fixed)[clip]}
		return r
	}
	keyRate := cmp.Or(source.KeyRate, draft.DefaultFPS)
	r.frames = []int{vat.FrameCount(source.Duration, 0), vat.FrameCount(source.Duration, highestSearchedFPS)}
	for _, factor := range rateFactors {
		for _, rate := range []float64{keyRate / factor, keyRate * factor} {
			r.frames = append(r.frames, vat.FrameCount(source.Duration, min(rate, highestSearchedFPS)))
		}
	}
	slices.Sort(r.frames)
	r.frames = slices.DeleteFunc(slices.Compact(r.frames), func(frames int) bool { return frames > draft.MaxFrames })
	r.keyStep, _ = slices.BinarySearch(r.frames, vat.FrameCount(source.Duration, keyRate))
	r.keyStep = min(r.keyStep, len(r.frames)-1)
	return r
}

// forgetRounding drops what depends on the ranges.
func (r *rates) forgetRounding() {
	maps.DeleteFunc(r.measured, func(t trial, _ partial) bool { return t.precision.Ranged() })
}

// nextBlends returns the blends that a trial is to measure next, and whether they are its
// last. Most steps are above a limit within the first few.
func (r *rates) nextBlends(t trial) (_ []pose.Blend, last bool) {
	if r.listed == nil || r.listedStep != t.step {
		r.listed, r.listedStep = r.blends(t.step), t.step
	}
	const firstBatch, growth = 4, 3
	done := r.measured[t].blends
	end := min(max(firstBatch, growth*done), len(r.listed))
	return r.listed[done:end], end == len(r.listed)
}

func (r *rates) blends(step int) []pose.Blend {
	clip := r.model.StoredClip(r.clip, r.frames[step])
	var blends []pose.Blend
	for frame := range max(1, clip.Frames-1) {
		between := pose.Blend{Clip: r.model.Clips[r.clip], Earlier: clip.Time(frame), Later: clip.Time(frame + 1)}
		probes, jump := r.motion.Probes(&clip, frame)
		between.Jump = jump
		for _, probe := range probes {
			between.Truth, between.Share = probe.Time, probe.Mix
			blends = append(blends, between)
		}
	}
	// Any few of them then stand for the whole clip.
	rand.New(rand.NewPCG(0, 0)).Shuffle(len(blends), func(i, j int) { blends[i], blends[j] = blends[j], blends[i] })
	return blends
}
