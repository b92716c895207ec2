package verify

import (
	"cmp"
	"context"
	"math"
	"runtime"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/parallel"
)

const (
	// lodRounding is how far docs/format-game.md lets an error be rounded up.
	lodRounding = 1.015
	// lodResolution is how closely the check finds a level's distance, from below.
	lodResolution = 1.001
)

// lodMoment is a time in one of the manifest's clips.
type lodMoment struct {
	clip int
	time float64
}

// lodMoments returns those at which docs/format-game.md measures a level.
func (c *Checker) lodMoments() (moments []lodMoment) {
	const rigRate, mostForFrame = 30, 16
	for i, timing := range c.timings {
		if c.Manifest.Rig != nil {
			timing.Frames = max(timing.Frames, min(frameCount(&c.Scene.Clips[c.Clips[i]], rigRate), mostForFrame*timing.Frames))
		}
		for frame := range timing.Frames {
			moments = append(moments, lodMoment{i, frameTime(&timing, frame)})
		}
	}
	return moments
}

// checkErrors measures both ways between each level and the full mesh.
func (l *lodCheck) checkErrors(ctx context.Context, claims []vat.LOD, levels []lodMesh) error {
	rulers := make([]*ruler, 2*len(levels))
	_ = parallel.For(context.Background(), len(rulers), func(i int) error { // nothing fails
		if i%2 == 0 {
			rulers[i] = newRuler(l.full, levels[i/2], l.rest, cornerSamples)
		} else {
			rulers[i] = newRuler(levels[i/2], l.full, l.rest, edgeSamples)
		}
		// What is well within the claim needs no exact figure.
		floor := claims[i/2].Error / (2 * lodRounding)
		rulers[i].floor = floor * floor
		return nil
	})
	rounding, err := l.play(ctx, rulers)
	if err != nil {
		return err
	}
	slack := l.blur + 2*rounding
	for i, claim := range claims {
		r := slices.MaxFunc(rulers[2*i:][:2], func(a, b *ruler) int { return cmp.Compare(a.worst, b.worst) })
		found, moment := math.Sqrt(r.worst), l.moments[r.moment]
		if !(found <= claim.Error+slack) {
			return fault.Check.Errorf("lods[%d] has an error of %.4g mm, and is %.4g mm from the full mesh near vertex %d, in clip %q at %.4g s",
				i, toMillimetres(claim.Error), toMillimetres(found), l.vertexOf(r.point), l.timings[moment.clip].Name, moment.time)
		}
		if claim.Error > lodRounding*(lodResolution*found+slack) {
			return fault.Check.Errorf("lods[%d] has an error of %.4g mm, which is needlessly large: it is never more than %.4g mm from the full mesh",
				i, toMillimetres(claim.Error), toMillimetres(lodResolution*math.Sqrt(max(r.worst, r.floor))))
		}
	}
	return nil
}

// play shows the rulers every moment, and returns the most that float32 may move a vertex.
func (l *lodCheck) play(ctx context.Context, rulers []*ruler) (rounding float64, _ error) {
	const blockPoints, mostPoses = 1 << 17, 64
	block := make([][]Vec, min(max(blockPoints/len(l.points), runtime.GOMAXPROCS(0)), mostPoses))
	poses := make([]Pose, len(block))
	for first := 0; first < len(l.moments); first += len(block) {
		moments := l.moments[first:min(first+len(block), len(l.moments))]
		err := parallel.For(ctx, len(moments), func(i int) error {
			pose := l.reference.poseAt(&poses[i], l.Clips[moments[i].clip], moments[i].time, i == 0)
			block[i] = block[i][:0]
			for _, point := range l.points {
				block[i] = append(block[i], pose.Position(int(point.part), int(point.vertex)))
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
		rounding = max(rounding, l.roundingIn(&poses[0]))
		err = parallel.For(ctx, len(rulers), func(r int) error {
			for i := range moments {
				rulers[r].measure(first+i, block[i])
			}
			return nil
		})
		if err != nil {
			return 0, err
		}
	}
	return rounding, nil
}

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
	// worst is a square. Distances whose squares are under floor may be missed.
	worst, floor float64
	moment       int
	point        int32
}

// tie is a sample, and a place on the other mesh. Their distance bounds the sample's.
type tie struct{ sample, foot mix }

func newRuler(from, to lodMesh, rest []Vec, samplesOf func(among) [4]among) *ruler {
	r := &ruler{ties: make([][]tie, len(from)), targets: make([]*triangleTree, len(from))}
	for i := range from {
		if len(from[i]) == 0 {
			continue
		}
		r.targets[i] = newTriangleTree(to[i], rest)
		r.targets[i].fit(rest)
		seen := map[among]bool{}
		// Samples that the other mesh has too lie on it.
		for n, corners := range slices.Concat(to[i], from[i]) {
			slices.Sort(corners[:])
			for _, s := range samplesOf(corners) {
				if !seen[s] && n >= len(to[i]) {
					t, least := tie{sample: s.mix()}, math.Inf(1)
					r.targets[i].nearest(1, t.sample.in(rest), rest, &t.foot, &least)
					r.ties[i] = append(r.ties[i], t)
				}
				seen[s] = true
			}
		}
	}
	return r
}

func (r *ruler) measure(moment int, places []Vec) {
	const resolution = lodResolution * lodResolution
	bar := max(r.floor, r.worst*resolution)
	for i, ties := range r.ties {
		fitted := false
		for k := range ties {
			t := &ties[k]
			at := t.sample.in(places)
			if gap := at.minus(t.foot.in(places)); gap.dot(gap) <= bar {
				continue
			}
			var least float64
			if t.foot, least = footOn(t.foot.points, at, places); least <= bar {
				continue
			}
			if !fitted {
				r.targets[i].fit(places)
				fitted = true
			}
			if r.targets[i].nearest(1, at, places, &t.foot, &least); least > r.worst {
				r.worst, r.moment, r.point, bar = least, moment, t.sample.points[0], max(r.floor, least*resolution)
			}
		}
	}
}
