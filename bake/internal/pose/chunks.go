package pose

import (
	"iter"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/scene"
)

// longestChunk keeps a dispatch over a chunk's vertices within 65,535 workgroups.
const longestChunk = 65535 * kernel.LineThreads

// chunk is a run of vertices whose records fit one storage binding each.
type chunk struct {
	first    int
	oneJoint bool // no vertex has more, so a cheaper kernel will do
	vertices []vertexRecord
	more     []influenceRecord
	morphs   []morphRecord
}

func newChunk(first int, oneJoint bool) *chunk {
	// Vertices without further influences point at this zero weight.
	return &chunk{first: first, oneJoint: oneJoint, more: make([]influenceRecord, 1)}
}

// splitIntoChunks lays out the model's vertices. rest is what to take off each
// position, or nil.
func splitIntoChunks(m *Model, h *hierarchy, rest []float32, origin [3]float64, bindingBytes int) []*chunk {
	s := m.Scene
	longest := min(longestChunk, bindingBytes/vertexBytes)
	oneJoint := oneJointParts(s)
	chunks := []*chunk{newChunk(0, oneJoint[0])}
	records := make([]vertexRecord, s.Vertices(), s.Vertices()+recordsARow)
	for p := range s.Parts {
		part := &s.Parts[p]
		for v := range part.Vertices {
			c, index := chunks[len(chunks)-1], part.Offset+v
			if len(c.vertices) == longest || c.oneJoint != oneJoint[p] ||
				(len(c.morphs)+len(part.Targets))*int(unsafe.Sizeof(morphRecord{})) > bindingBytes ||
				(len(c.more)+part.Influences)*int(unsafe.Sizeof(influenceRecord{})) > bindingBytes {
				c = newChunk(index, oneJoint[p])
				chunks = append(chunks, c)
			}
			record := vertexRecord{Position: triple(part.Positions, 3, v), Normal: triple(part.Normals, 3, v), Tangent: [3]float32{1}}
			if part.Tangents != nil {
				record.Tangent = triple(part.Tangents, 4, v)
			}
			if part.Spare != nil {
				record.Spare = part.Spare[v]
			}
			for axis := 0; axis < 3 && rest != nil; axis++ {
				record.Rest[axis] = float32(float64(rest[3*index+axis]) - origin[axis])
			}
			c.addInfluences(&record, m, p, v)
			c.addMorphs(&record, part, h, v)
			records[index], c.vertices = record, records[c.first:index+1]
		}
	}
	return chunks
}

// oneJointParts marks the long runs of parts whose vertices follow one joint
// each, such as weapons and armour. A short run is not worth its own dispatch.
func oneJointParts(s *scene.Scene) []bool {
	const fewestVertices, mostRuns = 512, 16
	marks := make([]bool, len(s.Parts))
	for first := 0; first < len(s.Parts); first++ {
		end, vertices := first, 0
		for ; end < len(s.Parts) && (s.Parts[end].Skin < 0 || s.Parts[end].Influences == 1); end++ {
			vertices += s.Parts[end].Vertices
		}
		for ; first < end; first++ {
			marks[first] = vertices >= max(fewestVertices, s.Vertices()/mostRuns)
		}
	}
	return marks
}

func triple(values []float32, stride, i int) [3]float32 {
	if values == nil {
		return [3]float32{}
	}
	return [3]float32(values[stride*i:])
}

func (c *chunk) addInfluences(record *vertexRecord, m *Model, part, vertex int) {
	for k := 0; ; k++ {
		entry, weight := m.Influence(part, vertex, k)
		switch {
		case k < len(record.Joints):
			record.Joints[k], record.Weights[k] = uint32(entry), weight
		case weight > 0:
			if record.More == 0 {
				record.More = uint32(len(c.more))
			}
			c.more = append(c.more, influenceRecord{uint32(entry), weight})
		default:
			if record.More != 0 {
				c.more = append(c.more, influenceRecord{})
			}
			return
		}
	}
}

// addMorphs keeps only the targets that move the vertex, which are usually few.
func (c *chunk) addMorphs(record *vertexRecord, part *scene.Part, h *hierarchy, vertex int) {
	record.FirstMorph = uint32(len(c.morphs))
	for i, target := range part.Targets {
		morph := morphRecord{Position: triple(target.Positions, 3, vertex), Normal: triple(target.Normals, 3, vertex)}
		if part.Tangents != nil {
			morph.Tangent = triple(target.Tangents, 3, vertex)
		}
		if morph != (morphRecord{}) {
			morph.Weight = h.firstWeight[part.Node] + uint32(i)
			c.morphs = append(c.morphs, morph)
		}
	}
	record.EndMorph = uint32(len(c.morphs))
}

// runs yields the chunk's vertices, as many at a time as fit room, with the index of the first.
func (c *chunk) runs(room []lanes.Vertex) iter.Seq2[int, []lanes.Vertex] {
	return func(yield func(int, []lanes.Vertex) bool) {
		for first := 0; first < len(c.vertices); first += len(room) {
			run := room[:min(len(room), len(c.vertices)-first)]
			for i := range run {
				c.unpack(&run[i], &c.vertices[first+i])
			}
			if !yield(c.first+first, run) {
				return
			}
		}
	}
}

func (c *chunk) unpack(v *lanes.Vertex, record *vertexRecord) {
	v.Position, v.Normal, v.Tangent, v.Rest, v.Spare = record.Position, record.Normal, record.Tangent, record.Rest, record.Spare
	v.Influences, v.Morphs = v.Influences[:0], v.Morphs[:0]
	for k, weight := range record.Weights {
		if k == 0 || weight > 0 {
			v.Influences = append(v.Influences, lanes.Influence{Entry: record.Joints[k], Weight: weight})
		}
	}
	for i := record.More; c.more[i].Weight > 0; i++ {
		v.Influences = append(v.Influences, lanes.Influence(c.more[i]))
	}
	for _, m := range c.morphs[record.FirstMorph:record.EndMorph] {
		v.Morphs = append(v.Morphs, lanes.Morph{Weight: m.Weight, Position: m.Position, Normal: m.Normal, Tangent: m.Tangent})
	}
}
