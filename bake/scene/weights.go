package scene

import (
	"slices"

	"github.com/vatbake/vatbake/internal/curve"
)

// joinWeights returns one channel for a node whose morph weights have keys one by one.
// The others keep their defaults.
func (r *clipReader) joinWeights(place string, node int, singles map[int]Channel) Channel {
	defaults := make([]float64, r.morphs(node))
	copy(defaults, r.nodes[node].Weights)
	joined := Channel{Node: node, Path: Weights, Interpolation: CubicSpline, Width: len(defaults)}
	motions, steps := map[int]curve.Func{}, true
	var breaks []float32
	for weight, single := range singles {
		steps, joined.Times = steps && single.Interpolation == Step, append(joined.Times, single.Times...)
		keys := curve.Keys{Times: single.Times, Values: single.Values, Width: 1, Cubic: single.Interpolation == CubicSpline}
		if single.Interpolation == Step {
			keys.Steps = curve.Earlier(single.Times, StepSlack)
		}
		motions[weight], breaks = keys.Func(), append(breaks, keys.Breaks()...)
	}
	at := func(time float64) []float64 {
		weights := slices.Clone(defaults)
		for weight, motion := range motions {
			weights[weight] = motion(time)[0]
		}
		return weights
	}
	if joined.Times = slices.Compact(slices.Sorted(slices.Values(joined.Times))); !r.Spend(place, 16*len(joined.Times)*len(defaults)) {
		return joined
	}
	if !steps {
		joined.Times, joined.Values = curve.Fit(at, breaks)
		return joined
	}
	joined.Interpolation = Step
	for _, time := range joined.Times {
		for _, weight := range at(float64(time)) {
			joined.Values = append(joined.Values, float32(weight))
		}
	}
	return joined
}
