package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The sizes of package lanes, in bytes. Its tests hold them.
const blockBytes, laneBytes, termBytes, jointBytes = 32, 1024, 40, 120

type (
	// value is four numbers, in a register or in memory.
	value  = operand.Op
	vector [3]value
)

// binary makes a function of an instruction. Only its second argument may be in memory.
func binary(instruction func(...operand.Op)) func(a, b value) value {
	return func(a, b value) value {
		result := build.YMM()
		instruction(b, inRegister(a), result)
		return result
	}
}

var (
	add, sub, mul, div = binary(build.VADDPD), binary(build.VSUBPD), binary(build.VMULPD), binary(build.VDIVPD)
	larger, and, xor   = binary(build.VMAXPD), binary(build.VANDPD), binary(build.VXORPD)
)

func inRegister(v value) value {
	if operand.IsMem(v) {
		return copyOf(v)
	}
	return v
}

func copyOf(v value) value {
	result := build.YMM()
	build.VMOVUPD(v, result)
	return result
}

func zero() value {
	result := build.YMM()
	build.VXORPD(result, result, result)
	return result
}

func spread(number operand.Op) value {
	result := build.YMM()
	build.VBROADCASTSD(number, result)
	return result
}

func sqrt(v value) value {
	result := build.YMM()
	build.VSQRTPD(v, result)
	return result
}

// addProduct adds a times b to sum, in place.
func addProduct(sum, a, b value) value {
	build.VFMADD231PD(b, inRegister(a), sum)
	return sum
}

func dot(a, b vector) value { return addProduct(addProduct(mul(a[0], b[0]), a[1], b[1]), a[2], b[2]) }

func cross(a, b vector) (c vector) {
	for axis := range c {
		next, last := (axis+1)%3, (axis+2)%3
		c[axis] = mul(a[next], b[last])
		build.VFNMADD231PD(b[next], inRegister(a[last]), c[axis])
	}
	return c
}

// signOf keeps only the sign bits.
func signOf(v value) value {
	result := build.YMM()
	build.VPSRLQ(operand.U8(63), v, result)
	build.VPSLLQ(operand.U8(63), result, result)
	return result
}

// reduce folds the four numbers of a register into one.
func reduce(instruction func(...operand.Op), v value) reg.VecVirtual {
	half, other := build.XMM(), build.XMM()
	build.VEXTRACTF128(operand.U8(1), v, half)
	instruction(v.(reg.VecVirtual).AsX(), half, half)
	build.VUNPCKHPD(half, half, other)
	instruction(other, half, half)
	return half
}

// kernel is a function whose first argument counts blocks, and that walks lanes.
type kernel struct{ at reg.Register }

func newKernel(name, signature string) kernel {
	build.TEXT(name+"AVX2", build.NOSPLIT, signature)
	build.Pragma("noescape")
	k := kernel{build.GP64()}
	build.XORQ(k.at, k.at)
	return k
}

func pointer(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name), build.GP64())}
}

// number avoids build.Load, whose SSE instruction stalls an Intel core that has AVX registers in use.
func number(name string) value {
	parameter, _ := build.Param(name).Resolve() // a mistake fails the build of the output
	return spread(parameter.Addr)
}

// lanes is an argument that points at lanes, one after another.
type lanes operand.Mem

func (k kernel) lanes(name string) lanes { return lanes(pointer(name).Idx(k.at, 1)) }

func (l lanes) lane(i int) value { return operand.Mem(l).Offset(i * laneBytes) }

func (l lanes) vector(first int) vector {
	return vector{l.lane(first), l.lane(first + 1), l.lane(first + 2)}
}

func (k kernel) eachBlock(body func()) {
	left := build.Load(build.Param("blocks"), build.GP64())
	build.Label("block")
	body()
	build.ADDQ(operand.U8(blockBytes), k.at)
	build.DECQ(left)
	build.JNZ(operand.LabelRef("block"))
}

func finish(results ...reg.VecVirtual) {
	build.VZEROUPPER()
	for i, result := range results {
		build.Store(result, build.ReturnIndex(i))
	}
	build.RET()
}
