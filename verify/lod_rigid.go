package verify

import (
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

// rigidity bounds distances between points that one matrix of the palette moves alone.
type rigidity struct {
	matrixOf  []int // each point's, or -1
	unposed   []Vec
	stretches []float64 // each matrix's greatest, at any moment
}

// survey also returns the most that float32 may move a vertex.
func (l *lodCheck) survey(ctx context.Context) (_ *rigidity, rounding float64, _ error) {
	const roundingEvery = 16
	r, pose := &rigidity{stretches: make([]float64, len(l.reference.binds))}, new(Pose)
	for i, moment := range l.moments {
		if ctx.Err() != nil {
			return nil, 0, ctx.Err()
		}
		bounded := i%roundingEvery == 0 || i == len(l.moments)-1
		if l.reference.poseAt(pose, l.Clips[moment.clip], moment.time, bounded); bounded {
			rounding = max(rounding, l.roundingIn(pose))
		}
		for j := range r.stretches {
			r.stretches[j] = max(r.stretches[j], pose.palette[j].matrix.stretch())
		}
	}
	for _, point := range l.points {
		part, v, matrix := &l.Scene.Parts[point.part], int(point.vertex), l.reference.firstJoint[point.part]
		alone := l.Scene.Cache == nil && !slices.ContainsFunc(part.Targets, func(target scene.Target) bool { return shifts(target, v) })
		if part.Skin >= 0 {
			weights, _ := influences(part.Geometry, v)
			matrix, alone = matrix+int(part.Joints[v*part.Influences]), alone && len(weights) == 1
		}
		if !alone {
			matrix = -1
		}
		r.matrixOf, r.unposed = append(r.matrixOf, matrix), append(r.unposed, vecAt(part.Positions, 3, v))
	}
	return r, rounding, nil
}

func shifts(target scene.Target, vertex int) bool {
	return target.Positions != nil && vecAt(target.Positions, 3, vertex) != Vec{}
}

// holds reports whether a tie's sample is sure never to be farther than a length from a tree
// that is fitted to places. It may say no when it cannot tell quickly.
func (r *rigidity) holds(t *tie, tree *triangleTree, places []Vec, length float64) bool {
	matrix := r.matrixOf[t.sample.points[0]]
	alike := func(p [3]int32) bool {
		return [3]int{r.matrixOf[p[0]], r.matrixOf[p[1]], r.matrixOf[p[2]]} == [3]int{matrix, matrix, matrix}
	}
	if matrix < 0 || !alike(t.sample.points) {
		return false
	}
	q, patience := query{point: t.sample.in(places), places: places, foot: t.foot, least: length * length, enough: length * length / 2}, 256
	if !alike(t.foot.points) {
		q.only = func(p [3]int32) bool {
			if patience--; patience < 0 {
				q.enough = q.least
			}
			return alike(p)
		}
		tree.nearest(1, &q)
	}
	return alike(q.foot.points) && r.stretches[matrix]*t.sample.in(r.unposed).minus(q.foot.in(r.unposed)).length() <= length
}
