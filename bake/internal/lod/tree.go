package lod

import (
	"cmp"
	"math"
	"slices"
)

const leafFaces = 4

// face is a triangle of one primitive.
type face struct {
	corners
	primitive int32
}

// tree finds the nearest face of a primitive. It is built once, and gets boxes for each pose.
type tree struct {
	faces []face
	order []int32 // of the faces, so that each node has a run of them
	nodes []node  // each before its children
	roots map[int32]int32
}

// node is a leaf if it has no second child. Its first is the next node.
type node struct{ first, end, second int32 }

type box struct{ low, high vec }

func (b *box) add(p vec) {
	widen(&b.low.x, &b.high.x, p.x)
	widen(&b.low.y, &b.high.y, p.y)
	widen(&b.low.z, &b.high.z, p.z)
}

// widen is several times as fast as min and max, which look out for NaN.
func widen(low, high *float64, v float64) {
	if v < *low {
		*low = v
	} else if v > *high {
		*high = v
	}
}

func (b *box) squaredTo(p vec) float64 {
	gap := func(low, high, v float64) float64 { return math.Abs(v-low) + math.Abs(v-high) - (high - low) }
	return vec{gap(b.low.x, b.high.x, p.x), gap(b.low.y, b.high.y, p.y), gap(b.low.z, b.high.z, p.z)}.squared() / 4
}

// newTree takes faces in order of primitive.
func newTree(faces []face, s shape) *tree {
	t, centres := &tree{faces: faces, roots: map[int32]int32{}}, make([]vec, len(faces))
	for i, f := range faces {
		t.order, centres[i] = append(t.order, int32(i)), s.at(new(centreSpot(f.corners)))
	}
	first := 0
	for i, f := range faces {
		if i+1 == len(faces) || faces[i+1].primitive != f.primitive {
			t.roots[f.primitive], first = t.split(int32(first), int32(i+1), centres), i+1
		}
	}
	return t
}

func (t *tree) split(first, end int32, centres []vec) int32 {
	index, run := int32(len(t.nodes)), t.order[first:end]
	if t.nodes = append(t.nodes, node{first: first, end: end}); len(run) <= leafFaces {
		return index
	}
	around := box{centres[run[0]], centres[run[0]]}
	for _, f := range run {
		around.add(centres[f])
	}
	axis, size := vec{x: 1}, around.high.minus(around.low)
	if size.y > max(size.x, size.z) {
		axis = vec{y: 1}
	} else if size.z > size.x {
		axis = vec{z: 1}
	}
	slices.SortFunc(run, func(a, b int32) int { return cmp.Compare(centres[a].dot(axis), centres[b].dot(axis)) })
	middle := (first + end) / 2
	t.split(first, middle, centres)
	second := t.split(middle, end, centres)
	t.nodes[index].second = second
	return index
}

// posedTree is a tree in one pose.
type posedTree struct {
	*tree
	shape shape
	boxes []box
}

// fit makes one primitive's boxes those of the shape.
func (t *posedTree) fit(root int32) {
	if t.boxes == nil {
		t.boxes = make([]box, len(t.nodes))
	}
	n, b := &t.nodes[root], &t.boxes[root]
	if n.second != 0 {
		t.fit(root + 1)
		t.fit(n.second)
		*b = t.boxes[root+1]
		b.add(t.boxes[n.second].low)
		b.add(t.boxes[n.second].high)
		return
	}
	b.low = t.shape[t.faces[t.order[n.first]].corners[0]]
	b.high = b.low
	for _, f := range t.order[n.first:n.end] {
		for _, p := range t.faces[f].corners {
			b.add(t.shape[p])
		}
	}
}

// search is the hunt for the face nearest to a place. Distances are squared.
type search struct {
	from   vec
	enough float64               // it ends at a face this near
	skips  func(face int32) bool // may be nil

	least float64 // only nearer faces count
	face  int32
	spot  spot
}

func (t *posedTree) find(index int32, s *search) {
	n := &t.nodes[index]
	if n.second == 0 {
		for _, f := range t.order[n.first:n.end] {
			if s.skips != nil && s.skips(f) {
				continue
			}
			if on, d := t.shape.nearest(s.from, t.faces[f].corners); d < s.least {
				if s.least, s.face, s.spot = d, f, on; d <= s.enough {
					return
				}
			}
		}
		return
	}
	near, far := index+1, n.second
	toNear, toFar := t.boxes[near].squaredTo(s.from), t.boxes[far].squaredTo(s.from)
	if toFar < toNear {
		near, far, toNear, toFar = far, near, toFar, toNear
	}
	if toNear < s.least && s.least > s.enough {
		t.find(near, s)
	}
	if toFar < s.least && s.least > s.enough {
		t.find(far, s)
	}
}
