package pose

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene"
)

var objStatements = map[scene.Mode]byte{scene.Points: 'p', scene.Lines: 'l', scene.Triangles: 'f'}

// encodeOBJ makes an object of each piece, as readers take one sort of shape in each.
func encodeOBJ(comments []string, pieces []*piece) (file []byte) {
	for _, comment := range comments {
		file = fmt.Appendf(file, "# %s\n", comment)
	}
	vertices, uvs, normals := 1, 1, 1 // the numbers that the next ones get
	// Readers count colours by vertex, so all have one or none does.
	colored := slices.ContainsFunc(pieces, func(p *piece) bool { return len(p.colors) > 0 })
	for i, p := range pieces {
		if p.vertices() == 0 {
			continue
		}
		file = fmt.Appendf(file, "o primitive_%d\n", i)
		for v := range p.vertices() {
			if file = appendFloats(append(file, 'v'), p.positions[3*v:][:3]); colored {
				file = appendFloats(file, valueOr(p.colors, v, white)[:3])
			}
			file = append(file, '\n')
		}
		for uv := range slices.Chunk(p.uvs, 2) {
			file = append(appendFloats(append(file, "vt"...), uv), '\n')
		}
		for normal := range slices.Chunk(p.normals, 3) {
			file = append(appendFloats(append(file, "vn"...), normal), '\n')
		}
		// A line can take no normal, and a point no UV either.
		withUVs, withNormals := p.uvs != nil && p.mode != scene.Points, p.normals != nil && p.mode == scene.Triangles
		for shape := range slices.Chunk(p.indices, corners[p.mode]) {
			file = append(file, objStatements[p.mode])
			for _, index := range shape {
				if file = appendIndex(append(file, ' '), vertices, index); withUVs || withNormals {
					file = append(file, '/')
				}
				if withUVs {
					file = appendIndex(file, uvs, index)
				}
				if withNormals {
					file = appendIndex(append(file, '/'), normals, index)
				}
			}
			file = append(file, '\n')
		}
		vertices, uvs, normals = vertices+p.vertices(), uvs+len(p.uvs)/2, normals+len(p.normals)/3
	}
	return file
}

var white = []float32{1, 1, 1, 1}

// valueOr returns a vertex's numbers, or as many others if its piece has none.
func valueOr(values []float32, vertex int, fallback []float32) []float32 {
	if values == nil {
		return fallback
	}
	return values[vertex*len(fallback):][:len(fallback)]
}

// appendFloats writes each after a space, in the fewest digits that give it back exactly.
func appendFloats(text []byte, values []float32) []byte {
	for _, value := range values {
		text = strconv.AppendFloat(append(text, ' '), float64(value), 'g', -1, 32)
	}
	return text
}

func appendIndex(text []byte, first int, index uint32) []byte {
	return strconv.AppendInt(text, int64(first)+int64(index), 10)
}
