package conform

import (
	"math"
	"math/bits"

	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
)

// integral is an integer expression whose one right answer is f, wrapped to the
// type of the first operand. int64 holds the operands of both signs.
func integral(code string, f func(x ...int64) int64, operands ...operand) expression {
	result := operands[0].valueType
	return evaluate(code, result, lanewise(func(x ...float64) accept.Set {
		whole := list.Map(x, func(x float64) int64 { return int64(x) })
		return accept.OneOf(result.decode(uint32(f(whole...))))
	}), operands...)
}

// bothSigns is a case that tries code on any u32 and on any i32.
func bothSigns(id, rule, code string, arity int, f func(x ...int64) int64, more ...operand) testCase {
	var steps []step
	for _, o := range []operand{anyU32(), anyI32()} {
		operands := []operand{o, o, o}[:arity:arity]
		steps = append(steps, integral(code, f, append(operands, more...)...))
	}
	return newCase(id, rule, steps...)
}

func integerCases() []testCase {
	const arithmetic = "WGSL, Arithmetic Expressions: "
	quotient := func(x ...int64) int64 { return x[0] / x[1] }
	remainder := func(x ...int64) int64 { return x[0] % x[1] }
	first := func(x ...int64) int64 { return x[0] }
	nothing := func(...int64) int64 { return 0 }
	divisor, positive := integers(u32, 1, math.MaxUint32), integers(i32, 1, math.MaxInt32)
	negative := integers(i32, math.MinInt32+1, -1)
	clamp := func(x ...int64) int64 { return min(max(x[0], x[1]), x[2]) }
	small, large := integers(u32, 0, 255), integers(u32, 256, math.MaxUint32)
	lowest, minusOne := exactly(i32, math.MinInt32), exactly(i32, -1)
	return []testCase{
		bothSigns("int/add", arithmetic+"a + b wraps modulo 2^32", "a + b", 2, func(x ...int64) int64 { return x[0] + x[1] }),
		bothSigns("int/sub", arithmetic+"a - b wraps modulo 2^32", "a - b", 2, func(x ...int64) int64 { return x[0] - x[1] }),
		bothSigns("int/mul", arithmetic+"a * b wraps modulo 2^32", "a * b", 2, func(x ...int64) int64 { return x[0] * x[1] }),
		newCase("int/negate", arithmetic+"-a of the lowest i32 is itself", integral("-a", func(x ...int64) int64 { return -x[0] }, anyI32())),
		newCase("int/div-unsigned", arithmetic+"a / b rounds down", integral("a / b", quotient, anyU32(), divisor)),
		newCase("int/div-signed", arithmetic+"a / b rounds toward zero",
			integral("a / b", quotient, anyI32(), positive), integral("a / b", quotient, integers(i32, math.MinInt32+1, math.MaxInt32), negative)),
		newCase("int/div-zero", arithmetic+"a / 0 is a at run time",
			integral("a / b", first, anyU32(), exactly(u32, 0)), integral("a / b", first, anyI32(), exactly(i32, 0))),
		newCase("int/div-overflow", arithmetic+"the lowest i32 divided by -1 is itself", integral("a / b", first, lowest, minusOne)),
		newCase("int/rem", arithmetic+"a % b is a - b * trunc(a / b)",
			integral("a % b", remainder, anyU32(), divisor), integral("a % b", remainder, positive, positive)),
		newCase("int/rem-negative", arithmetic+"a % b has the sign of a",
			integral("a % b", remainder, negative, positive.with(768)), integral("a % b", remainder, positive, negative),
			integral("a % b", remainder, negative, negative)),
		newCase("int/rem-zero", arithmetic+"a % 0 is 0 at run time",
			integral("a % b", nothing, anyU32(), exactly(u32, 0)), integral("a % b", nothing, anyI32(), exactly(i32, 0))),
		newCase("int/rem-overflow", arithmetic+"the lowest i32 modulo -1 is 0", integral("a % b", nothing, lowest, minusOne)),
		bothSigns("int/abs", "WGSL, abs: the magnitude, or a itself for the lowest i32", "abs(a)", 1, func(x ...int64) int64 { return max(x[0], -x[0]) }),
		newCase("int/sign", "WGSL, sign: -1, 0 or 1", integral("sign(a)", func(x ...int64) int64 { return min(max(x[0], -1), 1) }, anyI32())),
		bothSigns("int/min", "WGSL, min: the smaller operand", "min(a, b)", 2, func(x ...int64) int64 { return min(x[0], x[1]) }),
		bothSigns("int/max", "WGSL, max: the larger operand", "max(a, b)", 2, func(x ...int64) int64 { return max(x[0], x[1]) }),
		newCase("int/clamp", "WGSL, clamp: a limited to b..c",
			integral("clamp(a, b, c)", clamp, anyI32(), negative, positive), integral("clamp(a, b, c)", clamp, anyU32(), small, large)),
		newCase("int/clamp-crossed", "WGSL, clamp: min(max(a, b), c) for integers, even when b > c",
			integral("clamp(a, b, c)", clamp, anyI32(), positive, negative), integral("clamp(a, b, c)", clamp, anyU32(), large, small)),
		bothSigns("int/compare-select", "WGSL, Comparison Expressions: a < b respects the sign of the type", "select(c, a, a < b)", 3,
			func(x ...int64) int64 { return x[2] + (x[0]-x[2])*int64(truth(x[0] < x[1])) }),
		newCase("int/dot", "WGSL, dot: the sum of the products, modulo 2^32", integerDot(anyU32()), integerDot(anyI32())),
	}
}

