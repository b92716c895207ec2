package alembic

import (
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// faceSet is named faces, which is how exporters tell materials apart.
type faceSet struct {
	name  string
	faces *property
}

// faces are a mesh's, in the file's order.
type faces struct {
	sides, corners []uint32
	mirrored       bool
}

// wound makes a list of corners counter-clockwise, in place. Alembic's are clockwise, and a
// mirror reverses them already.
func (f faces) wound(corners []uint32) []uint32 {
	if rest := corners; !f.mirrored {
		for _, sides := range f.sides {
			slices.Reverse(rest[:sides])
			rest = rest[sides:]
		}
	}
	return corners
}

func (p *placed) mesh(r *reader) (o source.Object) {
	before, after, share := r.around(p.positions, p.time)
	sides, laterSides, _ := r.around(p.sides, p.time)
	corners, laterCorners, _ := r.around(p.corners, p.time)
	if p.blends = before.count == after.count && sides.digest == laterSides.digest && corners.digest == laterCorners.digest; !p.blends {
		share = 0
	}
	var winding []byte
	if isMirror(&p.world) {
		winding = []byte{1}
	}
	o.Positions, o.Topology = r.blended(before, after, share), source.Topology(p.has[perPoint], sides.digest[:], corners.digest[:], winding)
	o.Surface = later(p.file, p.surface)
	if p.normals != nil {
		o.Normals = later(p.file, p.worldNormals)
	}
	return o
}

func later[T any](file source.CacheFile, decode func(*reader) T) func() (T, error) {
	return func() (result T, err error) {
		err = use(file, smallAllowance, func(r *reader) { result = decode(r) })
		return result, err
	}
}

// faces has none after a failure.
func (p *placed) faces(r *reader) faces {
	f := faces{r.indices(r.held(p.sides, p.time)), r.indices(r.held(p.corners, p.time)), isMirror(&p.world)}
	total := 0
	for _, sides := range f.sides {
		total += int(sides)
	}
	switch {
	case total != len(f.corners) || total != p.has[perCorner] || len(f.sides) != p.has[perFace]:
		r.broken("its faces count %d corners, and list %d", total, len(f.corners))
	case total > 0 && int(slices.Max(f.corners)) >= p.has[perPoint]:
		r.broken("a face uses point %d, and there are %d", int32(slices.Max(f.corners)), p.has[perPoint])
	}
	if r.err != nil {
		return faces{}
	}
	return f
}

func (p *placed) surface(r *reader) *source.Surface {
	f := p.faces(r)
	s := &source.Surface{Sides: f.sides, UVs: p.read(r, p.uvs).withWidth(2).forCorners(f), Colors: p.rgba(r).forCorners(f)}
	s.Corners = f.wound(f.corners)
	for i := 1; i < len(s.UVs.Numbers); i += 2 {
		s.UVs.Numbers[i] = 1 - s.UVs.Numbers[i]
	}
	if p.faceSets == nil {
		return s
	}
	inNone := uint32(len(p.faceSets))
	s.Material = slices.Repeat([]uint32{inNone}, len(f.sides))
	for i, set := range p.faceSets {
		s.Materials = append(s.Materials, set.name)
		for _, face := range r.indices(r.held(set.faces, p.time)) {
			if int(face) < len(s.Material) { // a set may outlive faces of a mesh that changes
				s.Material[face] = uint32(i)
			}
		}
	}
	if slices.Contains(s.Material, inNone) {
		s.Materials = append(s.Materials, "")
	}
	return s
}

func (p *placed) worldNormals(r *reader) source.Values {
	normals := p.read(r, p.normals)
	turnNormals(normals.Numbers, &p.world)
	if !normals.needsFaces() {
		return normals.Values
	}
	return normals.forCorners(p.faces(r))
}
