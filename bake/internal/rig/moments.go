package rig

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/fault"
)

// maxSampleBytes bounds the poses that the search holds. A joint takes 64 at each moment.
const maxSampleBytes = 2 << 30

// moment is a time that a clip may keep as a frame.
type moment struct {
	time float32 // from the clip's start, as it would be stored
	// sampled is in the source. Beside a jump, it is safely on one side.
	sampled float64
	sample  []float32
	// gap is how far the true motion strays from a blend to the next moment. If the
	// two have one time, it is the size of the jump.
	gap      float32
	measured bool
}

// keyMoments returns a clip's ends, its keys, and both sides of each jump.
func keyMoments(clip *scene.Clip) []moment {
	keys, jumps := keyTimes(clip)
	end := clip.Start + clip.Duration
	var moments []moment
	add := func(time, sampled float64) {
		moments = append(moments, moment{time: float32(min(max(time-clip.Start, 0), clip.Duration)), sampled: sampled})
	}
	addKey := func(key float64) {
		time := float32(key - clip.Start)
		if last := len(moments) - 1; last < 0 || time > moments[last].time && key > moments[last].sampled {
			add(key, clip.Start+float64(time))
		}
	}
	// A cut clip has keys beyond its ends.
	keys = append([]float64{clip.Start}, keys...)
	jumps = slices.DeleteFunc(jumps, func(jump float64) bool { return jump > end })
	for len(jumps) > 0 {
		first, last, slack := jumps[0], jumps[0], scene.StepSlack(jumps[0])
		for ; len(jumps) > 0 && jumps[0] <= last+2*slack; jumps = jumps[1:] {
			last = jumps[0]
		}
		// A frame that was authored on the jump plays what comes after it.
		at := first - slack/2
		for ; len(keys) > 0 && keys[0] < at-slack/4; keys = keys[1:] {
			addKey(keys[0])
		}
		if len(moments) > 0 {
			add(at, at)
		} else {
			at = clip.Start
		}
		add(at, last+slack/16)
		// That pose is stored early, which fast motion would show until the next frame.
		if last+slack < end {
			addKey(last + slack)
		}
	}
	for _, key := range keys {
		if key < end {
			addKey(key)
		}
	}
	if last := len(moments) - 1; last < 0 || moments[last].time < float32(clip.Duration) {
		add(end, end)
	}
	return moments
}

// keyTimes returns, in order, where a clip's motion may bend and where it jumps.
func keyTimes(clip *scene.Clip) (keys, jumps []float64) {
	var previous []float32
	for _, channel := range clip.Channels {
		stepped := channel.Interpolation == scene.Step
		fresh := !stepped && !slices.Equal(channel.Times, previous) // channels mostly share their times
		for i, key := range channel.Times {
			time, width := float64(key), channel.Width
			if fresh {
				keys, previous = append(keys, time), channel.Times
			}
			if i > 0 && stepped && !slices.Equal(channel.Values[(i-1)*width:][:width], channel.Values[i*width:][:width]) {
				jumps = append(jumps, time-scene.StepSlack(time))
			} else if i > 0 && !stepped && key == channel.Times[i-1] {
				jumps = append(jumps, time)
			}
		}
	}
	slices.Sort(keys)
	slices.Sort(jumps)
	return slices.Compact(keys), slices.Compact(jumps)
}

// sample poses moments, each of a baked clip.
func (r *Search) sample(ctx context.Context, moments []*moment, clips []int) error {
	times := make([]pose.Moment, len(moments))
	for i, m := range moments {
		times[i] = pose.Moment{Clip: clips[i], Time: m.sampled}
	}
	samples, err := r.kernels.split(ctx, times)
	for i := 0; err == nil && i < len(moments); i++ {
		moments[i].sample = samples[i*r.floats:][:r.floats]
		const largest = 1e18 // whose square float32 still holds
		if slices.ContainsFunc(moments[i].sample, func(v float32) bool { return !(v < largest && v > -largest) }) {
			return fault.Input.Errorf("clip %q moves vertices too far for 32-bit floats; check the scales and translations of its nodes", r.StoredClip(clips[i], 0).Name)
		}
	}
	return err
}

// reserve refuses more moments than fit in memory.
func (r *Search) reserve(moments int) error {
	if r.held += moments; r.held > maxSampleBytes/(4*r.floats) {
		return fault.Input.Errorf("following %d joints and %d morph weights this closely takes over %d GiB of poses; raise ‹maxError›, or bake fewer ‹clips› at once",
			len(r.joints), len(r.slots), maxSampleBytes>>30)
	}
	return nil
}

