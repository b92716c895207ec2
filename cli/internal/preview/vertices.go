package preview

import (
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/schema"
)

// vertexRecord is Vertex in mesh.wgsl.
type vertexRecord struct {
	position, normal         [3]float32
	uv                       [2]float32
	color, elements, weights [4]float32
	number                   uint32
}

var vertexAttributes = []gpu.Attribute{"vec3f", "vec3f", "vec2f", "vec4f", "vec4f", "vec4f", "u32"}

// vertexRecords interleaves a primitive, numbering its vertices from first.
func vertexRecords(m *vat.Manifest, p *scene.MeshPrimitive, first int) []vertexRecord {
	kind, records := schema.KindOf(m.Kind), make([]vertexRecord, p.Vertices)
	fill := func(attribute string, field func(*vertexRecord) []float32) {
		if values, width := p.Attributes[attribute], p.Widths[attribute]; values != nil {
			for i := range records {
				copy(field(&records[i]), values[i*width:][:width])
			}
		}
	}
	for i := range records {
		records[i] = vertexRecord{color: [4]float32{1, 1, 1, 1}, number: uint32(first + i)}
	}
	fill("POSITION", func(v *vertexRecord) []float32 { return v.position[:] })
	fill("COLOR_0", func(v *vertexRecord) []float32 { return v.color[:] })
	fill(p.Material.BaseColorUV, func(v *vertexRecord) []float32 { return v.uv[:] })
	// Normals that the bake does not animate would light the mesh wrongly.
	if kind.Skinned || m.Rig != nil || m.Textures.Normal != nil {
		fill("NORMAL", func(v *vertexRecord) []float32 { return v.normal[:] })
	}
	for k, name := range kind.UVSets(m.Lookup, m.Joints, m.Weights) {
		fill(name, func(v *vertexRecord) []float32 {
			return [][]float32{v.elements[:2], v.elements[2:], v.weights[:2], v.weights[2:]}[k]
		})
	}
	t := p.Material.BaseColorTransform
	for i := range records {
		u, v := float64(records[i].uv[0]), float64(records[i].uv[1])
		records[i].uv = [2]float32{float32(t[0]*u + t[1]*v + t[2]), float32(t[3]*u + t[4]*v + t[5])}
	}
	return records
}

// strokeEnds lists the two ends of each line, or each point twice.
func strokeEnds(p *scene.MeshPrimitive, vertices []vertexRecord) []vertexRecord {
	var ends []vertexRecord
	for _, index := range p.Indices {
		ends = append(ends, vertices[index])
		if p.Mode == scene.Points {
			ends = append(ends, vertices[index])
		}
	}
	return ends
}
