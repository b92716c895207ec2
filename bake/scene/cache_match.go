package scene

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// matchShare is how near a vertex must be to its point, as a share of the model's size.
const matchShare = 2e-4

// matching pairs a model's vertices with the points of a cache.
type matching struct {
	*loader
	stream *stream
	rest   []float32      // of the vertices, in the world
	points []vertexSource // all of the cache's, in order
	// frames has the points in a few frames, and candidates those that each vertex may be.
	frames     [][]float32
	candidates [][]int32
}

// followCache carries out Options.Cache: the parts stand still in the world, and the cache moves them.
func (l *loader) followCache(ctx context.Context) {
	s, err := openStream(ctx, l.Disk, l.options.Cache, identity)
	if l.Err = err; err != nil {
		return
	}
	if s.changes != "" {
		l.Failf("‹cache›: %s, so it cannot move one model; bake the cache by itself", s.changes)
		return
	}
	own, earlier := l.scene.Cache, len(l.Warnings)
	if l.scene.Parts == nil {
		l.Failf("‹cache› needs a model with one mesh for all frames; name a file with the mesh at rest")
		return
	}
	m := &matching{loader: l, stream: s}
	l.Run(m.readFrames)
	if l.Err != nil {
		return
	}
	spaces := m.spaces()
	m.rest = l.scene.flatten()
	if !slices.ContainsFunc(spaces, m.matchIn) && !m.matchInOrder(own) {
		l.Failf("‹cache› %s: its %d points are not where the model's %d vertices are at rest, in its first frame or a few others; export both from one mesh with the rest shape as the first frame, pick that mesh with ‹nodes›, or give the cache's axes and units with ‹up› and ‹scale›",
			l.options.Cache, len(m.points), l.scene.Vertices())
		return
	}
	s.flow = Deforming // the model gives the faces
	c := &Cache{stream: s}
	for _, point := range m.choose() {
		c.sources = append(c.sources, m.points[point])
	}
	c.shading.groups, c.shading.count = m.smoothGroups(c.sources)
	c.shadeRest(l.scene)
	l.Warnings = append(slices.DeleteFunc(l.Warnings[:earlier:earlier], func(warning string) bool {
		return strings.Contains(warning, "‹cache›") // which asks for what is now done
	}), l.Warnings[earlier:]...)
	l.playCache(c)
}

func (m *matching) readFrames() {
	for i, o := range m.stream.objects {
		for point := range o.points {
			m.points = append(m.points, vertexSource{object: int32(i), point: int32(point)})
		}
	}
	err := m.stream.tracePaths()
	for _, frame := range m.stream.samples() {
		objects, readErr := m.stream.aligned(frame)
		var points []float32
		for _, object := range objects {
			points = append(points, object.Positions...)
		}
		if err = cmp.Or(err, readErr); len(points) == 3*len(m.points) {
			m.frames = append(m.frames, points)
		}
	}
	if err != nil {
		m.Failf("‹cache›: %w", err)
	}
}

// flatten puts every part in its rest pose, under a node that stands at the origin.
func (s *Scene) flatten() (positions []float32) {
	rest, mirrored := s.RestPose(), s.MirroredAtRest()
	for i := range s.Parts {
		part, g := &s.Parts[i], *s.Parts[i].Geometry
		g.Positions, g.Normals = rest.Positions[3*part.Offset:][:3*g.Vertices], rest.Normals[3*part.Offset:][:3*g.Vertices]
		g.Tangents, g.Targets, g.Influences, g.Joints, g.Weights = nil, nil, 0, nil, nil
		g.indices = slices.Clone(g.indices)
		for j := 0; mirrored[i] && g.mode == Triangles && j < len(g.indices); j += 3 {
			g.indices[j+1], g.indices[j+2] = g.indices[j+2], g.indices[j+1]
		}
		part.Geometry, part.Skin, part.Placement = &g, -1, identity.matrix()
	}
	for i, node := range s.Nodes {
		s.Nodes[i] = nodeAt(node.Parent, vector{})
		s.Nodes[i].Name = node.Name
	}
	s.NormalMapped = false
	return rest.Positions
}

