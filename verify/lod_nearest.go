package verify

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

// footOn returns the place on a triangle that is nearest to a point, and the square of its distance.
func footOn(corners [3]int32, point Vec, places []Vec) (foot mix, least float64) {
	to := [3]Vec{places[corners[0]].minus(point), places[corners[1]].minus(point), places[corners[2]].minus(point)}
	foot.points, least = corners, math.Inf(1)
	// Each weight is the area that the other two corners make with the point, seen along the normal.
	normal := to[1].minus(to[0]).cross(to[2].minus(to[0]))
	areas := [3]float64{to[1].cross(to[2]).dot(normal), to[2].cross(to[0]).dot(normal), to[0].cross(to[1]).dot(normal)}
	if sum := areas[0] + areas[1] + areas[2]; sum > 0 && areas[0] >= 0 && areas[1] >= 0 && areas[2] >= 0 {
		a, b, c := areas[0]/sum, areas[1]/sum, areas[2]/sum
		gap := to[0].times(a).plus(to[1].times(b)).plus(to[2].times(c))
		foot.weights, least = [3]float32{float32(a), float32(b), float32(c)}, gap.dot(gap)
	}
	for k, start := range to { // even then, as the areas of a sliver are mostly rounding
		next := (k + 1) % 3
		edge, share := to[next].minus(start), 0.0
		if reach, length := -start.dot(edge), edge.dot(edge); reach > 0 {
			share = min(reach/length, 1)
		}
		if gap := start.plus(edge.times(share)); gap.dot(gap) < least {
			foot.weights, least = [3]float32{}, gap.dot(gap)
			foot.weights[k], foot.weights[next] = float32(1-share), float32(share)
		}
	}
	return foot, least
}

// triangleTree is a complete binary tree of boxes. Node n has the children 2n and 2n+1, and
// each of the last half has an equal run of the triangles.
type triangleTree struct {
	triangles [][3]int32
	boxes     []box
}

func newTriangleTree(triangles [][3]int32, places []Vec) *triangleTree {
	const inLeaf = 4
	t := &triangleTree{slices.Clone(triangles), make([]box, 2<<bits.Len(uint((len(triangles)-1)/inLeaf)))}
	thrice := func(c [3]int32) Vec { return places[c[0]].plus(places[c[1]]).plus(places[c[2]]) }
	for node := 1; node < len(t.boxes)/2; node++ {
		run, around := t.run(node), emptyBox()
		for _, corners := range run {
			around.add(thrice(corners))
		}
		sides := around.high.minus(around.low).Array()
		longest := slices.Index(sides[:], slices.Max(sides[:]))
		slices.SortFunc(run, func(a, b [3]int32) int { return cmp.Compare(thrice(a).Array()[longest], thrice(b).Array()[longest]) })
	}
	return t
}

func (t *triangleTree) run(node int) [][3]int32 {
	depth := bits.Len(uint(node)) - 1
	place := node - 1<<depth
	return t.triangles[place*len(t.triangles)>>depth : (place+1)*len(t.triangles)>>depth]
}

func (t *triangleTree) fit(places []Vec) {
	for node := len(t.boxes) - 1; node > 0; node-- {
		around := emptyBox()
		if node < len(t.boxes)/2 {
			around = t.boxes[2*node]
			around.merge(&t.boxes[2*node+1])
		} else {
			for _, c := range t.run(node) {
				around.add(places[c[0]])
				around.add(places[c[1]])
				around.add(places[c[2]])
			}
		}
		t.boxes[node] = around
	}
}

// query is a point, and the nearest foot that is known. Distances are squared.
type query struct {
	point         Vec
	places        []Vec
	foot          mix
	least, enough float64
	only          func(corners [3]int32) bool // nil for all triangles
}

// nearest improves a query's foot by the triangles under a node.
func (t *triangleTree) nearest(node int, q *query) {
	if node >= len(t.boxes)/2 {
		for _, corners := range t.run(node) {
			if q.only != nil && !q.only(corners) {
				continue
			}
			if other, distance := footOn(corners, q.point, q.places); distance < q.least {
				q.foot, q.least = other, distance
			}
		}
		return
	}
	var gaps [2]float64
	for side := range gaps {
		around := &t.boxes[2*node+side]
		// Twice how far it is outside, along each axis.
		out := q.point.minus(around.low).abs().plus(q.point.minus(around.high).abs()).minus(around.high.minus(around.low))
		gaps[side] = out.dot(out) / 4
	}
	first := 0
	if gaps[1] < gaps[0] {
		first = 1
	}
	for _, side := range [2]int{first, 1 - first} {
		if gaps[side] < q.least && q.least > q.enough {
			t.nearest(2*node+side, q)
		}
	}
}
