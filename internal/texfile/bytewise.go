package texfile

import "encoding/binary"

// This file does arithmetic on the eight bytes of a word at once, for the
// predictors of EXR and PNG.

const (
	topBits   = 0x8080_8080_8080_8080
	everyByte = 0x0101_0101_0101_0101
	evenBytes = 0x00ff_00ff_00ff_00ff
	evenPairs = 0x0000_ffff_0000_ffff
	// laneSum, as a factor, gathers four 16-bit lanes in the top one.
	laneSum = 0x0001_0001_0001_0001
)

var little = binary.LittleEndian

func addBytes(a, b uint64) uint64 { return (a&^topBits + b&^topBits) ^ (a^b)&topBits }

func subtractBytes(a, b uint64) uint64 { return ((a | topBits) - b&^topBits) ^ (a^^b)&topBits }

// gatherEven packs bytes 0, 2, 4 and 6 into the low half.
func gatherEven(word uint64) uint64 {
	word &= evenBytes
	word = (word | word>>8) & evenPairs
	return uint64(uint32(word | word>>16))
}

// scatterEven undoes gatherEven.
func scatterEven(half uint32) uint64 {
	word := uint64(half)
	word = (word | word<<16) & evenPairs
	return (word | word<<8) & evenBytes
}

// subtractRow sets dst[i] to a[i] - b[i].
func subtractRow(dst, a, b []byte) {
	done := subtractBlocks(dst, a, b)
	dst, a, b = dst[done:], a[done:], b[done:]
	for len(dst) >= 8 && len(a) >= 8 && len(b) >= 8 {
		little.PutUint64(dst, subtractBytes(little.Uint64(a), little.Uint64(b)))
		dst, a, b = dst[8:], a[8:], b[8:]
	}
	for i := range dst {
		dst[i] = a[i] - b[i]
	}
}

// addRow adds b[i] to dst[i].
func addRow(dst, b []byte) {
	for len(dst) >= 8 && len(b) >= 8 {
		little.PutUint64(dst, addBytes(little.Uint64(dst), little.Uint64(b)))
		dst, b = dst[8:], b[8:]
	}
	for i := range dst {
		dst[i] += b[i]
	}
}
