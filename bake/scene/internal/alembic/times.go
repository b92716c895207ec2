package alembic

import (
	"math"
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// sampling repeats its times every period. A uniform one has a single time.
type sampling struct {
	times  []float64
	period float64
}

// acyclic is the period of a sampling that lists every time.
const acyclic = math.MaxFloat64 / 32

func readSampling(c *cursor) *sampling {
	c.number(4) // the most samples that any property has
	s := &sampling{period: math.Float64frombits(c.number(8))}
	for raw := c.take(8 * c.number(4)); len(raw) > 0; raw = raw[8:] {
		s.times = append(s.times, math.Float64frombits(order.Uint64(raw)))
	}
	return s
}

func (s *sampling) time(index int) float64 {
	return s.times[index%len(s.times)] + float64(index/len(s.times))*s.period
}

// slack is how far apart two times may be and still be one: writers round them to
// float32 or to five decimals.
func slack(time float64) float64 { return 1e-5 + 0x1p-21*math.Abs(time) }

// at returns the last sample up to a time, or else the first, and the time's share of the
// way to the next. That is 0 where nothing changes.
func (p *property) at(time float64) (index int, share float64) {
	if p == nil || p.lastChange == 0 {
		return 0, 0
	}
	late := time + slack(time)
	index = max(sort.Search(p.samples, func(i int) bool { return p.sampling.time(i) > late })-1, 0)
	if before := p.sampling.time(index); p.stored(index) != p.stored(index+1) && time > before+slack(time) {
		share = (time - before) / (p.sampling.time(index+1) - before)
	}
	return index, share
}

// frameTimes is the union of the times of the properties that change, or of all if none does.
func (r *reader) frameTimes(properties []*property) []float64 {
	const (
		mostListed = 16 * source.MaxFrames // before equal times are merged
		latest     = 1e9                   // seconds: 30 years
	)
	changes := slices.ContainsFunc(properties, func(p *property) bool { return p.lastChange > 0 })
	counts, listed := map[*sampling]int{}, 0
	for _, p := range properties {
		if more := p.samples - counts[p.sampling]; more > 0 && p.samples > 1 && (p.lastChange > 0 || !changes) {
			counts[p.sampling], listed = p.samples, listed+more
		}
	}
	if r.fail(source.Limit(listed, mostListed, "sample times")); r.err != nil {
		return nil
	}
	times := make([]float64, 0, listed)
	for s, count := range counts {
		if len(s.times) == 0 || s.period == acyclic && count > len(s.times) {
			r.broken("a property has more samples than times")
			return nil
		}
		for i := range count {
			if times = append(times, s.time(i)); !(math.Abs(s.time(i)) < latest) || i > 0 && s.time(i) < s.time(i-1) {
				r.broken("its times do not rise, or are not within %g seconds", latest)
				return nil
			}
		}
	}
	if len(times) == 0 {
		return []float64{0}
	}
	slices.Sort(times)
	frames := []float64{times[0]}
	for _, time := range times {
		if last := frames[len(frames)-1]; time > last+slack(last) {
			frames = append(frames, time)
		}
	}
	r.fail(source.Limit(len(frames), source.MaxFrames, "frames"))
	return frames
}