// spaces lists what may take the cache's points to the model's world: they may be in that
// world or in the mesh's own space, and unless the user says, Z up or in other units.
func (m *matching) spaces() (spaces []affine) {
	for _, outer := range []affine{identity, m.scene.restTransforms().world[m.scene.Parts[0].Node]} {
		if m.options.Up != "" || m.options.Scale != 0 {
			spaces = append(spaces, outer.times(m.options.space()))
			continue
		}
		for _, scale := range []float64{1, 0.01, 100, 0.0254, 0.001, 0.1} {
			spaces = append(spaces, outer.times((&Options{Scale: scale}).space()), outer.times((&Options{Scale: scale, Up: "z"}).space()))
		}
	}
	return spaces
}

func extentOf(points []float32) float64 {
	low, high := vectorAt(points, 3, 0), vectorAt(points, 3, 0)
	for n, v := range points {
		low[n%3], high[n%3] = min(low[n%3], float64(v)), max(high[n%3], float64(v))
	}
	return high.minus(low).length()
}

// matchIn reports whether some frame has a point at every vertex, and then keeps that space.
func (m *matching) matchIn(space affine) bool {
	reach := matchShare*extentOf(m.rest) + math.SmallestNonzeroFloat32
	cellOf := func(p vector) [3]int64 {
		return [3]int64{int64(math.Floor(p[0] / (2 * reach))), int64(math.Floor(p[1] / (2 * reach))), int64(math.Floor(p[2] / (2 * reach)))}
	}
	for _, frame := range m.frames {
		at := func(point int32) vector { return space.point(vectorAt(frame, 3, int(point))) }
		found, cells := false, map[[3]int64][]int32{}
		for point := int32(0); int(point) < len(m.points) && !found; point++ { // most spaces fail on the first vertex
			found = at(point).minus(vectorAt(m.rest, 3, 0)).length() <= reach
		}
		for point := int32(0); int(point) < len(m.points) && found; point++ {
			cells[cellOf(at(point))] = append(cells[cellOf(at(point))], point)
		}
		m.candidates = m.candidates[:0]
		for v := 0; v < len(m.rest)/3 && found; v++ {
			vertex := vectorAt(m.rest, 3, v)
			var near []int32
			for corner, low := 0, cellOf(vertex.minus(vector{reach, reach, reach})); corner < 8; corner++ {
				near = append(near, cells[[3]int64{low[0] + int64(corner&1), low[1] + int64(corner>>1&1), low[2] + int64(corner>>2)}]...)
			}
			near = m.nearest(near, func(point int32) float64 { return at(point).minus(vertex).length() }, reach)
			m.candidates, found = append(m.candidates, near), near != nil && m.Spend("‹cache›", len(near))
		}
		if found {
			m.setSpace(space)
			return true
		}
	}
	return false
}

// nearest keeps the points that are as near as any, and go different ways.
func (m *matching) nearest(points []int32, distance func(int32) float64, reach float64) (kept []int32) {
	const tie, most = 0.02, 8 // of the reach
	least := reach
	for _, point := range points {
		least = min(least, distance(point))
	}
	slices.Sort(points)
	for _, point := range points {
		if distance(point) <= min(least+tie*reach, reach) && len(kept) < most && !slices.ContainsFunc(kept, func(other int32) bool { return m.pathOf(other) == m.pathOf(point) }) {
			kept = append(kept, point)
		}
	}
	return kept
}

func (m *matching) pathOf(point int32) uint64 {
	return m.stream.objects[m.points[point].object].paths[m.points[point].point]
}

func (m *matching) setSpace(space affine) {
	if m.stream.space = space; space != m.options.space() {
		m.scene.Notes = append(m.scene.Notes, source.Printable(fmt.Sprintf("%s: its points are in other axes or units than the model, and were moved onto it", m.options.Cache)))
	}
	for _, o := range m.stream.objects {
		for _, spot := range o.spots {
			space.point(vectorAt(spot, 3, 0)).store(spot, 3, 0)
		}
	}
}

