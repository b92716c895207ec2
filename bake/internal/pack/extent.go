package pack

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
)

// These are the Go twins of shared/extent.wgsl.

// EmptyBox returns a box that any point widens.
func EmptyBox() vat.Bounds {
	inf := math.Inf(1)
	return vat.Bounds{Min: [3]float64{inf, inf, inf}, Max: [3]float64{-inf, -inf, -inf}}
}

// Widen makes a box hold a point.
func Widen(box *vat.Bounds, p [3]float64) {
	for axis, v := range p {
		if v < box.Min[axis] {
			box.Min[axis] = v
		}
		if v > box.Max[axis] {
			box.Max[axis] = v
		}
	}
}

// Union returns the box round two.
func Union(a, b vat.Bounds) vat.Bounds {
	for axis := range 3 {
		a.Min[axis], a.Max[axis] = min(a.Min[axis], b.Min[axis]), max(a.Max[axis], b.Max[axis])
	}
	return a
}

// IsFinite is false for a box that overflowed float32, or saw only NaN.
func IsFinite(box vat.Bounds) bool {
	const largest = 1e30 // leaves room for the sums and differences of packing
	return box.Diagonal() < largest && box.Min[0] <= box.Max[0]
}

// BoxWords is the size of a box in shared/extent.wgsl.
const BoxWords = 6

// DecodeBox reads a box gathered by shared/extent.wgsl, and moves it by shift.
func DecodeBox(words []uint32, shift [3]float64) vat.Bounds {
	decode := func(ordered uint32) float64 {
		const sign = 1 << 31
		if ordered&sign == 0 {
			return float64(math.Float32frombits(^ordered))
		}
		return float64(math.Float32frombits(ordered &^ sign))
	}
	var box vat.Bounds
	for axis := range 3 {
		box.Min[axis], box.Max[axis] = decode(^words[axis])+shift[axis], decode(words[3+axis])+shift[axis]
	}
	return box
}
