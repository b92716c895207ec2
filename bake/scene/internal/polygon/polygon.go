// Package polygon cuts polygons into triangles.
package polygon

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// Cutter cuts polygons into triangles by clipping ears. It reuses its memory.
type Cutter struct {
	Spend     func(steps int) bool
	triangles [][3]int
	ring      []ringCorner
	queue     []int // corners that may have become ears

	// Only a corner that is not convex can lie within an ear. A grid of those keeps
	// large polygons from taking quadratic time.
	cells       []int // the first such corner in each, plus 1
	side        int
	low, extent mgl64.Vec2
	steps       int
}

// ringCorner is a corner in the polygon's plane, seen anticlockwise.
type ringCorner struct {
	at             mgl64.Vec2
	previous, next int
	nextInCell     int // plus 1
	clipped        bool
}

// Cut returns a polygon's triangles, by its corners. They last until the next call.
func (t *Cutter) Cut(outline []mgl64.Vec3) [][3]int {
	t.triangles = t.triangles[:0]
	if len(outline) == 3 {
		t.triangles = append(t.triangles, [3]int{0, 1, 2})
		return t.triangles
	}
	t.flatten(outline)
	left := 0
	if concave := t.countConcave(); concave > 0 {
		t.fillGrid(concave)
		left = t.clipEars()
	}
	// What remains is convex, or crosses itself and has no right answer.
	for b := t.ring[left].next; t.ring[b].next != left; b = t.ring[b].next {
		t.triangles = append(t.triangles, [3]int{left, b, t.ring[b].next})
	}
	return t.triangles
}

// flatten drops the axis that the polygon faces most.
func (t *Cutter) flatten(outline []mgl64.Vec3) {
	var normal mgl64.Vec3
	for i := 2; i < len(outline); i++ {
		normal = normal.Add(outline[i-1].Sub(outline[0]).Cross(outline[i].Sub(outline[0])))
	}
	facing := 0
	for axis := range normal {
		if math.Abs(normal[axis]) > math.Abs(normal[facing]) {
			facing = axis
		}
	}
	u, v := (facing+1)%3, (facing+2)%3
	if normal[facing] < 0 {
		u, v = v, u
	}
	t.ring = t.ring[:0]
	for i, point := range outline {
		t.ring = append(t.ring, ringCorner{at: mgl64.Vec2{point[u], point[v]}, previous: i - 1, next: i + 1})
	}
	t.ring[0].previous, t.ring[len(outline)-1].next = len(outline)-1, 0
}

// leftOf is positive if c lies to the left of the line from a to b.
func leftOf(a, b, c mgl64.Vec2) float64 {
	return float64((b[0]-a[0])*(c[1]-a[1])) - float64((b[1]-a[1])*(c[0]-a[0])) // unfused, so that every processor cuts alike
}

func (t *Cutter) isConvex(i int) bool {
	return leftOf(t.ring[t.ring[i].previous].at, t.ring[i].at, t.ring[t.ring[i].next].at) > 0
}

func (t *Cutter) countConcave() (count int) {
	for i := range t.ring {
		if !t.isConvex(i) {
			count++
		}
	}
	return count
}

func (t *Cutter) fillGrid(concave int) {
	low, high := t.ring[0].at, t.ring[0].at
	for _, c := range t.ring {
		low, high = mgl64.Vec2{min(low[0], c.at[0]), min(low[1], c.at[1])}, mgl64.Vec2{max(high[0], c.at[0]), max(high[1], c.at[1])}
	}
	t.low, t.extent, t.side = low, high.Sub(low), int(math.Sqrt(float64(concave)))
	t.cells = append(t.cells[:0], make([]int, t.side*t.side)...)
	for i := range t.ring {
		if c := &t.ring[i]; !t.isConvex(i) {
			cell := &t.cells[t.cell(c.at[1], 1)*t.side+t.cell(c.at[0], 0)]
			c.nextInCell, *cell = *cell, i+1
		}
	}
}

func (t *Cutter) cell(coordinate float64, axis int) int {
	if share := (coordinate - t.low[axis]) / t.extent[axis]; share > 0 { // and not NaN
		return min(int(min(share, 1)*float64(t.side)), t.side-1)
	}
	return 0
}

// clipEars returns a corner of what is left. It goes round in passes that skip the
// neighbours of each ear, which keeps triangles small.
func (t *Cutter) clipEars() (left int) {
	waiting := make([]int, len(t.ring)) // entries in the queue, of which the last counts
	t.queue = t.queue[:0]
	push := func(i int) { t.queue, waiting[i] = append(t.queue, i), waiting[i]+1 }
	for i := range t.ring {
		push(i)
	}
	for head := 0; head < len(t.queue) && len(t.ring)-len(t.triangles) > 3; head++ {
		i := t.queue[head]
		if waiting[i]--; waiting[i] > 0 || !t.isEar(i) {
			continue
		}
		c := &t.ring[i]
		t.triangles = append(t.triangles, [3]int{c.previous, i, c.next})
		c.clipped, t.ring[c.previous].next, t.ring[c.next].previous, left = true, c.next, c.previous, c.next
		push(c.previous)
		push(c.next)
	}
	return left
}

func (t *Cutter) isEar(i int) bool {
	const batch = 1 << 12
	if t.steps > batch {
		if !t.Spend(t.steps) {
			return false
		}
		t.steps = 0
	}
	a, b, c := t.ring[t.ring[i].previous].at, t.ring[i].at, t.ring[t.ring[i].next].at
	if turn := leftOf(a, b, c); !(turn > 0) {
		return turn == 0 && a.Sub(b).Dot(c.Sub(b)) >= 0 // a repeated corner or a spike has no area to get wrong
	}
	firstColumn, lastColumn := t.cell(min(a[0], b[0], c[0]), 0), t.cell(max(a[0], b[0], c[0]), 0)
	for row := t.cell(min(a[1], b[1], c[1]), 1); row <= t.cell(max(a[1], b[1], c[1]), 1); row++ {
		for column := firstColumn; column <= lastColumn; column++ {
			t.steps++
			for link := &t.cells[row*t.side+column]; *link > 0; t.steps++ {
				other := &t.ring[*link-1]
				if other.clipped || t.isConvex(*link-1) {
					*link = other.nextInCell
					continue
				}
				// The bridge to a hole passes through the same points twice.
				if p := other.at; leftOf(c, a, p) >= 0 && leftOf(a, b, p) >= 0 && leftOf(b, c, p) >= 0 && p != a && p != b && p != c {
					return false
				}
				link = &other.nextInCell
			}
		}
	}
	return true
}