// sampleKeys poses the moments that the clips start with.
func (r *Search) sampleKeys(ctx context.Context) error {
	var all []*moment
	var clips []int
	for clip, moments := range r.moments {
		for i := range moments {
			all, clips = append(all, &moments[i]), append(clips, clip)
		}
	}
	return r.sample(ctx, all, clips)
}

// interval is the time after a moment, with a probe at each third.
type interval struct {
	clip, index int
	probes      [2]moment
}

// refine adds moments until a blend of any two neighbours is within a distance of
// the true motion. Probes at thirds see a curve that bends both ways.
func (r *Search) refine(ctx context.Context, within float64) error {
	for {
		var open []interval
		for clip, moments := range r.moments {
			for i := range len(moments) - 1 {
				if moments[i].measured && float64(moments[i].gap) <= within {
					continue
				}
				if in, room := r.thirds(clip, i); room || !moments[i].measured {
					open = append(open, in)
				}
			}
		}
		if len(open) == 0 {
			return nil
		}
		added := make([][]interval, len(r.moments))
		for batch := range slices.Chunk(open, r.kernels.capacity()/4) {
			gaps, err := r.probe(ctx, batch)
			if err != nil {
				return err
			}
			for i, in := range batch {
				if r.settle(&in, gaps[i], within) {
					added[in.clip], err = append(added[in.clip], in), cmp.Or(err, r.reserve(len(in.probes)))
				}
			}
			if err != nil {
				return err
			}
		}
		for clip, intervals := range added {
			r.moments[clip] = withProbes(r.moments[clip], intervals)
		}
	}
}

// thirds returns an interval, and whether float32 has room for probes in it. If
// not, both repeat the later moment.
func (r *Search) thirds(clip, index int) (_ interval, room bool) {
	from, to, start := &r.moments[clip][index], &r.moments[clip][index+1], r.Scene.Clips[r.Clips[clip]].Start
	third := (to.time - from.time) / 3
	early, late := from.time+third, to.time-third
	if from.time < early && early < late && late < to.time && from.sampled < start+float64(early) {
		return interval{clip, index, [2]moment{{time: early, sampled: start + float64(early)}, {time: late, sampled: start + float64(late)}}}, true
	}
	return interval{clip, index, [2]moment{*to, *to}}, false
}

// probe returns how far each interval's probes are from the blend of its ends.
func (r *Search) probe(ctx context.Context, batch []interval) ([]float32, error) {
	var probes, window []*moment
	var clips []int
	for i := range batch {
		probes, clips = append(probes, &batch[i].probes[0], &batch[i].probes[1]), append(clips, batch[i].clip, batch[i].clip)
	}
	if err := r.sample(ctx, probes, clips); err != nil {
		return nil, err
	}
	spans := make([]spanRecord, len(batch))
	for i, in := range batch {
		moments := r.moments[in.clip]
		window = append(window, &moments[in.index], probes[2*i], probes[2*i+1], &moments[in.index+1])
		spans[i] = spanRecord{uint32(4 * i), uint32(4*i + 3)}
	}
	r.kernels.load(newWindow(window, len(r.joints), nil))
	return r.kernels.errors(ctx, spans, r.unrounded, math.MaxFloat32)
}

// settle records an interval's gap, and reports whether its probes are to be kept.
func (r *Search) settle(in *interval, found float32, within float64) bool {
	// A cubic is at most this much farther between the probes than at them. Cut in
	// three, a smooth curve has a ninth of its gap, for which a sixth is allowed.
	const betweenProbes, afterSplit, noisy = 1.3, 6, 8
	from := &r.moments[in.clip][in.index]
	gap := betweenProbes * found
	// Rounding does not shrink with the interval, and frames cannot follow it.
	if from.measured && gap > 2*from.gap && float64(gap) < noisy*r.rounding {
		gap = 0
	}
	from.gap, from.measured = gap, true
	if _, room := r.thirds(in.clip, in.index); float64(gap) <= within || !room {
		return false
	}
	from.gap /= afterSplit
	for i := range in.probes {
		in.probes[i].sample, in.probes[i].gap, in.probes[i].measured = slices.Clone(in.probes[i].sample), from.gap, true
	}
	return true
}

func withProbes(moments []moment, intervals []interval) []moment {
	merged, done := make([]moment, 0, len(moments)+2*len(intervals)), 0
	for _, in := range intervals {
		merged, done = append(append(merged, moments[done:in.index+1]...), in.probes[:]...), in.index+1
	}
	return append(merged, moments[done:]...)
}
