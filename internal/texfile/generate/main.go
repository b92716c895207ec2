// Command generate writes the AVX2 loops that prepare rows for deflate. Each takes whole
// blocks, and leaves the rest to the plain loop that calls it.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const blockBytes = 32

func main() {
	subtract()
	predict()
	adler()
	build.Generate()
}

func begin(name, parameters string) {
	build.TEXT(name, build.NOSPLIT, "func(blocks int, "+parameters+")")
	build.Pragma("noescape")
}

func pointer(name string) operand.Mem {
	return operand.Mem{Base: build.Load(build.Param(name), build.GP64())}
}

func load(from operand.Mem) reg.VecVirtual {
	v := build.YMM()
	build.VMOVDQU(from, v)
	return v
}

func constant(name string, value func(i int) int) reg.VecVirtual {
	table := build.GLOBL(name, build.RODATA|build.NOPTR)
	for word := 0; word < blockBytes; word += 8 {
		var bits operand.U64
		for i := range 8 {
			bits |= operand.U64(value(word+i)) << (8 * i)
		}
		build.DATA(word, bits)
	}
	return load(table)
}

func zero() reg.VecVirtual {
	v := build.YMM()
	build.VPXOR(v, v, v)
	return v
}

func advance(bytes uint8, pointers ...operand.Mem) {
	for _, p := range pointers {
		build.ADDQ(operand.U8(bytes), p.Base)
	}
}

func eachBlock(body func()) {
	left := pointer("blocks").Base
	build.Label("block")
	body()
	build.DECQ(left)
	build.JNZ(operand.LabelRef("block"))
}

func end() {
	build.VZEROUPPER()
	build.RET()
}

func subtract() {
	begin("subtractAVX2", "dst, a, b *byte")
	dst, a, b := pointer("dst"), pointer("a"), pointer("b")
	eachBlock(func() {
		v := load(a)
		build.VPSUBB(b, v, v)
		build.VMOVDQU(v, dst)
		advance(blockBytes, dst, a, b)
	})
	end()
}

// predict reads two bytes before src.
func predict() {
	begin("predictAVX2", "even, odd, src *byte")
	even, odd, src := pointer("even"), pointer("odd"), pointer("src")
	tops, apart := constant("tops", func(int) int { return 0x80 }), constant("apart", func(i int) int { return i%8*2 + i/8%2 })
	eachBlock(func() {
		const evensFirst = 0b11_01_10_00
		v := load(src)
		build.VPSUBB(src.Offset(-2), v, v)
		build.VPXOR(tops, v, v)
		build.VPSHUFB(apart, v, v)
		build.VPERMQ(operand.U8(evensFirst), v, v)
		build.VMOVDQU(v.AsX(), even)
		build.VEXTRACTI128(operand.U8(1), v, odd)
		advance(blockBytes/2, even, odd)
		advance(blockBytes, src)
	})
	end()
}

// adler leaves three sums spread over lanes: of the bytes, of that before each block, and
// of the bytes weighted within their blocks.
func adler() {
	begin("adlerAVX2", "src *byte, sums, earlier *[4]uint64, weighted *[8]uint32")
	src := pointer("src")
	weights, ones := constant("weights", func(i int) int { return blockBytes - i }), constant("ones", func(i int) int { return 1 - i%2 })
	zeros, sums, earlier, weighted := zero(), zero(), zero(), zero()
	eachBlock(func() {
		v, sum := load(src), build.YMM()
		build.VPADDQ(sums, earlier, earlier)
		build.VPSADBW(zeros, v, sum)
		build.VPADDQ(sum, sums, sums)
		build.VPMADDUBSW(weights, v, v)
		build.VPMADDWD(ones, v, v)
		build.VPADDD(v, weighted, weighted)
		advance(blockBytes, src)
	})
	build.VMOVDQU(sums, pointer("sums"))
	build.VMOVDQU(earlier, pointer("earlier"))
	build.VMOVDQU(weighted, pointer("weighted"))
	end()
}
