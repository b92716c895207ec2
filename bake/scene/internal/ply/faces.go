package ply

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

func (e *element) indexList() *property { return e.find(true, "vertex_indices", "vertex_index") }

// evenSides returns the first face's count of corners if the bytes are exactly enough for
// all to be like it, and otherwise 0. That spares a walk; if they differ, surface finds out.
func (t *table) evenSides() int {
	list := t.properties[0]
	if len(t.properties) > 1 || len(t.data) < t.stride {
		return 0
	}
	sides := t.integer(list.length, t.data)
	if sides < 0 || sides > math.MaxUint8 || len(t.data) != t.count*(t.stride+int(sides)*list.size) {
		return 0
	}
	return int(sides)
}

// evenFaces is the quick way for what nearly all files have. It returns nil for anything else.
func (m *mesh) evenFaces() *source.Surface {
	faces, sides := m.faces, m.faces.evenSides()
	if sides == 0 || faces.stride != 1 || faces.properties[0].size != 4 || sides*faces.count > source.MaxCorners {
		return nil
	}
	corners := make([]uint32, sides*faces.count)
	for from, to := faces.data, source.Memory(corners); len(from) > 0; from, to = from[1+4*sides:], to[4*sides:] {
		if int(from[0]) != sides {
			return nil
		}
		copy(to, from[1:1+4*sides])
	}
	if source.ToHostOrder(corners, faces.order()); int(slices.Max(corners)) >= m.vertices.count {
		return nil
	}
	return &source.Surface{Sides: slices.Repeat([]uint32{uint32(sides)}, faces.count), Corners: corners}
}

// topology hashes the bytes of the faces as they lie, unless those hold more than indices.
func (m *mesh) topology() uint64 {
	if len(m.faces.properties) == 1 {
		return source.Topology(m.vertices.count, m.faces.data)
	}
	list, indices := m.faces.indexList(), make([]byte, 0, len(m.faces.data))
	_, _ = m.faces.walk(func(p *property, value []byte) { // it has been walked before
		if p == list {
			indices = append(binary.AppendUvarint(indices, uint64(len(value))), value...)
		}
	})
	return source.Topology(m.vertices.count, indices)
}

// anyFaces reads the indices, and the UVs of corners.
func (m *mesh) anyFaces() (*source.Surface, error) {
	faces := m.faces
	list, uvList := faces.indexList(), faces.find(true, "texcoord")
	most := min(len(faces.data)/list.size, 4*faces.count, source.MaxCorners)
	s := &source.Surface{Sides: make([]uint32, 0, faces.count), Corners: make([]uint32, 0, most)}
	var uvs []float32
	var wrong error
	_, err := faces.walk(func(p *property, value []byte) {
		switch {
		case wrong != nil:
		case p == list:
			wrong = m.addFace(s, list, value)
		case p == uvList:
			for ; len(value) > 0; value = value[p.size:] {
				uvs = append(uvs, float32(faces.number(p.scalar, value)))
			}
		}
	})
	if err = cmp.Or(err, wrong); err != nil || uvs == nil {
		return s, err
	}
	if len(uvs) != 2*len(s.Corners) {
		return nil, source.Malformed("its faces have %d numbers of texcoord for %d corners", len(uvs), len(s.Corners))
	}
	s.UVs = source.Values{Numbers: uvs, Indices: make([]uint32, len(s.Corners))}
	for corner := range s.UVs.Indices {
		s.UVs.Indices[corner] = uint32(corner)
	}
	return s, nil
}

var uvNames = [][]string{{"s", "u", "texture_u", "texture_s"}, {"t", "v", "texture_v", "texture_t"}}

func (m *mesh) surface() (s *source.Surface, err error) {
	faces := m.faces
	if s = m.evenFaces(); s == nil {
		if s, err = m.anyFaces(); err != nil {
			return nil, err
		}
	}
	if pair := m.vertices.findAll(uvNames...); pair != nil && s.UVs.Numbers == nil {
		s.UVs.Numbers = m.vertices.floats(pair...)
	}
	for i := 1; i < len(s.UVs.Numbers); i += 2 {
		s.UVs.Numbers[i] = 1 - s.UVs.Numbers[i]
	}
	if s.Colors.Numbers = m.vertices.colors(); s.Colors.Numbers == nil && faces.colorChannels() != nil {
		s.Colors = source.Values{Numbers: faces.withoutLists().colors(), Indices: make([]uint32, 0, len(s.Corners))}
		for face, sides := range s.Sides {
			for range sides {
				s.Colors.Indices = append(s.Colors.Indices, uint32(face))
			}
		}
	}
	return s, nil
}

func (m *mesh) addFace(s *source.Surface, list *property, indices []byte) error {
	start := len(s.Corners)
	if start+len(indices) > source.MaxCorners {
		if err := source.Limit(start+len(indices)/list.size, source.MaxCorners, "corners"); err != nil {
			return err
		}
	}
	for at := 0; at < len(indices); at += list.size {
		index := m.faces.integer(list.scalar, indices[at:])
		if uint64(index) >= uint64(m.vertices.count) {
			return source.Malformed("face %d uses vertex %d, and there are %d", len(s.Sides), index, m.vertices.count)
		}
		s.Corners = append(s.Corners, uint32(index))
	}
	s.Sides = append(s.Sides, uint32(len(s.Corners)-start))
	return nil
}
