package lod

import (
	"encoding/binary"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
)

// wedge is a vertex of the playback mesh. Those at one point differ in primitive, paint or normal.
type wedge struct {
	point, primitive, index int32
	paint                   []float32 // its UVs and colours
	// coat is the first wedge with its point, primitive and paint. A chart is the wedges
	// that triangles and coats join: its edge is a seam.
	coat, chart    int32
	stored, facing vec // its POSITION, and the unit normal of its triangles there
}

// triangle is three wedges.
type triangle [3]int32

// surface is the triangles of a playback mesh.
type surface struct {
	wedges    []wedge
	atPoint   [][]int32 // the wedges that triangles use
	triangles []triangle
}

func newSurface(mesh *scene.Mesh, m *vat.Manifest, pointOf []int32, points int) *surface {
	s, firsts := &surface{atPoint: make([][]int32, points)}, make([]int32, len(mesh.Primitives))
	ties := schema.KindOf(m.Kind).UVSets(m.Lookup, m.Joints, m.Weights)
	for i := range mesh.Primitives {
		p := &mesh.Primitives[i]
		firsts[i] = int32(len(s.wedges))
		for v, paint := range paints(p, ties) {
			s.wedges = append(s.wedges, wedge{primitive: int32(i), index: int32(v), coat: -1, paint: paint, stored: vecAt(p.Attributes["POSITION"], v)})
		}
		for at := 0; p.Mode == scene.Triangles && at < len(p.Indices); at += 3 {
			s.triangles = append(s.triangles, triangle{firsts[i] + int32(p.Indices[at]), firsts[i] + int32(p.Indices[at+1]), firsts[i] + int32(p.Indices[at+2])})
		}
	}
	for _, part := range m.Parts {
		for v, point := range pointOf[:part.Vertices] {
			s.wedges[int(firsts[part.MeshPrimitive])+part.FirstVertex+v].point = point
		}
		pointOf = pointOf[part.Vertices:]
	}
	s.joinTwins(mesh)
	s.findCharts()
	return s
}

// joinTwins makes one point of vertices with all the same values, which a player cannot
// tell apart. Rounding can give a compact mesh such twins where its source has none.
func (s *surface) joinTwins(mesh *scene.Mesh) {
	points, wedges := newSets(len(s.atPoint)), s.wedges
	for _, p := range mesh.Primitives {
		names, known := slices.Sorted(maps.Keys(p.Attributes)), map[string]int32{}
		var values []byte
		for v, w := range wedges[:p.Vertices] {
			values = values[:0]
			for _, name := range names {
				for _, value := range p.Attributes[name][v*p.Widths[name]:][:p.Widths[name]] {
					values = binary.LittleEndian.AppendUint32(values, math.Float32bits(value+0)) // -0 becomes 0
				}
			}
			if twin, found := known[string(values)]; found {
				points.join(w.point, twin)
			} else {
				known[string(values)] = w.point
			}
		}
		wedges = wedges[p.Vertices:]
	}
	for i := range s.wedges {
		s.wedges[i].point = points.root(s.wedges[i].point)
	}
}

// sets is a union-find forest.
type sets []int32

