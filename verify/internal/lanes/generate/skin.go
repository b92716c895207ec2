package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// blend returns the weighted sums of some of the joints' numbers, and moves terms past those that it took.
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

// eachBlend calls prepare, which takes some terms, and then its result for each block that has them.
func (k kernel) eachBlend(terms operand.Mem, prepare func() (block func())) {
	left, alike := build.Load(build.Param("blocks"), build.GP64()), build.GP64()
	build.Label("blend")
	block := prepare()
	build.MOVL(terms.Offset(-4), alike.As32())
	build.SUBQ(alike, left)
	build.Label("block")
	block()
	build.ADDQ(operand.U8(blockBytes), k.at)
	build.DECQ(alike)
	build.JNZ(operand.LabelRef("block"))
	build.TESTQ(left, left)
	build.JG(operand.LabelRef("blend"))
}

func rowsOf(m []value) (rows [3]vector) {
	for axis := range rows {
		rows[axis] = vector{m[axis], m[3+axis], m[6+axis]}
	}
	return rows
}

func storePoint(out vector, m []value, point vector) {
	for axis, row := range rowsOf(m) {
		sum := copyOf(m[9+axis])
		for k := range row {
			addProduct(sum, row[k], point[k])
		}
		build.VMOVUPD(sum, out[axis])
	}
}

func place() {
	k := newKernel("place", "func(blocks int, out, in, terms, joints *float64)")
	out, in, terms, joints := k.lanes("out"), k.lanes("in"), pointer("terms"), pointer("joints")
	k.eachBlend(terms, func() func() {
		m := blend("term", terms.Base, joints, 0, 12)
		return func() {
			point := in.vector(0)
			storePoint(out.vector(0), m, vector{copyOf(point[0]), copyOf(point[1]), copyOf(point[2])})
		}
	})
	finish()
}

// spilled keeps a value on the stack, since the matrix takes most of the registers.
func spilled(v value) value {
	slot := build.AllocLocal(blockBytes)
	build.VMOVUPD(v, slot)
	return slot
}

// The lanes of a Surface.
const position, normal, tangent, slack = 0, 3, 6, 9

func pose() {
	k := newKernel("pose", "func(blocks int, out, in, terms, joints, constants *float64, tangents bool) float64")
	out, in, terms, joints, constants := k.lanes("out"), k.lanes("in"), pointer("terms"), pointer("joints"), pointer("constants")
	constant := func(i int) value { return spilled(spread(constants.Offset(8 * i))) }
	firmness, leastShare, leastSquare, one := constant(0), constant(1), constant(2), constant(3)
	tangents, most := build.Load(build.Param("tangents"), build.GP8()), spilled(zero())
	storeIfFirm := func(first int, v vector, leastSquared value) {
		floor := copyOf(one)
		for _, before := range in.vector(first) {
			before = copyOf(before)
			addProduct(floor, before, before)
		}
		const lessThan = 0x11
		floor = add(mul(floor, leastSquared), leastSquare)
		build.VCMPPD(operand.U8(lessThan), dot(v, v), floor, floor)
		for axis := range v {
			build.VMOVUPD(and(floor, v[axis]), out.lane(first+axis))
		}
	}
	k.eachBlend(terms, func() func() {
		again := build.GP64()
		build.MOVQ(terms.Base, again)
		bounds := blend("bounds", again, joints, 12, 3)
		stretch, linearErr, originErr := bounds[0], spilled(bounds[1]), spilled(bounds[2])
		least := mul(addProduct(bounds[1], stretch, leastShare), firmness)
		leastOfNormal := mul(least, stretch)
		leastOfTangent, leastOfNormal := spilled(mul(least, least)), spilled(mul(leastOfNormal, leastOfNormal))

		m := blend("matrix", terms.Base, joints, 0, 12)
		for i := 9; i < len(m); i++ {
			m[i] = spilled(m[i])
		}
		rows := rowsOf(m)
		ab := cross(rows[0], rows[1])
		side := signOf(dot(ab, rows[2]))
		for axis := range ab {
			ab[axis] = spilled(xor(ab[axis], side))
		}
		side = spilled(side)
		return func() {
			point := in.vector(position)
			point = vector{copyOf(point[0]), copyOf(point[1]), copyOf(point[2])}
			storePoint(out.vector(position), m, point)
			own := addProduct(copyOf(originErr), sqrt(dot(point, point)), linearErr)
			build.VMOVUPD(own, out.lane(slack))
			build.VMOVUPD(larger(own, most), most)

			cn := cross(rows[2], in.vector(normal))
			x, y := xor(dot(rows[1], cn), side), xor(sub(zero(), dot(rows[0], cn)), side)
			storeIfFirm(normal, vector{x, y, dot(in.vector(normal), ab)}, leastOfNormal)

			build.TESTB(tangents, tangents)
			build.JZ(operand.LabelRef("done"))
			storeIfFirm(tangent, vector{dot(rows[0], in.vector(tangent)), dot(rows[1], in.vector(tangent)), dot(rows[2], in.vector(tangent))}, leastOfTangent)
			build.Label("done")
		}
	})
	finish(reduce(build.VMAXPD, copyOf(most)))
}
