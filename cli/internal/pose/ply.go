package pose

import (
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene"
)

// plyColumns is one attribute of a PLY file's vertices.
type plyColumns struct {
	kind     string
	names    []string
	of       func(*piece) []float32
	fallback []float32 // for the pieces that lack what others have
}

var plyAttributes = []plyColumns{
	{"float", []string{"x", "y", "z"}, func(p *piece) []float32 { return p.positions }, make([]float32, 3)},
	{"float", []string{"nx", "ny", "nz"}, func(p *piece) []float32 { return p.normals }, make([]float32, 3)},
	{"float", []string{"s", "t"}, func(p *piece) []float32 { return p.uvs }, make([]float32, 2)},
	{"uchar", []string{"red", "green", "blue", "alpha"}, func(p *piece) []float32 { return p.colors }, white},
	{"float", []string{"age"}, func(p *piece) []float32 { return p.ages }, make([]float32, 1)},
	{"float", []string{"width"}, func(p *piece) []float32 { return p.widths }, make([]float32, 1)},
}

// plyShapes are the elements that follow the vertices. A point is a vertex alone.
var plyShapes = []struct {
	mode           scene.Mode
	header, prefix string
}{
	{scene.Triangles, "element face %d\nproperty list uchar int vertex_indices\n", "3 "},
	{scene.Lines, "element edge %d\nproperty int vertex1\nproperty int vertex2\n", ""},
}

// encodePLY writes text, so that the numbers can be read as they are.
func encodePLY(comments []string, pieces []*piece) []byte {
	attributes := slices.DeleteFunc(slices.Clone(plyAttributes), func(a plyColumns) bool {
		return !slices.ContainsFunc(pieces, func(p *piece) bool { return a.of(p) != nil })
	})
	file := plyHeader(comments, attributes, pieces)
	var line []byte
	for _, p := range pieces {
		for v := range p.vertices() {
			line = line[:0]
			for _, a := range attributes {
				line = a.appendTo(line, valueOr(a.of(p), v, a.fallback))
			}
			file = append(append(file, line[1:]...), '\n')
		}
	}
	for _, element := range plyShapes {
		first := 0
		for _, p := range pieces {
			for i := 0; p.mode == element.mode && i < len(p.indices); i += corners[p.mode] {
				file = append(file, element.prefix...)
				for _, index := range p.indices[i:][:corners[p.mode]] {
					file = append(appendIndex(file, first, index), ' ')
				}
				file[len(file)-1] = '\n'
			}
			first += p.vertices()
		}
	}
	return file
}

func plyHeader(comments []string, attributes []plyColumns, pieces []*piece) []byte {
	header, vertices := []byte("ply\nformat ascii 1.0\n"), 0
	for _, comment := range comments {
		header = fmt.Appendf(header, "comment %s\n", comment)
	}
	for _, p := range pieces {
		vertices += p.vertices()
	}
	header = fmt.Appendf(header, "element vertex %d\n", vertices)
	for _, a := range attributes {
		for _, name := range a.names {
			header = fmt.Appendf(header, "property %s %s\n", a.kind, name)
		}
	}
	for _, element := range plyShapes {
		if shapes := count(pieces, element.mode); shapes > 0 {
			header = fmt.Appendf(header, element.header, shapes)
		}
	}
	return append(header, "end_header\n"...)
}

func (a plyColumns) appendTo(line []byte, values []float32) []byte {
	if a.kind == "float" {
		return appendFloats(line, values)
	}
	for _, value := range values {
		line = strconv.AppendInt(append(line, ' '), int64(math.Round(math.MaxUint8*float64(value))), 10)
	}
	return line
}
