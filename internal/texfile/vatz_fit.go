package texfile

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// fitWork is the multiplications that a block may spend on comparing lanes.
	fitWork = 1 << 28
	// The earlier lanes that one is compared with, however long or short they are.
	leastReach, mostReach = 12, 256
	// termBits is about what storing a term costs.
	termBits = 40
	// fewestLines cannot repay a term.
	fewestLines = 16
)

// signal is a lane's changes, or those a line up, scaled to suit least squares.
type signal struct {
	lane, up int
	values   []float32
	// products has the dot product with itself and with each signal before it, the nearest first.
	products []float64
}

// fitPredictors chooses each lane's terms. Joints of one limb, and vertices of
// one part, move much alike, and most motion goes on as it began.
func fitPredictors(b *block) [][]term {
	predictors := make([][]term, b.lanes)
	var moving []int
	for lane := range b.lanes {
		if b.lines > fewestLines && slices.ContainsFunc(b.lane(lane)[1:], func(change int32) bool { return change != 0 }) {
			moving = append(moving, lane)
		}
	}
	if moving == nil {
		return predictors
	}
	reach := min(max(fitWork/(4*len(moving)*b.lines), leastReach), mostReach)
	scales := lineScales(b, moving)
	var recent []signal
	for _, lane := range moving {
		for len(recent) > 2*reach || len(recent) > 0 && lane-recent[0].lane > math.MaxUint16 {
			recent = recent[1:]
		}
		recent = appendSignal(appendSignal(recent, b, scales, lane, 1), b, scales, lane, 0)
		if terms := chooseTerms(recent, b.lines); b.cost(terms, lane) < b.cost(nil, lane) {
			predictors[lane] = terms
		}
	}
	return predictors
}

// lineScales evens the lines out, or the jumps between clips would decide every fit.
func lineScales(b *block, moving []int) []float32 {
	sizes, scales := make([]float32, b.lines), make([]float32, b.lines)
	for _, lane := range moving {
		for line, change := range b.lane(lane)[1:] {
			sizes[line+1] += float32(math.Abs(float64(change)))
		}
	}
	for line := 1; line < b.lines; line++ {
		scales[line] = 1 / (1 + max(sizes[line], sizes[line-1])/float32(len(moving)))
	}
	return scales
}

func appendSignal(signals []signal, b *block, scales []float32, lane, up int) []signal {
	s, changes := signal{lane: lane, up: up, values: make([]float32, b.lines)}, b.lane(lane)
	for line := 1 + up; line < b.lines; line++ {
		s.values[line] = scales[line] * float32(changes[line-up])
	}
	s.products = append(make([]float64, 0, 1+len(signals)), dot(s.values, s.values))
	for _, earlier := range slices.Backward(signals) {
		s.products = append(s.products, dot(s.values, earlier.values))
	}
	return append(signals, s)
}

func dot(a, b []float32) float64 {
	var even, odd float64
	for ; len(a) >= 4 && len(b) >= 4; a, b = a[4:], b[4:] {
		even += float64(a[0]*b[0] + a[1]*b[1])
		odd += float64(a[2]*b[2] + a[3]*b[3])
	}
	for i := range a {
		even += float64(a[i] * b[i])
	}
	return even + odd
}

// chooseTerms predicts the last signal from the others. It keeps taking the one that
// explains most of what is left, as a Cholesky factorisation with that pivot.
func chooseTerms(signals []signal, lines int) []term {
	const dependent = 1e-5 // of a signal's energy: what is left below that is rounding
	product := func(i, j int) float64 { return signals[max(i, j)].products[max(i, j)-min(i, j)] }
	target := len(signals) - 1
	energy, shared := make([]float64, len(signals)), make([]float64, len(signals))
	for i := range signals {
		energy[i], shared[i] = product(i, i), product(i, target)
	}
	var chosen []int
	var factors [][]float64
	worthwhile := 1 - math.Exp2(-2*termBits/float64(lines)) // a share of the energy
	for len(chosen) < maxTerms && energy[target] > dependent*product(target, target) {
		pivot, gain := -1, worthwhile*energy[target]
		for i := range target {
			if energy[i] > dependent*product(i, i) && shared[i]*shared[i] > gain*energy[i] {
				pivot, gain = i, shared[i]*shared[i]/energy[i]
			}
		}
		if pivot < 0 {
			break
		}
		factor, length := make([]float64, len(signals)), math.Sqrt(energy[pivot])
		for i := range factor {
			factor[i] = product(i, pivot)
			for _, earlier := range factors {
				factor[i] -= earlier[i] * earlier[pivot]
			}
			factor[i] /= length
		}
		for i, share := range factor {
			energy[i] -= share * share
			shared[i] -= share * factor[target]
		}
		chosen, factors = append(chosen, pivot), append(factors, factor)
	}
	// Each weight is rounded before the next is solved for, which makes up for it.
	terms := make([]term, len(chosen))
	for k, i := range slices.Backward(chosen) {
		rest := factors[k][target] * (1 << weightBits)
		for later := k + 1; later < len(chosen); later++ {
			rest -= factors[k][chosen[later]] * float64(terms[later].weight)
		}
		weight := min(max(math.Round(rest/factors[k][i]), math.MinInt16), math.MaxInt16)
		terms[k] = term{back: signals[target].lane - signals[i].lane, up: signals[i].up, weight: int16(weight)}
	}
	return terms
}

// cost estimates the bits of a lane with these terms.
func (b *block) cost(terms []term, lane int) int {
	cost := termBits * len(terms)
	for line, change := range b.lane(lane) {
		miss := b.wrap(change - b.predict(terms, lane, line))
		cost += bits.Len32(uint32(miss<<1 ^ miss>>31))
	}
	return cost
}
