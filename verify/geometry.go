package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
)

// Vec is a point or direction. It is a struct, not an array, because the
// compiler keeps small structs in registers.
type Vec struct{ X, Y, Z float64 }

// Array returns the three coordinates.
func (a Vec) Array() [3]float64 { return [3]float64{a.X, a.Y, a.Z} }

func vecOf(v [3]float64) Vec { return Vec{v[0], v[1], v[2]} }

// vecAt reads element i of an array with the given numbers to an element.
func vecAt(values []float32, stride, i int) Vec {
	v := values[stride*i : stride*i+3]
	return Vec{float64(v[0]), float64(v[1]), float64(v[2])}
}

func (a Vec) plus(b Vec) Vec      { return Vec{a.X + b.X, a.Y + b.Y, a.Z + b.Z} }
func (a Vec) minus(b Vec) Vec     { return Vec{a.X - b.X, a.Y - b.Y, a.Z - b.Z} }
func (a Vec) times(s float64) Vec { return Vec{a.X * s, a.Y * s, a.Z * s} }
func (a Vec) dot(b Vec) float64   { return a.X*b.X + a.Y*b.Y + a.Z*b.Z }
func (a Vec) length() float64     { return math.Sqrt(a.dot(a)) }
func (a Vec) abs() Vec            { return Vec{math.Abs(a.X), math.Abs(a.Y), math.Abs(a.Z)} }

// taxicab is a cheap upper bound on length.
func (a Vec) taxicab() float64 { return math.Abs(a.X) + math.Abs(a.Y) + math.Abs(a.Z) }

func (a Vec) cross(b Vec) Vec {
	return Vec{a.Y*b.Z - a.Z*b.Y, a.Z*b.X - a.X*b.Z, a.X*b.Y - a.Y*b.X}
}

// clampedTo returns the point of a box that is nearest to a.
func (a Vec) clampedTo(box *vat.Bounds) Vec {
	low, high := &box.Min, &box.Max
	return Vec{min(max(a.X, low[0]), high[0]), min(max(a.Y, low[1]), high[1]), min(max(a.Z, low[2]), high[2])}
}

// matrix is an affine transform: the images of the three axes and the origin.
type matrix struct{ x, y, z, origin Vec }

func matrixOf(m *[16]float64) matrix {
	return matrix{Vec{m[0], m[1], m[2]}, Vec{m[4], m[5], m[6]}, Vec{m[8], m[9], m[10]}, Vec{m[12], m[13], m[14]}}
}

func matrixOfRows(m [3][4]float64) matrix {
	column := func(i int) Vec { return Vec{m[0][i], m[1][i], m[2][i]} }
	return matrix{column(0), column(1), column(2), column(3)}
}

func (m *matrix) rows() [3][4]float64 {
	return [3][4]float64{{m.x.X, m.y.X, m.z.X, m.origin.X}, {m.x.Y, m.y.Y, m.z.Y, m.origin.Y}, {m.x.Z, m.y.Z, m.z.Z, m.origin.Z}}
}

func (m *matrix) setTRS(translation Vec, q *[4]float64, scale Vec) {
	x, y, z, w := q[0], q[1], q[2], q[3]
	m.x = Vec{w*w + x*x - y*y - z*z, 2 * (x*y + w*z), 2 * (x*z - w*y)}.times(scale.X)
	m.y = Vec{2 * (x*y - w*z), w*w - x*x + y*y - z*z, 2 * (y*z + w*x)}.times(scale.Y)
	m.z = Vec{2 * (x*z + w*y), 2 * (y*z - w*x), w*w - x*x - y*y + z*z}.times(scale.Z)
	m.origin = translation
}

func (m *matrix) vector(v Vec) Vec {
	return Vec{m.x.X*v.X + m.y.X*v.Y + m.z.X*v.Z, m.x.Y*v.X + m.y.Y*v.Y + m.z.Y*v.Z, m.x.Z*v.X + m.y.Z*v.Y + m.z.Z*v.Z}
}

func (m *matrix) point(p Vec) Vec { return m.vector(p).plus(m.origin) }

// stretch bounds how much the matrix can lengthen a vector. By Gershgorin's
// theorem on MᵀM it is exact when the axes are perpendicular.
func (m *matrix) stretch() float64 {
	xy, xz, yz := math.Abs(m.x.dot(m.y)), math.Abs(m.x.dot(m.z)), math.Abs(m.y.dot(m.z))
	return math.Sqrt(max(m.x.dot(m.x)+xy+xz, m.y.dot(m.y)+xy+yz, m.z.dot(m.z)+xz+yz))
}
