package scene

// completeDirections gives every vertex a unit normal, and a unit tangent where
// the primitive has tangents.
func (l *loader) completeDirections(place string, g *Geometry) {
	if !g.HasNormals {
		l.deriveNormals(place, g)
		return
	}
	stored := g.Normals
	g.Normals = make([]float32, len(stored))
	var derived []float32
	for i := range g.Vertices {
		normal := vectorAt(stored, 3, i).unitOr(vector{})
		if normal == (vector{}) {
			if derived == nil {
				derived = g.areaNormals(nil)
				l.Warnf("%s: normals without length are replaced by those of their faces", place)
			}
			normal = vectorAt(derived, 3, i)
		}
		normal.store(g.Normals, 3, i)
	}
	if stored = g.Tangents; stored != nil {
		g.Tangents = make([]float32, len(stored))
		for i := range g.Vertices {
			vectorAt(stored, 4, i).unitOr(vectorAt(g.Normals, 3, i).perpendicular()).store(g.Tangents, 4, i)
			if g.Tangents[4*i+3] = 1; stored[4*i+3] < 0 {
				g.Tangents[4*i+3] = -1
			}
		}
	}
}

// deriveNormals works out normals for the base shape and for each morph target.
func (l *loader) deriveNormals(place string, g *Geometry) {
	if !l.Spend(place, len(g.Positions)) {
		return
	}
	g.Normals = g.areaNormals(nil)
	for i := range g.Targets {
		target := &g.Targets[i]
		if target.Positions == nil || g.mode != Triangles || l.options.RecomputeNormals {
			continue
		}
		if !l.Spend(place, len(g.Positions)+len(g.indices)) {
			return
		}
		target.Normals = g.areaNormals(target.Positions)
		for j, base := range g.Normals {
			target.Normals[j] -= base
		}
	}
}

// areaNormals returns the area-weighted normals of the shape moved by offsets,
// which may be nil. A vertex on no face gets up, or with offsets its base normal.
func (g *Geometry) areaNormals(offsets []float32) []float32 {
	sums := g.faceSums(offsets)
	normals := make([]float32, 3*g.Vertices)
	for i, sum := range sums {
		fallback := up
		if offsets != nil {
			fallback = vectorAt(g.Normals, 3, i)
		}
		sum.unitOr(fallback).store(normals, 3, i)
	}
	return normals
}

// faceSums adds up the faces round each vertex, in the shape moved by offsets.
func (g *Geometry) faceSums(offsets []float32) []vector {
	sums := make([]vector, g.Vertices)
	for i := 0; g.mode == Triangles && i < len(g.indices); i += 3 {
		corners := g.indices[i : i+3]
		face := g.face(corners, offsets, 1)
		for _, corner := range corners {
			sums[corner] = sums[corner].plus(face)
		}
	}
	return sums
}

// face returns a triangle's normal times twice its area, once it has moved by
// offsets, which may be nil, at a weight.
func (g *Geometry) face(corners []uint32, offsets []float32, weight float64) vector {
	var at [3]vector
	for k, corner := range corners {
		if at[k] = vectorAt(g.Positions, 3, int(corner)); offsets != nil {
			at[k] = at[k].plus(vectorAt(offsets, 3, int(corner)).times(weight))
		}
	}
	return at[1].minus(at[0]).cross(at[2].minus(at[0]))
}
