package rig

import "math"

// The Go twins' vectors are structs, which stay in registers as arrays would not.
type (
	triple struct{ x, y, z float32 }
	quad   struct{ x, y, z, w float32 }
)

func tripleOf(v *[3]float32) triple { return triple{v[0], v[1], v[2]} }

func (a triple) dot(b triple) float32   { return a.x*b.x + a.y*b.y + a.z*b.z }
func (a triple) plus(b triple) triple   { return triple{a.x + b.x, a.y + b.y, a.z + b.z} }
func (a triple) minus(b triple) triple  { return triple{a.x - b.x, a.y - b.y, a.z - b.z} }
func (a triple) times(f float32) triple { return triple{a.x * f, a.y * f, a.z * f} }

// through multiplies by the matrix with these columns.
func (a triple) through(x, y, z triple) triple {
	return triple{x.x*a.x + y.x*a.y + z.x*a.z, x.y*a.x + y.y*a.y + z.y*a.z, x.z*a.x + y.z*a.y + z.z*a.z}
}

func (q quad) dot(p quad) float32 { return q.x*p.x + q.y*p.y + q.z*p.z + q.w*p.w }

// columns returns the rotation of a quaternion of any length.
func (q quad) columns() (x, y, z triple) {
	s := 2 / (q.dot(q) + 1e-30)
	return triple{1 - s*(q.y*q.y+q.z*q.z), s * (q.x*q.y + q.z*q.w), s * (q.x*q.z - q.y*q.w)},
		triple{s * (q.x*q.y - q.z*q.w), 1 - s*(q.x*q.x+q.z*q.z), s * (q.y*q.z + q.x*q.w)},
		triple{s * (q.x*q.z + q.y*q.w), s * (q.y*q.z - q.x*q.w), 1 - s*(q.x*q.x+q.y*q.y)}
}

func sqrt(v float32) float32 { return float32(math.Sqrt(float64(v))) }
func abs(v float32) float32  { return float32(math.Abs(float64(v))) }
