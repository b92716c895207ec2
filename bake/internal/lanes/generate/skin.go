package main

import (
	asm "github.com/mmcloughlin/avo/build"
	op "github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The numbers of plain_skin.go.
const (
	trace                   = 1e-18
	leastSquare, leastEntry = 2e-38, 1e-32
	flatnessSquared         = 1e-8
)

// skinBlock blends the matrices of a block, moves joint past its joints, and stores its
// positions. It returns the rows of the blend's linear part.
func skinBlock(out, in op.Mem, joint, palette reg.Register) (rows [3]vec) {
	var sums [12]op.Op
	for i := range sums {
		sums[i] = asm.YMM()
		asm.VXORPS(sums[i], sums[i], sums[i])
	}
	asm.Label("joint")
	matrix, weights := asm.GP64(), load(op.Mem{Base: joint})
	asm.MOVL(op.Mem{Base: joint, Disp: entryAt}, matrix.As32())
	asm.IMUL3Q(op.U8(matrixBytes), matrix, matrix)
	asm.ADDQ(palette, matrix)
	for i, sum := range sums {
		asm.VADDPS(mul(apply(asm.VBROADCASTSS, op.Mem{Base: matrix, Disp: 4 * i}), weights), sum, sum)
	}
	asm.ADDQ(op.U8(jointBytes), joint)
	asm.CMPL(op.Mem{Base: joint, Disp: lastAt - jointBytes}, op.U8(0))
	asm.JE(op.LabelRef("joint"))
	for axis, position := range vectors(out) {
		rows[axis] = vec(sums[4*axis:])
		asm.VMOVUPS(add(dot(rows[axis], vectors(in)), sums[4*axis+3]), position)
	}
	return rows
}

func skinPositions() {
	f := begin("skinPositions", "(out, in *byte, joints, palette []byte)")
	out, in, joint, palette := f.block("out"), f.block("in"), sliceStart("joints"), sliceStart("palette")
	f.run(func() { skinBlock(out, in, joint, palette) })
}

func skinSurface() {
	f := begin("skinSurface", "(out, in, source *byte, joints, palette []byte, tangents bool)")
	out, in, source, joint, palette := f.block("out"), f.block("in"), f.block("source"), sliceStart("joints"), sliceStart("palette")
	tangents := asm.Load(asm.Param("tangents"), asm.GP8())
	attribute := func(n int) direction {
		return direction{vectors(out.Offset(n * vectorsBytes)), vectors(in.Offset(n * vectorsBytes)), vectors(source.Offset(n * vectorsBytes))}
	}
	f.run(func() {
		rows := skinBlock(out, in, joint, palette)
		level(rows)
		asm.TESTB(tangents, tangents)
		asm.JZ(op.LabelRef("normal"))
		attribute(2).turnTangent(rows)
		asm.Label("normal")
		attribute(1).turnNormal(rows)
	})
}

// level scales the largest entry to 1.
func level(rows [3]vec) {
	largest := load(constant(leastEntry))
	for _, row := range rows {
		for _, entry := range row {
			asm.VPMAXUD(abs(entry), largest, largest)
		}
	}
	factor := inverse(largest)
	for _, row := range rows {
		for _, entry := range row {
			asm.VMULPS(factor, entry, entry)
		}
	}
}

// direction waits in out until it is normalised, since the matrix takes most registers.
type direction struct{ out, in, source vec }

func (d direction) keep(axis int, turned op.Op) {
	asm.VMOVUPS(add(turned, mul(load(d.source[axis]), constant(trace))), d.out[axis])
}

// normalise flips the lanes whose sign is set, if it is given any.
func (d direction) normalise(signs op.Op) {
	v := vec{load(d.out[0]), load(d.out[1]), load(d.out[2])}
	factor := inverse(apply(asm.VSQRTPS, add(dot(v, v), constant(leastSquare))))
	if signs != nil {
		asm.VXORPS(signs, factor, factor)
	}
	for axis := range v {
		asm.VMOVUPS(mul(v[axis], factor), d.out[axis])
	}
}

func (d direction) turnTangent(rows [3]vec) {
	for axis, row := range rows {
		d.keep(axis, dot(row, d.in))
	}
	d.normalise(nil)
}

func (d direction) turnNormal(rows [3]vec) {
	const lessThan, signBit = 1, 1 << 31
	var volume, cofactors op.Op
	for axis := range rows {
		a, b := rows[(axis+1)%3], rows[(axis+2)%3]
		var turned, square op.Op
		for column := range a {
			next, last := (column+1)%3, (column+2)%3
			cofactor := sub(mul(a[next], b[last]), mul(a[last], b[next]))
			turned = accumulate(turned, mul(cofactor, d.in[column]))
			if square = accumulate(square, mul(cofactor, cofactor)); axis == 2 {
				volume = accumulate(volume, mul(cofactor, rows[axis][column]))
			}
		}
		d.keep(axis, turned)
		cofactors = accumulate(cofactors, square)
	}
	mirrored := asm.YMM()
	asm.VCMPPS(op.U8(lessThan), mul(cofactors, constant(-flatnessSquared)), mul(volume, abs(volume)), mirrored)
	d.normalise(combine(asm.VANDPS, mirrored, bitsConstant(signBit)))
}
