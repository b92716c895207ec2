// Package draco decodes Draco meshes with Google's decoder, in the builds that have it.
//
// That decoder allocates whatever a damaged stream asks for, and a failure in it would
// end the process. So it runs in a copy of this program, with bounded memory.
package draco

// Mesh is a decoded stream.
type Mesh struct {
	Points     int
	Indices    []uint32             // of triangles
	Attributes map[uint32]Attribute // by unique ID
}

// Attribute has Width numbers a point. Integers keep their values, and are not normalised.
type Attribute struct {
	Width  int
	Values []float32
}

// Damaged is the error of a stream that cannot be decoded. Any other is the system's.
type Damaged string

func (d Damaged) Error() string { return string(d) }
