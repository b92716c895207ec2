package pose

import (
	"cmp"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

const (
	// rounding is the eight float32 steps that posing may add to a coordinate.
	rounding = 0x1p-20
	// margin is how many times the blur a shape must be due to measure, for its
	// vanishing to be no accident. At 2, the blur alone could hide it.
	margin = 4
)

// collapsed marks the shapes that a zero scale has shrunk to nothing.
//
// The encoding blurs a collapsed part into a speck, and a real triangle can be as
// small as that. So size alone decides nothing: a speck is hidden only if the mesh
// at rest shows that far more has gone into it.
func collapsed(p *piece, rest []float32, partStarts []int, step float64) []bool {
	if p.mode == scene.Points { // a point is drawn at any scale
		return nil
	}
	slices.Sort(partStarts)
	partOf := func(vertex uint32) int {
		part, _ := slices.BinarySearch(partStarts, int(vertex)+1)
		return part
	}
	size, hidden := corners[p.mode], []bool{}
	for left := p.indices; len(left) > 0; {
		end := size
		for end < len(left) && partOf(left[end]) == partOf(left[0]) {
			end += size
		}
		one := part{now: p.positions, rest: rest, indices: left[:end], corners: size}
		for _, vertex := range one.indices {
			one.blur = max(one.blur, 2*(step+rounding*largest(one.now[3*vertex:][:3])))
		}
		hidden, left = append(hidden, one.hidden()...), left[end:]
	}
	return hidden
}

// part is the shapes that came from one primitive of one node.
type part struct {
	now, rest []float32
	indices   []uint32
	corners   int     // of a shape
	blur      float64 // how far apart vertices may decode that are at one place
}

func (p *part) hidden() []bool {
	hidden := make([]bool, len(p.indices)/p.corners)
	length, width := measure(p.now, p.indices)
	restLength, restWidth := measure(p.rest, p.indices)
	scale := min(length/restLength, 1)
	isPoint := length <= p.blur && restLength > margin*p.blur
	isLine := p.corners == corners[scene.Triangles] && width <= p.blur && restWidth*scale > margin*p.blur
	if isPoint || isLine {
		return slices.Repeat([]bool{true}, len(hidden))
	}
	for _, s := range p.specks(scale) {
		var vertices []uint32
		for _, shape := range s.shapes {
			vertices = append(vertices, p.shape(shape)...)
		}
		now, _ := measure(p.now, vertices)
		rest, _ := measure(p.rest, vertices)
		for _, shape := range s.shapes {
			hidden[shape] = now <= p.blur && rest*s.scale > margin*p.blur
		}
	}
	return hidden
}

func (p *part) shape(i int) []uint32 { return p.indices[i*p.corners:][:p.corners] }

// speck is shapes that touch at rest, and that are each within the blur now.
type speck struct {
	shapes []int
	// scale is that of the shapes round it against their rest, up to 1. Among
	// shapes that have shrunk as much, a small one is just small.
	scale float64
}

// specks joins shapes by their places at rest, as a flat-shaded mesh shares no
// vertices. The scale of the whole stands in if every shape is small.
func (p *part) specks(wholeScale float64) (specks []speck) {
	scales := make([]float64, len(p.indices)/p.corners) // 0 for a small shape
	touching := map[vector][]int{}
	for i := range scales {
		if now, _ := measure(p.now, p.shape(i)); now > p.blur {
			rest, _ := measure(p.rest, p.shape(i))
			scales[i] = min(now/rest, 1)
		}
	}
	if !slices.Contains(scales, 0) {
		return nil
	}
	for i, vertex := range p.indices {
		place := vectorAt(p.rest, vertex)
		touching[place] = append(touching[place], i/p.corners)
	}
	taken, partScale := make([]bool, len(scales)), cmp.Or(slices.Max(scales), wholeScale)
	for first, scale := range scales {
		if scale > 0 || taken[first] {
			continue
		}
		s := speck{shapes: []int{first}}
		taken[first] = true
		for next := 0; next < len(s.shapes); next++ {
			for _, vertex := range p.shape(s.shapes[next]) {
				place := vectorAt(p.rest, vertex)
				for _, other := range touching[place] {
					if s.scale = max(s.scale, scales[other]); scales[other] == 0 && !taken[other] {
						s.shapes, taken[other] = append(s.shapes, other), true
					}
				}
				delete(touching, place)
			}
		}
		s.scale = cmp.Or(s.scale, partScale)
		specks = append(specks, s)
	}
	return specks
}

// measure returns the distance between two far ends of some vertices, and the
// farthest that any lies from the line through those.
func measure(positions []float32, vertices []uint32) (length, width float64) {
	farthest := func(from vector) vector {
		far, most := from, 0.0
		for _, vertex := range vertices {
			at := vectorAt(positions, vertex)
			if distance := at.minus(from).length(); distance > most {
				far, most = at, distance
			}
		}
		return far
	}
	start := farthest(vectorAt(positions, vertices[0]))
	axis := farthest(start).minus(start)
	along := axis.unitOr(vector{})
	for _, vertex := range vertices {
		width = max(width, vectorAt(positions, vertex).minus(start).cross(along).length())
	}
	return axis.length(), width
}
