// Package stats draws conclusions from timings. It assumes nothing about their
// distribution, since they are skewed and have outliers.
package stats

import (
	"math"
	"slices"
)

const (
	// Confidence is that of a reported interval.
	Confidence = 0.95
	// verdictConfidence is higher, because a sweep makes many comparisons, and
	// makes them again after every round.
	verdictConfidence = 0.99
	// FewestSamples is the least that can reach verdictConfidence: eight fair
	// coins all fall the same way 0.8% of the time.
	FewestSamples = 8
	// Margin is the share by which times must differ not to be a tie. Smaller
	// differences do not survive a change of load or of clock speed.
	Margin = 0.02
)

// Interval is a median, and the range in which the true one lies.
type Interval struct {
	Median float64 `json:"median"`
	Low    float64 `json:"low"`
	High   float64 `json:"high"`
}

// Spread returns half the interval's width, as a share of the median.
func (i Interval) Spread() float64 { return (i.High - i.Low) / (2 * i.Median) }

// Into returns the interval of x divided by this one, such as a rate from a time.
func (i Interval) Into(x float64) Interval { return Interval{x / i.Median, x / i.High, x / i.Low} }

// Median estimates the median of at least one sample, at Confidence. Fewer than
// six cannot reach that, and give their whole range.
func Median(samples []float64) Interval { return medianAt(samples, Confidence) }

func medianAt(samples []float64, confidence float64) Interval {
	sorted, n := slices.Sorted(slices.Values(samples)), len(samples)
	skip := outerSamples(n, confidence)
	return Interval{(sorted[(n-1)/2] + sorted[n/2]) / 2, sorted[skip], sorted[n-1-skip]}
}

// outerSamples returns how many of n sorted samples lie beyond each end of the
// interval. The number below the true median is binomial.
func outerSamples(n int, confidence float64) int {
	logChance, tail := -float64(n)*math.Ln2, 0.0
	for k := 0; ; k++ {
		if tail += math.Exp(logChance); 2*tail > 1-confidence {
			return max(k-1, 0)
		}
		logChance += math.Log(float64(n-k) / float64(k+1))
	}
}

// Verdict says how one set of times stands to another.
type Verdict string

// The verdicts.
const (
	Faster    Verdict = "faster"
	Slower    Verdict = "slower"
	Undecided Verdict = "undecided"
)

// Speedup is how many times faster one thing is than another.
type Speedup struct {
	Interval
	Verdict Verdict `json:"verdict"`
}

// Paired compares times with others taken in the same rounds. Ratios within a
// round cancel whatever drifts from one round to the next. Rounds that only one
// side has are left out.
func Paired(times, others []float64) Speedup {
	ratios := make([]float64, min(len(times), len(others)))
	for i := range ratios {
		ratios[i] = others[i] / times[i]
	}
	return Speedup{Median(ratios), judge(medianAt(ratios, verdictConfidence), len(ratios))}
}

// Unpaired compares times from separate runs. It takes the ends of both
// intervals, so a verdict needs a clear gap between them.
func Unpaired(times, others []float64) Speedup {
	a, b := Median(times), Median(others)
	ratio := Interval{b.Median / a.Median, b.Low / a.High, b.High / a.Low}
	return Speedup{ratio, judge(ratio, min(len(times), len(others)))}
}

func judge(speedup Interval, samples int) Verdict {
	switch {
	case samples < FewestSamples:
	case speedup.Low > 1+Margin:
		return Faster
	case speedup.High < 1/(1+Margin):
		return Slower
	}
	return Undecided
}
