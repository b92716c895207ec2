package vat

import (
	"math"

	"github.com/vatbake/vatbake/internal/texfile"
)

// RigCursor is a moment between two overall frames.
type RigCursor struct {
	Frame, Next int
	Blend       float64
}

// RigPose is a rig at one moment.
type RigPose struct {
	// Joints has the three rows of each joint's matrix.
	Joints [][3][4]float64
	// Rotations has the rotation in each of those, as a unit quaternion.
	Rotations [][4]float64
	Weights   []float64 // by slot
}

// Cursor finds a moment of a clip. Times outside it count as its ends.
func (r *RigReader) Cursor(clip int, seconds float64) RigCursor {
	c, cells := &r.manifest.Clips[clip], r.cells[clip]
	cell, last := 0, c.FirstFrame+c.Frames-1
	if seconds = max(seconds, 0); seconds >= c.Duration {
		return RigCursor{last, last, 0}
	} else if c.Duration > 0 {
		cell = min(int(seconds/c.Duration*float64(len(cells)-1)), len(cells)-2)
	}
	frame, high := cells[cell], cells[cell+1]
	for frame < high {
		if middle := (frame + high + 1) / 2; r.Times[middle] <= seconds {
			frame = middle
		} else {
			high = middle - 1
		}
	}
	at := RigCursor{Frame: frame, Next: min(frame+1, last)}
	if span := r.Times[at.Next] - r.Times[frame]; span > 0 {
		at.Blend = min(max((seconds-r.Times[frame])/span, 0), 1)
	}
	return at
}

// moment is a cursor, and where its two frames start.
type moment struct {
	*RigReader
	blend float64
	pages [2]*texfile.Rows
	tops  [2]int
}

func (r *RigReader) moment(at RigCursor) *moment {
	m := &moment{RigReader: r, blend: at.Blend}
	for i, frame := range [2]int{at.Frame, at.Next} {
		page, top := r.manifest.Layout.Page(frame)
		m.pages[i], m.tops[i] = &r.pages[page], top
	}
	return m
}

func (m *moment) value(element, k int) (value [4]float64) {
	column, row := m.manifest.Layout.Cell(element)
	from, to := texelValues(m.pages[0], 2*column+k, m.tops[0]+row), texelValues(m.pages[1], 2*column+k, m.tops[1]+row)
	bias, scale := &m.ranges[4*element+2*k], &m.ranges[4*element+2*k+1]
	for c := range value {
		value[c] = bias[c] + scale[c]*(from[c]+(to[c]-from[c])*m.blend)
	}
	return value
}

// placement takes a point p to place + rotation * stretch * (p - about).
type placement struct {
	rotation     quaternion
	stretch      [3][3]float64
	about, place [3]float64
}

func (m *moment) placement(joint int) placement {
	second := m.value(joint, 1)
	k := second[3]
	p := placement{quaternion(m.value(joint, 0)).unit(), [3][3]float64{{k, 0, 0}, {0, k, 0}, {0, 0, k}}, m.Joints[joint].Pivot, [3]float64(second[:3])}
	if element := m.Joints[joint].Stretch; element >= 0 {
		a, b := m.value(element, 0), m.value(element, 1)
		p.stretch = [3][3]float64{{k, a[0], a[1]}, {a[2], a[3], b[0]}, {b[1], b[2], b[3]}}
	}
	return p
}

func (p *placement) matrix() (m [3][4]float64) {
	k := &p.stretch
	for row, r := range p.rotation.rows() {
		x, y, z := r[0]*k[0][0]+r[1]*k[1][0]+r[2]*k[2][0], r[0]*k[0][1]+r[1]*k[1][1]+r[2]*k[2][1], r[0]*k[0][2]+r[1]*k[1][2]+r[2]*k[2][2]
		m[row] = [4]float64{x, y, z, p.place[row] - x*p.about[0] - y*p.about[1] - z*p.about[2]}
	}
	return m
}

func (m *moment) weights() (weights []float64) {
	for texel := 2 * m.manifest.Rig.FirstMorph; texel < 2*m.manifest.Elements; texel++ {
		value := m.value(texel/2, texel%2)
		weights = append(weights, value[:]...)
	}
	return weights
}

// Pose returns the rig at a moment.
func (r *RigReader) Pose(at RigCursor) *RigPose {
	m := r.moment(at)
	pose := &RigPose{make([][3][4]float64, len(r.Joints)), make([][4]float64, len(r.Joints)), m.weights()}
	for j := range r.Joints {
		p := m.placement(j)
		pose.Joints[j], pose.Rotations[j] = p.matrix(), p.rotation
	}
	return pose
}

// relative returns each joint's placement about its hinge, as its parent sees it.
func (r *RigReader) relative(at RigCursor) []placement {
	m := r.moment(at)
	world, local := make([]placement, len(r.Joints)), make([]placement, len(r.Joints))
	for j, joint := range r.Joints {
		p := m.placement(j)
		p.about, p.place = joint.Hinge, transform(p.matrix(), joint.Hinge, 1)
		if world[j] = p; joint.Parent >= 0 {
			parent := &world[joint.Parent]
			p.rotation, p.place = parent.rotation.inverse().times(p.rotation), parent.rotation.inverse().turn(added(p.place, parent.place, -1))
		}
		local[j] = p
	}
	return local
}

