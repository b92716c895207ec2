package verify

import (
	"encoding/binary"
	"hash/maphash"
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
	points  []partVertex // the first vertex of each
	pointOf [][]int32    // by primitive and vertex
	spelled [][]string   // likewise, by vertexValues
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

// cachedPaths returns a hash of where each vertex is at every moment, which is all the
// definition that a cache gives. It is nil for other sources.
func (l *lodCheck) cachedPaths() []uint64 {
	if l.Scene.Cache == nil {
		return nil
	}
	type step struct {
		before uint64
		at     Vec
	}
	paths, seed := make([]uint64, l.Scene.Vertices()), maphash.MakeSeed()
	for _, moment := range l.moments {
		pose := l.reference.At(l.Clips[moment.clip], moment.time)
		for v := range paths {
			at, _, _ := pose.cached(v, false)
			paths[v] = maphash.Comparable(seed, step{paths[v], at})
		}
	}
	return paths
}

// findPoints joins vertices with one definition, and those that a player cannot tell apart.
func (l *lodCheck) findPoints(m *vat.Manifest) {
	rest, movers, around := l.reference.atRest(), l.reference.movers(), emptyBox()
	var byValues []map[string]int32
	for i := range l.mesh.Primitives {
		p := &l.mesh.Primitives[i]
		l.spelled, byValues, l.pointOf = append(l.spelled, vertexValues(p)), append(byValues, map[string]int32{}), append(l.pointOf, make([]int32, p.Vertices))
	}
	paths := l.cachedPaths()
	var text []byte
	var vertices []partVertex
	defined, joined := map[string]int32{}, disjointSets{}
	for i, part := range m.Parts {
		source, pointOf, known := &l.Scene.Parts[i], l.pointOf[part.MeshPrimitive], byValues[part.MeshPrimitive]
		for v := range part.Vertices {
			at, own, inMesh := rest.Position(i, v), int32(len(vertices)), part.FirstVertex+v
			around.add(at)
			vertices, joined, pointOf[inMesh] = append(vertices, partVertex{int32(i), int32(v)}), append(joined, own), own
			if text = definition(text[:0], source, v, at, movers[source.Node]); paths != nil {
				text = binary.LittleEndian.AppendUint64(text[:0], paths[own])
			}
			if twin, found := defined[string(text)]; found {
				joined.join(own, twin)
			} else {
				defined[string(text)] = own
			}
			if twin, found := known[l.spelled[part.MeshPrimitive][inMesh]]; found {
				joined.join(own, pointOf[twin])
			} else {
				known[l.spelled[part.MeshPrimitive][inMesh]] = int32(inMesh)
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
