package conform

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// operand is a type together with the values to try for each of its words.
type operand struct {
	valueType
	edges  []uint32
	random func(*rand.Rand) uint32
}

func (o operand) vec(n int) operand { o.valueType = o.valueType.vec(n); return o }

func (o operand) as(t valueType) operand { o.valueType = t; return o }

// with adds edge values, ahead of the others.
func (o operand) with(values ...float64) operand {
	o.edges = append(list.Map(values, o.encode), o.edges...)
	return o
}

// floatEdges are tried with both signs.
var floatEdges = []float64{
	1, 0, 0.5, 1.5, 2, 2.5, 3, 0.1,
	1 - 0x1p-24, 1 + 0x1p-23, 0.5 - 0x1p-25, // neighbours of 1 and of a tie
	0x1p-149, 0x1p-127, 0x1p-126 - 0x1p-149, // subnormals
	0x1p-126, 0x1p-24, 0x1p23 - 0.5, 0x1p23 + 1, 0x1p24, 0x1p100, 0x1p126, math.MaxFloat32,
}

// floats draws from lo..hi. Half of the random values are spread evenly, and
// half over the powers of two, as a narrow range would otherwise have no small ones.
func floats(lo, hi float64) operand {
	const octaves = 24 // one for each digit of an f32
	var edges []float64
	for _, edge := range floatEdges {
		edges = append(edges, edge, -edge)
	}
	edges = slices.DeleteFunc(edges, func(x float64) bool { return x <= lo || x >= hi })
	random := func(r *rand.Rand) uint32 {
		x := lo + (hi-lo)*r.Float64()
		if small := math.Ldexp(x, -r.IntN(octaves)); r.IntN(2) == 0 && small >= lo && small <= hi {
			x = small
		}
		return f32.encode(x)
	}
	return operand{valueType: f32, random: random}.with(append(edges, lo, hi)...)
}

// terms is floats for the operands of longer formulas. It has no edges next to
// underflow: what is flushed there depends on how a compiler regroups the
// formula, and it may do so in more ways than a model can list.
func terms(lo, hi float64) operand {
	o := floats(lo, hi)
	o.edges = slices.DeleteFunc(o.edges, func(bits uint32) bool {
		size := math.Abs(f32.decode(bits))
		return size > 0 && size <= accept.F32.MinNormal
	})
	return o
}

// anyFloat draws from every finite f32. Three in four random values are near 1,
// so that most pairs neither overflow nor differ by more than the precision.
func anyFloat() operand {
	o := floats(-math.MaxFloat32, math.MaxFloat32)
	o.random = func(r *rand.Rand) uint32 {
		exponent := r.IntN(24) - 12
		if r.IntN(4) == 0 {
			exponent = r.IntN(267) - 140 // from subnormals to just below overflow
		}
		return f32.encode(math.Ldexp(1+r.Float64(), exponent)) | r.Uint32()&signBit
	}
	return o
}

const signBit = 1 << 31

func positiveFloat() operand {
	o, random := floats(0x1p-126, math.MaxFloat32), anyFloat().random
	o.random = func(r *rand.Rand) uint32 { return random(r) &^ signBit }
	return o
}

// exactly tries these values and no others.
func exactly(t valueType, values ...float64) operand {
	o := operand{valueType: t}.with(values...)
	o.random = func(r *rand.Rand) uint32 { return o.edges[r.IntN(len(o.edges))] }
	return o
}

// integers draws from lo..hi, with as many short numbers as long ones.
func integers(t valueType, lo, hi int64) operand {
	edges := []float64{7, 1, -1, 0, 2, -2, 3, -7, 31, 32, 33, 255, 256, 768, 0xffff, 0x10000,
		1<<24 + 1, -(1<<24 + 1), math.MaxInt32, math.MinInt32 + 1, 1 << 31, 0x55555555, 0xaaaaaaaa}
	edges = slices.DeleteFunc(edges, func(x float64) bool { return x < float64(lo) || x > float64(hi) })
	random := func(r *rand.Rand) uint32 {
		x := lo + r.Int64N(hi-lo+1)
		if short := x >> r.IntN(32); r.IntN(2) == 0 && short >= lo && short <= hi {
			x = short
		}
		return uint32(x)
	}
	return operand{valueType: t, random: random}.with(append(edges, float64(lo), float64(hi))...)
}

func anyI32() operand { return integers(i32, math.MinInt32, math.MaxInt32) }
func anyU32() operand { return integers(u32, 0, math.MaxUint32) }

const (
	randomRows = 1024
	// maxEdgeRows admits every pair of float edges. Longer rows get a sample.
	maxEdgeRows, sampledEdgeRows = 2500, 256
)

// drawRows returns rows of words for the operands: edge values, then random ones.
func drawRows(r *rand.Rand, operands []operand) [][]uint32 {
	var columns []operand
	for _, o := range operands {
		columns = append(columns, slices.Repeat([]operand{o}, o.words())...)
	}
	draw := func(count int, pick func(operand) uint32) [][]uint32 {
		return list.Of(count, func(int) []uint32 { return list.Map(columns, pick) })
	}
	rows := allEdgeRows(columns)
	if rows == nil {
		rows = draw(sampledEdgeRows, func(o operand) uint32 { return o.edges[r.IntN(len(o.edges))] })
	}
	return append(rows, draw(randomRows, func(o operand) uint32 { return o.random(r) })...)
}

// allEdgeRows returns every combination of edges, or nil if they are too many.
func allEdgeRows(columns []operand) [][]uint32 {
	rows := [][]uint32{nil}
	for _, column := range columns {
		if len(rows)*len(column.edges) > maxEdgeRows {
			return nil
		}
		var longer [][]uint32
		for _, row := range rows {
			for _, edge := range column.edges {
				longer = append(longer, append(slices.Clip(row), edge))
			}
		}
		rows = longer
	}
	return rows
}

func randomWords(r *rand.Rand, count int) []uint32 {
	return list.Of(count, func(int) uint32 { return r.Uint32() })
}

// labels are distinct words that are also ordinary floats, which no load alters.
func labels(r *rand.Rand, count int) []uint32 {
	first := f32.encode(1 + r.Float64())
	return list.Of(count, func(i int) uint32 { return first + uint32(i) })
}
