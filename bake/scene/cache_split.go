package scene

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/polygon"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// splitter turns one object's polygons into vertices and triangles.
type splitter struct {
	*source.Surface
	points []float32
	// paths tell the points that are one. If nil, those at one place are.
	paths []uint64
	// shades has a number for each corner, which those of one point share if they take one normal.
	shades []uint64
	faces  []int32 // of each corner
}

// piece is the faces of one object that have one material.
type piece struct {
	material    string
	points      []int32 // of each vertex
	corners     []int32 // one of each vertex
	indices     []uint32
	uvs, colors []float32
}

func newSplitter(object *source.Object, paths []uint64) (*splitter, error) {
	surface, err := object.Surface()
	if err != nil {
		return nil, err
	}
	s := &splitter{Surface: surface, points: object.Positions, paths: paths, shades: make([]uint64, len(surface.Corners))}
	for face, sides := range surface.Sides {
		if int(sides) > len(surface.Corners)-len(s.faces) {
			return nil, fmt.Errorf("face %d has more corners than there are", face)
		}
		for range sides {
			s.faces = append(s.faces, int32(face))
		}
		if surface.Material != nil && (face >= len(surface.Material) || int(surface.Material[face]) >= len(surface.Materials)) {
			return nil, fmt.Errorf("face %d has a material that is not there", face)
		}
	}
	if len(s.faces) != len(surface.Corners) {
		return nil, errors.New("it has more corners than its faces use")
	}
	for corner, point := range surface.Corners {
		if int(point) >= len(s.points)/3 {
			return nil, fmt.Errorf("face %d uses point %d, and there are %d", s.faces[corner], point, len(s.points)/3)
		}
	}
	return s, nil
}

// shadeBy tells corners apart by the normals of one more frame.
func (s *splitter) shadeBy(normals *source.Values) {
	const steps = 1 << 10
	for corner, point := range s.Corners {
		for _, v := range elementAt(normals, int(point), corner, 3).unitOr(vector{}) {
			s.shades[corner] = stir(s.shades[corner], uint64(int64(math.Round(v*steps))))
		}
	}
}

// shadeByCreases tells corners apart where their faces meet at a hard edge.
func (s *splitter) shadeByCreases() {
	const mostSides = 32 // of one point, which only noise would pass
	normals := make([]vector, len(s.Sides))
	for face, first := 0, 0; face < len(s.Sides); face, first = face+1, first+int(s.Sides[face]) {
		at := func(i int) vector { return vectorAt(s.points, 3, int(s.Corners[first+i])) }
		for i := 2; i < int(s.Sides[face]); i++ {
			normals[face] = normals[face].plus(at(i - 1).minus(at(0)).cross(at(i).minus(at(0))))
		}
		normals[face] = normals[face].unitOr(vector{})
	}
	welded := s.weld()
	// Each point has a list of its sides, each of which is named by its first corner.
	latest, earlier := slices.Repeat([]int32{-1}, len(welded)), make([]int32, len(s.Corners))
	for corner, point := range s.Corners {
		normal, side := normals[s.faces[corner]], latest[welded[point]]
		for tried := 0; side >= 0 && tried < mostSides; side, tried = earlier[side], tried+1 {
			if other := normals[s.faces[side]]; other.dot(normal) > crease || normal == (vector{}) || other == (vector{}) {
				break
			}
		}
		if side < 0 {
			side, earlier[corner], latest[welded[point]] = int32(corner), latest[welded[point]], int32(corner)
		}
		s.shades[corner] = uint64(side)
	}
}

// weld returns the first point that each is one with.
func (s *splitter) weld() []int32 {
	welded, firsts := make([]int32, len(s.points)/3), make(map[uint64]int32, len(s.points)/3)
	for point := range welded {
		var path uint64
		for _, v := range s.points[3*point:][:3] {
			path = stir(path, uint64(math.Float32bits(v+0)))
		}
		if s.paths != nil {
			path = s.paths[point]
		}
		if _, known := firsts[path]; !known {
			firsts[path] = int32(point)
		}
		welded[point] = firsts[path]
	}
	return welded
}

func (s *splitter) materialOf(corner int32) uint32 {
	if s.Material == nil {
		return 0
	}
	return s.Material[s.faces[corner]]
}

func (s *splitter) alike(a, b int32) bool {
	point := int(s.Corners[a])
	return s.shades[a] == s.shades[b] && s.materialOf(a) == s.materialOf(b) &&
		slices.Equal(numbersAt(&s.UVs, point, int(a), 2), numbersAt(&s.UVs, point, int(b), 2)) &&
		slices.Equal(numbersAt(&s.Colors, point, int(a), 4), numbersAt(&s.Colors, point, int(b), 4))
}

// split returns a piece for each material. Vertices keep the order of their points.
func (s *splitter) split(spend func(int) bool) []*piece {
	const mostTried = 64
	latest, earlier, same := slices.Repeat([]int32{-1}, len(s.points)/3), make([]int32, len(s.Corners)), make([]int32, len(s.Corners))
	var distinct []int32
	for corner, point := range s.Corners {
		same[corner] = latest[point]
		for tried := 0; same[corner] >= 0 && !s.alike(same[corner], int32(corner)); tried++ {
			if same[corner] = earlier[same[corner]]; tried == mostTried {
				same[corner] = -1
			}
		}
		if same[corner] < 0 {
			same[corner], earlier[corner], latest[point], distinct = int32(corner), latest[point], int32(corner), append(distinct, int32(corner))
		}
	}
	slices.SortFunc(distinct, func(a, b int32) int { return cmp.Or(cmp.Compare(s.Corners[a], s.Corners[b]), cmp.Compare(a, b)) })
	pieces, vertices := make([]*piece, max(len(s.Materials), 1)), earlier
	for _, corner := range distinct {
		material := s.materialOf(corner)
		if pieces[material] == nil {
			if pieces[material] = new(piece); s.Material != nil {
				pieces[material].material = s.Materials[material]
			}
		}
		vertices[corner] = int32(len(pieces[material].points))
		s.addVertex(pieces[material], corner)
	}
	cutter, outline := polygon.Cutter{Spend: spend}, []mgl64.Vec3(nil)
	for face, first := 0, 0; face < len(s.Sides); face, first = face+1, first+int(s.Sides[face]) {
		outline = outline[:0]
		for _, point := range s.Corners[first:][:s.Sides[face]] {
			outline = append(outline, mgl64.Vec3(vectorAt(s.points, 3, int(point))))
		}
		if len(outline) < 3 {
			continue
		}
		own := pieces[s.materialOf(int32(first))]
		for _, triangle := range cutter.Cut(outline) {
			own.indices = append(own.indices, uint32(vertices[same[first+triangle[0]]]), uint32(vertices[same[first+triangle[1]]]), uint32(vertices[same[first+triangle[2]]]))
		}
	}
	return slices.DeleteFunc(pieces, func(p *piece) bool { return p == nil || p.indices == nil })
}

// addVertex gives a corner without a UV 0, 0, and one without a colour white.
func (s *splitter) addVertex(to *piece, corner int32) {
	point := int(s.Corners[corner])
	to.points, to.corners = append(to.points, int32(point)), append(to.corners, corner)
	if s.UVs.Numbers != nil {
		to.uvs = append(to.uvs, 0, 0)
		copy(to.uvs[len(to.uvs)-2:], numbersAt(&s.UVs, point, int(corner), 2))
	}
	if s.Colors.Numbers != nil {
		to.colors = append(to.colors, 1, 1, 1, 1)
		copy(to.colors[len(to.colors)-4:], numbersAt(&s.Colors, point, int(corner), 4))
	}
}
