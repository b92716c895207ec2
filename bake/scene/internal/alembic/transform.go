package alembic

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// The operations of a transform's stack.
const (
	opScale = iota
	opTranslate
	opRotate
	opMatrix
	opRotateX
	opRotateY
	opRotateZ
)

// channelsOf counts the numbers of each operation.
var channelsOf = []int{opScale: 3, opTranslate: 3, opRotate: 4, opMatrix: 16, opRotateX: 1, opRotateY: 1, opRotateZ: 1}

// transform is a stack of operations, of which the last applies first.
type transform struct {
	operations       []byte
	channels         int
	values, inherits *property
	fixed            *mgl64.Mat4 // if the values never change
}

func (s *scene) readTransform(schema *property) *transform {
	const mostOperations = 255 // they are the extent of one scalar
	t := &transform{values: s.track(schema.member(".vals")), inherits: s.track(schema.member(".inherits"))}
	operations := s.sample(s.prepare(schema.member(".ops")), 0)
	if operations.count > mostOperations {
		s.broken("a transform has %d operations", operations.count)
	}
	for _, code := range s.text(operations) {
		operation := code >> 4 // the rest is a hint for Maya
		if int(operation) >= len(channelsOf) {
			s.broken("a transform has the unknown operation %d", operation)
			break
		}
		t.operations, t.channels = append(t.operations, operation), t.channels+channelsOf[operation]
	}
	if t.values == nil || t.values.constant != nil {
		t.fixed = new(t.matrix(s.reader, s.sample(t.values, 0)))
	}
	return t
}

// matrix has columns where Alembic has rows, so the numbers lie alike.
func (t *transform) matrix(r *reader, s sample) mgl64.Mat4 {
	product := mgl64.Ident4()
	if s.count != t.channels {
		r.broken("a transform has %d numbers, and its operations need %d", s.count, t.channels)
	}
	values := numbers[float64](r, s)
	if r.err != nil {
		return product
	}
	for _, operation := range t.operations {
		step := mgl64.Ident4()
		switch v := values; operation {
		case opScale:
			step = mgl64.Scale3D(v[0], v[1], v[2])
		case opTranslate:
			step = mgl64.Translate3D(v[0], v[1], v[2])
		case opMatrix:
			step = mgl64.Mat4(v[:16])
		case opRotate:
			if axis := mgl64.Vec3(v[:3]); axis.Len() > 0 {
				step = mgl64.HomogRotate3D(mgl64.DegToRad(v[3]), axis.Normalize())
			}
		default:
			var axis mgl64.Vec3
			axis[operation-opRotateX] = 1
			step = mgl64.HomogRotate3D(mgl64.DegToRad(v[0]), axis)
		}
		product, values = product.Mul4(step), values[channelsOf[operation]:]
	}
	return product
}

// world places the transform under its parent at a time.
func (t *transform) world(r *reader, parent *mgl64.Mat4, time float64) mgl64.Mat4 {
	local := t.fixed
	if local == nil {
		before, after, share := r.around(t.values, time)
		if local = new(t.matrix(r, before)); share > 0 {
			*local = between(*local, t.matrix(r, after), share)
		}
	}
	if r.flag(t.inherits, time, 1) == 0 {
		return *local
	}
	return parent.Mul4(*local)
}

// flag reads a property of one byte.
func (r *reader) flag(p *property, time float64, otherwise int8) int8 {
	s, value := r.held(p, time), []byte{byte(otherwise)}
	r.fill(value[:min(s.count, 1)], s.offset)
	return int8(value[0])
}

// between turns the short way and blends the rest, so that a rigid piece stays rigid.
// Blending the operations' angles would spin it wherever they wrap.
func between(a, b mgl64.Mat4, share float64) mgl64.Mat4 {
	from, hasFrom := rotation(a)
	to, hasTo := rotation(b)
	if !hasFrom {
		from = to
	} else if !hasTo {
		to = from
	}
	if from.Dot(to) < 0 {
		to = to.Scale(-1)
	}
	stretch := from.Conjugate().Mat4().Mul4(a).Mul(1 - share).Add(to.Conjugate().Mat4().Mul4(b).Mul(share))
	blended := mgl64.QuatSlerp(from, to, share).Mat4().Mul4(stretch)
	blended.SetCol(3, a.Col(3).Mul(1-share).Add(b.Col(3).Mul(share)))
	return blended
}

// rotation follows a matrix's first two axes, unless it flattens them.
func rotation(m mgl64.Mat4) (turn mgl64.Quat, ok bool) {
	x := m.Col(0).Vec3()
	z := x.Cross(m.Col(1).Vec3())
	if !(z.Len() > 0) {
		return mgl64.QuatIdent(), false
	}
	x, z = x.Normalize(), z.Normalize()
	return mgl64.Mat4ToQuat(mgl64.Mat3FromCols(x, z.Cross(x), z).Mat4()).Normalize(), true
}

func movePoints(points []float32, m *mgl64.Mat4) {
	if *m == mgl64.Ident4() {
		return
	}
	for ; len(points) >= 3; points = points[3:] {
		x, y, z := float64(points[0]), float64(points[1]), float64(points[2])
		points[0] = float32(m[0]*x + m[4]*y + m[8]*z + m[12])
		points[1] = float32(m[1]*x + m[5]*y + m[9]*z + m[13])
		points[2] = float32(m[2]*x + m[6]*y + m[10]*z + m[14])
	}
}

// turnNormals uses cofactors, which a flat matrix has too. Normals without length keep none.
func turnNormals(normals []float32, m *mgl64.Mat4) {
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	turn := mgl64.Mat3FromCols(y.Cross(z), z.Cross(x), x.Cross(y))
	if isMirror(m) {
		turn = turn.Mul(-1)
	} else if turn == (mgl64.Mat3{}) { // scaled to nothing
		turn = mgl64.Ident3()
	}
	for ; len(normals) >= 3; normals = normals[3:] {
		a, b, c := float64(normals[0]), float64(normals[1]), float64(normals[2])
		a, b, c = turn[0]*a+turn[3]*b+turn[6]*c, turn[1]*a+turn[4]*b+turn[7]*c, turn[2]*a+turn[5]*b+turn[8]*c
		scale := 1.0
		if squared := a*a + b*b + c*c; squared > 0 {
			scale = 1 / math.Sqrt(squared)
		}
		normals[0], normals[1], normals[2] = float32(a*scale), float32(b*scale), float32(c*scale)
	}
}

func isMirror(m *mgl64.Mat4) bool { return m.Mat3().Det() < 0 }
