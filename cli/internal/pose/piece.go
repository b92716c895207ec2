package pose

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

// corners is how many indices draw one shape.
var corners = map[scene.Mode]int{scene.Points: 1, scene.Lines: 2, scene.Triangles: 3}

// piece is posed vertices, and the shapes of one sort that they draw.
type piece struct {
	positions []float32 // 3 a vertex
	// Any of these may be nil.
	normals []float32 // 3 a vertex
	uvs     []float32 // 2 a vertex, from the bottom left as OBJ and PLY have them
	colors  []float32 // 4 a vertex: sRGB and alpha, from 0 to 1
	ages    []float32 // 1 a vertex, in seconds
	widths  []float32 // 1 a vertex

	mode    scene.Mode
	indices []uint32
	hidden  int // shapes that were left out
}

func (p *piece) vertices() int { return len(p.positions) / 3 }

func (p *piece) arrays() []*[]float32 {
	return []*[]float32{&p.positions, &p.normals, &p.uvs, &p.colors, &p.ages, &p.widths}
}

func (p *piece) isFinite() bool {
	return !slices.ContainsFunc(p.arrays(), func(values *[]float32) bool {
		return slices.ContainsFunc(*values, func(v float32) bool { return !(math.Abs(float64(v)) <= math.MaxFloat32) })
	})
}

// leaveOut drops the hidden shapes, and then the vertices that no shape uses. The
// rest keep their order.
func (p *piece) leaveOut(hidden []bool) {
	var indices []uint32
	size, used := corners[p.mode], make([]bool, p.vertices())
	for i, index := range p.indices {
		if !hidden[i/size] {
			indices, used[index] = append(indices, index), true
		}
	}
	numbers, next := make([]uint32, len(used)), uint32(0)
	for v := range used {
		if used[v] {
			numbers[v], next = next, next+1
		}
	}
	for i, index := range indices {
		indices[i] = numbers[index]
	}
	p.indices, p.hidden = indices, (len(p.indices)-len(indices))/size
	for _, values := range p.arrays() {
		width, kept := len(*values)/len(used), (*values)[:0]
		for v := range used {
			if used[v] {
				kept = append(kept, (*values)[v*width:][:width]...)
			}
		}
		*values = kept
	}
}

// count returns how many shapes of one sort the pieces draw.
func count(pieces []*piece, mode scene.Mode) (shapes int) {
	for _, p := range pieces {
		if p.mode == mode {
			shapes += len(p.indices) / corners[mode]
		}
	}
	return shapes
}
