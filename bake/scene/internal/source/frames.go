package source

import (
	"encoding/binary"
	"fmt"
	"hash/maphash"
	"math"
	"math/bits"
	"strconv"
	"unsafe"
)

// Limits on a cache. All but the first are for one frame.
const (
	MaxFrames  = 1 << 20
	MaxObjects = 1 << 20
	MaxPoints  = 1 << 25
	MaxCorners = 1 << 28
)

// Limit refuses a count above one of the stated limits.
func Limit(count, most int, things string) error {
	if count > most {
		return fmt.Errorf("%d %s are over the limit of %d; simplify or split the cache", count, things, most)
	}
	return nil
}

var topologySeed = maphash.MakeSeed()

// Topology hashes what says an object's faces. It means nothing to another process.
func Topology(points int, parts ...[]byte) uint64 {
	sum := uint64(points)
	for _, part := range parts {
		sum = maphash.Comparable(topologySeed, [2]uint64{sum, maphash.Bytes(topologySeed, part)})
	}
	return sum
}

// Memory returns the bytes that numbers lie in, so that they move without a loop.
func Memory[T float32 | uint32](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 4*len(numbers))
}

// ToHostOrder corrects numbers whose Memory was filled from a file.
func ToHostOrder[T float32 | uint32](numbers []T, stored binary.ByteOrder) {
	if probe := []byte{1, 0}; stored.Uint16(probe) != binary.NativeEndian.Uint16(probe) {
		words := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(numbers))), len(numbers))
		for i, word := range words {
			words[i] = bits.ReverseBytes32(word)
		}
	}
}

// Linear decodes one channel of an sRGB colour.
func Linear(encoded float32) float32 {
	if encoded <= 0.04045 {
		return encoded / 12.92
	}
	return float32(math.Pow((float64(encoded)+0.055)/1.055, 2.4))
}

// Names hands out names that differ.
type Names map[string]int

// Unique returns the name, with a number after it if it has been given out.
func (n Names) Unique(name string) string {
	unique := name
	for n[unique] > 0 {
		n[name]++
		unique = name + "." + strconv.Itoa(n[name])
	}
	n[unique] = 1
	return unique
}
