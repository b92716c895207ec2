package verify

import (
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
)

// How far docs/format.md lets the mesh of a compact bake be from its source.
const (
	// A coordinate of POSITION, over the diagonal of the box round its space.
	compactRestErr, compactBindErr = 0x1p-13, 0x1p-15
	// A UV coordinate, over the part's extent in that set, taken from 1/256 to 1.
	compactUVErr    = 0x1p-13
	compactColorErr = 0x1p-13
	// compactDirectionErr is the chord of 1.4 degrees: √18 half steps of a byte from
	// folding onto the octahedron, as for oct8, and √3 from rounding the unit vector.
	compactDirectionErr = (3*math.Sqrt2 + 1.7321) / 254
)

// leeway is how far a part of the mesh may be rounded. It is zero in a plain bake.
type leeway struct {
	compact             bool
	position, direction float64
}

// leeways returns each part's, given the pose that the mesh should have.
func (s *Subject) leeways(shape *Pose) []leeway {
	m, parts := s.Manifest, s.Scene.Parts
	all := make([]leeway, len(parts))
	if !m.Options.Compact() {
		return all
	}
	// A space is the world, or in a bind pose that of a skin or of a placed node.
	type space struct{ skin, node, instance int }
	spaces, boxes, share := make([]space, len(parts)), map[space]*box{}, compactRestErr
	for i, part := range parts {
		if schema.KindOf(m.Kind).Skinned {
			if spaces[i].skin, share = part.Skin, compactBindErr; part.Skin < 0 {
				spaces[i].node, spaces[i].instance = part.Node, part.Instance
			}
		}
		if boxes[spaces[i]] == nil {
			boxes[spaces[i]] = new(emptyBox())
		}
		around := boxes[spaces[i]]
		for v := range part.Vertices {
			around.add(shape.Position(i, v))
			around.add(vecAt(s.Mesh.Positions, 3, part.Offset+v)) // the format leaves a collapsed part's shape open
		}
	}
	for i := range all {
		all[i] = leeway{true, share * boxes[spaces[i]].diagonal(), compactDirectionErr}
	}
	return all
}

// unexplained returns what is left of a position's error after what snapping may do.
func (l leeway) unexplained(err Vec) Vec {
	return err.minus(err.clampedTo(&vat.Bounds{
		Min: [3]float64{-l.position, -l.position, -l.position}, Max: [3]float64{l.position, l.position, l.position},
	}))
}

// samePaint compares a UV set or colours with the source's.
func (l leeway) samePaint(name string, got, want []float32) bool {
	if !l.compact {
		return slices.Equal(got, want)
	}
	allowed := compactColorErr
	if strings.HasPrefix(name, "TEXCOORD_") {
		around := emptyBox()
		for uv := range slices.Chunk(want, 2) {
			around.add(Vec{X: float64(uv[0]), Y: float64(uv[1])})
		}
		extent := around.high.minus(around.low)
		allowed = compactUVErr * min(max(extent.X, extent.Y, 1.0/256), 1)
	}
	return slices.EqualFunc(got, want, func(a, b float32) bool { return math.Abs(float64(a)-float64(b)) <= allowed })
}

// bindShifts returns how far snapping moved each vertex of a compact bone bake's
// mesh, or nil for another bake. Only what the format allows counts.
func (c *Checker) bindShifts() []Vec {
	if !c.Manifest.Options.Compact() || !schema.KindOf(c.Manifest.Kind).Skinned {
		return nil
	}
	bind, shifts := c.reference.atRest().unmoved(), make([]Vec, 0, c.Scene.Vertices())
	for p, leeway := range c.leeways(bind) {
		for v := range c.Scene.Parts[p].Vertices {
			shift := vecAt(c.Mesh.Positions, 3, len(shifts)).minus(bind.Position(p, v))
			shifts = append(shifts, shift.minus(leeway.unexplained(shift)))
		}
	}
	return shifts
}
