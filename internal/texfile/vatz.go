package texfile

// A VATZ file is a header and blocks of rows. A block is read as lines of equal
// length, and a lane is one sample of every line. Each lane is stored as its
// changes from line to line, less what other changes predict. docs/format.md
// specifies it.

const (
	vatzMagic       = "VATZ\r\n\x1a\n"
	vatzHeaderBytes = len(vatzMagic) + 3*4
	blockHeadBytes  = 4 * 4
	// maxBlockBytes bounds a block's texels, and so a reader's memory.
	maxBlockBytes = 1 << 24
	// With these, a prediction is exact in JavaScript's numbers.
	maxTerms   = 16
	weightBits = 8
	termBytes  = 5
)

// term is a share of an earlier change: so many lanes back, and 0 or 1 lines up.
type term struct {
	back, up int
	weight   int16
}

// block holds changes lane by lane. That of a lane's first line is from zero.
type block struct {
	sample       Sample
	lanes, lines int
	changes      []int32
}

func newBlock(sample Sample, lanes, lines int) *block {
	return &block{sample, lanes, lines, make([]int32, lanes*lines)}
}

func (b *block) lane(i int) []int32 { return b.changes[i*b.lines:][:b.lines] }

// wrap reads the low bits of a number as a signed sample.
func (b *block) wrap(value int32) int32 {
	unused := 32 - 8*b.sample.Bytes()
	return value << unused >> unused
}

// ordered turns a float's bits into a number that rises with it, and back.
func (b *block) ordered(bits int32) int32 {
	if bits = b.wrap(bits); bits < 0 && b.sample >= Half {
		return bits ^ (1<<(8*b.sample.Bytes()-1) - 1)
	}
	return bits
}

// predict returns what the terms expect of a change. First lines are not
// changes in earnest, so they neither get nor give a prediction.
func (b *block) predict(terms []term, lane, line int) int32 {
	sum := int64(1 << (weightBits - 1))
	for _, t := range terms {
		if line > t.up {
			sum += int64(t.weight) * int64(b.changes[(lane-t.back)*b.lines+line-t.up])
		}
	}
	return int32(sum >> weightBits)
}