func newSets(count int) sets {
	s := make(sets, count)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

func (s sets) root(i int32) int32 {
	for ; s[i] != i; i = s[i] {
		s[i] = s[s[i]]
	}
	return i
}

func (s sets) join(i, onto int32) { s[s.root(i)] = s.root(onto) }

// paints returns each vertex's UVs and colours, without the sets that tie it to the textures.
func paints(p *scene.MeshPrimitive, ties []string) [][]float32 {
	var names []string
	for name := range p.Attributes {
		if strings.HasPrefix(name, "COLOR_") || strings.HasPrefix(name, "TEXCOORD_") && !slices.Contains(ties, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	all := make([][]float32, p.Vertices)
	for _, name := range names {
		for v := range all {
			all[v] = append(all[v], p.Attributes[name][v*p.Widths[name]:][:p.Widths[name]]...)
		}
	}
	return all
}

func (s *surface) findCharts() {
	charts := newSets(len(s.wedges))
	for _, t := range s.triangles {
		normal := s.storedNormal(t)
		for _, w := range t {
			if s.wedges[w].coat < 0 {
				s.add(w)
			}
			s.wedges[w].facing = s.wedges[w].facing.plus(normal)
			charts.join(w, t[0])
			charts.join(s.wedges[w].coat, t[0])
		}
	}
	for i := range s.wedges {
		w := &s.wedges[i]
		if w.chart = charts.root(int32(i)); w.facing != (vec{}) {
			w.facing = w.facing.times(1 / w.facing.length())
		}
	}
}

// add lists a wedge at its point, and finds its coat.
func (s *surface) add(index int32) {
	const mostCompared = 64 // a part that is hidden throughout has all of its wedges at one point
	const samePaint = 1e-5
	w := &s.wedges[index]
	others := s.atPoint[w.point]
	w.coat, s.atPoint[w.point] = index, append(others, index)
	for _, other := range others[max(0, len(others)-mostCompared):] {
		if s.wedges[other].primitive == w.primitive && s.paintGap(index, other) <= samePaint {
			w.coat = s.wedges[other].coat
		}
	}
}

// paintGap is the largest difference in paint between two wedges of a primitive.
func (s *surface) paintGap(a, b int32) (gap float64) {
	other := s.wedges[b].paint
	for i, value := range s.wedges[a].paint {
		gap = max(gap, math.Abs(float64(value)-float64(other[i])))
	}
	return gap
}

func (s *surface) storedNormal(t triangle) vec {
	a := s.wedges[t[0]].stored
	return s.wedges[t[1]].stored.minus(a).cross(s.wedges[t[2]].stored.minus(a))
}

func (s *surface) faces(triangles []triangle) []face {
	faces := make([]face, len(triangles))
	for i, t := range triangles {
		faces[i] = face{corners{s.wedges[t[0]].point, s.wedges[t[1]].point, s.wedges[t[2]].point}, s.wedges[t[0]].primitive}
	}
	return faces
}

// likest returns the wedge at a point that can best stand in for one, or -1 if its
// primitive has none there.
func (s *surface) likest(w, point int32) (best int32, gap float64) {
	best, gap = -1, math.Inf(1)
	for _, other := range s.atPoint[point] {
		if o := &s.wedges[other]; o.coat == other && o.primitive == s.wedges[w].primitive {
			if g := s.paintGap(w, other); g < gap {
				best, gap = other, g
			}
		}
	}
	return best, gap
}

// dress picks the wedges of a triangle whose corners have moved: of one chart if there is
// such a choice, and with the normals that suit its new slope.
func (s *surface) dress(t triangle) triangle {
	if chart := s.wedges[t[0]].chart; chart != s.wedges[t[1]].chart || chart != s.wedges[t[2]].chart {
		t = s.leastSmeared(t)
	}
	normal := s.storedNormal(t)
	for i, w := range t {
		for _, other := range s.atPoint[s.wedges[w].point] {
			if o := &s.wedges[other]; o.coat == s.wedges[w].coat && o.facing.dot(normal) > s.wedges[t[i]].facing.dot(normal) {
				t[i] = other
			}
		}
	}
	return t
}

// leastSmeared tries each coat of each corner, with the likest wedges at the other two.
func (s *surface) leastSmeared(t triangle) triangle {
	best, least := t, math.Inf(1)
	for _, corner := range t {
		for _, w := range s.atPoint[s.wedges[corner].point] {
			if s.wedges[w].coat != w || s.wedges[w].primitive != s.wedges[corner].primitive {
				continue
			}
			choice, spread := t, 0.0
			for i := range choice {
				var gap float64
				choice[i], gap = s.likest(w, s.wedges[t[i]].point)
				if spread += gap; s.wedges[choice[i]].chart != s.wedges[w].chart {
					spread += gap
				}
			}
			if spread < least {
				best, least = choice, spread
			}
		}
	}
	return best
}
