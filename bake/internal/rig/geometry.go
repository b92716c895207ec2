package rig

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene"
)

type (
	vec    = mgl64.Vec3
	affine = mgl64.Mat4
)

func vecAt(values []float32, width, i int) vec {
	if values == nil {
		return vec{}
	}
	return vec{float64(values[width*i]), float64(values[width*i+1]), float64(values[width*i+2])}
}

func floats(v vec) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }

func point(m affine, p vec) vec { return m.Mul4x1(p.Vec4(1)).Vec3() }

func shift(by vec) affine { return mgl64.Translate3D(by[0], by[1], by[2]) }

func quaternion(q [4]float64) mgl64.Quat { return mgl64.Quat{W: q[3], V: vec(q[:3])} }

// local returns a node's unanimated matrix with a scale in place of its own.
func local(node *scene.Node, scale vec) affine {
	if node.Matrix != nil {
		return *node.Matrix
	}
	return shift(node.Translation).Mul4(quaternion(node.Rotation).Mat4()).Mul4(mgl64.Scale3D(scale[0], scale[1], scale[2]))
}

func cofactors(m mgl64.Mat3) mgl64.Mat3 {
	x, y, z := m.Cols()
	return mgl64.Mat3FromCols(y.Cross(z), z.Cross(x), x.Cross(y))
}

// largestStretch is at least the factor by which a matrix can lengthen a vector, and
// exact if its axes are perpendicular.
func largestStretch(m mgl64.Mat3) float64 {
	x, y, z := m.Transpose().Mul3(m).Abs().Cols()
	sums := x.Add(y).Add(z)
	return math.Sqrt(max(sums[0], sums[1], sums[2]))
}

// inverse fails for a matrix so flat that float32 would lose what it is multiplied with.
func inverse(m affine) (_ affine, ok bool) {
	const flattest = 1e-3
	linear := m.Mat3()
	undone := cofactors(linear).Transpose().Mul(1 / linear.Det())
	if !(largestStretch(linear)*largestStretch(undone) < 1/flattest) {
		return mgl64.Ident4(), false
	}
	return undone.Mat4().Mul4(shift(m.Col(3).Vec3().Mul(-1))), true
}

// rotationIn returns the rotation nearest to a matrix, or to its negative if it
// mirrors. A flat matrix has none, and gives the identity.
func rotationIn(m mgl64.Mat3) mgl64.Mat3 {
	const steps = 12 // levelled like this, Newton's method needs under ten
	for range steps {
		m = m.Mul(1 / math.Cbrt(m.Det()))
		m = m.Add(cofactors(m)).Mul(0.5)
	}
	if math.IsNaN(m.Det()) {
		return mgl64.Ident3()
	}
	return m
}

// box is the extent of some points.
type box struct{ low, high vec }

func emptyBox() box {
	inf := math.Inf(1)
	return box{vec{inf, inf, inf}, vec{-inf, -inf, -inf}}
}

func (b *box) add(p vec) {
	for axis, v := range p {
		b.low[axis], b.high[axis] = min(b.low[axis], v), max(b.high[axis], v)
	}
}

func (b *box) isEmpty() bool { return b.low[0] > b.high[0] }
func (b *box) centre() vec   { return b.low.Add(b.high).Mul(0.5) }
func (b *box) half() vec     { return b.high.Sub(b.low).Mul(0.5) }

// powerOfTwo returns the largest that is not above v.
func powerOfTwo(v float64) float64 { return math.Exp2(math.Floor(math.Log2(v))) }
