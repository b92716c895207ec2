package conform

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/x448/float16"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// scalar is one way to store a number in a word or in part of one.
type scalar struct {
	bits   int
	grid   accept.Grid
	signed bool // of integers
}

var (
	float32Scalar = scalar{bits: 32, grid: accept.F32}
	float16Scalar = scalar{bits: 16, grid: accept.F16}
)

func unsigned(bits int) scalar { return scalar{bits: bits, grid: accept.Integers} }
func signed(bits int) scalar   { return scalar{bits: bits, grid: accept.Integers, signed: true} }

// lane returns the bits of the i-th scalar in words, counted from the low end.
func (s scalar) lane(words []uint32, i int) uint32 {
	return words[i*s.bits/32] >> (i * s.bits % 32) & s.mask()
}

func (s scalar) mask() uint32 { return math.MaxUint32 >> (32 - s.bits) }

func (s scalar) decode(bits uint32) float64 {
	switch {
	case s == float32Scalar:
		return float64(math.Float32frombits(bits))
	case s == float16Scalar:
		return float64(float16.Frombits(uint16(bits)).Float32())
	case s.signed:
		return float64(int32(bits<<(32-s.bits)) >> (32 - s.bits))
	}
	return float64(bits)
}

// encode is the inverse of decode.
func (s scalar) encode(value float64) uint32 {
	switch s {
	case float32Scalar:
		return math.Float32bits(float32(value))
	case float16Scalar:
		return uint32(float16.Fromfloat32(float32(value)).Bits())
	}
	return uint32(int64(value)) & s.mask()
}

func (s scalar) text(value float64) string {
	if s.grid == accept.Integers {
		return strconv.FormatFloat(value, 'f', -1, 64)
	}
	return strconv.FormatFloat(value, 'g', -1, 32)
}

func (s scalar) hex(bits uint32) string { return fmt.Sprintf("0x%0*x", s.bits/4, bits) }

// valueType is a WGSL type, or a u32 read as several narrow scalars.
type valueType struct {
	scalar
	element       string // f32, i32, u32 or bool
	rows, columns int    // in words; 1 and 1 for a scalar
}

var (
	f32     = valueType{float32Scalar, "f32", 1, 1}
	i32     = valueType{signed(32), "i32", 1, 1}
	u32     = valueType{unsigned(32), "u32", 1, 1}
	boolean = valueType{unsigned(32), "bool", 1, 1}
)

func packed(s scalar) valueType { return valueType{s, "u32", 1, 1} }

func (v valueType) vec(n int) valueType { return valueType{v.scalar, v.element, n, 1} }

func mat(columns, rows int) valueType { return valueType{float32Scalar, "f32", rows, columns} }

func (v valueType) words() int { return v.rows * v.columns }
func (v valueType) lanes() int { return v.words() * 32 / v.bits }

func (v valueType) name() string {
	switch {
	case v.columns > 1:
		return fmt.Sprintf("mat%dx%d<%s>", v.columns, v.rows, v.element)
	case v.rows > 1:
		return fmt.Sprintf("vec%d<%s>", v.rows, v.element)
	}
	return v.element
}

// load returns WGSL that reads a value from `inputs`, offset words after `at`.
func (v valueType) load(offset int) string {
	words := make([]string, v.words())
	for i := range words {
		words[i] = fmt.Sprintf("inputs[at + %du]", offset+i)
		if v.element != "u32" {
			words[i] = fmt.Sprintf("bitcast<%s>(%s)", v.element, words[i])
		}
	}
	if len(words) == 1 {
		return words[0]
	}
	return v.name() + "(" + strings.Join(words, ", ") + ")"
}

// word returns WGSL for the bits of the i-th word of the named value.
func (v valueType) word(name string, i int) string {
	if v.columns > 1 {
		name += fmt.Sprintf("[%d]", i/v.rows)
	}
	if v.rows > 1 {
		name += fmt.Sprintf("[%d]", i%v.rows)
	}
	switch v.element {
	case "u32":
		return name
	case "bool":
		return "select(0u, 1u, " + name + ")"
	}
	return "bitcast<u32>(" + name + ")"
}

// values decodes every lane of a value.
func (v valueType) values(words []uint32) []float64 {
	return list.Of(v.lanes(), func(i int) float64 { return v.decode(v.lane(words, i)) })
}

// describe writes the lanes of a value as text.
func (v valueType) describe(values []float64) string {
	texts := list.Map(values, v.text)
	if len(texts) == 1 {
		return texts[0]
	}
	return "(" + strings.Join(texts, ", ") + ")"
}

func hexWords(words []uint32) string { return strings.Join(list.Map(words, u32.hex), " ") }
