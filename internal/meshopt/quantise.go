package meshopt

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// Snap rounds values to the coarsest power-of-two grid whose step is at most
// largestStep, which makes them short in EncodeFloats. A step of 0 leaves them.
func Snap(values []float32, largestStep float64) {
	if !(largestStep > 0) || math.IsInf(largestStep, 0) {
		return
	}
	step := math.Ldexp(1, math.Ilogb(largestStep))
	for i, value := range values {
		if snapped := float32(math.Round(float64(value)/step) * step); !math.IsInf(float64(snapped), 0) {
			values[i] = snapped
		}
	}
}

// EncodeFloats compresses runs of elements of so many floats, without loss. A run
// that lies on a power-of-two grid is stored as whole numbers of its step.
func EncodeFloats(runs [][]float32, width int) Stream {
	var data []byte
	filter := "EXPONENTIAL"
	for _, run := range runs {
		var fits bool
		if data, fits = appendExponential(data, run); !fits {
			data, filter = data[:0], ""
			break
		}
	}
	for i := 0; filter == "" && i < len(runs); i++ {
		data, _ = binary.Append(data, binary.LittleEndian, runs[i]) // fails only for types without a size
	}
	stream := EncodeAttributes(data, 4*width)
	stream.Filter = filter
	return stream
}

// appendExponential fails if a value needs more than the filter's 24 signed bits.
func appendExponential(data []byte, run []float32) (_ []byte, fits bool) {
	const mantissaBits, farthestExponent = 23, 100
	exponent := 0 // whole numbers are left as they are
	for _, value := range run {
		if fraction, top := math.Frexp(float64(value)); value != 0 {
			exponent = min(exponent, top-(mantissaBits+1)+bits.TrailingZeros32(uint32(math.Abs(fraction)*(2<<mantissaBits))))
		}
	}
	for _, value := range run {
		mantissa := math.Ldexp(float64(value), -exponent)
		if exponent < -farthestExponent || !(math.Abs(mantissa) < 1<<mantissaBits) {
			return data, false
		}
		data = binary.LittleEndian.AppendUint32(data, uint32(exponent)<<24|uint32(int32(mantissa))&(1<<24-1))
	}
	return data, true
}

// EncodeDirections compresses runs of unit vectors, each with a sign after it if
// the width is 4. They decode to four normalised signed bytes.
func EncodeDirections(runs [][]float32, width int) Stream {
	const one = math.MaxInt8
	var data []byte
	for _, run := range runs {
		for ; len(run) > 0; run = run[width:] {
			x, y, z := float64(run[0]), float64(run[1]), float64(run[2])
			length := math.Abs(x) + math.Abs(y) + math.Abs(z)
			if x, y = x/length, y/length; z < 0 {
				x, y = math.Copysign(1-math.Abs(y), x), math.Copysign(1-math.Abs(x), y)
			}
			sign := 0.0
			if width == 4 {
				sign = math.Copysign(one, float64(run[3]))
			}
			data = append(data, byte(round(one*x)), byte(round(one*y)), one, byte(round(sign)))
		}
	}
	stream := EncodeAttributes(data, 4)
	stream.Filter = "OCTAHEDRAL"
	return stream
}

// EncodeBytes compresses runs of what normalised signed bytes decoded to, without loss.
func EncodeBytes(runs [][]float32, width int) Stream {
	var data []byte
	for _, run := range runs {
		for ; len(run) > 0; run = run[width:] {
			var element [4]byte
			for i, value := range run[:width] {
				element[i] = byte(round(math.MaxInt8 * float64(value)))
			}
			data = append(data, element[:]...)
		}
	}
	return EncodeAttributes(data, 4)
}
