package fbx

import (
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// mapping is what a layer has a value for.
type mapping int

const (
	byCorner mapping = iota
	byPoint
	byPolygon
	byMesh
	byEdge
	mappingCount
)

var mappings = map[string]mapping{
	"ByPolygonVertex": byCorner, "ByVertex": byPoint, "ByVertice": byPoint, "ByControlPoint": byPoint,
	"ByPolygon": byPolygon, "AllSame": byMesh, "ByEdge": byEdge,
}

// position is where a corner is in each mapping.
type position [mappingCount]int

// layer is one attribute of a mesh, such as its normals or a UV set.
type layer struct {
	attribute string
	mapping   mapping
	width     int
	values    []float32
	indices   []int32   // nil if the values are in order
	unset     []float32 // stands in where an index is negative
}

func (l *layer) at(where *position) []float32 {
	i := where[l.mapping]
	if l.indices != nil && i >= 0 {
		i = int(l.indices[i])
	}
	if i < 0 {
		return l.unset
	}
	return l.values[i*l.width:][:l.width]
}

// readLayer returns nil for one that is absent or empty.
func (m *meshReader) readLayer(from *record, valuesName, indicesName string, unset ...float32) *layer {
	kind := from.child("MappingInformationType").text(0)
	if from.child(valuesName).count() == 0 || kind == "NoMappingInformation" {
		return nil
	}
	place := m.place + ", " + from.name
	mapping, known := mappings[kind]
	if !known {
		m.Broken(place, "the mapping %s is unknown", source.Quote(kind))
	} else if mapping == byEdge && m.edges == nil {
		m.readEdges()
	}
	l := &layer{mapping: mapping, width: len(unset), unset: unset, values: numbers[float32](m.reader, place, from.child(valuesName))}
	count := len(l.values) / l.width
	if from.child("ReferenceInformationType").text(0) != "Direct" {
		l.indices = numbers[int32](m.reader, place, from.child(indicesName))
	}
	if l.indices != nil {
		if largest := int(slices.Max(l.indices)); largest >= count {
			m.Broken(place, "index %d is out of range, as it has %d values", largest, count)
		}
		count = len(l.indices)
	}
	if count < m.counts[mapping] {
		m.Broken(place, "it has %d entries, but its mapping %s needs %d", count, kind, m.counts[mapping])
	}
	if m.Err != nil {
		return nil
	}
	return l
}

// readEdges finds the edge that leaves each corner. The file lists one corner for each edge.
func (m *meshReader) readEdges() {
	listed := numbers[int32](m.reader, m.place, m.geometry.child("Edges"))
	const numbersInMapEntry = 16
	if !m.Spend(m.place, numbersInMapEntry*len(m.corners)) {
		return
	}
	ends, ids := make([][2]int32, len(m.corners)), map[[2]int32]int{}
	for polygon := range m.counts[byPolygon] {
		points := m.corners[m.starts[polygon]:m.starts[polygon+1]]
		for i, a := range points {
			b := points[(i+1)%len(points)]
			ends[m.starts[polygon]+i] = [2]int32{min(a, b), max(a, b)}
		}
	}
	for id, corner := range listed {
		if corner >= 0 && int(corner) < len(ends) {
			ids[ends[corner]] = id + 1
		}
	}
	m.edges, m.counts[byEdge] = make([]int, len(ends)), len(listed)
	for corner, pair := range ends {
		m.edges[corner] = ids[pair] - 1
	}
}

// readLayers reads every attribute but positions, in the model's conventions.
func (m *meshReader) readLayers() {
	add := func(attribute string, l *layer) bool {
		if l != nil {
			l.attribute, m.layers = attribute, append(m.layers, l)
		}
		return l != nil
	}
	directions := func(element, name string, transform mgl64.Mat3) *layer {
		l := m.readLayer(m.geometry.child("LayerElement"+element), name, name+"Index", 0, 0, 0)
		for i := 0; l != nil && i+3 <= len(l.values); i += 3 {
			if v := transform.Mul3x1(load(l.values[i:])); v.LenSqr() > 0 {
				store(l.values[i:], v.Normalize())
			}
		}
		return l
	}
	if add("NORMAL", directions("Normal", "Normals", m.normalMatrix)) && add("TANGENT", directions("Tangent", "Tangents", m.placement.Mat3())) {
		m.binormals = directions("Binormal", "Binormals", m.placement.Mat3())
	}
	for _, from := range m.geometry.named("LayerElementUV") {
		if l := m.readLayer(from, "UV", "UVIndex", 0, 1); add(source.UVName(len(m.uvNames)), l) {
			m.uvNames = append(m.uvNames, from.child("Name").text(0))
			for v := 1; v < len(l.values); v += 2 { // FBX counts from the bottom of an image
				l.values[v] = 1 - l.values[v]
			}
		}
	}
	colours := 0
	for _, from := range m.geometry.named("LayerElementColor") {
		if add("COLOR_"+strconv.Itoa(colours), m.readLayer(from, "Colors", "ColorIndex", 1, 1, 1, 1)) {
			colours++
		}
	}
}

// appendCorner appends a corner's attributes. A tangent gets its side as a fourth number.
func (m *meshReader) appendCorner(values []float32, where *position) []float32 {
	for i, l := range m.layers {
		if values = append(values, l.at(where)...); i != 1 || l.attribute != "TANGENT" {
			continue
		}
		side := float32(1)
		if m.binormals != nil && load(m.layers[0].at(where)).Cross(load(l.at(where))).Dot(load(m.binormals.at(where))) < 0 {
			side = -1
		}
		values = append(values, side)
	}
	return values
}

// storedWidth is what appendCorner appends for the layer.
func (l *layer) storedWidth() int {
	if l.attribute == "TANGENT" {
		return 4
	}
	return l.width
}

func load(v []float32) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

func store(to []float32, v mgl64.Vec3) {
	to[0], to[1], to[2] = float32(v[0]), float32(v[1]), float32(v[2])
}