// matchInOrder is for a cache that never is at rest, and has just the model's points.
func (m *matching) matchInOrder(own *Cache) bool {
	count, firsts := m.scene.Vertices(), []int32{0}
	if own != nil {
		for _, o := range own.stream.objects {
			firsts = append(firsts, firsts[len(firsts)-1]+int32(o.points))
		}
		count = int(firsts[len(firsts)-1])
	}
	m.candidates = nil
	for v := 0; v < m.scene.Vertices() && count == len(m.points); v++ {
		if m.candidates = append(m.candidates, []int32{int32(v)}); own != nil {
			m.candidates[v][0] = firsts[own.sources[v].object] + own.sources[v].point
		}
	}
	if m.candidates == nil || m.frames == nil || !m.keepsEdges() {
		return false
	}
	m.setSpace(m.options.space())
	m.Warnf("no frame of ‹cache› has the model's shape at rest, so its points are taken in their order; if it stands or is sized otherwise than the model, say so with ‹up› and ‹scale›")
	return true
}

// keepsEdges reports whether the edges are about as short, for the mesh's size, in the cache
// as in the model. Points in another order are not.
func (m *matching) keepsEdges() bool {
	const mostStretch = 2
	var own, cached float64
	m.eachTriangle(func(corners [3]int) {
		own += vectorAt(m.rest, 3, corners[0]).minus(vectorAt(m.rest, 3, corners[1])).length()
		cached += vectorAt(m.frames[0], 3, int(m.candidates[corners[0]][0])).minus(vectorAt(m.frames[0], 3, int(m.candidates[corners[1]][0]))).length()
	})
	return cached*extentOf(m.rest) <= mostStretch*own*extentOf(m.frames[0])
}

func (m *matching) eachTriangle(visit func(corners [3]int)) {
	for _, part := range m.scene.Parts {
		for i := 0; i < len(part.indices) && part.mode == Triangles; i += 3 {
			visit([3]int{part.Offset + int(part.indices[i]), part.Offset + int(part.indices[i+1]), part.Offset + int(part.indices[i+2])})
		}
	}
}

// choose settles the vertices that may be one of several points, as where pieces touch at
// rest. Each triangle takes those that keep its shape, and of equals the nearest in the
// cache's order to the latest choice.
func (m *matching) choose() []int32 {
	tie, latest := matchShare*extentOf(m.frames[0]), int32(0)
	m.eachTriangle(func(corners [3]int) {
		var best [3]int32
		least := math.Inf(1)
		for _, a := range m.candidates[corners[0]] {
			for _, b := range m.candidates[corners[1]] {
				for _, c := range m.candidates[corners[2]] {
					cost := max(m.stretch(a, b)+m.stretch(b, c)+m.stretch(c, a), tie) + tie*math.Abs(float64(a-latest))/float64(len(m.points))
					if cost < least {
						best, least = [3]int32{a, b, c}, cost
					}
				}
			}
		}
		for k, corner := range corners {
			m.candidates[corner] = append(m.candidates[corner][:0], best[k])
		}
		latest = best[0]
	})
	points := make([]int32, len(m.candidates))
	for v := range points {
		points[v] = m.candidates[v][0]
	}
	return points
}

// stretch returns the most that the distance between two points changes.
func (m *matching) stretch(a, b int32) float64 {
	shortest, longest := math.Inf(1), 0.0
	for _, frame := range m.frames {
		length := vectorAt(frame, 3, int(a)).minus(vectorAt(frame, 3, int(b))).length()
		shortest, longest = min(shortest, length), max(longest, length)
	}
	return longest - shortest
}

// smoothGroups joins the vertices of one point that the model shades as one surface.
func (m *matching) smoothGroups(sources []vertexSource) (groups []int32, count int) {
	const mostSides = 32
	var slopes []slope
	sides := map[uint64][]int32{}
	for _, part := range m.scene.Parts {
		for v, sum := range part.faceSums(nil) {
			from, own := sources[part.Offset+v], slope{faces: sum.unitOr(vector{})}
			if part.HasNormals && !m.options.RecomputeNormals {
				own.stated = vectorAt(part.Normals, 3, v)
			}
			path := m.stream.objects[from.object].paths[from.point]
			at := slices.IndexFunc(sides[path][:min(len(sides[path]), mostSides)], func(group int32) bool { return slopes[group].continues(own) })
			if at < 0 {
				at, sides[path], slopes = len(sides[path]), append(sides[path], int32(len(slopes))), append(slopes, own)
			}
			groups = append(groups, sides[path][at])
		}
	}
	return groups, len(slopes)
}
