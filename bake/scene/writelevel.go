package scene

import (
	"io"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Triangles returns the number of triangles in all parts.
func (s *Scene) Triangles() (count int) {
	for _, part := range s.Parts {
		if part.mode == Triangles {
			count += len(part.indices) / 3
		}
	}
	return count
}

// WriteLevel writes a playback mesh again as a GLB, with other indices for each primitive.
// It keeps the vertices that those use, in their order and with their values, and no
// material.
func (m *Mesh) WriteLevel(w io.Writer, indices [][]uint32) error {
	level := gltf.NewWriter(source.Looks{}, nil)
	level.Compact = m.Compact
	for i, p := range m.Primitives {
		kept, renumbered := slices.Compact(slices.Sorted(slices.Values(indices[i]))), make([]uint32, len(indices[i]))
		for at, v := range indices[i] {
			place, _ := slices.BinarySearch(kept, v)
			renumbered[at] = uint32(place)
		}
		var attributes []gltf.Attribute
		for _, name := range source.SortedKeys(p.Attributes) {
			width := p.Widths[name]
			values := make([]float32, 0, width*len(kept))
			for _, v := range kept {
				values = append(values, p.Attributes[name][width*int(v):][:width]...)
			}
			attributes = append(attributes, gltf.Attribute{Name: name, Width: width, Runs: [][]float32{values}, Rounded: true})
		}
		level.Add(int(p.Mode), len(kept), attributes, renumbered, nil, nil)
	}
	return level.Finish(w)
}
