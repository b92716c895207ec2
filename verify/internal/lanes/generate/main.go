// Command generate writes the AVX2 kernels of package lanes. plain.go there has their twins.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	place()
	pose()
	compare()
	chords()
	extent()
	bow()
	decode("decodeIntegers", func(samples reg.VecVirtual, values value) { build.VCVTDQ2PD(samples, values) })
	decode("decodeFloats", func(samples reg.VecVirtual, values value) { build.VCVTPS2PD(samples, values) })
	decode("decodeHalves", func(samples reg.VecVirtual, values value) {
		build.VCVTPH2PS(samples, samples)
		build.VCVTPS2PD(samples, values)
	})
	build.Generate()
}

// decode writes a kernel that gathers four samples with two shuffles, and converts them.
func decode(name string, convert func(samples reg.VecVirtual, values value)) {
	k := newKernel(name, "func(blocks int, out *float64, data, shuffle *byte, step int, bias, scale float64)")
	out, data, shuffle, step := k.lanes("out"), pointer("data"), pointer("shuffle"), pointer("step").Base
	bias, scale, masks := number("bias"), number("scale"), [2]reg.VecVirtual{build.XMM(), build.XMM()}
	build.VMOVDQU(shuffle, masks[0])
	build.VMOVDQU(shuffle.Offset(16), masks[1])
	// The next batch comes after other frames, in an order that no processor foresees.
	ahead := build.GP64()
	build.IMUL3Q(operand.U32(laneBytes/8), step, ahead)
	k.eachBlock(func() {
		build.PREFETCHT1(data.Idx(ahead, 1))
		early, late, values := build.XMM(), build.XMM(), build.YMM()
		build.VMOVDQU(data, early)
		build.VMOVDQU(data.Idx(step, 2), late)
		build.LEAQ(data.Idx(step, 4), data.Base)
		build.VPSHUFB(masks[0], early, early)
		build.VPSHUFB(masks[1], late, late)
		build.VPOR(late, early, early)
		convert(early, values)
		build.VFMADD213PD(bias, scale, values)
		build.VMOVUPD(values, out.lane(0))
	})
	finish()
}

func compare() {
	k := newKernel("compare", "func(blocks int, out, base, from, to, truth *float64, mix float64) (most, squares float64)")
	out, base, from, to, truth := k.lanes("out"), k.lanes("base"), k.lanes("from"), k.lanes("to"), k.lanes("truth")
	mix, most, squares := number("mix"), zero(), zero()
	k.eachBlock(func() {
		var err vector
		for axis := range err {
			start := copyOf(from.lane(axis))
			err[axis] = sub(add(addProduct(start, mix, sub(to.lane(axis), start)), base.lane(axis)), truth.lane(axis))
			build.VMOVUPD(err[axis], out.lane(axis))
		}
		square := dot(err, err)
		length := sqrt(square)
		build.VMOVUPD(length, out.lane(3))
		build.VADDPD(square, squares, squares)
		build.VMAXPD(most, length, most) // which keeps most for a NaN
	})
	finish(reduce(build.VMAXPD, most), reduce(build.VADDPD, squares))
}

func chords() {
	k := newKernel("chords", "func(blocks int, out, a, b *float64, two float64) (most, sum float64)")
	out, a, b := k.lanes("out"), k.lanes("a").vector(0), k.lanes("b").vector(0)
	two, most, sum := number("two"), zero(), zero()
	k.eachBlock(func() {
		for axis := range a {
			a[axis], b[axis] = copyOf(a[axis]), copyOf(b[axis])
		}
		square := sub(two, mul(two, div(dot(a, b), sqrt(mul(dot(a, a), dot(b, b))))))
		square = xor(square, signOf(square))
		build.VMOVUPD(square, out.lane(0))
		build.VADDPD(square, sum, sum)
		build.VMAXPD(most, square, most)
	})
	finish(reduce(build.VMAXPD, most), reduce(build.VADDPD, sum))
}

func extent() {
	k := newKernel("extent", "func(blocks int, box, points, base *float64)")
	box, points, base := pointer("box"), k.lanes("points"), k.lanes("base")
	var low, high vector
	for axis := range low {
		low[axis] = sub(points.lane(axis), base.lane(axis))
		high[axis] = copyOf(low[axis])
	}
	k.eachBlock(func() {
		for axis := range low {
			v := sub(points.lane(axis), base.lane(axis))
			build.VMINPD(low[axis], v, low[axis])
			build.VMAXPD(high[axis], v, high[axis])
		}
	})
	for axis := range low {
		build.VMOVSD(reduce(build.VMINPD, low[axis]), box.Offset(8*axis))
		build.VMOVSD(reduce(build.VMAXPD, high[axis]), box.Offset(8*(3+axis)))
	}
	finish()
}

func bow() {
	const length = 3
	k := newKernel("bow", "func(blocks int, first, middle, last, excuses *float64, half float64) (most, early, late float64)")
	first, middle, last, excuses := k.lanes("first"), k.lanes("middle"), k.lanes("last"), k.lanes("excuses")
	half, most, early, late := number("half"), zero(), zero(), zero()
	k.eachBlock(func() {
		var out vector
		for axis := range out {
			out[axis] = copyOf(middle.lane(axis))
			build.VFNMADD231PD(add(first.lane(axis), last.lane(axis)), half, out[axis])
		}
		margin := mul(half, sqrt(dot(out, out)))
		for _, side := range []struct {
			end   lanes
			reach value
		}{{first, early}, {last, late}} {
			seen := sub(larger(side.end.lane(length), middle.lane(length)), excuses.lane(0))
			build.VMAXPD(most, seen, most)
			build.VMAXPD(side.reach, add(seen, margin), side.reach)
		}
	})
	finish(reduce(build.VMAXPD, most), reduce(build.VMAXPD, early), reduce(build.VMAXPD, late))
}
