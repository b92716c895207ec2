// Package pack is the encoder: it fits ranges, and turns values into texels as
// shared/pack.wgsl does.
package pack

import (
	"math"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/texfile"
)

// HalfBits returns the bits of the nearest half float.
func HalfBits(v float64) uint32 { return uint32(float16.Fromfloat32(float32(v)).Bits()) }

// FloatBits returns the bits of the nearest float.
func FloatBits(v float64) uint32 { return math.Float32bits(float32(v)) }

// UnormBits returns a share of top, to the nearest whole number.
func UnormBits(v, top float64) uint32 { return uint32(min(max(v, 0), 1)*top + 0.5) }

// SignedHalfBits is HalfBits within -1..1.
func SignedHalfBits(v float64) uint32 { return HalfBits(min(max(v, -1), 1)) }

// StorePosition packs a position or offset, after ToRange, as the element at a column.
func StorePosition(rows *texfile.Rows, encoding vat.Encoding, column, y int, v [3]float64) {
	texel := texfile.Texel{3: rows.Sample.One()}
	switch encoding {
	case vat.F16:
		texel[0], texel[1], texel[2] = SignedHalfBits(v[0]), SignedHalfBits(v[1]), SignedHalfBits(v[2])
	case vat.F32:
		texel[0], texel[1], texel[2] = FloatBits(v[0]), FloatBits(v[1]), FloatBits(v[2])
	case vat.Split16:
		low := texel
		for axis := range v {
			bits := UnormBits(v[axis], math.MaxUint16)
			texel[axis], low[axis] = bits>>8, bits&0xff
		}
		rows.Set(2*column+1, y, low)
		column *= 2
	case vat.F32Bytes:
		for axis := range v {
			bits := FloatBits(v[axis])
			rows.Set(3*column+axis, y, texfile.Texel{bits & 0xff, bits >> 8 & 0xff, bits >> 16 & 0xff, bits >> 24})
		}
		return
	case vat.Unorm16, vat.Unorm8:
		for axis := range v {
			texel[axis] = UnormBits(v[axis], float64(rows.Sample.One()))
		}
	default:
		panic("no packer for " + encoding)
	}
	rows.Set(column, y, texel)
}

// UnusedSpare is what an encoding's free channel holds without a spare attribute: an
// unused alpha is 1, and any other channel 0.
func UnusedSpare(encoding vat.Encoding) uint32 {
	if row, _ := schema.Find(vat.RoleNormal, encoding); row.UsesAlpha(true) && !row.Alpha {
		return math.MaxUint8
	}
	return 0
}
