// Package accept computes the results that WGSL permits for a floating-point
// expression, following the section "Floating Point Evaluation" of its
// specification.
//
// Each operation maps the sets of its possible operands to the set of its
// possible results, so an accuracy that is "inherited from" an expression is
// that expression written with the functions of this package.
package accept

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// span is a closed interval.
type span struct{ lo, hi float64 }

// Set is the permitted results of an expression: a union of intervals. The zero
// Set permits anything, which is how WGSL treats overflow, NaN, infinity and
// operands outside an operation's domain.
//
// A union is stricter than one interval: where a subnormal operand may be
// flushed, it permits both outcomes and nothing between them.
type Set struct {
	spans []span
	// Exact is the result in float64, with no rounding to the target type.
	Exact float64
}

// maxSpans keeps long expressions cheap. A set with more becomes one interval.
const maxSpans = 8

// Value returns what an operation may see when it is given the f32 value x.
func Value(x float64) Set {
	return F32.set(x, span{x, x})
}

// Constant returns the f32 values that the real number x may be rounded to.
func Constant(x float64) Set {
	return F32.set(x, span{F32.Down(x), F32.Up(x)})
}

// OneOf returns the set of exactly these values, of which the first is Exact.
func OneOf(values ...float64) Set {
	spans := list.Map(values, func(v float64) span { return span{v, v} })
	return Set{spans: merge(spans), Exact: values[0]}
}

// Between returns the interval from lo to hi.
func Between(lo, exact, hi float64) Set {
	return Set{spans: []span{{lo, hi}}, Exact: exact}
}

// Either returns the union of two sets, with the Exact of the first.
func Either(a, b Set) Set {
	if !a.Defined() || !b.Defined() {
		return Set{}
	}
	return Set{spans: merge(slices.Concat(a.spans, b.spans)), Exact: a.Exact}
}

// Defined reports whether the set rules any result out.
func (s Set) Defined() bool { return len(s.spans) > 0 }

// Contains reports whether x is permitted. The sign of zero never matters.
func (s Set) Contains(x float64) bool {
	return !s.Defined() || slices.ContainsFunc(s.spans, func(p span) bool { return p.lo <= x && x <= p.hi })
}

// Width returns the distance between the extremes of a defined set.
func (s Set) Width() float64 { return s.spans[len(s.spans)-1].hi - s.spans[0].lo }

// Describe lists the set, with each number written by the given function.
func (s Set) Describe(number func(float64) string) string {
	if !s.Defined() {
		return "anything"
	}
	parts := make([]string, len(s.spans))
	for i, p := range s.spans {
		parts[i] = number(p.lo)
		if p.hi != p.lo {
			parts[i] = "[" + number(p.lo) + ", " + number(p.hi) + "]"
		}
	}
	return strings.Join(parts, " or ")
}

// set applies the rules that hold for every result: overflow permits anything,
// and a subnormal result may be flushed.
func (g Grid) set(exact float64, spans ...span) Set {
	flushes := false
	for _, p := range spans {
		if !(p.lo >= -g.Max && p.hi <= g.Max) { // also true of NaN
			return Set{}
		}
		flushes = flushes || g.Subnormal(p.lo) || g.Subnormal(p.hi)
	}
	if flushes {
		spans = append(spans, span{})
	}
	return Set{spans: merge(spans), Exact: exact}
}

// merge sorts spans and joins those that overlap.
func merge(spans []span) []span {
	if len(spans) < 2 {
		return spans
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	merged := spans[:1]
	for _, p := range spans[1:] {
		if last := &merged[len(merged)-1]; p.lo <= last.hi {
			last.hi = max(last.hi, p.hi)
		} else {
			merged = append(merged, p)
		}
	}
	if len(merged) > maxSpans {
		return []span{{merged[0].lo, merged[len(merged)-1].hi}}
	}
	return merged
}

// undefined is the span of an operation outside its domain.
var undefined = span{math.NaN(), math.NaN()}

// map1 applies an operation to each interval of x.
func map1(x Set, exact float64, op func(span) span) Set {
	return F32.set(exact, list.Map(x.spans, op)...)
}

// map2 applies an operation to each pair of intervals of x and y.
func map2(x, y Set, exact float64, op func(p, q span) span) Set {
	spans := make([]span, 0, len(x.spans)*len(y.spans))
	for _, p := range x.spans {
		for _, q := range y.spans {
			spans = append(spans, op(p, q))
		}
	}
	return F32.set(exact, spans...)
}

// through returns the image of p under a monotonic function.
func (p span) through(f func(float64) float64) span {
	a, b := f(p.lo), f(p.hi)
	return span{min(a, b), max(a, b)}
}

// corners returns the image of p and q under a function that is monotonic in each.
func corners(p, q span, f func(x, y float64) float64) span {
	a, b, c, d := f(p.lo, q.lo), f(p.lo, q.hi), f(p.hi, q.lo), f(p.hi, q.hi)
	return span{min(a, b, c, d), max(a, b, c, d)}
}

// magnitude returns the largest absolute value in p.
func (p span) magnitude() float64 { return max(-p.lo, p.hi) }

// sized reports whether all of p has one sign and an absolute value in lo..hi.
func (p span) sized(lo, hi float64) bool {
	return (p.lo >= lo || p.hi <= -lo) && p.magnitude() <= hi
}

// rounded is "correctly rounded", which in WGSL means either neighbour.
func (p span) rounded() span { return span{F32.Down(p.lo), F32.Up(p.hi)} }

// within returns the f32 values that are at most distance away from p.
func (p span) within(distance float64) span {
	return span{F32.Up(p.lo - distance), F32.Down(p.hi + distance)}
}

// withinULP returns the f32 values that are at most n ULP away from p.
func (p span) withinULP(n float64) span {
	return p.within(n * F32.ULP(p.magnitude()))
}
