package lanes

import (
	"encoding/binary"
	"math"

	"github.com/x448/float16"
)

func toRange(out, v, rest *plane, bias, factor float32) {
	for i := range out {
		out[i] = (v[i] - rest[i] - bias) * factor
	}
}

func fromRange(out, v, rest *plane, bias, factor float32) {
	for i := range out {
		out[i] = float32(v[i]*factor) + bias + rest[i]
	}
}

// clamp turns NaN into low, as the vector instructions do.
func clamp(v, low, high float32) float32 {
	if v > high {
		return high
	} else if v > low {
		return v
	}
	return low
}

// toHalves gives the nearest half floats within -1..1.
func toHalves(out *words, v *plane) {
	const leastNormal, dropped, exponentShift = 0x1p-14, 13, (127 - 15) << 23
	for i := range out {
		value := clamp(v[i], -1, 1)
		sign, size := math.Float32bits(value)>>31<<15, abs(value)
		if bits := math.Float32bits(size); size >= leastNormal {
			out[i] = sign | (bits-exponentShift+1<<(dropped-1)-1+bits>>dropped&1)>>dropped
		} else {
			// Floats just above a half lie as far apart as the smallest half floats.
			out[i] = sign | (math.Float32bits(size+0.5) - math.Float32bits(0.5))
		}
	}
}

func fromHalves(out *plane, bits *words) {
	for i := range out {
		out[i] = float16.Frombits(uint16(bits[i])).Float32()
	}
}

// toLevels rounds down to whole numbers from 0 to top.
func toLevels(out *words, v *plane, factor, plus, top float32) {
	for i := range out {
		out[i] = uint32(int32(clamp(float32(v[i]*factor)+plus, 0, top)))
	}
}

func fromLevels(out *plane, bits *words) {
	for i := range out {
		out[i] = float32(int32(bits[i]))
	}
}

// widen passes over NaN. Adding zero turns -0, whose order is open, into +0.
func widen(v *plane, low, high float32) (least, most float32) {
	for _, value := range v {
		if value < low {
			low = value
		}
		if value > high {
			high = value
		}
	}
	return low + 0, high + 0
}

func distances(out *plane, from, to, truth *Vectors, share float32) {
	for i := range out {
		off := to.at(i).minus(from.at(i)).times(share).plus(from.at(i)).minus(truth.at(i))
		out[i] = sqrt(off.dot(off))
	}
}

// narrow writes 16 bits of each word, the low byte first.
func narrow(out []byte, bits *words) {
	halves := (*[2 * Size]byte)(out)
	for i, word := range bits {
		binary.LittleEndian.PutUint16(halves[2*i:], uint16(word))
	}
}

// joinBytes writes texels of three or four bytes, and may spoil a few bytes after them.
func joinBytes(out []byte, red, green, blue, alpha *words, withAlpha bool) {
	step := 3
	if withAlpha {
		step = 4
	}
	for i := range red {
		binary.LittleEndian.PutUint32(out[i*step:], red[i]|green[i]<<8|blue[i]<<16|alpha[i]<<24)
	}
}
