package lod

import (
	"context"
	"math"
)

// Vertices are one point if they never part by more than weldShare of the model's
// diagonal at rest, which covers what exporters round, and floatShare of their distance
// from the origin, which covers float32.
const weldShare, floatShare = 1e-5, 1e-6

// weld returns the point of each of the scene's vertices, and the first vertex of each
// point. Lips that meet at rest and part in some clip stay apart.
func (f *film) weld(ctx context.Context) (pointOf, firsts []int32, _ error) {
	all := newSets(f.poser.Scene.Vertices())
	p, leaders, reach := f.projector(all), make([]int32, len(all)), weldShare*f.poser.RestBox().Diagonal()
	for moment := range f.moments {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		regroup(leaders, p.show(moment), reach)
	}
	pointOf = make([]int32, len(all))
	for v, leader := range leaders {
		if pointOf[v] = pointOf[leader]; int(leader) == v {
			pointOf[v], firsts = int32(len(firsts)), append(firsts, leader)
		}
	}
	return pointOf, firsts, nil
}

// regroup gives each vertex that has left its leader a new one, among those that left with it.
func regroup(leaders []int32, s shape, reach float64) {
	type cell struct {
		left    int32
		x, y, z float64
	}
	together := func(a, b vec) bool {
		return a == b || a.minus(b).squared() <= reach*reach+floatShare*floatShare*a.squared()
	}
	var strays []int32
	farthest := 0.0
	for v, leader := range leaders {
		if !together(s[v], s[leader]) {
			strays, farthest = append(strays, int32(v)), max(farthest, s[v].squared())
		}
	}
	// A cell is twice the reach wide, so eight of them hold all that is within it.
	scale, newLeaders := 0.5/(reach+floatShare*math.Sqrt(farthest)), map[cell][]int32{}
	for _, v := range strays {
		left, at := leaders[v], s[v].times(scale)
		leaders[v] = v
		for i := 0; i < 8 && leaders[v] == v; i++ {
			side := func(v float64, bit int) float64 { return math.Floor(v - 0.5 + float64(i>>bit&1)) }
			for _, other := range newLeaders[cell{left, side(at.x, 0), side(at.y, 1), side(at.z, 2)}] {
				if together(s[v], s[other]) {
					leaders[v] = other
				}
			}
		}
		if own := (cell{left, math.Floor(at.x), math.Floor(at.y), math.Floor(at.z)}); leaders[v] == v {
			newLeaders[own] = append(newLeaders[own], v)
		}
	}
}
