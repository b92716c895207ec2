package verify

import (
	"cmp"
	"math"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/verify/internal/lanes"
)

// meshInfluences is how many joints a vertex of a bone bake names.
const meshInfluences = 4

// Mesh is what a player reads from the playback mesh, with the vertices of all
// parts in the scene's order.
type Mesh struct {
	Positions []float32 // 3 a vertex
	// UVSets has 2 numbers a vertex in each set: the lookup, or for a bone bake
	// two sets of joints and then two of weights.
	UVSets [][]float32
}

// cell rounds a vertex's lookup as players do. It is never negative.
func (m *Mesh) cell(vertex int) (column, row int) {
	uv := m.UVSets[0][2*vertex:]
	return int(uv[0] + 0.5), int(uv[1] + 0.5)
}

// influence returns one of a bone bake's four elements and weights for a vertex.
func (m *Mesh) influence(vertex, k int) (element int, weight float64) {
	at := 2*vertex + k%2
	return int(m.UVSets[k/2][at] + 0.5), float64(m.UVSets[2+k/2][at])
}

// playback decodes one frame's positions as a player would.
type playback struct {
	mesh    *Mesh
	shifts  []Vec // of the mesh's vertices by snapping, or nil
	index   int   // of the frame, overall
	frame   *vat.Frame
	texture *vat.Texture
	step    float64
	// bones has, as linearErr, a part of what halfBoneStep allows.
	bones     []transform
	halfBones bool
}

func (c *Checker) newPlayback(index int, frame *vat.Frame) *playback {
	m := c.Manifest
	p := &playback{mesh: &c.Mesh, shifts: c.shifts, index: index, frame: frame, texture: cmp.Or(m.Textures.Position, m.Textures.Bone)}
	if p.step = PositionStep(p.texture); m.Textures.Bone == nil {
		return p
	}
	p.bones, p.halfBones = make([]transform, m.Elements), p.texture.Encoding == vat.F16
	for element := range p.bones {
		bone := &p.bones[element]
		if bone.matrix = matrixOfRows(frame.Bone(cellOf(m.Layout, element))); p.halfBones {
			stretch := max(bone.matrix.stretch(), leastStretch)
			bone.linearErr = 2 * halfStep * math.Abs(bone.x.dot(bone.y.cross(bone.z))) / (stretch * stretch)
		}
	}
	return p
}

// decode sets a batch's positions, without the mesh's if the texture is relative.
func (p *playback) decode(out, mesh *lanes.Surface, b *batch) {
	switch {
	case p.halfBones:
		b.played.Pose(out, mesh, jointsOf(p.bones), false)
	case p.bones != nil:
		b.played.Place(&out.Position, &mesh.Position, jointsOf(p.bones))
	}
	for _, run := range b.runs {
		switch p.texture.Encoding {
		case vat.F16, vat.F32, vat.Unorm16, vat.Unorm8:
			run.decode(&out.Position, p.frame.Texels(vat.RolePosition), p.texture.Bias, p.texture.Scale)
		default:
			run.each(&out.Position, p.frame.Position)
		}
	}
	out.Position.Pad(b.count)
}

func (p *playback) decodeDirections(out *lanes.Vectors, b *batch, role vat.Role, encoding vat.Encoding) {
	for _, run := range b.runs {
		switch {
		case encoding == vat.F16:
			run.decode(out, p.frame.Texels(role), &[3]float64{}, &[3]float64{1, 1, 1})
		case encoding == vat.XYZ8:
			run.decode(out, p.frame.Texels(role), &[3]float64{-1, -1, -1}, &[3]float64{2, 2, 2})
		case role == vat.RoleNormal:
			run.each(out, p.frame.Normal)
		default:
			run.each(out, p.frame.Tangent)
		}
	}
	out.Pad(b.count)
}

// decode is for encodings that have x, y and z in the first three channels.
func (r texelRun) decode(out *lanes.Vectors, rows *texfile.Rows, bias, scale *[3]float64) {
	for axis, lane := range [...]*lanes.Lane{&out.X, &out.Y, &out.Z} {
		data, step := rows.Samples(r.column, r.row, axis)
		lanes.Decode(lane[r.lane:][:r.count], lanes.Samples{Data: data, Step: step, Type: rows.Sample, BigEndian: rows.BigEndian}, bias[axis], scale[axis])
	}
}

func (r texelRun) each(out *lanes.Vectors, decode func(column, row int) [3]float64) {
	for i := range r.count {
		v := decode(r.column+i, r.row)
		out.X[r.lane+i], out.Y[r.lane+i], out.Z[r.lane+i] = v[0], v[1], v[2]
	}
}

// position returns a vertex, and how far storing it may rightly have moved it.
func (p *playback) position(vertex int) (position Vec, allowed float64) {
	rest := vecAt(p.mesh.Positions, 3, vertex)
	if p.bones != nil {
		return p.skin(vertex, rest)
	}
	position.X, position.Y, position.Z = p.frame.PositionXYZ(p.mesh.cell(vertex))
	// Floats round at their own size, and so does taking the rest pose off.
	allowed = p.step + 2*ulp*position.taxicab()
	if p.texture.IsRelative() {
		return position.plus(rest), allowed + ulp*rest.taxicab()
	}
	return position, allowed
}

func (p *playback) skin(vertex int, bound Vec) (position Vec, allowed float64) {
	for k := range meshInfluences {
		element, weight := p.mesh.influence(vertex, k)
		if weight == 0 {
			continue
		}
		var rounding [3]float64
		bone := &p.bones[element]
		for axis, row := range bone.rows() {
			linear := Vec{row[0], row[1], row[2]}
			rounding[axis] = ulp * (linear.abs().dot(bound.abs()) + math.Abs(row[3]))
			if p.halfBones {
				rounding[axis] += halfBoneStep(linear, bound)
			}
			if p.shifts != nil {
				rounding[axis] += math.Abs(linear.dot(p.shifts[vertex]))
			}
		}
		position = position.plus(bone.point(bound).times(weight))
		allowed += weight * vecOf(rounding).length()
	}
	return position, allowed + p.step
}
