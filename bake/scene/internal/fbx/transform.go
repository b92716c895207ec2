package fbx

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// The properties of a node's transform. As matrices, they multiply to
//
//	T · Roff · Rp · Rpre · R · Rpost⁻¹ · Rp⁻¹ · Soff · Sp · S · Sp⁻¹
const (
	translation = iota
	rotationOffset
	rotationPivot
	preRotation
	rotation
	postRotation
	scalingOffset
	scalingPivot
	scaling
	inputCount
)

var inputNames = [inputCount]string{
	"Lcl Translation", "RotationOffset", "RotationPivot", "PreRotation", "Lcl Rotation", "PostRotation",
	"ScalingOffset", "ScalingPivot", "Lcl Scaling",
}

// rotationOrders has the axes of each RotationOrder, the first to apply first.
var rotationOrders = [...][3]int{{0, 1, 2}, {0, 2, 1}, {1, 2, 0}, {1, 0, 2}, {2, 0, 1}, {2, 1, 0}}

var ones = mgl64.Vec3{1, 1, 1}

func scaled(v, by mgl64.Vec3) mgl64.Vec3 { return mgl64.Vec3{v[0] * by[0], v[1] * by[1], v[2] * by[2]} }

func fromEuler(degrees mgl64.Vec3, order [3]int) mgl64.Quat {
	q := mgl64.QuatIdent()
	for _, i := range order {
		if degrees[i] != 0 {
			sin, cos := math.Sincos(degrees[i] * (math.Pi / 360))
			j, k := (i+1)%3, (i+2)%3
			q.W, q.V[i], q.V[j], q.V[k] = cos*q.W-sin*q.V[i], cos*q.V[i]+sin*q.W, cos*q.V[j]-sin*q.V[k], cos*q.V[k]+sin*q.V[j]
		}
	}
	return q
}

// mover gives a node's transform in the model, at any time of one take. Its signals
// keep their place, so one goroutine at a time may use it.
type mover struct {
	*node
	inputs [inputCount]signal
	order  [3]int
	metres float64
	// upright is the identity below the top of the hierarchy.
	upright mgl64.Quat
	// before and after are the pre-rotation and the inverse post-rotation, where they are still.
	before, after mgl64.Quat
	// The scales that inheritance brings in, as the fields of that type list them.
	parentSize, parentProportions, carriedProportions []signal
}

func (r *reader) newMover(n *node, t *take) *mover {
	m := &mover{node: n, order: rotationOrders[0], metres: r.metres, upright: mgl64.QuatIdent()}
	for i := range m.inputs {
		m.inputs[i] = t.signal(target{n.object, inputNames[i]})
	}
	if n.number("RotationActive", 1) == 0 || n.number("RotationSpaceForLimitOnly", 0) != 0 {
		m.inputs[preRotation], m.inputs[postRotation] = signal{}, signal{}
	} else if order := n.number("RotationOrder", 0); order >= 0 && order < float64(len(rotationOrders)) {
		m.order = rotationOrders[int(order)]
	}
	m.before, m.after = m.fixedTurn(preRotation, 0), m.fixedTurn(postRotation, 0).Conjugate()
	scalesOf := func(list *ancestors) (scales []signal) {
		const numbersInSignal = 20
		for ; list != nil && r.Spend(list.place(), numbersInSignal); list = list.next {
			scales = append(scales, t.signal(target{list.object, inputNames[scaling]}))
		}
		return scales
	}
	switch {
	case n.parent == nil:
		m.upright = r.upright
	case n.mode == scaleIgnored:
		m.parentSize = scalesOf(&ancestors{node: n.parent})
		fallthrough
	case n.mode == scaleAlongOwnAxes:
		m.parentProportions, m.carriedProportions = scalesOf(n.parent.proportioned), scalesOf(n.carried)
	}
	return m
}

// fixedTurn is a pre- or post-rotation, which ignores the node's order.
func (m *mover) fixedTurn(input int, time float64) mgl64.Quat {
	return fromEuler(m.inputs[input].at(time), rotationOrders[0])
}

// rotation also returns the Euler angles, which tell whole turns apart.
func (m *mover) rotation(time float64) (mgl64.Quat, mgl64.Vec3) {
	degrees, before, after := m.inputs[rotation].at(time), m.before, m.after
	q := fromEuler(degrees, m.order)
	if m.inputs[preRotation].moves() || m.inputs[postRotation].moves() {
		before, after = m.fixedTurn(preRotation, time), m.fixedTurn(postRotation, time).Conjugate()
	}
	if before.W != 1 || after.W != 1 {
		q = before.Mul(q).Mul(after)
	}
	if m.parent == nil {
		q = m.upright.Mul(q)
	}
	return q, degrees
}

// pivots reports whether rotation and scale move the node's origin.
func (m *mover) pivots() bool {
	return !m.inputs[rotationPivot].isZero() || !m.inputs[scalingOffset].isZero() || !m.inputs[scalingPivot].isZero()
}

func (m *mover) translation(time float64) mgl64.Vec3 {
	at := func(input int) mgl64.Vec3 { return m.inputs[input].at(time) }
	origin := at(translation).Add(at(rotationOffset)).Add(at(rotationPivot))
	if m.parent == nil {
		origin = m.upright.Rotate(origin)
	}
	if m.pivots() {
		turn, _ := m.rotation(time)
		arm := at(scalingOffset).Add(at(scalingPivot)).Sub(scaled(at(scalingPivot), at(scaling))).Sub(at(rotationPivot))
		origin = origin.Add(turn.Rotate(arm))
	}
	return scaled(origin, proportions(m.parentProportions, time)).Mul(m.metres)
}

func (m *mover) scale(time float64) mgl64.Vec3 {
	scale := m.inputs[scaling].at(time)
	if m.divisor {
		scale = awayFromZero(scale)
	}
	if m.parentSize != nil {
		scale = scale.Mul(1 / awayFromZero(m.parentSize[0].at(time))[0])
	}
	return scaled(scale, proportions(m.carriedProportions, time))
}

func (m *mover) helperScale(time float64) mgl64.Vec3 {
	p := proportions(m.parentProportions, time)
	return mgl64.Vec3{1 / p[0], 1 / p[1], 1 / p[2]}
}

// geometric is the transform that applies to a node's mesh, and not to its children.
func (n *node) geometric() mgl64.Mat4 {
	turn := fromEuler(n.vector("GeometricRotation", mgl64.Vec3{}), rotationOrders[0])
	return compose(n.vector("GeometricTranslation", mgl64.Vec3{}), turn, n.vector("GeometricScaling", ones))
}
