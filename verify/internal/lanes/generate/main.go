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
	build.Generate()
}

// blend returns the weighted sums of some of the joints' numbers, and moves terms past the block's.
func blend(label string, terms reg.Register, joints operand.Mem, first, count int) (sums []value) {
	for range count {
		sums = append(sums, zero())
	}
	build.Label(label)
	term, joint := operand.Mem{Base: terms}, build.GP64()
	weights := copyOf(term)
	build.MOVL(term.Offset(blockBytes), joint.As32())
	build.IMUL3Q(operand.U8(jointBytes), joint, joint)
	for i, sum := range sums {
		addProduct(sum, weights, spread(joints.Idx(joint, 1).Offset(8*(first+i))))
	}
	build.ADDQ(operand.U8(termBytes), terms)
	build.CMPL(term.Offset(-4), operand.U8(0))
	build.JE(operand.LabelRef(label))
	return sums
}

func rowsOf(m []value) (rows [3]vector) {
	for axis := range rows {
		rows[axis] = vector{m[axis], m[3+axis], m[6+axis]}
	}
	return rows
}

// storePoint uses up the matrix's origin.
func storePoint(out vector, m []value, point vector) {
	for axis, row := range rowsOf(m) {
		for k := range row {
			addProduct(m[9+axis], row[k], point[k])
		}
		build.VMOVUPD(m[9+axis], out[axis])
	}
}

func place() {
	k := newKernel("place", "func(blocks int, out, in, terms, joints *float64)")
	out, in, terms, joints := k.lanes("out"), k.lanes("in"), pointer("terms"), pointer("joints")
	k.eachBlock(func() { storePoint(out.vector(0), blend("term", terms.Base, joints, 0, 12), in.vector(0)) })
	finish()
}

func pose() {
	const position, normal, tangent, slack = 0, 3, 6, 9
	k := newKernel("pose", "func(blocks int, out, in, terms, joints, constants *float64, tangents bool) float64")
	out, in, terms, joints, constants := k.lanes("out"), k.lanes("in"), pointer("terms"), pointer("joints"), pointer("constants")
	tangents, most := build.Load(build.Param("tangents"), build.GP8()), zero()
	const firmness, leastShare, leastSquare, one = 0, 1, 2, 3
	constant := func(i int) value { return spread(constants.Offset(8 * i)) }
	// The directions are stored first and cleared after, when registers are free again.
	clearUnlessFirm := func(first int, least value) {
		stored := out.vector(first)
		floor := addProduct(constant(leastSquare), mul(least, least), add(dot(in.vector(first), in.vector(first)), constant(one)))
		const lessThan = 0x11
		build.VCMPPD(operand.U8(lessThan), dot(stored, stored), floor, floor)
		for _, lane := range stored {
			build.VMOVUPD(and(floor, lane), lane)
		}
	}
	ifTangents := func(label string, body func()) {
		build.TESTB(tangents, tangents)
		build.JZ(operand.LabelRef(label))
		body()
		build.Label(label)
	}
	k.eachBlock(func() {
		again := build.GP64()
		build.MOVQ(terms.Base, again)
		m := blend("matrix", terms.Base, joints, 0, 12)
		storePoint(out.vector(position), m, in.vector(position))
		rows := rowsOf(m)
		ifTangents("turned", func() {
			for axis, row := range rows {
				build.VMOVUPD(dot(row, in.vector(tangent)), out.lane(tangent+axis))
			}
		})
		cn := cross(rows[2], in.vector(normal))
		build.VMOVUPD(dot(rows[1], cn), out.lane(normal))
		build.VMOVUPD(sub(zero(), dot(rows[0], cn)), out.lane(normal+1))
		ab := cross(rows[0], rows[1])
		side := signOf(dot(ab, rows[2]))
		for axis, v := range (vector{out.lane(normal), out.lane(normal + 1), dot(ab, in.vector(normal))}) {
			build.VMOVUPD(xor(side, v), out.lane(normal+axis))
		}

		bounds := blend("bounds", again, joints, 12, 3)
		stretch, linearErr, originErr := bounds[0], bounds[1], bounds[2]
		build.VMOVUPD(addProduct(originErr, linearErr, sqrt(dot(in.vector(position), in.vector(position)))), out.lane(slack))
		build.VMAXPD(originErr, most, most)
		least := mul(constant(firmness), addProduct(linearErr, stretch, constant(leastShare)))
		clearUnlessFirm(normal, mul(least, stretch))
		ifTangents("cleared", func() { clearUnlessFirm(tangent, least) })
	})
	finish(reduce(build.VMAXPD, most))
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
