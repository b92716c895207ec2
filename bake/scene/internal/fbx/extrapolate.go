package fbx

import (
	"math"
	"slices"
)

// How a curve goes on past its keys, by the letter that the file has.
const (
	keepSlope      = 'K'
	repeat         = 'R'
	repeatMirrored = 'M'
	repeatRelative = 'A' // each cycle starts where the last one ended
)

// extrapolate adds the keys that a curve's settings imply within a take.
func (r *reader) extrapolate(place string, c *curve, from *object, start, stop float64) *curve {
	if len(c.times) < 2 || c.times[0] == c.times[len(c.times)-1] {
		return c
	}
	whole := c
	if before := from.child("Pre-Extrapolation"); before != nil {
		whole = c.reversed()
		r.extend(place, whole, c.reversed(), before, -start)
		whole = whole.reversed()
	}
	r.extend(place, whole, c, from.child("Post-Extrapolation"), stop)
	return whole
}

// extend continues a curve that ends with the keys of cycle.
func (r *reader) extend(place string, c, cycle *curve, settings *record, until float64) {
	mode := settings.child("Type").value(0)
	if len(mode.data) == 1 {
		mode.whole = int64(mode.data[0])
	}
	last := len(cycle.times) - 1
	end, value, period := cycle.times[last], cycle.values[last], cycle.times[last]-cycle.times[0]
	if end >= until {
		return
	}
	forward := *cycle // c may be the cycle, and grow
	switch mode.whole {
	case keepSlope:
		line := &curve{times: []float64{end, until}, values: []float64{value, value + cycle.endSlope()*(until-end)}, spans: make([]span, 2)}
		c.join(line, false)
	case repeat, repeatMirrored, repeatRelative:
		cycles, backward := math.Ceil((until-end)/period), cycle.reversed()
		if most := settings.child("Repetition").value(0); most.isNumber && int32(most.whole) >= 0 {
			cycles = min(cycles, most.number)
		}
		const numbersInKey = 13
		if !r.Spend(place, int(min(cycles*float64(last+1)*numbersInKey, 1<<50))) {
			return
		}
		for i := range int(cycles) {
			if mode.whole == repeatMirrored && i%2 == 0 {
				c.join(backward, false)
			} else {
				c.join(&forward, mode.whole == repeat)
			}
		}
	}
}

func (c *curve) endSlope() float64 {
	key := len(c.times) - 2
	switch c.spans[key] {
	case bezier:
		return c.handles[key].inSlope
	case straight:
		return c.neighbours(key).outSlope
	}
	return 0
}

// join appends a curve, moved to start at c's last key. With jumps it keeps its own values.
func (c *curve) join(next *curve, jumps bool) {
	last := len(c.times) - 1
	delay, lift := c.times[last]-next.times[0], c.values[last]-next.values[0]
	if jumps {
		lift = 0
	}
	end := c.times[last]
	for i, time := range next.times {
		c.times, c.values = append(c.times, max(time+delay, end)), append(c.values, next.values[i]+lift)
	}
	c.spans = append(c.spans, next.spans...)
	if c.handles != nil {
		c.handles = append(c.handles, make([]handles, len(next.times))...)
		copy(c.handles[last+1:], next.handles)
	}
}

// reversed returns the curve with time negated.
func (c *curve) reversed() *curve {
	back := &curve{times: slices.Clone(c.times), values: slices.Clone(c.values), spans: slices.Clone(c.spans), handles: slices.Clone(c.handles)}
	slices.Reverse(back.values)
	last := len(c.times) - 1
	for i := range back.times {
		back.times[i] = -c.times[last-i]
	}
	for i := range last {
		back.spans[i] = [...]span{straight: straight, hold: holdNext, holdNext: hold, bezier: bezier}[c.spans[last-1-i]]
		if c.handles != nil {
			h := c.handles[last-1-i]
			back.handles[i] = handles{-h.inSlope, h.inWeight, -h.outSlope, h.outWeight}
		}
	}
	return back
}
