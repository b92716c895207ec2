package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func ranges() {
	define := func(name string, result func(v, rest, bias, factor op.Op) op.Op) {
		f := begin(name, "(out, v, rest *byte, bias, factor float32)")
		out, v, rest, bias, factor := f.block("out"), f.block("v"), f.block("rest"), broadcast("bias"), broadcast("factor")
		f.run(func() { asm.VMOVUPS(result(load(v), rest, bias, factor), out) })
	}
	define("toRange", func(v, rest, bias, factor op.Op) op.Op { return mul(sub(sub(v, rest), bias), factor) })
	define("fromRange", func(v, rest, bias, factor op.Op) op.Op { return add(add(mul(v, factor), bias), rest) })
}

func clamp(v, low, high op.Op) op.Op { return combine(asm.VMINPS, combine(asm.VMAXPS, v, low), high) }

func halves() {
	const toNearest = 0
	f := begin("toHalves", "(out, v *byte)")
	out, v, low, high := f.block("out"), f.block("v"), load(constant(-1)), load(constant(1))
	f.run(func() {
		bits := asm.XMM()
		asm.VCVTPS2PH(op.U8(toNearest), clamp(load(v), low, high), bits)
		asm.VMOVUPS(apply(asm.VPMOVZXWD, bits), out)
	})
	f = begin("fromHalves", "(out, bits *byte)")
	out, bits := f.block("out"), f.block("bits")
	f.run(func() { asm.VMOVUPS(apply(asm.VCVTPH2PS, narrowed(bits)), out) })
}

// narrowed returns eight words in 16 bits each.
func narrowed(words op.Mem) op.Op {
	bits := asm.XMM()
	asm.VMOVUPS(words, bits)
	asm.VPACKUSDW(words.Offset(vectorBytes/2), bits, bits)
	return bits
}

func levels() {
	f := begin("toLevels", "(out, v *byte, factor, plus, top float32)")
	out, v, factor, plus, top, zero := f.block("out"), f.block("v"), broadcast("factor"), broadcast("plus"), broadcast("top"), load(constant(0))
	f.run(func() { asm.VMOVUPS(apply(asm.VCVTTPS2DQ, clamp(add(mul(factor, v), plus), zero, top)), out) })
	f = begin("fromLevels", "(out, bits *byte)")
	out, bits := f.block("out"), f.block("bits")
	f.run(func() { asm.VMOVUPS(apply(asm.VCVTDQ2PS, bits), out) })
}

func widen() {
	f := begin("widen", "(v *byte, low, high float32) (least, most float32)")
	v, low, high := f.block("v"), broadcast("low"), broadcast("high")
	f.eachBlock(func() {
		block := load(v)
		asm.VMINPS(low, block, low)
		asm.VMAXPS(high, block, high)
	})
	least, most := acrossLanes(asm.VMINPS, low), acrossLanes(asm.VMAXPS, high)
	asm.VZEROUPPER()
	asm.Store(least, asm.Return("least"))
	asm.Store(most, asm.Return("most"))
	asm.RET()
}

func acrossLanes(pick func(...op.Op), v reg.VecVirtual) reg.Register {
	const swapPairs, swapNeighbours = 0b01_00_11_10, 0b10_11_00_01
	picked, other := asm.XMM(), asm.XMM()
	asm.VEXTRACTF128(op.U8(1), v, other)
	pick(other, v.AsX(), picked)
	for _, order := range []op.U8{swapPairs, swapNeighbours} {
		asm.VPERMILPS(order, picked, other)
		pick(other, picked, picked)
	}
	asm.VADDPS(constant(0), picked, picked)
	return picked
}

func distances() {
	f := begin("distances", "(out, from, to, truth *byte, share float32)")
	out, from, to, truth, share := f.block("out"), vectors(f.block("from")), vectors(f.block("to")), vectors(f.block("truth")), broadcast("share")
	f.run(func() {
		var off vec
		for axis := range off {
			off[axis] = sub(add(mul(sub(load(to[axis]), from[axis]), share), from[axis]), truth[axis])
		}
		asm.VMOVUPS(apply(asm.VSQRTPS, dot(off, off)), out)
	})
}

func narrow() {
	f := begin("narrow", "(out []byte, bits *byte)")
	out, bits := sliceStart("out"), f.block("bits")
	f.run(func() {
		asm.VMOVUPS(narrowed(bits), op.Mem{Base: out})
		asm.ADDQ(op.U8(vectorBytes/2), out)
	})
}

func joinBytes() {
	// orders has the shuffle that drops every alpha of four texels, and then one that keeps them.
	orders := asm.GLOBL("byteOrders", asm.RODATA|asm.NOPTR)
	for i, bytes := range []op.U64{0x09_08_06_05_04_02_01_00, 0x80_80_80_80_0e_0d_0c_0a, 0x07_06_05_04_03_02_01_00, 0x0f_0e_0d_0c_0b_0a_09_08} {
		asm.DATA(8*i, bytes)
	}
	f := begin("joinBytes", "(out []byte, red, green, blue, alpha *byte, withAlpha bool)")
	out, channels := sliceStart("out"), []op.Mem{f.block("red"), f.block("green"), f.block("blue"), f.block("alpha")}
	step, table, order := asm.GP64(), asm.GP64(), asm.YMM()
	asm.Load(asm.Param("withAlpha"), step)
	asm.SHLQ(op.U8(2), step)
	asm.LEAQ(orders, table)
	asm.VBROADCASTI128(op.Mem{Base: table, Index: step, Scale: 4}, order)
	asm.ADDQ(op.U8(4*3), step) // the bytes of four texels
	f.run(func() {
		texels := load(channels[0])
		for i, channel := range channels[1:] {
			asm.VPOR(combine(asm.VPSLLD, load(channel), op.U8(8*(i+1))), texels, texels)
		}
		asm.VPSHUFB(order, texels, texels)
		asm.VMOVUPS(texels.AsX(), op.Mem{Base: out})
		asm.VEXTRACTI128(op.U8(1), texels, op.Mem{Base: out, Index: step, Scale: 1})
		asm.LEAQ(op.Mem{Base: out, Index: step, Scale: 2}, out)
	})
}
