package meshopt

import "encoding/binary"

// EncodeAttributes compresses elements of a stride that is a multiple of four. It
// writes version 0, the only one that EXT_meshopt_compression has.
func EncodeAttributes(data []byte, stride int) Stream {
	out, baseline := []byte{attributesV0}, data[:stride]
	size := blockBytes(stride)
	for start := 0; start < len(data); start += size {
		end := min(start+size, len(data))
		for position := range stride {
			var deltas [maxBlock]byte
			for i, at := 0, start+position; at < end; i, at = i+1, at+stride {
				if at >= stride {
					delta := int8(data[at] - data[at-stride])
					deltas[i] = byte(delta<<1 ^ delta>>7)
				}
			}
			out = appendGroups(out, &deltas, (end-start)/stride)
		}
	}
	out = append(append(out, zeros[:max(minTailV0-stride, 0)]...), baseline...)
	return Stream{Data: out, Count: len(data) / stride, Stride: stride, Mode: "ATTRIBUTES"}
}

// appendGroups gives each group the width at which it is shortest.
func appendGroups(out []byte, deltas *[maxBlock]byte, count int) []byte {
	groups, header := (count+groupSize-1)/groupSize, len(out)
	out = append(out, zeros[:(groups+3)/4]...)
	for group := range groups {
		members, best := deltas[group*groupSize:][:groupSize], len(widthsV0)-1
		for choice, width := range widthsV0 {
			if groupBytes(members, width) < groupBytes(members, widthsV0[best]) {
				best = choice
			}
		}
		out[header+group/4] |= byte(best) << (group % 4 * 2)
		out = appendGroup(out, members, widthsV0[best])
	}
	return out
}

func groupBytes(deltas []byte, width int) int {
	size := groupSize * width / 8
	for _, delta := range deltas {
		switch {
		case width == 0 && delta != 0:
			return 2 * groupSize // longer than any that can hold it
		case width != 0 && width != 8 && delta >= 1<<width-1:
			size++
		}
	}
	return size
}

func appendGroup(out, deltas []byte, width int) []byte {
	if width == 0 || width == 8 {
		return append(out, deltas[:groupSize*width/8]...)
	}
	start, escape := len(out), byte(1<<width-1)
	out = append(out, zeros[:groupSize*width/8]...)
	for i, delta := range deltas {
		if out[start+i*width/8] |= min(delta, escape) << (8 - width - i*width%8); delta >= escape {
			out = append(out, delta)
		}
	}
	return out
}

// EncodeIndices compresses indices below 2^30, to be decoded at a stride of 2 or 4.
// The mode for triangles would turn their corners round, and this keeps every index.
func EncodeIndices(indices []uint32, stride int) Stream {
	out, last := []byte{indicesHeader}, uint32(0)
	for _, index := range indices {
		delta := int32(index - last)
		out, last = binary.AppendUvarint(out, uint64(uint32(delta<<1^delta>>31))<<1), index
	}
	return Stream{Data: append(out, zeros[:indicesTail]...), Count: len(indices), Stride: stride, Mode: "INDICES"}
}
