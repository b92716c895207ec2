package fbx

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/polygon"
	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// readMeshes gives nodes their meshes. Instances share one, unless their materials, their
// geometric transforms or their skins set them apart.
func (r *reader) readMeshes() {
	type made struct {
		index  int
		blends blends
	}
	known := map[string]made{}
	for _, n := range r.nodes {
		geometries := linked(n.parts, "Geometry", "Mesh")
		if geometries == nil || r.Err != nil {
			continue
		}
		geometry, slots := geometries[0], linked(n.parts, "Material", "")
		if len(geometries) > 1 && !r.ClipsOnly {
			r.Warnf("%s: it has %d meshes, and only the first is baked; give each a node of its own", n.place(), len(geometries))
		}
		r.Spend(n.place(), len(geometry.parts)+len(geometry.children))
		b := r.bind(n, geometry)
		key := fmt.Sprintf("%p %p %v %v", geometry, b.influences, slots, b.placement) // the slots print as addresses
		mesh, ok := known[key]
		if !ok {
			m := &meshReader{reader: r, binding: b, place: n.place() + ", mesh", geometry: geometry, slots: slots}
			mesh.index = len(r.model.Meshes)
			mesh.blends, m.shapes = r.readBlends(geometry)
			weights := make([]float64, len(m.shapes))
			mesh.blends.weigh(mesh.blends.percents(&take{}), 0, weights)
			known[key] = mesh
			r.model.Meshes = append(r.model.Meshes, source.Mesh{Place: m.place, Targets: len(weights), Weights: weights, Primitives: sync.OnceValue(m.read)})
		}
		r.model.Nodes[n.index].Mesh, n.blends = &mesh.index, mesh.blends
	}
}

// meshReader turns polygons into triangles, in a primitive for each material.
type meshReader struct {
	*reader
	binding
	place    string
	geometry *object
	slots    []*object // the node's materials
	shapes   []shape

	normalMatrix mgl64.Mat3
	points       []float64 // 3 a control point
	corners      []int32   // the control point of each
	starts       []int     // the first corner of each polygon, then their count
	edges        []int     // by corner, where a layer needs them
	counts       position
	layers       []*layer
	binormals    *layer
	uvNames      []string

	// A control point becomes a vertex for each different corner at it.
	vertices   []vertex  // from 1 on
	attributes []float32 // of each vertex, as appendCorner gives them
	stride     int
	directions int     // how many of a vertex's attributes, the first, are its normal and tangent
	latest     []int32 // the last vertex made of each control point
	primitives []*primitive
}

type vertex struct {
	point, earlier   int32 // earlier is the vertex made of that point before it
	primitive, index int32
}

type primitive struct {
	source.Primitive
	slot     int
	vertices []int32
	indices  []uint32
}

// mostCompared bounds the search for an equal vertex. Beyond it a vertex is only repeated.
const mostCompared = 32

func (m *meshReader) read() (primitives []source.Primitive) {
	var arrays []*record
	for _, child := range m.geometry.children {
		if child.name != "Edges" && child.name != "LayerElementSmoothing" {
			arrays = append(append(arrays, child), child.children...)
		}
	}
	for _, s := range m.shapes {
		arrays = append(arrays, s.children...)
	}
	m.unpack(m.place, arrays...)
	linear := m.placement.Mat3()
	m.normalMatrix = linear.Inv().Transpose().Mul(math.Cbrt(math.Abs(linear.Det())))
	if linear.Inv() == (mgl64.Mat3{}) {
		m.normalMatrix = mgl64.Ident3()
	}
	m.placement = m.placement.Mul4(mgl64.Scale3D(m.metres, m.metres, m.metres))
	m.Run(m.readPolygons, m.readLayers, m.splitVertices)
	for i := 0; i < len(m.primitives) && m.Err == nil; i++ {
		m.fill(m.primitives[i])
	}
	const numbersInTarget = 16
	for i := 0; i < len(m.shapes) && m.Spend(m.place, numbersInTarget*len(m.primitives)); i++ {
		m.addTarget(m.shapes[i])
	}
	if m.Err != nil {
		return nil
	}
	slices.SortFunc(m.primitives, func(a, b *primitive) int { return a.slot - b.slot })
	for _, p := range m.primitives {
		primitives = append(primitives, p.Primitive)
	}
	return primitives
}

func (m *meshReader) hasPoint(place string, point int32) bool {
	if point < 0 || int(point) >= m.counts[byPoint] {
		m.Broken(place, "control point %d is out of range, as there are %d", point, m.counts[byPoint])
	}
	return m.Err == nil
}

func (m *meshReader) readPolygons() {
	m.points = numbers[float64](m.reader, m.place, m.geometry.child("Vertices"))
	m.corners = numbers[int32](m.reader, m.place, m.geometry.child("PolygonVertexIndex"))
	if len(m.points)%3 != 0 {
		m.Broken(m.place+", Vertices", "its %d numbers are not whole points", len(m.points))
	}
	m.counts, m.starts = position{byCorner: len(m.corners), byPoint: len(m.points) / 3, byMesh: 1}, []int{0}
	place := m.place + ", PolygonVertexIndex"
	for i, point := range m.corners {
		if point < 0 { // a polygon's last corner is complemented
			m.corners[i], m.starts = ^point, append(m.starts, i+1)
		}
		if !m.hasPoint(place, m.corners[i]) {
			return
		}
	}
	if m.counts[byPolygon] = len(m.starts) - 1; m.starts[len(m.starts)-1] != len(m.corners) {
		m.Broken(place, "its last polygon does not end")
	}
}

