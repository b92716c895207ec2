// Generate writes the AVX2 loops of package lanes. They fuse no product with a sum,
// since plain Go could not give the same bits.
package main

import (
	"fmt"
	"math"

	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The layout of package lanes, in bytes.
const (
	vectorBytes  = 32
	planeBytes   = 256 * 4
	vectorsBytes = 3 * planeBytes
	matrixBytes  = 48
	// A blockJoint has its weights first.
	entryAt, lastAt, jointBytes = vectorBytes, vectorBytes + 4, vectorBytes + 8
)

func main() {
	hasF16C()
	skinPositions()
	skinSurface()
	ranges()
	halves()
	levels()
	widen()
	distances()
	narrow()
	joinBytes()
	asm.Generate()
}

func hasF16C() {
	const features, f16cBit = 1, 29
	asm.TEXT("hasF16C", asm.NOSPLIT, "func() bool")
	asm.MOVL(op.U32(features), reg.EAX)
	asm.XORL(reg.ECX, reg.ECX)
	asm.CPUID()
	asm.SHRL(op.U8(f16cBit), reg.ECX)
	asm.ANDL(op.U8(1), reg.ECX)
	asm.Store(reg.CL, asm.ReturnIndex(0))
	asm.RET()
}

// function is a loop over the blocks of a batch. Its signature needs only the sizes of
// the real one's types.
type function struct{ offset reg.Register }

func begin(name, signature string) function {
	asm.TEXT(name+"AVX2", asm.NOSPLIT, "func"+signature)
	return function{asm.GP64()}
}

// block returns the current block of the plane that a parameter points to.
func (f function) block(name string) op.Mem {
	return op.Mem{Base: asm.Load(asm.Param(name), asm.GP64()), Index: f.offset, Scale: 1}
}

func (f function) eachBlock(body func()) {
	asm.XORQ(f.offset, f.offset)
	asm.Label("block")
	body()
	asm.ADDQ(op.U8(vectorBytes), f.offset)
	asm.CMPQ(f.offset, op.U32(planeBytes))
	asm.JB(op.LabelRef("block"))
}

// run is eachBlock, and then the end of the function.
func (f function) run(body func()) {
	f.eachBlock(body)
	asm.VZEROUPPER()
	asm.RET()
}

func sliceStart(name string) reg.Register { return asm.Load(asm.Param(name).Base(), asm.GP64()) }

// broadcast returns a float parameter in every lane.
func broadcast(name string) reg.VecVirtual {
	parameter, err := asm.Param(name).Resolve()
	if err != nil {
		panic(err)
	}
	return apply(asm.VBROADCASTSS, parameter.Addr)
}

var constants = map[uint32]op.Mem{}

// bitsConstant returns memory that has some bits in every lane.
func bitsConstant(bits uint32) op.Mem {
	if _, known := constants[bits]; !known {
		constants[bits] = asm.GLOBL(fmt.Sprintf("all%08x", bits), asm.RODATA|asm.NOPTR)
		for at := 0; at < vectorBytes; at += 8 {
			asm.DATA(at, op.U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return constants[bits]
}

func constant(v float32) op.Mem { return bitsConstant(math.Float32bits(v)) }

// apply and combine return an instruction's result in a new register. Only the second
// of two operands may be in memory.
func apply(instruction func(...op.Op), v op.Op) reg.VecVirtual {
	result := asm.YMM()
	instruction(v, result)
	return result
}

func combine(instruction func(...op.Op), a, b op.Op) reg.VecVirtual {
	result := asm.YMM()
	instruction(b, a, result)
	return result
}

func load(from op.Op) reg.VecVirtual { return apply(asm.VMOVUPS, from) }
func add(a, b op.Op) reg.VecVirtual  { return combine(asm.VADDPS, a, b) }
func sub(a, b op.Op) reg.VecVirtual  { return combine(asm.VSUBPS, a, b) }
func mul(a, b op.Op) reg.VecVirtual  { return combine(asm.VMULPS, a, b) }
func abs(v op.Op) reg.VecVirtual     { return combine(asm.VANDPS, v, bitsConstant(math.MaxInt32)) }
func inverse(v op.Op) reg.VecVirtual { return combine(asm.VDIVPS, load(constant(1)), v) }

// accumulate starts a sum if there is none.
func accumulate(sum, term op.Op) op.Op {
	if sum == nil {
		return term
	}
	return add(sum, term)
}

// vec is x, y and z.
type vec [3]op.Op

func vectors(x op.Mem) vec { return vec{x, x.Offset(planeBytes), x.Offset(2 * planeBytes)} }

func dot(a, b vec) (sum op.Op) {
	for axis := range a {
		sum = accumulate(sum, mul(a[axis], b[axis]))
	}
	return sum
}
