package verify

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// docs/format-game.md lets a level join vertices that are never farther apart than these
// shares of the diagonal at rest, and of their distance from the origin.
const joinShare, joinFloatShare = 1e-5, 1e-6

// lodPoints groups the vertices that are in one place by their very definition.
type lodPoints struct {
	points   []partVertex       // the first vertex of each
	pointOf  [][]int32          // by primitive and vertex
	byValues []map[string]int32 // each primitive's vertices
	// blur is how far apart the two ends of a join may be, with what a compact mesh has snapped together.
	blur float64
	rest []Vec // of each point
}

// vertexValues spells all of each vertex's attributes.
func vertexValues(p *scene.MeshPrimitive) []string {
	all, names := make([]string, p.Vertices), slices.Sorted(maps.Keys(p.Attributes))
	var text []byte
	for v := range all {
		text = text[:0]
		for _, name := range names {
			text = appendNumbers(text, p.Attributes[name][p.Widths[name]*v:][:p.Widths[name]]...)
		}
		all[v] = string(text)
	}
	return all
}

func appendNumbers[Number float32 | float64 | uint16 | int](text []byte, numbers ...Number) []byte {
	for _, n := range numbers {
		text = binary.LittleEndian.AppendUint64(text, math.Float64bits(float64(n)+0)) // -0 becomes 0
	}
	return text
}

// movers returns, for each node, the nearest at or above it that some clip moves, or -1.
func (r *Reference) movers() []int {
	movers := slices.Repeat([]int{-1}, len(r.scene.Nodes))
	for _, clip := range r.clips {
		for _, channel := range clip.Channels {
			if channel.Path != scene.Weights {
				movers[channel.Node] = channel.Node
			}
		}
	}
	for _, node := range r.order {
		if parent := r.scene.Nodes[node].Parent; movers[node] < 0 && parent >= 0 {
			movers[node] = movers[parent]
		}
	}
	return movers
}

// definition spells what decides where a vertex is in any pose.
func definition(text []byte, part *scene.Part, v int, atRest Vec, mover int) []byte {
	if part.Skin < 0 {
		text = appendNumbers(appendNumbers(text, -1, mover), atRest.X, atRest.Y, atRest.Z)
	} else {
		weights, _ := influences(part.Geometry, v)
		text = appendNumbers(appendNumbers(text, part.Skin, len(weights)), part.Positions[3*v:][:3]...)
		text = appendNumbers(appendNumbers(text, weights...), part.Joints[v*part.Influences:][:len(weights)]...)
	}
	for i, target := range part.Targets {
		if shifts(target, v) {
			text = appendNumbers(appendNumbers(text, part.Node, part.Instance, i), target.Positions[3*v:][:3]...)
		}
	}
	return text
}

// findPoints joins vertices with one definition, and those that a player cannot tell apart.
func (l *lodCheck) findPoints(m *vat.Manifest) {
	rest, movers, around := l.reference.atRest(), l.reference.movers(), emptyBox()
	var values [][]string
	for i := range l.mesh.Primitives {
		p := &l.mesh.Primitives[i]
		values, l.byValues, l.pointOf = append(values, vertexValues(p)), append(l.byValues, map[string]int32{}), append(l.pointOf, make([]int32, p.Vertices))
	}
	var text []byte
	var vertices []partVertex
	defined, joined := map[string]int32{}, disjointSets{}
	for i, part := range m.Parts {
		source, pointOf, known := &l.Scene.Parts[i], l.pointOf[part.MeshPrimitive], l.byValues[part.MeshPrimitive]
		for v := range part.Vertices {
			at, own, inMesh := rest.Position(i, v), int32(len(vertices)), part.FirstVertex+v
			around.add(at)
			vertices, joined, pointOf[inMesh] = append(vertices, partVertex{int32(i), int32(v)}), append(joined, own), own
			text = definition(text[:0], source, v, at, movers[source.Node])
			if twin, found := defined[string(text)]; found {
				joined.join(own, twin)
			} else {
				defined[string(text)] = own
			}
			if twin, found := known[values[part.MeshPrimitive][inMesh]]; found {
				joined.join(own, pointOf[twin])
			} else {
				known[values[part.MeshPrimitive][inMesh]] = int32(inMesh)
			}
		}
	}
	numbers, snapped := make([]int32, len(vertices)), 0.0
	for i, v := range vertices {
		at := rest.Position(int(v.part), int(v.vertex))
		if numbers[i] = numbers[joined.first(int32(i))]; int(joined[i]) == i {
			numbers[i], l.points, l.rest = int32(len(l.points)), append(l.points, v), append(l.rest, at)
		}
		snapped = max(snapped, at.minus(l.rest[numbers[i]]).length())
	}
	for _, pointOf := range l.pointOf {
		for v := range pointOf {
			pointOf[v] = numbers[pointOf[v]]
		}
	}
	farthest := 0.0
	for _, clip := range m.Clips {
		farthest = max(farthest, vecOf(clip.Bounds.Min).abs().plus(vecOf(clip.Bounds.Max).abs()).length())
	}
	l.blur = 2 * (joinShare*around.diagonal() + joinFloatShare*farthest + snapped)
}