func integerDot(o operand) expression {
	return evaluate("dot(a, b)", o.valueType, func(v [][]float64) sets {
		var sum int64
		for i := range v[0] {
			sum += int64(v[0][i]) * int64(v[1][i])
		}
		return sets{accept.OneOf(o.decode(uint32(sum)))}
	}, o.vec(3), o.vec(3))
}

func bitCases() []testCase {
	const expressions = "WGSL, Bit Expressions: "
	counting := func(id, name, meaning string, f func(uint32) int) testCase {
		return bothSigns("bits/"+id, "WGSL, "+name+": "+meaning, name+"(a)", 1, func(x ...int64) int64 { return int64(f(uint32(x[0]))) })
	}
	left := func(x ...int64) int64 { return x[0] << (x[1] % 32) }
	right := func(x ...int64) int64 { return x[0] >> (x[1] % 32) }
	shift, wide := integers(u32, 0, 31), integers(u32, 32, math.MaxUint32)
	inside, beyond := integers(u32, 0, 16), integers(u32, 17, 64)
	const clamped = "the offset and count are clamped to the word"
	return []testCase{
		bothSigns("bits/and", expressions+"a & b", "a & b", 2, func(x ...int64) int64 { return x[0] & x[1] }),
		bothSigns("bits/or", expressions+"a | b", "a | b", 2, func(x ...int64) int64 { return x[0] | x[1] }),
		bothSigns("bits/xor", expressions+"a ^ b", "a ^ b", 2, func(x ...int64) int64 { return x[0] ^ x[1] }),
		bothSigns("bits/not", expressions+"~a", "~a", 1, func(x ...int64) int64 { return ^x[0] }),
		bothSigns("bits/shift-left", expressions+"a << b discards the high bits", "a << b", 1, left, shift),
		bothSigns("bits/shift-right", expressions+"a >> b copies the sign bit of an i32 only", "a >> b", 1, right, shift),
		newCase("bits/shift-wide", expressions+"a shift count is taken modulo 32 at run time",
			integral("a << b", left, anyU32(), wide), integral("a >> b", right, anyI32(), wide)),
		counting("count-ones", "countOneBits", "the number of 1 bits", bits.OnesCount32),
		counting("leading-zeros", "countLeadingZeros", "the 0 bits above the highest 1, or 32", bits.LeadingZeros32),
		counting("trailing-zeros", "countTrailingZeros", "the 0 bits below the lowest 1, or 32", bits.TrailingZeros32),
		counting("first-trailing", "firstTrailingBit", "the position of the lowest 1, or -1", func(x uint32) int { return bits.Len32(x&-x) - 1 }),
		bothSigns("bits/first-leading", "WGSL, firstLeadingBit: the position of the highest bit that differs from the sign, or -1",
			"firstLeadingBit(a)", 1, func(x ...int64) int64 { return int64(bits.Len64(uint64(max(x[0], ^x[0]))) - 1) }),
		bothSigns("bits/reverse", "WGSL, reverseBits: bit k moves to bit 31 - k", "reverseBits(a)", 1,
			func(x ...int64) int64 { return int64(bits.Reverse32(uint32(x[0]))) }),
		newCase("bits/extract", "WGSL, extractBits: c bits from offset b, sign-extended for i32",
			extractBits(anyU32(), inside), extractBits(anyI32(), inside)),
		newCase("bits/extract-clamped", "WGSL, extractBits: "+clamped, extractBits(anyU32(), beyond), extractBits(anyI32(), beyond)),
		bothSigns("bits/insert", "WGSL, insertBits: d bits of b replace those of a from offset c", "insertBits(a, b, c, d)", 2, insertBits, inside, inside),
		bothSigns("bits/insert-clamped", "WGSL, insertBits: "+clamped, "insertBits(a, b, c, d)", 2, insertBits, beyond, beyond),
	}
}

// bitField clamps an offset and a count to a word.
func bitField(offset, count int64) (int64, int64) {
	offset = min(offset, 32)
	return offset, min(count, 32-offset)
}

func extractBits(value, position operand) expression {
	return integral("extractBits(a, b, c)", func(x ...int64) int64 {
		offset, count := bitField(x[1], x[2])
		field := x[0] >> offset & (1<<count - 1)
		if value.signed && count > 0 {
			return field << (64 - count) >> (64 - count)
		}
		return field
	}, value, position, position)
}

func insertBits(x ...int64) int64 {
	offset, count := bitField(x[2], x[3])
	mask := int64(1<<count-1) << offset
	return x[0]&^mask | x[1]<<offset&mask
}
