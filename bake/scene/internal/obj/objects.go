package obj

import (
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// cuts returns the o lines that no face reaches across, and then the file's end.
func (f *file) cuts() (cuts []mark) {
	marks := slices.Concat(f.objects, []mark{f.mark("")})
	lowestAfter := make([]int, len(marks))
	lowestAfter[len(marks)-1] = len(f.positions) / 3
	for i := len(marks) - 2; i >= 0; i-- {
		lowestAfter[i] = lowestAfter[i+1]
		if corners := f.corners[marks[i].corners:marks[i+1].corners]; len(corners) > 0 {
			lowestAfter[i] = min(lowestAfter[i], int(slices.Min(corners)))
		}
	}
	highestBefore, scanned := -1, 0
	for i, m := range marks {
		if corners := f.corners[scanned:m.corners]; len(corners) > 0 {
			highestBefore, scanned = max(highestBefore, int(slices.Max(corners))), m.corners
		}
		if highestBefore < m.points && m.points <= lowestAfter[i] {
			cuts = append(cuts, m)
		}
	}
	return cuts
}

// split makes the objects. They keep the file's lists, but not its text.
func (f *file) split() (objects []source.Object) {
	f.Scanner = nil
	// Colours are written from 0 to 1, or else as bytes.
	if f.colors != nil && slices.Max(f.colors) > 1 && !slices.ContainsFunc(f.colors, func(c float32) bool { return c != float32(uint8(c)) }) {
		for i := range f.colors {
			f.colors[i] /= 255
		}
	}
	cuts, names := f.cuts(), source.Names{}
	for i, to := range cuts[1:] {
		if from := cuts[i]; from.points < to.points {
			object := span{f, from, to}.object()
			object.Name = names.Unique(source.Printable(from.name))
			objects = append(objects, object)
		}
	}
	return objects
}

// span is the part of a file between two cuts.
type span struct {
	*file
	from, to mark
}

func (s span) object() source.Object {
	object := source.Object{Positions: slices.Clip(s.positions[3*s.from.points : 3*s.to.points])}
	sides, corners := slices.Clip(s.sides[s.from.faces:s.to.faces]), slices.Clip(s.corners[s.from.corners:s.to.corners])
	if len(sides) == 0 {
		object.Colors = s.linearColors()
		return object
	}
	for i := range corners {
		corners[i] -= uint32(s.from.points)
	}
	object.Topology = source.Topology(len(object.Positions)/3, source.Memory(sides), source.Memory(corners))
	object.Surface = func() (*source.Surface, error) {
		surface := &source.Surface{Sides: slices.Clone(sides), Corners: slices.Clone(corners), UVs: s.values(s.uvs, 2, s.cornerUVs)}
		surface.Colors.Numbers = s.linearColors()
		surface.Material, surface.Materials = s.faceMaterials()
		return surface, nil
	}
	if s.normals != nil && len(s.cornerNormals) >= s.to.corners && !slices.Contains(s.cornerNormals[s.from.corners:s.to.corners], none) {
		object.Normals = func() (source.Values, error) { return s.values(s.normals, 3, s.cornerNormals), nil }
	}
	return object
}

// values copies out what the span's corners use. One that names nothing gets zeros.
func (s span) values(numbers []float32, width int, indices []uint32) source.Values {
	own := indices[min(s.from.corners, len(indices)):min(s.to.corners, len(indices))]
	lowest, highest := uint32(none), uint32(0)
	for _, index := range own {
		if index != none {
			lowest, highest = min(lowest, index), max(highest, index)
		}
	}
	if numbers == nil || lowest == none {
		return source.Values{}
	}
	values := source.Values{Indices: make([]uint32, s.to.corners-s.from.corners)}
	// Objects that pick from one long list would each copy all of it.
	scattered := int(highest-lowest) >= len(values.Indices) || len(own) < len(values.Indices) || slices.Contains(own, none)
	if !scattered {
		values.Numbers = slices.Clone(numbers[width*int(lowest) : width*int(highest+1)])
		for corner, index := range own {
			values.Indices[corner] = index - lowest
		}
		return values
	}
	values.Numbers = make([]float32, width*len(values.Indices))
	for corner := range values.Indices {
		if values.Indices[corner] = uint32(corner); corner < len(own) && own[corner] != none {
			copy(values.Numbers[width*corner:][:width], numbers[width*int(own[corner]):])
		}
	}
	return values
}

func (s span) linearColors() []float32 {
	own := s.colors[min(3*s.from.points, len(s.colors)):min(3*s.to.points, len(s.colors))]
	if len(own) == 0 {
		return nil
	}
	colors := slices.Repeat([]float32{1}, 4*(s.to.points-s.from.points))
	for i, encoded := range own {
		colors[i/3*4+i%3] = source.Linear(encoded)
	}
	return colors
}

func (s span) faceMaterials() (indices []uint32, names []string) {
	next := sort.Search(len(s.materials), func(i int) bool { return s.materials[i].faces > s.from.faces })
	if next == 0 && (len(s.materials) == 0 || s.materials[0].faces >= s.to.faces) {
		return nil, nil
	}
	indices = make([]uint32, s.to.faces-s.from.faces)
	known := map[string]uint32{} // from 1
	for face := s.from.faces; face < s.to.faces; next++ {
		name, end := "", s.to.faces
		if next > 0 {
			name = source.Printable(s.materials[next-1].name)
		}
		if next < len(s.materials) {
			end = min(end, s.materials[next].faces)
		}
		if face < end && known[name] == 0 {
			names = append(names, name)
			known[name] = uint32(len(names))
		}
		for index := known[name] - 1; face < end; face++ {
			indices[face-s.from.faces] = index
		}
	}
	return indices, names
}
