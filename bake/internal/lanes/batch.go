// Package lanes skins, measures and packs vertices on the CPU, eight at a time where
// it has AVX2. Every path gives the same bytes.
package lanes

import (
	"cmp"
	"slices"
)

const (
	// Size is the vertices of a batch, whose work stays in the first-level cache.
	Size = 256
	// blockSize is the floats of one vector register.
	blockSize = 8
)

// plane has one number for each vertex of a batch, and words has its bits in a texture.
type (
	plane [Size]float32
	words [Size]uint32
)

// Vectors has x, y and z for each vertex of a batch.
type Vectors [3]plane

type surface struct{ position, normal, tangent Vectors }

// Matrix is the three rows of a 3x4 matrix.
type Matrix = [3][4]float32

// Pose is the palette and the morph weights of one moment.
type Pose struct {
	Palette []Matrix
	Weights []float32
}

// Vertex is one vertex before any pose.
type Vertex struct {
	Position, Normal, Tangent [3]float32
	Rest                      [3]float32 // what a relative bake takes off
	Spare                     float32
	Influences                []Influence // at least one
	Morphs                    []Morph
}

// Influence is a vertex's share of an entry of the palette.
type Influence struct {
	Entry  uint32
	Weight float32
}

// Morph is what one target adds to a vertex.
type Morph struct {
	Weight                    uint32 // among a pose's
	Position, Normal, Tangent [3]float32
}

// Batch is a run of vertices. A short one repeats its last, so no loop has a remainder.
type Batch struct {
	first, count int
	source       surface
	rest         Vectors
	spare        plane
	joints       []blockJoint
	entries      int // that a palette must have
	targets      []target
}

// blockJoint is an entry that some vertex of a block follows. One matrix is then
// broadcast to all lanes, and nothing is gathered.
type blockJoint struct {
	weights [blockSize]float32
	entry   uint32
	last    uint32 // 1 ends the block
}

// target has only the vertices that it moves.
type target struct {
	weight  uint32
	offsets []offset
}

type offset struct {
	vertex                    uint32
	position, normal, tangent [3]float32
}

// NewBatch lays out 1 to Size vertices, which start at an element of the bake.
func NewBatch(first int, vertices []Vertex) *Batch {
	b, targets, block := &Batch{first: first, count: len(vertices)}, map[uint32][]offset{}, 0
	for i := range Size {
		v := &vertices[min(i, len(vertices)-1)]
		for axis := range 3 {
			b.source.position[axis][i], b.source.normal[axis][i], b.source.tangent[axis][i] = v.Position[axis], v.Normal[axis], v.Tangent[axis]
			b.rest[axis][i] = v.Rest[axis]
		}
		b.spare[i] = v.Spare
		for _, m := range v.Morphs {
			targets[m.Weight] = append(targets[m.Weight], offset{uint32(i), m.Position, m.Normal, m.Tangent})
		}
		for _, influence := range v.Influences {
			b.jointFrom(block, influence.Entry).weights[i%blockSize] += influence.Weight
		}
		if (i+1)%blockSize == 0 {
			// In one order, a vertex gets the same sum in any block, so seams stay shut.
			slices.SortFunc(b.joints[block:], func(a, b blockJoint) int { return cmp.Compare(a.entry, b.entry) })
			block = len(b.joints)
			b.joints[block-1].last = 1
		}
	}
	for weight, offsets := range targets {
		b.targets = append(b.targets, target{weight, offsets})
	}
	slices.SortFunc(b.targets, func(a, b target) int { return cmp.Compare(a.weight, b.weight) })
	return b
}

// Span returns the element that the batch starts at, and how many it has.
func (b *Batch) Span() (first, count int) { return b.first, b.count }

// jointFrom finds or adds an entry among the joints of the last block.
func (b *Batch) jointFrom(block int, entry uint32) *blockJoint {
	for i := block; i < len(b.joints); i++ {
		if b.joints[i].entry == entry {
			return &b.joints[i]
		}
	}
	b.joints, b.entries = append(b.joints, blockJoint{entry: entry}), max(b.entries, int(entry)+1)
	return &b.joints[len(b.joints)-1]
}
