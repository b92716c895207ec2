package curve

import (
	"math"
	"slices"
)

const (
	// closeness is how near a fit stays, as a share of the largest number of a piece.
	closeness = 0x1p-22
	// mostHalvings ends the fit of a piece that is not smooth after all.
	mostHalvings = 12
)

// Fit returns the times and values of cubic keys that follow a motion as closely as
// float32 can, from the first break to the last. It may bend or jump only at those.
func Fit(f Func, breaks []float32) (times, values []float32) {
	breaks = slices.Compact(slices.Sorted(slices.Values(breaks)))
	s := &spline{f: f}
	s.arrive(breaks[0], f(float64(breaks[0])), nil)
	for i := range len(breaks) - 1 {
		s.follow(breaks[i], breaks[i+1], 0)
		s.jumpTo(f(float64(breaks[i+1])))
	}
	return s.times, s.values
}

type spline struct {
	f             Func
	times, values []float32
	latest        []float64
}

func (s *spline) arrive(time float32, value, slope []float64) {
	key := make([]float32, 3*len(value))
	for i, v := range slope {
		key[i] = float32(v)
	}
	for i, v := range value {
		key[len(value)+i] = float32(v)
	}
	s.times, s.values, s.latest = append(s.times, time), append(s.values, key...), value
}

// jumpTo adds a second key at the latest time, unless the value is there already.
func (s *spline) jumpTo(value []float64) {
	if !near(s.latest, value, largest(value)) {
		s.arrive(s.times[len(s.times)-1], value, nil)
	}
}

// follow adds the cubic through the thirds of a piece, or else those of its halves.
func (s *spline) follow(from, to float32, depth int) {
	span := float64(to) - float64(from)
	at := func(u float64) []float64 { return s.f(float64(from) + u*span) }
	points := [][]float64{at(0), at(1.0 / 3), at(2.0 / 3), s.f(math.Nextafter(float64(to), math.Inf(-1)))}
	slope := func(weights ...float64) []float64 { return Sum([]float64{1 / span}, Sum(weights, points...)) }
	piece := cubic{points[0], slope(-5.5, 9, -4.5, 1), slope(-1, 4.5, -9, 5.5), points[3]}
	size := largest(points...)
	strays := func(u float64) bool { return !near(piece.at(u, span), at(u), size) }
	// A cubic through thirds is worst at these shares.
	if middle := from + (to-from)/2; depth < mostHalvings && from < middle && middle < to && slices.ContainsFunc([]float64{0.127, 0.5, 0.873}, strays) {
		s.follow(from, middle, depth+1)
		s.follow(middle, to, depth+1)
		return
	}
	for i, v := range piece.leaving {
		s.values[len(s.values)-len(piece.leaving)+i] = float32(v)
	}
	s.arrive(to, piece.end, piece.arriving)
}

func largest(values ...[]float64) (size float64) {
	for _, value := range values {
		size = max(size, slices.Max(value), -slices.Min(value))
	}
	return size
}

func near(a, b []float64, size float64) bool {
	const negligible = 1e-12 // so that a motion that passes through zero needs no endless halving
	return largest(Sum([]float64{1, -1}, a, b)) <= closeness*size+negligible
}
