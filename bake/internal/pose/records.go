package pose

// The records below are the host's side of WGSL structs, which name them. A
// test holds each against the layout that WGSL gives its struct.

// affine is the three rows of a 3x4 matrix.
type affine = [3][4]float32

type countsRecord struct {
	Nodes, Entries, Weights, Frames uint32
	Width, RowsPerFrame, Zero       uint32
}

type frameRecord struct {
	Time, TimeRest, StepTime float32
	FirstChannel, EndChannel uint32
	Group                    uint32
	Share                    float32
}

type nodeRecord struct {
	Rest     affine
	IsMatrix uint32
	_        [3]uint32
}

type weightRecord struct {
	Node, Component uint32
	Rest            float32
}

type channelRecord struct {
	Property, Interpolation, Count, Width, Times, Values uint32
}

type entryRecord struct {
	InverseBind  affine
	Node, Anchor uint32
	_            [2]uint32
}

type vertexRecord struct {
	Position   [3]float32
	FirstMorph uint32
	Normal     [3]float32
	EndMorph   uint32
	Rest       [3]float32
	Spare      float32
	Joints     [4]uint32
	Weights    [4]float32
	Tangent    [3]float32
	More       uint32
}

type influenceRecord struct {
	Entry  uint32
	Weight float32
}

type morphRecord struct {
	Position [3]float32
	Weight   uint32
	Normal   [3]float32
	_        uint32
	Tangent  [3]float32
	_        uint32
}

type chunkRecord struct{ First, Count, FirstRow, Rows uint32 }

type runRecord struct{ Word, Frames, Clip uint32 }

type clusterRecord struct {
	RestLow              [3]float32
	FirstBox             uint32
	RestHigh             [3]float32
	EndBox               uint32
	FirstReach, EndReach uint32
	_                    [2]uint32
}

type jointBoxRecord struct {
	Centre [3]float32
	Entry  uint32
	Half   [3]float32
	_      uint32
}

type reachRecord struct {
	Reach  [3]float32
	Weight uint32
}