// Fade returns a crossfade, from all of the first moment at a share of 0 to all of
// the second at 1.
func (r *RigReader) Fade(first, second RigCursor, share float64) *RigPose {
	pose, joints, others := &RigPose{Weights: r.moment(first).weights()}, r.relative(first), r.relative(second)
	for slot, weight := range r.moment(second).weights() {
		pose.Weights[slot] += (weight - pose.Weights[slot]) * share
	}
	mix := func(a, b [3]float64) [3]float64 { return added(a, added(b, a, -1), share) }
	for j, other := range others {
		p := &joints[j]
		p.rotation, p.place = p.rotation.slerp(other.rotation, share), mix(p.place, other.place)
		for row := range p.stretch {
			p.stretch[row] = mix(p.stretch[row], other.stretch[row])
		}
		if parent := r.Joints[j].Parent; parent >= 0 {
			p.rotation, p.place = joints[parent].rotation.times(p.rotation), added(joints[parent].place, joints[parent].rotation.turn(p.place), 1)
		}
		pose.Joints, pose.Rotations = append(pose.Joints, p.matrix()), append(pose.Rotations, p.rotation)
	}
	return pose
}

// Morph adds a vertex's morph offsets to what the mesh has for it.
func (p *RigPose) Morph(v *RigVertex, position, normal, tangent [3]float64) (_, _, _ [3]float64) {
	for i := range v.Morphs {
		m, weight := &v.Morphs[i], p.Weights[v.Morphs[i].Slot]
		position, normal, tangent = added(position, m.Position, weight), added(normal, m.Normal, weight), added(tangent, m.Tangent, weight)
	}
	return position, normal, tangent
}

// Skin returns the matrix that takes a morphed vertex to the world.
func (p *RigPose) Skin(v *RigVertex) (sum [3][4]float64) {
	for _, influence := range v.Influences {
		for row, values := range &p.Joints[influence.Joint] {
			for column, value := range values {
				sum[row][column] += influence.Weight * value
			}
		}
	}
	return sum
}

func transform(m [3][4]float64, v [3]float64, w float64) (moved [3]float64) {
	for axis, row := range m {
		moved[axis] = row[0]*v[0] + row[1]*v[1] + row[2]*v[2] + row[3]*w
	}
	return moved
}

func added(a, b [3]float64, times float64) [3]float64 {
	return [3]float64{a[0] + times*b[0], a[1] + times*b[1], a[2] + times*b[2]}
}

// quaternion is x, y, z and w.
type quaternion [4]float64

func (q quaternion) dot(p quaternion) float64 { return q[0]*p[0] + q[1]*p[1] + q[2]*p[2] + q[3]*p[3] }
func (q quaternion) inverse() quaternion      { return quaternion{-q[0], -q[1], -q[2], q[3]} }

func (q quaternion) unit() quaternion {
	length := math.Sqrt(q.dot(q))
	return quaternion{q[0] / length, q[1] / length, q[2] / length, q[3] / length}
}

func (q quaternion) times(p quaternion) quaternion {
	return quaternion{
		q[3]*p[0] + q[0]*p[3] + q[1]*p[2] - q[2]*p[1], q[3]*p[1] - q[0]*p[2] + q[1]*p[3] + q[2]*p[0],
		q[3]*p[2] + q[0]*p[1] - q[1]*p[0] + q[2]*p[3], q[3]*p[3] - q[0]*p[0] - q[1]*p[1] - q[2]*p[2],
	}
}

func (q quaternion) turn(v [3]float64) [3]float64 {
	turned := q.times(quaternion{v[0], v[1], v[2], 0}).times(q.inverse())
	return [3]float64(turned[:3])
}

func (q quaternion) rows() [3][3]float64 {
	x, y, z, w := q[0], q[1], q[2], q[3]
	return [3][3]float64{
		{1 - 2*(y*y+z*z), 2 * (x*y - z*w), 2 * (x*z + y*w)},
		{2 * (x*y + z*w), 1 - 2*(x*x+z*z), 2 * (y*z - x*w)},
		{2 * (x*z - y*w), 2 * (y*z + x*w), 1 - 2*(x*x+y*y)},
	}
}

func (q quaternion) slerp(p quaternion, share float64) quaternion {
	from, to := 1-share, share
	if angle := math.Acos(min(math.Abs(q.dot(p)), 1)); angle > 0 {
		from, to = math.Sin(from*angle), math.Sin(to*angle)
	}
	to = math.Copysign(to, q.dot(p))
	return quaternion{from*q[0] + to*p[0], from*q[1] + to*p[1], from*q[2] + to*p[2], from*q[3] + to*p[3]}.unit()
}
