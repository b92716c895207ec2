package scene

import (
	"math"
)

type vector [3]float64

// vectorAt reads element i of an array with the given numbers an element.
func vectorAt(values []float32, width, i int) vector {
	v := values[width*i:][:3]
	return vector{float64(v[0]), float64(v[1]), float64(v[2])}
}

func (v vector) store(values []float32, width, i int) {
	out := values[width*i:][:3]
	out[0], out[1], out[2] = float32(v[0]), float32(v[1]), float32(v[2])
}

func (v vector) plus(w vector) vector   { return vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v vector) minus(w vector) vector  { return vector{v[0] - w[0], v[1] - w[1], v[2] - w[2]} }
func (v vector) times(s float64) vector { return vector{v[0] * s, v[1] * s, v[2] * s} }
func (v vector) dot(w vector) float64   { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v vector) length() float64        { return math.Sqrt(v.dot(v)) }

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// unitOr returns v at unit length, or the fallback if v has no direction.
func (v vector) unitOr(fallback vector) vector {
	if length := v.length(); length > 0 && length <= math.MaxFloat64 {
		return v.times(1 / length)
	}
	return fallback
}

// perpendicular returns some unit vector at a right angle to the unit vector v.
func (v vector) perpendicular() vector {
	return vector{v[1], -v[0], 0}.unitOr(vector{1, 0, 0})
}

// up stands in for a normal that has no direction.
var up = vector{0, 1, 0}

// affine is a transform: the images of the three axes, then of the origin.
type affine [4]vector

var identity = affine{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}

// affineOf drops the bottom row of a column-major matrix.
func affineOf[T ~float32 | ~float64](m []T) (a affine) {
	for column := range a {
		for row := range 3 {
			a[column][row] = float64(m[4*column+row])
		}
	}
	return a
}

func (a affine) matrix() (m [16]float64) {
	for column := range a {
		copy(m[4*column:], a[column][:])
	}
	m[15] = 1
	return m
}

func compose(translation vector, rotation [4]float64, scale vector) affine {
	x, y, z, w := rotation[0], rotation[1], rotation[2], rotation[3]
	return affine{
		vector{1 - 2*(y*y+z*z), 2 * (x*y + z*w), 2 * (x*z - y*w)}.times(scale[0]),
		vector{2 * (x*y - z*w), 1 - 2*(x*x+z*z), 2 * (y*z + x*w)}.times(scale[1]),
		vector{2 * (x*z + y*w), 2 * (y*z - x*w), 1 - 2*(x*x+y*y)}.times(scale[2]),
		translation,
	}
}

// decompose is the inverse of compose for a transform without shear.
func (a affine) decompose() (translation vector, rotation [4]float64, scale vector) {
	r := a.withoutZeroScales()
	for axis := range scale {
		scale[axis], r[axis] = a[axis].length(), r[axis].unitOr(identity[axis])
	}
	if r.determinant() < 0 {
		scale[0], r[0] = -scale[0], r[0].times(-1)
	}
	// Row i is the quaternion times four times its component i. The row with the
	// largest diagonal entry loses the least precision.
	rows := [4][4]float64{
		{1 + r[0][0] - r[1][1] - r[2][2], r[0][1] + r[1][0], r[0][2] + r[2][0], r[1][2] - r[2][1]},
		{r[0][1] + r[1][0], 1 - r[0][0] + r[1][1] - r[2][2], r[1][2] + r[2][1], r[2][0] - r[0][2]},
		{r[0][2] + r[2][0], r[1][2] + r[2][1], 1 - r[0][0] - r[1][1] + r[2][2], r[0][1] - r[1][0]},
		{r[1][2] - r[2][1], r[2][0] - r[0][2], r[0][1] - r[1][0], 1 + r[0][0] + r[1][1] + r[2][2]},
	}
	best := 0
	for i := range rows {
		if rows[i][i] > rows[best][best] {
			best = i
		}
	}
	rotation, _ = unitQuaternion(rows[best][:])
	return a[3], rotation, scale
}

func unitQuaternion[T ~float32 | ~float64](q []T) (unit [4]float64, ok bool) {
	var square float64
	for i := range unit {
		unit[i] = float64(q[i])
		square += unit[i] * unit[i]
	}
	if square == 0 {
		return unit, false
	}
	length := math.Sqrt(square)
	for i := range unit {
		unit[i] /= length
	}
	return unit, true
}

// withoutZeroScales gives each collapsed axis unit length again.
func (a affine) withoutZeroScales() affine {
	for axis := range 3 {
		if a[axis] != (vector{}) {
			continue
		}
		next, last := a[(axis+1)%3], a[(axis+2)%3]
		free := identity[axis]
		if other := next.plus(last); other.dot(free) != 0 {
			free = other.unitOr(up).perpendicular()
		}
		a[axis] = next.cross(last).unitOr(free)
	}
	return a
}

func (a *affine) direction(v vector) vector {
	return vector{
		a[0][0]*v[0] + a[1][0]*v[1] + a[2][0]*v[2],
		a[0][1]*v[0] + a[1][1]*v[1] + a[2][1]*v[2],
		a[0][2]*v[0] + a[1][2]*v[1] + a[2][2]*v[2],
	}
}

func (a *affine) point(v vector) vector { return a.direction(v).plus(a[3]) }

func (a *affine) times(b affine) affine {
	return affine{a.direction(b[0]), a.direction(b[1]), a.direction(b[2]), a.point(b[3])}
}

func (a *affine) determinant() float64 { return a[0].dot(a[1].cross(a[2])) }

// normal applies the inverse transpose, up to a positive factor.
func (a *affine) normal(n vector) vector {
	cofactors := affine{a[1].cross(a[2]), a[2].cross(a[0]), a[0].cross(a[1])}
	if a[0].dot(cofactors[0]) < 0 {
		n = n.times(-1)
	}
	return cofactors.direction(n)
}

// overflows reports whether a value is NaN, or beyond float32.
func overflows(value float64) bool { return !(math.Abs(value) <= math.MaxFloat32) }