// disjointSets has, for each member, an earlier one of its set, or itself.
type disjointSets []int32

func (d disjointSets) first(member int32) int32 {
	for d[member] != member {
		member, d[member] = d[member], d[d[member]]
	}
	return member
}

func (d disjointSets) join(a, b int32) {
	a, b = d.first(a), d.first(b)
	d[max(a, b)] = min(a, b)
}

func (l *lodCheck) vertexOf(point int32) int {
	return l.Scene.Parts[l.points[point].part].Offset + int(l.points[point].vertex)
}

// together returns one member for each set of the given points that a level may have joined.
// It errs towards joining: it looks at a few moments, and along one line at a time.
func (l *lodCheck) together(points []int32) map[int32]int32 {
	const looks = 8
	slices.Sort(points)
	sets, along := [][]int32{slices.Compact(points)}, make([]float64, len(l.points))
	for look := range looks {
		moment := l.moments[look*len(l.moments)/looks]
		pose := l.reference.At(l.Clips[moment.clip], moment.time)
		reach := l.blur + 2*l.roundingIn(pose)
		for _, line := range []Vec{{X: 1}, {Y: 1}, {Z: 1}, {0.48, 0.6, 0.64}} {
			var finer [][]int32
			for _, set := range sets {
				for _, point := range set {
					along[point] = pose.Position(int(l.points[point].part), int(l.points[point].vertex)).dot(line)
				}
				slices.SortFunc(set, func(a, b int32) int { return cmp.Compare(along[a], along[b]) })
				for start, end := 0, 1; end <= len(set); end++ {
					if end == len(set) || along[set[end]]-along[set[end-1]] > reach {
						finer, start = append(finer, set[start:end]), end
					}
				}
			}
			sets = slices.DeleteFunc(finer, func(set []int32) bool { return len(set) == 1 })
		}
	}
	leaders := map[int32]int32{}
	for _, set := range sets {
		for _, point := range set {
			leaders[point] = set[0]
		}
	}
	return leaders
}

func leaderOf(leaders map[int32]int32, point int32) int32 {
	if leader, joined := leaders[point]; joined {
		return leader
	}
	return point
}

// borders returns the ends of the edges that more triangles run along one way than the other.
func (l lodMesh) borders(leaders map[int32]int32) (points []int32) {
	balances := map[[2]int32]int{}
	for _, primitive := range l {
		for _, corners := range primitive {
			for k := range corners {
				a, b := leaderOf(leaders, corners[k]), leaderOf(leaders, corners[(k+1)%3])
				balances[[2]int32{min(a, b), max(a, b)}] += cmp.Compare(a, b)
			}
		}
	}
	for edge, balance := range balances {
		if balance != 0 {
			points = append(points, edge[:]...)
		}
	}
	slices.Sort(points)
	return slices.Compact(points)
}

func (l lodMesh) corners() (points []int32) {
	for _, primitive := range l {
		for _, corners := range primitive {
			points = append(points, corners[:]...)
		}
	}
	return points
}

// checkCracks lets a level be open only at points where the full mesh is.
func (l *lodCheck) checkCracks(level lodMesh) error {
	allowed := l.full.borders(nil)
	leaders, open := l.together(append(level.borders(nil), allowed...)), map[int32]bool{}
	for _, point := range allowed {
		open[leaderOf(leaders, point)] = true
	}
	for _, point := range level.borders(leaders) {
		if !open[point] {
			return fmt.Errorf("has a crack at vertex %d, where the full mesh is closed", l.vertexOf(point))
		}
	}
	return nil
}

// sparePoint finds one that could go without opening a crack or emptying a primitive.
func (l *lodCheck) sparePoint(level lodMesh) (point int32, found bool) {
	leaders, held := l.together(level.corners()), map[int32]bool{}
	for _, point := range append(level.borders(nil), l.full.borders(nil)...) {
		held[point] = true
	}
	uses := make([]int, len(l.points))
	for _, point := range level.corners() {
		uses[point]++
	}
	for _, primitive := range level {
		own := map[int32]int{}
		corners := lodMesh{primitive}.corners()
		for _, point := range corners {
			own[point]++
		}
		for _, point := range corners {
			if _, joined := leaders[point]; !joined && !held[point] && own[point] == uses[point] && own[point] < len(primitive) {
				return point, true
			}
		}
	}
	return 0, false
}

// withArea counts the triangles whose corners ever part.
func (l *lodCheck) withArea(mesh lodMesh) (count int) {
	leaders := l.together(mesh.corners())
	for _, primitive := range mesh {
		for _, corners := range primitive {
			if a, b, c := leaderOf(leaders, corners[0]), leaderOf(leaders, corners[1]), leaderOf(leaders, corners[2]); a != b && b != c && c != a {
				count++
			}
		}
	}
	return count
}
