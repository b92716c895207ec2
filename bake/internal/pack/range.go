package pack

import (
	"math"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

// The values of vat.Options.Range.
const (
	PerAxis = "axis"
	Uniform = "uniform"
)

// ValueRole returns the role of the texture that has a kind's range.
func ValueRole(kind vat.Kind) vat.Role { return vat.Role(schema.KindOf(kind).Required[0]) }

// Rounding is all that storing does to a value: a precision within a range.
type Rounding struct {
	Precision   schema.Precision
	Bias, Scale [3]float64
}

// RoundingOf returns the rounding of a manifest whose range is set.
func RoundingOf(m *vat.Manifest) *Rounding {
	role := ValueRole(m.Kind)
	texture := m.Textures.Get(role)
	return &Rounding{schema.Must(role, texture.Encoding).Precision, *texture.Bias, *texture.Scale}
}

// Fit returns the rounding with which a draft stores the values in a box.
func Fit(draft *vat.Manifest, box vat.Bounds) *Rounding {
	if draft.Options.Range == Uniform {
		low := math.Floor(min(box.Min[0], box.Min[1], box.Min[2]))
		high := max(math.Ceil(max(box.Max[0], box.Max[1], box.Max[2])), low+1)
		box = vat.Bounds{Min: [3]float64{low, low, low}, Max: [3]float64{high, high, high}}
	}
	row := schema.Must(ValueRole(draft.Kind), draft.Options.Position)
	r := &Rounding{Precision: row.Precision}
	for axis := range 3 {
		switch low, high := box.Min[axis], box.Max[axis]; {
		case !row.Precision.Ranged():
			r.Scale[axis] = 1
		case row.Sample == texfile.Half:
			r.Bias[axis], r.Scale[axis] = (low+high)/2, (high-low)/2
		default:
			r.Bias[axis], r.Scale[axis] = low, high-low
		}
	}
	return r
}

// ToRange takes the bias and scale off a value.
func (r *Rounding) ToRange(v [3]float64) [3]float64 {
	for axis := range v {
		v[axis] = (v[axis] - r.Bias[axis]) * inverseScale(r.Scale[axis])
	}
	return v
}

// Round returns a value as a player would get it back.
func (r *Rounding) Round(v [3]float64) [3]float64 {
	if r.Precision == schema.Exact {
		return v
	}
	for axis, texel := range r.ToRange(v) {
		switch r.Precision {
		case schema.Float:
			texel = float64(float32(texel))
		case schema.Unorm16:
			texel = float64(UnormBits(texel, math.MaxUint16)) / math.MaxUint16
		case schema.Unorm8:
			texel = float64(UnormBits(texel, math.MaxUint8)) / math.MaxUint8
		case schema.Half, schema.HalfBones:
			texel = RoundToHalf(min(max(texel, -1), 1))
		default:
			panic("a precision has no rounding")
		}
		v[axis] = r.Bias[axis] + r.Scale[axis]*texel
	}
	return v
}

// RoundToHalf returns the nearest half float.
func RoundToHalf(v float64) float64 { return float64(float16.Fromfloat32(float32(v)).Float32()) }

// inverseScale is 0 for an axis that never moves, whose texels are then all 0.
func inverseScale(scale float64) float64 {
	const still = 1e-30 // its inverse still fits float32
	if scale < still {
		return 0
	}
	return 1 / scale
}

// Record describes the range to kernels whose values are
// measured from origin.
func (r *Rounding) Record(origin [3]float64) Record {
	var record Record
	for axis, scale := range r.Scale {
		record.Bias[axis] = float32(r.Bias[axis] - origin[axis])
		record.Scale[axis], record.InverseScale[axis] = float32(scale), float32(inverseScale(scale))
	}
	return record
}

// Record is Packing in shared/pack.wgsl.
type Record struct {
	Bias         [3]float32
	_            uint32
	InverseScale [3]float32
	_            uint32
	Scale        [3]float32
	_            uint32
}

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

// BoxOf returns the box round some positions, of three numbers each.
func BoxOf(positions []float32) vat.Bounds {
	box := EmptyBox()
	for ; len(positions) > 0; positions = positions[3:] {
		Widen(&box, [3]float64{float64(positions[0]), float64(positions[1]), float64(positions[2])})
	}
	return box
}
