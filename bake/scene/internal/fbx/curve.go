package fbx

import (
	"math"
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// span says how a curve gets from one key to the next.
type span uint8

const (
	straight span = iota
	hold          // the value jumps at the next key
	holdNext      // it jumps at once
	bezier
)

// curve is one number over time. Outside its keys it keeps their end values.
type curve struct {
	times, values []float64
	spans         []span    // after each key
	handles       []handles // after each key; nil without any bezier
}

// handles are the inner control points of a span: each a slope, and its reach as a
// share of the span's time.
type handles struct{ outSlope, outWeight, inSlope, inWeight float64 }

// evenWeight makes a bezier's time run evenly.
const evenWeight = 1.0 / 3

// jumpTime returns when a span that holds takes its next value. That is just off the
// key, so that a frame on the key has the key's value however its time is rounded.
func (c *curve) jumpTime(key int) float64 {
	from, to := c.times[key], c.times[key+1]
	if c.spans[key] == holdNext {
		return min(from+source.StepSlack(from), to)
	}
	return max(to-source.StepSlack(to), from)
}

// cursor evaluates a curve, quickly where each time is near the one before.
type cursor struct {
	*curve
	key int
}

func (c *cursor) at(time float64) float64 {
	last := len(c.times) - 1
	switch {
	case time >= c.times[last]:
		return c.values[last]
	case time < c.times[0]:
		return c.values[0]
	}
	if time >= c.times[c.key+1] {
		c.key++
	} else if time < c.times[c.key] {
		c.key--
	}
	if time < c.times[c.key] || time >= c.times[c.key+1] {
		c.key = sort.Search(last, func(i int) bool { return c.times[i+1] > time })
	}
	from, to, length := c.values[c.key], c.values[c.key+1], c.times[c.key+1]-c.times[c.key]
	share := (time - c.times[c.key]) / length
	switch c.spans[c.key] {
	case straight:
		return from + (to-from)*share
	case bezier:
		h := &c.handles[c.key]
		return cubic(from, from+h.outSlope*h.outWeight*length, to-h.inSlope*h.inWeight*length, to, h.parameterAt(share))
	}
	if time < c.jumpTime(c.key) {
		return from
	}
	return to
}

func cubic(a, b, c, d, t float64) float64 {
	s := 1 - t
	return a + 3*s*s*t*(b-a) + 3*s*t*t*(c-a) + t*t*t*(d-a)
}

// parameterAt finds where a bezier has used a share of its time. That time never
// runs backwards, but it may stand still, where Newton's method would fail.
func (h *handles) parameterAt(share float64) float64 {
	if h.outWeight == evenWeight && h.inWeight == evenWeight || share == 0 {
		return share
	}
	t := 0.5
	for step := 0.25; step > 0x1p-32; step /= 2 {
		t += math.Copysign(step, share-cubic(0, h.outWeight, 1-h.inWeight, 1, t))
	}
	return t
}

func (c *curve) appendKeys(times []float64, start, stop float64) []float64 {
	first, _ := slices.BinarySearch(c.times, start)
	end, _ := slices.BinarySearch(c.times, stop)
	return append(times, c.times[first:end]...)
}

func (c *curve) appendJumps(times []float64, start, stop float64) []float64 {
	for i, time := range c.times[1:] {
		holds := c.spans[i] == hold || c.spans[i] == holdNext
		if c.values[i] == c.values[i+1] || !holds && time != c.times[i] {
			continue
		}
		if holds {
			time = c.jumpTime(i)
		}
		if time > start && time <= stop {
			times = append(times, time)
		}
	}
	return times
}

// still reports whether the curve has one value throughout.
func (c *curve) still() bool {
	return !slices.ContainsFunc(c.values, func(value float64) bool { return value != c.values[0] }) &&
		!slices.ContainsFunc(c.handles, func(h handles) bool { return h.outSlope != 0 || h.inSlope != 0 })
}
