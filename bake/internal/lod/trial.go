package lod

import (
	"cmp"
	"math"
	"slices"
)

// A move costs the farthest that it leaves the two meshes apart in any key pose. What else
// it spoils is added as a length, times these.
const (
	seamWeight  = 0.5   // how far a seam shifts within the surface
	smearWeight = 0.5   // the side of a triangle that gets a corner from across a seam
	turnWeight  = 0.1   // the side of a triangle that turns by a right angle
	flipWeight  = 0.5   // and of one that turns further
	edgeWeight  = 0.002 // the edge's length, which keeps flat ground evenly divided
	// fullSmear is the difference in UV or colour at which paint is taken to be unrelated.
	fullSmear = 0.1
)

var never = math.Inf(1)

// trial weighs moves, for one goroutine.
type trial struct {
	*simplifier
	from, onto int32
	// patch has the triangles that would be round onto. So many of the first have moved.
	patch   []patchTri
	moved   int
	dying   []int32
	choices []plan
}

type patchTri struct {
	face
	wedges       triangle
	index, chart int32
}

// cheapest returns a point's best move. One on a border can only follow it.
func (t *trial) cheapest(from int32, bothWays bool) plan {
	best := plan{onto: -1, cost: never, fresh: true, bothWays: bothWays}
	if len(t.fans[from]) > t.widestFan {
		return best
	}
	t.choices = t.choices[:0]
	s, onBorder := t.keys[t.home[from]].shape, false
	for _, index := range t.fans[from] {
		for _, onto := range t.tris[index].corners {
			if onto != from && !slices.ContainsFunc(t.choices, func(p plan) bool { return p.onto == onto }) {
				t.choices, onBorder = append(t.choices, plan{onto: onto, cost: s[from].minus(s[onto]).squared()}), onBorder || t.isOpen(from, onto)
			}
		}
	}
	// Short edges tend to be cheap, and then the others are given up early.
	slices.SortFunc(t.choices, func(a, b plan) int { return cmp.Compare(a.cost, b.cost) })
	for _, choice := range t.choices {
		if !onBorder || t.isOpen(from, choice.onto) {
			if cost := t.weigh(from, choice.onto, best.cost, bothWays); cost < best.cost {
				best.onto, best.cost = choice.onto, cost
			}
		}
	}
	return best
}

// isOpen reports whether more triangles run along an edge one way than the other.
func (t *trial) isOpen(from, onto int32) bool {
	balance := 0
	for _, index := range t.fans[from] {
		c := &t.tris[index].corners
		if k := slices.Index(c[:], onto); k >= 0 && c[(k+1)%3] == from {
			balance++
		} else if k >= 0 {
			balance--
		}
	}
	return balance != 0
}

// weigh returns what a move costs, or never once that is known to reach a limit.
func (t *trial) weigh(from, onto int32, limit float64, bothWays bool) float64 {
	t.from, t.onto = from, onto
	spoiled := t.move()
	if spoiled >= limit || !t.gather() {
		return never
	}
	room := (limit - spoiled) * (limit - spoiled) * (1 + 1e-9) // so that rounding refuses no cost below the limit
	worst := t.fromFull(room)
	if worst <= room && bothWays {
		worst = t.toFull(worst, room)
	}
	if worst > room {
		return never
	}
	return spoiled + math.Sqrt(worst)
}

// move starts the patch with the triangles that move, and returns what that spoils.
func (t *trial) move() float64 {
	t.patch, t.dying = t.patch[:0], t.dying[:0]
	for _, index := range t.fans[t.from] {
		if old := &t.tris[index]; slices.Contains(old.corners[:], t.onto) {
			t.dying = append(t.dying, index)
		} else {
			t.patch = append(t.patch, patchTri{old.face, old.wedges, index, old.chart})
		}
	}
	t.moved = len(t.patch)
	s, spoiled := t.keys[t.home[t.from]].shape, 0.0
	for i := range t.patch {
		p := &t.patch[i]
		k, before := slices.Index(p.corners[:], t.from), s.normal(p.corners)
		w, smear := t.follow(p.wedges[k])
		if w < 0 {
			return never
		}
		p.corners[k], p.wedges[k] = t.onto, w
		after, weight := s.normal(p.corners), smearWeight*smear
		size := after.length()
		if both := size * before.length(); both > 0 {
			cosine := after.dot(before) / both
			if weight += turnWeight * (1 - cosine); cosine < 0 {
				weight += flipWeight
			}
		}
		spoiled = max(spoiled, weight*math.Sqrt(size/2))
	}
	return spoiled + edgeWeight*s[t.from].minus(s[t.onto]).length()
}

// follow returns the wedge that takes the place of one, or -1, and how far from 0 to 1
// that smears its paint. Along an edge of its own chart, it does not.
func (t *trial) follow(w int32) (next int32, smear float64) {
	for _, index := range t.dying {
		old := &t.tris[index]
		if t.wedges[old.wedges[slices.Index(old.corners[:], t.from)]].coat == t.wedges[w].coat {
			return old.wedges[slices.Index(old.corners[:], t.onto)], 0
		}
	}
	next, gap := t.likest(w, t.onto)
	return next, min(gap/fullSmear, 1)
}

