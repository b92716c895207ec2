package scene

import (
	"hash/maphash"
	"math"
	"slices"
)

const (
	// sameNormal is the cosine of 2°. The copies of a vertex at a UV seam have one
	// normal but for rounding, which is under 1° even in bytes.
	sameNormal = 0.99939
	// crease is the cosine of 50°. Where normals do not tell, it makes the edges of
	// a box or a hexagonal nut hard, and the seam of an eight-sided tube smooth.
	crease = 0.64279
	// leastFacing is the cosine of 80°. A normal that is farther from its own faces
	// is wrong, and says nothing about edges.
	leastFacing = 0.17365
	// weldBits makes places alike that agree to 2⁻¹⁶ of the mesh's size: well above
	// float32 rounding, and too near to see.
	weldBits = 16
)

// shell is the triangle primitives of one mesh. They are shaded together, so that
// a change of material makes no edge.
type shell struct {
	pieces []*Geometry
	// groups has, for each vertex of each piece, the number that it shares with the
	// copies of it that take the same normal.
	groups [][]int32
	count  int // of groups
}

// recomputeNormals carries out Options.RecomputeNormals.
func (l *loader) recomputeNormals() {
	if !l.options.RecomputeNormals {
		return
	}
	for parts := l.scene.Parts; len(parts) > 0 && l.Err == nil; {
		s, first := &shell{}, parts[0]
		for ; len(parts) > 0 && parts[0].Node == first.Node; parts = parts[1:] {
			if g := parts[0].Geometry; g.mode == Triangles && !g.recomputed {
				g.recomputed, s.pieces = true, append(s.pieces, g)
			}
		}
		if len(s.pieces) > 0 {
			l.Run(func() { l.weld(s) }, s.shadeBase, func() { l.shadeTargets(s) })
		}
	}
}

// slope is what a vertex knows of its surface. The stated normal is zero if the
// model has none to trust.
type slope struct{ stated, faces vector }

func (a slope) continues(b slope) bool {
	if a.stated != (vector{}) && b.stated != (vector{}) {
		return a.stated.dot(b.stated) > sameNormal
	}
	return a.faces.dot(b.faces) > crease
}

// weld groups the vertices that stay together, with no hard edge between them.
func (l *loader) weld(s *shell) {
	cell, seed := s.weldCell(), maphash.MakeSeed()
	var slopes []slope // of the first vertex of each group
	groupsAt := map[uint64][]int32{}
	for _, g := range s.pieces {
		groups, paths := make([]int32, g.Vertices), g.paths(cell, seed)
		for v, sum := range g.faceSums(nil) {
			own := slope{faces: sum.unitOr(vector{})}
			if stated := vectorAt(g.Normals, 3, v); g.HasNormals && (sum == vector{} || stated.dot(own.faces) > leastFacing) {
				own.stated = stated
			}
			near := groupsAt[paths[v]]
			if i := slices.IndexFunc(near, func(group int32) bool { return own.continues(slopes[group]) }); i >= 0 {
				groups[v] = near[i]
			} else if groups[v], slopes = int32(len(slopes)), append(slopes, own); own != (slope{}) {
				groupsAt[paths[v]] = append(near, groups[v])
			}
			if len(near) > 1 && !l.Spend(g.place, len(near)) {
				return
			}
		}
		s.groups = append(s.groups, groups)
	}
	s.count = len(slopes)
}

// weldCell is a power of two, so that round numbers lie in the middle of cells.
func (s *shell) weldCell() float64 {
	origin, size := vectorAt(s.pieces[0].Positions, 3, 0), 0.0
	for _, g := range s.pieces {
		for v := range g.Vertices {
			size = max(size, vectorAt(g.Positions, 3, v).minus(origin).length())
		}
	}
	_, exponent := math.Frexp(size)
	return math.Ldexp(1, exponent-weldBits)
}

// paths hashes each vertex's place, at rest and in every morph target. So two lips
// that touch at rest are not taken for one surface.
func (g *Geometry) paths(cell float64, seed maphash.Seed) []uint64 {
	type step struct {
		target int
		cells  vector
	}
	paths := make([]uint64, g.Vertices)
	for i, target := range slices.Concat([]Target{{Positions: g.Positions}}, g.Targets) {
		for v := range len(target.Positions) / 3 {
			at := vectorAt(target.Positions, 3, v).times(1 / cell)
			if cells := (vector{math.Round(at[0]), math.Round(at[1]), math.Round(at[2])}); cells != (vector{}) {
				paths[v] += maphash.Comparable(seed, step{i, cells})
			}
		}
	}
	return paths
}

// groupSums adds up the faces round each group, in the shape that offsets give.
func (s *shell) groupSums(offsets func(*Geometry) []float32) []vector {
	sums := make([]vector, s.count)
	for i, g := range s.pieces {
		for v, sum := range g.faceSums(offsets(g)) {
			sums[s.groups[i][v]] = sums[s.groups[i][v]].plus(sum)
		}
	}
	return sums
}

func (s *shell) shadeBase() {
	sums := s.groupSums(func(*Geometry) []float32 { return nil })
	for i, g := range s.pieces {
		g.HasNormals = true
		for v, group := range s.groups[i] {
			normal := sums[group].unitOr(vectorAt(g.Normals, 3, v))
			if normal.store(g.Normals, 3, v); g.Tangents != nil {
				across(normal, vectorAt(g.Tangents, 4, v)).store(g.Tangents, 4, v)
			}
		}
	}
}

// shadeTargets gives each target the offsets that lead to the normals of its shape.
func (l *loader) shadeTargets(s *shell) {
	for t := range s.pieces[0].Targets {
		if !slices.ContainsFunc(s.pieces, func(g *Geometry) bool { return g.Targets[t].Positions != nil }) {
			for _, g := range s.pieces {
				g.Targets[t] = Target{}
			}
			continue
		}
		for _, g := range s.pieces {
			if !l.Spend(g.place, len(g.Positions)+len(g.Tangents)+len(g.indices)) {
				return
			}
		}
		sums := s.groupSums(func(g *Geometry) []float32 { return g.Targets[t].Positions })
		for i, g := range s.pieces {
			g.shadeTarget(&g.Targets[t], s.groups[i], sums)
		}
	}
}

func (g *Geometry) shadeTarget(target *Target, groups []int32, sums []vector) {
	stated := target.Tangents
	if target.Normals = make([]float32, 3*g.Vertices); g.Tangents != nil {
		target.Tangents = make([]float32, 3*g.Vertices)
	}
	for v, group := range groups {
		from := vectorAt(g.Normals, 3, v)
		to := sums[group].unitOr(from)
		if to.minus(from).store(target.Normals, 3, v); g.Tangents == nil {
			continue
		}
		base := vectorAt(g.Tangents, 4, v)
		// The shortest turn keeps the two at a right angle at every weight between.
		tangent := base.minus(from.plus(to).times(base.dot(to) / (1 + from.dot(to))))
		if stated != nil {
			tangent = base.plus(vectorAt(stated, 3, v))
		}
		across(to, tangent.unitOr(base)).minus(base).store(target.Tangents, 3, v)
	}
}

// across returns the unit vector nearest to a tangent that is at a right angle to
// a unit normal.
func across(normal, tangent vector) vector {
	const rounding = 1e-5 // what is left of a tangent along the normal has no direction
	if rest := tangent.minus(normal.times(normal.dot(tangent))); rest.length() > rounding {
		return rest.times(1 / rest.length())
	}
	return normal.perpendicular()
}
