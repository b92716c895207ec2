package lod

import "math"

// vec is a struct, so that it stays in registers.
type vec struct{ x, y, z float64 }

func vecAt(values []float32, i int) vec {
	return vec{float64(values[3*i]), float64(values[3*i+1]), float64(values[3*i+2])}
}

func (a vec) plus(b vec) vec      { return vec{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a vec) minus(b vec) vec     { return vec{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a vec) times(s float64) vec { return vec{a.x * s, a.y * s, a.z * s} }
func (a vec) dot(b vec) float64   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a vec) squared() float64    { return a.dot(a) }
func (a vec) length() float64     { return math.Sqrt(a.dot(a)) }
func (a vec) cross(b vec) vec {
	return vec{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

// shape has the place of every point in one pose.
type shape []vec

// corners are the three points of a triangle.
type corners [3]int32

// normal is twice as long as the triangle's area.
func (s shape) normal(c corners) vec { return s[c[1]].minus(s[c[0]]).cross(s[c[2]].minus(s[c[0]])) }

// spot is a place on a triangle, in any pose: u and v are the weights of its last two corners.
type spot struct {
	corners
	u, v float32
}

func pointSpot(p int32) spot     { return spot{corners: corners{p, p, p}} }
func middleSpot(p, q int32) spot { return spot{corners{p, q, q}, 0.5, 0} }
func centreSpot(c corners) spot  { return spot{c, 1.0 / 3, 1.0 / 3} }

func (s shape) at(on *spot) vec {
	a, b, c, u, v := &s[on.corners[0]], &s[on.corners[1]], &s[on.corners[2]], float64(on.u), float64(on.v)
	w := 1 - u - v
	return vec{w*a.x + u*b.x + v*c.x, w*a.y + u*b.y + v*c.y, w*a.z + u*b.z + v*c.z}
}

// nearest returns the spot of a triangle that is nearest to p, and the square of its distance.
func (s shape) nearest(p vec, c corners) (spot, float64) {
	a := s[c[0]]
	ab, ac, ap := s[c[1]].minus(a), s[c[2]].minus(a), p.minus(a)
	bb, bc, cc, pb, pc := ab.squared(), ab.dot(ac), ac.squared(), ap.dot(ab), ap.dot(ac)
	det, u, v := bb*cc-bc*bc, cc*pb-bc*pc, bb*pc-bc*pb
	const thinnest = 1e-12 // below it, float64 knows the edges better than the plane
	if u >= 0 && v >= 0 && u+v <= det && det > thinnest*bb*cc {
		u, v = u/det, v/det
		return spot{c, float32(u), float32(v)}, ap.minus(ab.times(u)).minus(ac.times(v)).squared()
	}
	u, v = along(pb, bb), 0
	least := ap.minus(ab.times(u)).squared()
	t := along(pc, cc)
	if d := ap.minus(ac.times(t)).squared(); d < least {
		least, u, v = d, 0, t
	}
	edge, bp := ac.minus(ab), ap.minus(ab)
	t = along(bp.dot(edge), edge.squared())
	if d := bp.minus(edge.times(t)).squared(); d < least {
		least, u, v = d, 1-t, t
	}
	return spot{c, float32(u), float32(v)}, least
}

// along returns a quotient, brought within 0 to 1.
func along(part, whole float64) float64 {
	switch {
	case part <= 0:
		return 0
	case part >= whole:
		return 1
	}
	return part / whole
}
