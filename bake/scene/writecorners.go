package scene

import (
	"io"
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/gltf"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// Corners describes a playback mesh with a vertex for each corner of a frame's triangles.
type Corners struct {
	Frame  *FrameMesh // which has triangles
	Lookup []float32  // 2 numbers a corner, for TEXCOORD_1
	// A player replaces the NORMAL and the white COLOR_0 that these add.
	Normals, Colors bool
	Compact         bool
}

// material is the frame's first, unless players could not map its textures by the frame's UVs.
func (m *FrameMesh) material() *source.Material {
	own := m.materials[0]
	loadMaterial(own)
	unmapped := func(set int) bool { return set != 0 || m.UVs == nil }
	if own != nil && !slices.ContainsFunc(own.UVSets, unmapped) && gltf.PreviewOf(own).BaseColorTransform == [6]float64{0: 1, 4: 1} {
		return own
	}
	return &source.Material{Fields: source.Fields{"doubleSided": true, "pbrMetallicRoughness": source.Fields{"metallicFactor": 0}}}
}

// CornerLooks returns the MeshPrimitive.Looks of what WriteCorners writes for a frame.
func (s *Scene) CornerLooks(frame *FrameMesh) string {
	return digests{}.ofLooks(frame.material(), nil, &s.looks)
}

// WriteCorners writes the mesh as a GLB.
func (s *Scene) WriteCorners(w io.Writer, c Corners) error {
	material, count := c.Frame.material(), len(c.Frame.Indices)
	mesh := gltf.NewWriter(s.looks, []*source.Material{material})
	mesh.Compact = c.Compact
	var attributes []gltf.Attribute
	add := func(name string, width int, values []float32) {
		attributes = append(attributes, gltf.Attribute{Name: name, Width: width, Runs: [][]float32{values}})
	}
	gather := func(values []float32) []float32 {
		gathered := make([]float32, 0, 3*count)
		for _, index := range c.Frame.Indices {
			gathered = append(gathered, values[3*index:][:3]...)
		}
		return gathered
	}
	if add("POSITION", 3, gather(c.Frame.Positions)); c.Normals {
		add("NORMAL", 3, gather(c.Frame.Normals))
	}
	add(source.UVName(0), 2, make([]float32, 2*count))
	if add(source.UVName(1), 2, c.Lookup); c.Colors {
		add(colorName(0), 4, slices.Repeat([]float32{1}, 4*count))
	}
	indices := make([]uint32, count)
	for i := range indices {
		indices[i] = uint32(i)
	}
	mesh.Add(source.Triangles, count, attributes, indices, material, nil)
	return mesh.Finish(w)
}
