package rig

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
)

// finestTurn is the largest step of a quaternion or a weight, and of a stretch as a
// share of its largest. It keeps normals within a degree or so.
const finestTurn = 1.0 / 512

// survey is what the samples of all clips reach.
type survey struct {
	low, high []float32 // of each number
	// For each joint: the most that it lengthens a vector, and how far its stretch
	// is from an even one, in all and as a share of that moment's.
	gain, uneven, unevenShare []float64
}

// survey also settles the signs of the quaternions.
func (r *Search) survey() *survey {
	first, joints := r.moments[0][0].sample, len(r.joints)
	s := &survey{slices.Clone(first), slices.Clone(first), make([]float64, joints), make([]float64, joints), make([]float64, joints)}
	previous := first
	for _, moments := range r.moments {
		for _, m := range moments {
			align(m.sample, previous, joints)
			for n, v := range m.sample {
				if v < s.low[n] {
					s.low[n] = v
				} else if v > s.high[n] {
					s.high[n] = v
				}
			}
			for j := range joints {
				s.addStretch(j, m.sample[jointFloats*j+stretchAt:][:9])
			}
			previous = m.sample
		}
	}
	return s
}

func (s *survey) addStretch(joint int, k []float32) {
	square := func(v float32) float64 { return float64(v) * float64(v) }
	even := math.Abs(float64(k[0]))
	uneven := math.Sqrt(square(k[1]) + square(k[2]) + square(k[3]) + square(k[4]-k[0]) + square(k[5]) + square(k[6]) + square(k[7]) + square(k[8]-k[0]))
	if gain := even + uneven; gain > 0 {
		s.gain[joint], s.uneven[joint], s.unevenShare[joint] = max(s.gain[joint], gain), max(s.uneven[joint], uneven), max(s.unevenShare[joint], uneven/gain)
	}
}

// farthestWeight returns the most that a slot differs from its default.
func (r *Search) farthestWeight(s *survey, slot int) float64 {
	at := jointFloats*len(r.joints) + slot
	return float64(max(-s.low[at], s.high[at]))
}

// boxes returns a gauge that rounds nothing. It judges nothing by less than a lever of
// some length in the world, so that small parts and bare normals still turn right.
func (r *Search) boxes(lever float64, gains []float64) *gauge {
	g := &gauge{grids: make([]gridRecord, r.floats/4), exact: true}
	for j, joint := range r.joints {
		least := lever / cmp.Or(gains[j], 1)
		edge := func(axis int) [3]float32 { return floats(joint.axes.Col(axis).Mul(max(joint.half[axis], least))) }
		record := jointRecord{X: edge(0), Y: edge(1), Z: edge(2), FirstPull: uint32(len(g.pulls)), Stretched: 1}
		for _, slot := range slices.Sorted(maps.Keys(r.pulls[j])) {
			g.pulls = append(g.pulls, pullRecord{uint32(slot), float32(max(r.pulls[j][slot].position, least*r.pulls[j][slot].direction))})
		}
		record.EndPull = uint32(len(g.pulls))
		g.joints = append(g.joints, record)
	}
	return g
}

// leverInLimits times the limit is the shortest lever: an error of 7 degrees at its corner.
const leverInLimits = 5

// newGauge picks the steps of all numbers, so that each adds about unit to the error.
// It picks floats where the request leaves that open and 16 bits are too coarse.
func (r *Search) newGauge(s *survey, limit, unit float64) *gauge {
	g := r.boxes(leverInLimits*limit, s.gain)
	// steps has, for each number, the step that would add 1 to the error, and the largest allowed.
	type steps struct{ perError, most float64 }
	wanted := slices.Repeat([]steps{{math.Inf(1), finestTurn}}, r.floats)
	for j := range g.joints {
		joint, gain := &g.joints[j], cmp.Or(s.gain[j], 1)
		reach, pulled := vecAt(joint.X[:], 3, 0).Add(vecAt(joint.Y[:], 3, 0)).Add(vecAt(joint.Z[:], 3, 0)).Len(), 0.0
		for _, pull := range g.pulls[joint.FirstPull:joint.EndPull] {
			reach, pulled = reach+float64(pull.Reach)*r.farthestWeight(s, int(pull.Slot)), pulled+float64(pull.Reach)
		}
		for _, pull := range g.pulls[joint.FirstPull:joint.EndPull] {
			slot := &wanted[jointFloats*len(g.joints)+int(pull.Slot)]
			slot.perError = min(slot.perError, 1/(pulled*gain))
		}
		own := wanted[jointFloats*j:][:jointFloats]
		copy(own, slices.Repeat([]steps{{1 / (2 * reach * gain), finestTurn}}, placeAt))
		copy(own[placeAt:], slices.Repeat([]steps{{1, math.Inf(1)}}, 3))
		copy(own[stretchAt:], slices.Repeat([]steps{{1 / (2 * reach), finestTurn * gain}}, 9))
		if s.uneven[j]*reach <= limit/16 && s.unevenShare[j] <= 2*finestTurn {
			joint.Stretched = 0
		}
	}
	tooCoarse := false
	for n := range jointFloats*len(g.joints) + len(r.slots) {
		low, high := float64(s.low[n]), float64(s.high[n])
		step, finest := min(unit*wanted[n].perError, wanted[n].most), (high-low)/(math.MaxUint16-2)
		tooCoarse = tooCoarse || finest > min(limit/4*wanted[n].perError, wanted[n].most)
		g.widestStep = max(g.widestStep, finest/wanted[n].perError)
		origin := 0.0
		if at := n % jointFloats; at >= stretchAt || n >= jointFloats*len(g.joints) {
			step = powerOfTwo(step) // stretches and weights are often exactly 1
		} else if at >= placeAt {
			origin = r.kernels.origin()[at-placeAt]
		}
		g.grids[n/4].set(n%4, low+origin, high+origin, step, origin)
	}
	open := r.order.Request.Position == "" && r.settings.Container != string(texfile.PNG)
	g.exact = r.settings.Position == vat.F32 || open && tooCoarse
	return g
}

// set lays steps over a range, or wider ones if 16 bits would not reach. One of them
// lies on zero. The bias is a float32 in the world, and samples count from origin.
func (g *gridRecord) set(channel int, low, high, step, origin float64) {
	if middle := float64(float32((low + high) / 2)); max(high-middle, middle-low) <= step/4 {
		g.Bias[channel] = float32(middle - origin)
		return
	}
	bias := float64(float32(math.Floor(low/step) * step))
	if bias > low {
		bias = float64(math.Nextafter32(float32(bias), float32(math.Inf(-1))))
	}
	step = max(step, (high-bias)/math.MaxUint16)
	g.Bias[channel], g.Step[channel], g.InverseStep[channel] = float32(bias-origin), float32(step), float32(1/step)
}
