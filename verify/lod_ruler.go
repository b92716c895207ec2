package verify

import (
	"math"
	"slices"
)

// mix is a weighted mean of three points.
type mix struct {
	points  [3]int32
	weights [3]float32
}

func (m *mix) in(places []Vec) Vec {
	a := places[m.points[0]]
	return a.plus(places[m.points[1]].minus(a).times(float64(m.weights[1]))).plus(places[m.points[2]].minus(a).times(float64(m.weights[2])))
}

// among names a sample by the points that it is the mean of: in order, and then -1.
type among [3]int32

func cornerSamples(t among) [4]among {
	return [4]among{t, {t[0], -1, -1}, {t[1], -1, -1}, {t[2], -1, -1}}
}

func edgeSamples(t among) [4]among {
	return [4]among{t, {t[0], t[1], -1}, {t[1], t[2], -1}, {t[0], t[2], -1}}
}

func (s among) mix() mix {
	switch {
	case s[1] < 0:
		return mix{[3]int32{s[0], s[0], s[0]}, [3]float32{1}}
	case s[2] < 0:
		return mix{[3]int32{s[0], s[1], s[1]}, [3]float32{0.5, 0.5}}
	}
	return mix{s, [3]float32{1.0 / 3, 1.0 / 3, 1.0 / 3}}
}

// ruler finds how far the samples of one mesh get from the same primitive of another.
type ruler struct {
	ties    [][]tie // by primitive
	targets []*triangleTree
	floor   float64 // it may miss distances below this

	worst  float64
	moment int
	point  int32
}

// tie is a sample, and a place on the other mesh. Their distance bounds the sample's.
type tie struct{ sample, foot mix }

func newRuler(from, to lodMesh, samplesOf func(among) [4]among, rest []Vec, rigid *rigidity, floor float64) *ruler {
	r := &ruler{ties: make([][]tie, len(from)), targets: make([]*triangleTree, len(from)), floor: floor}
	for i := range from {
		if len(from[i]) == 0 {
			continue
		}
		tree, seen := newTriangleTree(to[i], rest), map[among]bool{}
		tree.fit(rest)
		q := query{places: rest, enough: floor * floor / 16, foot: mix{points: to[i][0]}}
		// Samples that the other mesh has too lie on it.
		for n, corners := range slices.Concat(to[i], from[i]) {
			slices.Sort(corners[:])
			for _, s := range samplesOf(corners) {
				if t := (tie{sample: s.mix()}); !seen[s] && n >= len(to[i]) {
					q.point = t.sample.in(rest)
					q.foot, q.least = footOn(q.foot.points, q.point, rest)
					tree.nearest(1, &q)
					if t.foot = q.foot; !rigid.holds(&t, tree, rest, floor) {
						r.ties[i] = append(r.ties[i], t)
					}
				}
				seen[s] = true
			}
		}
		r.targets[i] = tree
	}
	return r
}

func (r *ruler) measure(moment int, places []Vec) {
	const nearby = 4 // ties whose feet are tried before the tree is fitted
	bar := math.Pow(max(r.floor, r.worst*lodResolution), 2)
	for i, ties := range r.ties {
		fitted := false
		for k := range ties {
			t := &ties[k]
			at := t.sample.in(places)
			if gap := at.minus(t.foot.in(places)); gap.dot(gap) <= bar {
				continue
			}
			q := query{point: at, places: places, enough: bar / 16}
			q.foot, q.least = footOn(t.foot.points, at, places)
			for _, other := range ties[max(0, k-nearby):min(k+nearby, len(ties))] {
				if q.least <= bar {
					break
				}
				if foot, distance := footOn(other.foot.points, at, places); distance < q.least {
					q.foot, q.least = foot, distance
				}
			}
			if q.least > bar {
				if !fitted {
					r.targets[i].fit(places)
					fitted = true
				}
				r.targets[i].nearest(1, &q)
			}
			if t.foot = q.foot; q.least > bar {
				r.worst, r.moment, r.point, bar = math.Sqrt(q.least), moment, t.sample.points[0], q.least*lodResolution*lodResolution
			}
		}
	}
}
