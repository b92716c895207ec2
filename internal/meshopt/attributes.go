package meshopt

import (
	"encoding/binary"
	"fmt"
	"math/bits"
)

const (
	maxStride     = 256
	maxBlock      = 256  // elements
	maxBlockBytes = 8192 // decoded
	groupSize     = 16   // elements
	channelBytes  = 4

	attributesV0, attributesV1 = 0xa0, 0xa1
	minTailV0, minTailV1       = 32, 24
)

// The control modes of version 1, each for one byte position of a block.
const (
	controlNarrow = iota
	controlWide
	controlZero
	controlLiteral
)

// The bits that a delta takes, by its group's two header bits.
var (
	widthsV0     = [4]int{0, 2, 4, 8}
	widthsNarrow = [4]int{0, 1, 2, 4}
	widthsWide   = [4]int{1, 2, 4, 8}
)

// The channel modes, each for four byte positions of the stream.
const (
	channelBytewise = iota
	channelPairwise
	channelXOR // its high four bits hold a rotation
)

func decodeAttributes(out, data []byte, stride int) error {
	channels, tail, minTail := make([]byte, stride/channelBytes), stride, minTailV0
	version1 := data[0] == attributesV1
	if version1 {
		tail, minTail = stride+len(channels), minTailV1
	} else if data[0] != attributesV0 {
		return errHeader
	}
	end := len(data) - max(tail, minTail)
	if end < 1 {
		return errShort
	}
	baseline := data[len(data)-tail:]
	copy(channels, baseline[stride:])
	r := reader{data: data[1:end]}
	size := blockBytes(stride)
	for start := 0; start < len(out) && r.err == nil; start += size {
		readBlock(&r, out[start:min(start+size, len(out))], stride, version1)
	}
	if err := r.finish(); err != nil {
		return err
	}
	return accumulate(out, baseline[:stride], channels)
}

func blockBytes(stride int) int { return stride * min(maxBlockBytes/stride&^(groupSize-1), maxBlock) }

// readBlock interleaves a block's deltas, which are stored a byte position at a time.
func readBlock(r *reader, block []byte, stride int, version1 bool) {
	var controls []byte
	if version1 {
		controls = r.take(stride / channelBytes)
	}
	var buffer [maxBlock]byte
	count := len(block) / stride
	for position := range stride {
		deltas := buffer[:count]
		switch {
		case !version1:
			readGroups(r, &buffer, count, widthsV0)
		case twoBits(controls, position) == controlNarrow:
			readGroups(r, &buffer, count, widthsNarrow)
		case twoBits(controls, position) == controlWide:
			readGroups(r, &buffer, count, widthsWide)
		case twoBits(controls, position) == controlZero:
			deltas = nil
		case twoBits(controls, position) == controlLiteral:
			deltas = r.take(count)
		}
		for i, delta := range deltas {
			block[i*stride+position] = delta
		}
	}
}

func twoBits(packed []byte, i int) byte { return packed[i/4] >> (i % 4 * 2) & 3 }

func readGroups(r *reader, deltas *[maxBlock]byte, count int, widths [4]int) {
	groups := (count + groupSize - 1) / groupSize
	header := r.take((groups + 3) / 4)
	for group := range groups {
		readGroup(r, deltas[group*groupSize:][:groupSize], widths[twoBits(header, group)])
	}
}

func readGroup(r *reader, deltas []byte, width int) {
	packed := r.take(groupSize * width / 8)
	if width == 0 || width == 8 {
		clear(deltas[copy(deltas, packed):])
		return
	}
	escape := byte(1<<width - 1) // says that the delta follows as a whole byte
	for i := range deltas {
		shift := i * width % 8
		if width > 1 { // these fill a byte from its top
			shift = 8 - width - shift
		}
		if deltas[i] = packed[i*width/8] >> shift & escape; deltas[i] == escape {
			deltas[i] = r.next()
		}
	}
}

// accumulate turns deltas into values, in place.
func accumulate(out, previous, channels []byte) error {
	order, stride := binary.LittleEndian, len(previous)
	for start := 0; start < len(out); start += stride {
		element := out[start : start+stride]
		for i, channel := range channels {
			value, before := element[i*channelBytes:][:channelBytes], previous[i*channelBytes:]
			switch {
			case channel == channelBytewise:
				for j := range value {
					value[j] = before[j] + unzigzag(value[j])
				}
			case channel == channelPairwise:
				order.PutUint16(value, order.Uint16(before)+unzigzag(order.Uint16(value)))
				order.PutUint16(value[2:], order.Uint16(before[2:])+unzigzag(order.Uint16(value[2:])))
			case channel&0xf == channelXOR:
				order.PutUint32(value, order.Uint32(before)^bits.RotateLeft32(order.Uint32(value), -int(channel>>4)))
			default:
				return fmt.Errorf("the compressed data has the unknown channel mode %#x", channel)
			}
		}
		previous = element
	}
	return nil
}