// gather adds the triangles that stay as they are, so that the patch has some of each
// primitive that loses any. It fails if a primitive would be left empty.
func (t *trial) gather() bool {
	add := func(index int32) {
		old := &t.tris[index]
		t.patch = append(t.patch, patchTri{old.face, old.wedges, index, old.chart})
	}
	for _, index := range t.fans[t.onto][:min(len(t.fans[t.onto]), t.widestFan)] {
		if !slices.Contains(t.dying, index) {
			add(index)
		}
	}
	for _, index := range t.dying {
		primitive := t.tris[index].primitive
		if slices.ContainsFunc(t.patch, func(p patchTri) bool { return p.primitive == primitive }) {
			continue
		}
		// A small piece vanishes, and the nearest of the rest stands for it.
		left := t.counts[primitive]
		for _, other := range t.dying {
			if t.tris[other].primitive == primitive {
				left--
			}
		}
		if left == 0 {
			return false
		}
		add(t.nearestOther(primitive))
	}
	return true
}

// nearestOther returns a triangle of a primitive that outlives the move. There is one.
func (t *trial) nearestOther(primitive int32) int32 {
	gone := func(index int32) bool { return t.tris[index].dead || slices.Contains(t.dying, index) }
	key := &t.keys[t.home[t.from]]
	s := search{from: key.shape[t.from], least: never, skips: func(f int32) bool { return gone(f) && gone(t.owners[f]) }}
	if key.find(key.roots[primitive], &s); gone(t.owners[s.face]) {
		return s.face
	}
	return t.owners[s.face]
}

// place finds the triangle of the patch that stands for a mark, in the home pose: the
// nearest of its chart, or else of its primitive. It starts at first, and any within
// enough will do. It also returns the nearest spot, and the squared cost of the seam's shift.
func (t *trial) place(m *mark, primitive int32, first int, enough float64) (heir int, nearest spot, shift float64) {
	s := t.keys[t.home[t.from]].shape
	at, least, leastInChart := s.at(&m.spot), never, never
	for n := range t.patch {
		i := first + n
		if i >= len(t.patch) {
			i -= len(t.patch)
		}
		p := &t.patch[i]
		if p.primitive != primitive {
			continue
		}
		on, d := s.nearest(at, p.corners)
		if d < least {
			if least, nearest = d, on; leastInChart == never {
				heir = i
			}
		}
		if p.chart == m.chart && d < leastInChart {
			if heir, leastInChart, shift = i, d, seamWeight*seamWeight*d; d <= enough {
				break
			}
		}
	}
	return heir, nearest, shift
}

// fromFull returns the square of how far the marks of the fan would be from the patch.
// It stops once that passes room.
func (t *trial) fromFull(room float64) (worst float64) {
	for _, index := range t.fans[t.from] {
		old, heir := &t.tris[index], max(0, slices.IndexFunc(t.patch[:t.moved], func(p patchTri) bool { return p.index == index }))
		for i := range old.marks {
			m := &old.marks[i]
			_, nearest, shift := t.place(m, old.primitive, heir, worst)
			worst = max(worst, shift)
			for k := range t.keys {
				s := t.keys[k].shape
				at := s.at(&m.spot)
				// The same spot is mostly near enough in the other poses.
				least := at.minus(s.at(&nearest)).squared()
				for j := 0; least > worst && j < len(t.patch); j++ {
					if t.patch[j].primitive == old.primitive {
						if on, d := s.nearest(at, t.patch[j].corners); d < least {
							least, nearest = d, on
						}
					}
				}
				if least > worst {
					worst = least * slack
				}
				if worst > room {
					return worst
				}
			}
		}
	}
	return worst
}

// slack raises a squared distance a little, so that a rigid piece, which has much the
// same in every pose, is searched only in the first.
const slack = 1.02

// toFull is fromFull the other way, for the centres and new edges of the moved triangles.
func (t *trial) toFull(worst, room float64) float64 {
	for _, p := range t.patch[:t.moved] {
		k := slices.Index(p.corners[:], t.onto)
		root := t.keys[0].roots[p.primitive]
		for _, on := range [...]spot{centreSpot(p.corners), middleSpot(t.onto, p.corners[(k+1)%3]), middleSpot(t.onto, p.corners[(k+2)%3])} {
			s := search{face: p.index, spot: centreSpot(t.keys[0].faces[p.index].corners)}
			for k := range t.keys {
				key := &t.keys[k]
				if s.from = key.shape.at(&on); s.from.minus(key.shape.at(&s.spot)).squared() <= worst {
					continue
				}
				if s.spot, s.least = key.shape.nearest(s.from, s.spot.corners); s.least > worst {
					s.enough = worst
					key.find(root, &s)
				}
				if s.least > worst {
					worst = s.least * slack
				}
				if worst > room {
					return worst
				}
			}
		}
	}
	return worst
}