// readSlots returns the material of a polygon, or -1 for none.
func (m *meshReader) readSlots() func(polygon int) int {
	from := m.geometry.child("LayerElementMaterial")
	listed := numbers[int32](m.reader, m.place, from.child("Materials"))
	mapping, known := mappings[from.child("MappingInformationType").text(0)]
	return func(polygon int) (slot int) {
		if known && listed != nil {
			corner := m.starts[polygon]
			where := position{byCorner: corner, byPoint: int(m.corners[corner]), byPolygon: polygon}
			slot = int(listed[min(where[mapping], len(listed)-1)]) // exporters cut a run at the end short
		}
		if slot < 0 || slot >= len(m.slots) {
			return -1
		}
		return slot
	}
}

func (m *meshReader) splitVertices() {
	for _, l := range m.layers {
		if m.stride += l.storedWidth(); l.attribute == "NORMAL" || l.attribute == "TANGENT" {
			m.directions = m.stride
		}
	}
	slotOf, bySlot := m.readSlots(), make([]int32, len(m.slots)+1)
	const numbersInCorner = 8 // its vertex, and its share of triangles
	if !m.Spend(m.place, len(m.corners)*(m.stride+numbersInCorner)) {
		return
	}
	expected := min(m.counts[byPoint], len(m.corners)) * 5 / 4
	m.vertices, m.attributes = make([]vertex, 1, 1+expected), make([]float32, m.stride, (2+expected)*m.stride)
	m.latest = make([]int32, m.counts[byPoint])
	cutter := polygon.Cutter{Spend: func(steps int) bool { return m.Spend(m.place, steps) }}
	var indices []uint32
	var outline []mgl64.Vec3
	thin, mirrored := 0, m.placement.Det() < 0
	for polygon := 0; polygon < m.counts[byPolygon] && m.Err == nil; polygon++ {
		first, end := m.starts[polygon], m.starts[polygon+1]
		if end-first < 3 {
			thin++
			continue
		}
		slot := slotOf(polygon)
		if bySlot[slot+1] == 0 {
			m.primitives = append(m.primitives, &primitive{slot: slot})
			bySlot[slot+1] = int32(len(m.primitives))
		}
		id := bySlot[slot+1] - 1
		indices, outline = indices[:0], outline[:0]
		for corner := first; corner < end; corner++ {
			where := position{byCorner: corner, byPoint: int(m.corners[corner]), byPolygon: polygon}
			if m.edges != nil {
				where[byEdge] = m.edges[corner]
			}
			indices, outline = append(indices, m.vertexAt(&where, id)), append(outline, mgl64.Vec3(m.points[3*where[byPoint]:]))
		}
		for _, t := range cutter.Cut(outline) {
			if mirrored {
				t[1], t[2] = t[2], t[1]
			}
			m.primitives[id].indices = append(m.primitives[id].indices, indices[t[0]], indices[t[1]], indices[t[2]])
		}
	}
	if thin > 0 {
		m.Warnf("%s: %d loose edges and points are left out", m.place, thin)
	}
}

// vertexAt returns the index of a corner's vertex in a primitive, which it adds if need be.
func (m *meshReader) vertexAt(where *position, primitive int32) uint32 {
	point, known := where[byPoint], len(m.attributes)
	m.attributes = m.appendCorner(m.attributes, where)
	for id, tries := m.latest[point], 0; id > 0 && tries < mostCompared; id, tries = m.vertices[id].earlier, tries+1 {
		if m.vertices[id].primitive == primitive && m.alike(m.attributes[int(id)*m.stride:], m.attributes[known:]) {
			m.attributes = m.attributes[:known]
			return uint32(m.vertices[id].index)
		}
	}
	p, id := m.primitives[primitive], int32(len(m.vertices))
	m.vertices = append(m.vertices, vertex{int32(point), m.latest[point], primitive, int32(len(p.vertices))})
	m.latest[point], p.vertices = id, append(p.vertices, id)
	return uint32(len(p.vertices) - 1)
}

// alike compares the attributes of two corners. Exporters work out each corner's normal on its
// own, and their rounding would otherwise split the vertices of a smooth surface.
func (m *meshReader) alike(a, b []float32) bool {
	const noise = 1e-3 // 0.06 degrees
	for i, value := range b {
		if difference := a[i] - value; difference != 0 && (i >= m.directions || !(max(difference, -difference) < noise)) {
			return false
		}
	}
	return true
}

// fill gives a primitive all but its morph targets.
func (m *meshReader) fill(p *primitive) {
	positions := make([]float32, 3*len(p.vertices))
	linear, origin := m.placement.Mat3(), m.placement.Col(3).Vec3()
	for i, id := range p.vertices {
		store(positions[3*i:], linear.Mul3x1(mgl64.Vec3(m.points[3*int(m.vertices[id].point):])).Add(origin))
	}
	arrays, offset := map[string]source.Ref{"POSITION": floatsRef(m.place, 3, positions)}, 0
	for _, l := range m.layers {
		width := l.storedWidth()
		values := make([]float32, 0, width*len(p.vertices))
		for _, id := range p.vertices {
			values = append(values, m.attributes[int(id)*m.stride+offset:][:width]...)
		}
		arrays[l.attribute], offset = floatsRef(m.place, width, values), offset+width
	}
	p.Primitive = source.Primitive{
		Place: "mesh", Mode: source.Triangles, Attributes: source.Attributes{Place: "mesh", Arrays: arrays}, Indices: integersRef(m.place, 1, p.indices),
	}
	if p.slot >= 0 {
		p.Material = m.material(m.slots[p.slot], m.uvNames)
	}
	if m.influences != nil {
		m.addInfluences(p)
	}
}
