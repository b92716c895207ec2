// Package curve samples keys, and turns any piecewise smooth motion back into keys.
package curve

import (
	"math"
	"slices"
	"sort"
)

// Func gives the value of some motion at a time. The caller may keep it.
type Func func(time float64) []float64

// Keys are laid out as in glTF. They are linear unless a field says otherwise.
type Keys struct {
	Times, Values []float32
	Width         int
	// Steps has, for keys that hold their values, the time from which each applies.
	Steps            []float32
	Cubic, Spherical bool
}

// Breaks returns the times at which the motion may bend or jump.
func (k Keys) Breaks() []float32 {
	if k.Steps != nil {
		return k.Steps
	}
	return k.Times
}

// Func samples the keys. A linear rotation never changes its sign on the way.
func (k Keys) Func() Func {
	if k.Spherical && !k.Cubic {
		k.Values = slices.Clone(k.Values)
		for key := 1; key < len(k.Times); key++ {
			for i, flips := 0, dot(k.run(key-1), k.run(key)) < 0; i < k.Width && flips; i++ {
				k.Values[key*k.Width+i] *= -1
			}
		}
	}
	return k.at
}

func (k Keys) run(index int) []float64 {
	value := make([]float64, k.Width)
	for i := range value {
		value[i] = float64(k.Values[index*k.Width+i])
	}
	return value
}

func (k Keys) at(time float64) []float64 {
	times := k.Breaks()
	next := sort.Search(len(times), func(i int) bool { return float64(times[i]) > time })
	key := max(next-1, 0)
	if held := k.Steps != nil || next == 0 || next == len(times); held && k.Cubic {
		return k.run(3*key + 1)
	} else if held {
		return k.run(key)
	}
	span := float64(times[next]) - float64(times[key])
	u := (time - float64(times[key])) / span
	if k.Cubic {
		return cubic{k.run(3*key + 1), k.run(3*key + 2), k.run(3 * next), k.run(3*next + 1)}.at(u, span)
	}
	from, to, early, late := k.run(key), k.run(next), 1-u, u
	if angle := math.Acos(min(dot(from, to), 1)); k.Spherical && angle > 0 {
		early, late = math.Sin(early*angle)/math.Sin(angle), math.Sin(late*angle)/math.Sin(angle)
	}
	return Sum([]float64{early, late}, from, to)
}

// cubic is one piece of a Hermite spline. Its slopes are for each second.
type cubic struct{ start, leaving, arriving, end []float64 }

func (c cubic) at(u, span float64) []float64 {
	eased := u * u * (3 - 2*u)
	return Sum([]float64{1 - eased, span * u * (1 - u) * (1 - u), span * u * u * (u - 1), eased}, c.start, c.leaving, c.arriving, c.end)
}

// Sum returns a weighted sum of values.
func Sum(weights []float64, values ...[]float64) []float64 {
	sum := make([]float64, len(values[0]))
	for n, value := range values {
		for i, v := range value {
			sum[i] += weights[n] * v
		}
	}
	return sum
}

func dot(a, b []float64) (sum float64) {
	for i := range a {
		sum += a[i] * b[i]
	}
	return sum
}

// Earlier returns times that are each moved back by their lead.
func Earlier(times []float32, lead func(time float64) float64) []float32 {
	moved := make([]float32, len(times))
	for i, time := range times {
		moved[i] = float32(float64(time) - lead(float64(time)))
	}
	return moved
}
