package scene

import (
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// geometryKey names a primitive as it is drawn with a skin of so many joints.
type geometryKey struct{ mesh, primitive, joints int }

// surface is what only the playback mesh needs of a primitive.
type surface struct {
	place      string // for messages
	recomputed bool   // its normals
	mode       Mode
	indices    []uint32
	material   *source.Material // may be nil
	variants   []source.Variant
	uvs        [][]float32 // by set; nil where the set is missing
	colors     [][]float32 // by set; 3 or 4 a vertex
}

// ownerOf starts a message with the names that a modelling tool shows for a mesh.
func ownerOf(mesh, node string) (owner string) {
	if node != "" {
		owner = "node " + source.Quote(node) + ", "
	}
	if mesh != "" {
		owner += "mesh " + source.Quote(mesh) + ", "
	}
	return owner
}

// readGeometry returns nil for a primitive that draws nothing. The node is the
// first to draw it.
func (l *loader) readGeometry(key geometryKey, nodeName string) *Geometry {
	mesh := &l.Meshes[key.mesh]
	p := &mesh.Primitives()[key.primitive]
	vertices, _ := l.declaredCounts(p)
	if vertices == 0 {
		l.Warnf("%s: it has no POSITION, so it is left out", p.Place)
		return nil
	}
	owner, set := ownerOf(mesh.Name, nodeName), attributeSet{p.Attributes, l.input, vertices}
	set.Place = owner + set.Place
	g := &Geometry{Vertices: vertices, Positions: set.floats("POSITION", 3)}
	g.place = owner + p.Place
	// completeDirections replaces the directions that are filled with zeros.
	g.Normals, _ = set.repaired("NORMAL", 0, "they get the normals of their faces", 3)
	if g.HasNormals = g.Normals != nil; g.HasNormals { // tangents mean nothing without normals
		g.Tangents, _ = set.repaired("TANGENT", 0, "they get a tangent across the normal", 4)
	}
	g.material, g.variants = p.Material, p.Variants
	g.readPaint(set)
	if g.mode, g.indices = l.readIndices(p, vertices); len(g.indices) == 0 {
		l.Warnf("%s: it has no whole line or triangle, so it is left out", p.Place)
		return nil
	}
	l.Run(
		func() { l.readInfluences(set, g, key.joints) },
		func() { l.readTargets(p, g, mesh.Targets, owner) },
		func() { l.readSpare(set, g) },
		func() { l.completeDirections(p.Place, g) },
	)
	return g
}

func colorName(set int) string { return "COLOR_" + strconv.Itoa(set) }

// readPaint reads UVs and colours. Quantised ones become the floats that a
// shader would see, so a material's texture transform applies to them as before.
func (s *surface) readPaint(set attributeSet) {
	for i := range MaxUVSets {
		if uvs, _ := set.repaired(source.UVName(i), 0, "their UVs become 0, 0", 2); uvs != nil {
			s.uvs = append(s.uvs, make([][]float32, i-len(s.uvs))...)
			s.uvs = append(s.uvs, uvs)
		}
	}
	if set.has(source.UVName(MaxUVSets)) {
		set.in.Within(set.Place, MaxUVSets+1, MaxUVSets, "UV sets")
	}
	for i := 0; set.has(colorName(i)); i++ {
		colors, _ := set.repaired(colorName(i), 1, "they become white", 3, 4)
		if i == 0 { // the only set that the playback mesh must confine to 0..1
			colors = slices.Clone(colors)
			clampToUnit(colors)
		}
		s.colors = append(s.colors, colors)
	}
}

// supplyUVs gives a primitive zeros, which is what engines read, for each set
// that its material names and it lacks. So the playback mesh is valid.
func (l *loader) supplyUVs(g *Geometry, material *source.Material) {
	for _, set := range material.UVSets {
		if set < 1 || set < len(g.uvs) && g.uvs[set] != nil {
			continue // the playback mesh always has set 0
		}
		l.Warnf("%s: its material maps a texture by %s, which it lacks, so that texture shows one colour; export that UV set, or correct the material",
			g.place, source.UVName(set))
		if set < MaxUVSets && l.Spend(g.place, 2*g.Vertices*max(set+1-len(g.uvs), 1)) {
			g.uvs = append(g.uvs, make([][]float32, max(set+1-len(g.uvs), 0))...)
			g.uvs[set] = make([]float32, 2*g.Vertices)
		}
	}
}

// clampToUnit reports whether it changed anything.
func clampToUnit(values []float32) (changed bool) {
	for i, value := range values {
		if value < 0 || value > 1 {
			values[i], changed = min(max(value, 0), 1), true
		}
	}
	return changed
}

func (l *loader) readTargets(p *source.Primitive, g *Geometry, targets int, owner string) {
	if len(p.Targets) != 0 && len(p.Targets) != targets {
		l.Broken(p.Place+".targets", "there are %d, but another primitive of the mesh has %d", len(p.Targets), targets)
	}
	const numbersInTarget = 18 // three slice headers
	if targets == 0 || !l.Spend(p.Place, numbersInTarget*targets) {
		return
	}
	g.Targets = make([]Target, targets)
	morphsPaint := false
	for i, attributes := range p.Targets {
		set, target := attributeSet{attributes, l.input, g.Vertices}, &g.Targets[i]
		set.Place = owner + set.Place
		target.Positions = set.floats("POSITION", 3)
		if g.HasNormals {
			target.Normals, _ = set.repaired("NORMAL", 0, "the target leaves their normals alone", 3)
		}
		if g.Tangents != nil {
			target.Tangents, _ = set.repaired("TANGENT", 0, "the target leaves their tangents alone", 3)
		}
		morphsPaint = morphsPaint || set.has(source.UVName(0)) || set.has(source.UVName(1)) || set.has(colorName(0))
	}
	if morphsPaint {
		l.Warnf("%s.targets: morphs of UVs and colours are skipped", p.Place)
	}
}

// Mode says what a mesh primitive's indices draw. Its values are glTF's.
type Mode int

// The modes of a playback mesh. Strips, loops and fans become lists.
const (
	Points    Mode = 0
	Lines     Mode = 1
	Triangles Mode = 4
)

// declaredCounts returns a primitive's vertices, 0 if it has no positions, and
// at most how many indices it has as a list.
func (in *input) declaredCounts(p *source.Primitive) (vertices, indices int) {
	positions := p.Attributes.Arrays["POSITION"]
	if positions == nil {
		return 0, 0
	}
	a := in.open(positions, 3)
	vertices = a.Count
	in.Within(a.Place, vertices, MaxVertices, "vertices")
	if p.Indices != nil {
		a = in.open(p.Indices, 1)
	}
	if indices = a.Count; p.Mode > source.Lines && p.Mode != source.Triangles {
		indices *= 3
	}
	in.Within(a.Place, indices, MaxIndices, "indices")
	return vertices, indices
}

// readIndices returns a primitive's points, lines or triangles as a list.
func (in *input) readIndices(p *source.Primitive, vertices int) (Mode, []uint32) {
	if p.Mode < source.Points || p.Mode > source.TriangleFan {
		in.Broken(p.Place+".mode", "%d is unknown", p.Mode)
	}
	var indices []uint32
	if p.Indices != nil {
		a := in.open(p.Indices, 1)
		indices = decode(in, a, a.Integers)
		if i := slices.IndexFunc(indices, func(index uint32) bool { return int(index) >= vertices }); i >= 0 {
			in.Broken(a.Place, "index %d is out of range, as %s has %d vertices", indices[i], p.Place, vertices)
		}
	} else if in.Spend(p.Place, vertices) {
		indices = make([]uint32, vertices)
		for i := range indices {
			indices[i] = uint32(i)
		}
	}
	mode, list := toList(p.Mode, indices)
	in.Spend(p.Place, max(0, len(list)-len(indices)))
	return mode, list
}

// toList unrolls strips, loops and fans. As on a GPU, indices left over after
// the last whole line or triangle are dropped.
func toList(mode int, indices []uint32) (Mode, []uint32) {
	var list []uint32
	count := len(indices)
	switch mode {
	case source.Points:
		return Points, indices
	case source.Lines:
		return Lines, indices[:count-count%2]
	case source.LineLoop, source.LineStrip:
		for i := 1; i < count; i++ {
			list = append(list, indices[i-1], indices[i])
		}
		if mode == source.LineLoop && count > 1 {
			list = append(list, indices[count-1], indices[0])
		}
		return Lines, list
	case source.TriangleStrip:
		for i := 0; i+2 < count; i++ {
			list = append(list, indices[i], indices[i+1+i%2], indices[i+2-i%2])
		}
		return Triangles, list
	case source.TriangleFan:
		for i := 0; i+2 < count; i++ {
			list = append(list, indices[i+1], indices[i+2], indices[0])
		}
		return Triangles, list
	default:
		return Triangles, indices[:count-count%3]
	}
}
