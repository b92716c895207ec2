package verify

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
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
	frame   *vat.Frame
	texture *vat.Texture
	step    float64
	bones   [][3][4]float64
}

func newPlayback(m *vat.Manifest, mesh *Mesh, shifts []Vec, frame *vat.Frame) *playback {
	p := &playback{mesh: mesh, shifts: shifts, frame: frame, texture: m.Textures.Position}
	if m.Textures.Bone != nil {
		p.texture = m.Textures.Bone
		p.bones = make([][3][4]float64, m.Elements)
		for element := range p.bones {
			p.bones[element] = frame.Bone(cellOf(m.Layout, element))
		}
	}
	p.step = PositionStep(p.texture)
	return p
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
		var moved, rounding [3]float64
		for axis, row := range &p.bones[element] {
			linear := Vec{row[0], row[1], row[2]}
			moved[axis] = linear.dot(bound) + row[3]
			rounding[axis] = ulp * (linear.abs().dot(bound.abs()) + math.Abs(row[3]))
			if p.texture.Encoding == vat.F16 {
				rounding[axis] += halfBoneStep(linear, bound)
			}
			if p.shifts != nil {
				rounding[axis] += math.Abs(linear.dot(p.shifts[vertex]))
			}
		}
		position = position.plus(vecOf(moved).times(weight))
		allowed += weight * vecOf(rounding).length()
	}
	return position, allowed + p.step
}
