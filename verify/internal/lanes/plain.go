package lanes

import "math"

// Masking an index spares its bounds check.
const mask = Size - 1

// nextTerms returns the terms of the next blocks, the rest, and how many vertices they cover.
func nextTerms(terms []term) (own, rest []term, vertices int) {
	last := 0
	for terms[last].last == 0 {
		last++
	}
	return terms[:last+1], terms[last+1:], Width * int(terms[last].last)
}

func placePlain(out, in *Vectors, s *Skin, joints []Joint) {
	own, rest, left := []term(nil), s.terms, 0
	for i := range Width * s.blocks {
		if left == 0 {
			own, rest, left = nextTerms(rest)
		}
		left--
		x, y, z := in.X[i&mask], in.Y[i&mask], in.Z[i&mask]
		var sumX, sumY, sumZ float64
		for t := range own {
			if m, w := &joints[own[t].joint], own[t].weights[i&(Width-1)]; w != 0 {
				sumX += w * (m[0]*x + m[3]*y + m[6]*z + m[9])
				sumY += w * (m[1]*x + m[4]*y + m[7]*z + m[10])
				sumZ += w * (m[2]*x + m[5]*y + m[8]*z + m[11])
			}
		}
		out.X[i&mask], out.Y[i&mask], out.Z[i&mask] = sumX, sumY, sumZ
	}
}

func posePlain(out, in *Surface, s *Skin, joints []Joint, tangents bool) (most float64) {
	own, rest, left := []term(nil), s.terms, 0
	var sum Joint
	for i := range Width * s.blocks {
		if i &= mask; left == 0 {
			own, rest, left = nextTerms(rest)
		}
		left--
		m := &joints[own[0].joint]
		if len(own) > 1 || own[0].weights[i&(Width-1)] != 1 {
			m = blend(&sum, own, i&(Width-1), joints)
		}
		x, y, z := in.Position.X[i], in.Position.Y[i], in.Position.Z[i]
		out.Position.X[i], out.Position.Y[i], out.Position.Z[i] = m[0]*x+m[3]*y+m[6]*z+m[9], m[1]*x+m[4]*y+m[7]*z+m[10], m[2]*x+m[5]*y+m[8]*z+m[11]
		if out.Slack[i] = m[14] + m[13]*math.Sqrt(x*x+y*y+z*z); out.Slack[i] > most {
			most = out.Slack[i]
		}
		least := firmness * (m[13] + leastShare*m[12])

		// With the matrix's rows a, b and c, this is (b·(c×n), -a·(c×n), (a×b)·n).
		x, y, z = in.Normal.X[i], in.Normal.Y[i], in.Normal.Z[i]
		cnX, cnY, cnZ := m[5]*z-m[8]*y, m[8]*x-m[2]*z, m[2]*y-m[5]*x
		abX, abY, abZ := m[3]*m[7]-m[6]*m[4], m[6]*m[1]-m[0]*m[7], m[0]*m[4]-m[3]*m[1]
		side := math.Copysign(1, abX*m[2]+abY*m[5]+abZ*m[8])
		out.Normal.setIfFirm(i, side*(m[1]*cnX+m[4]*cnY+m[7]*cnZ), -side*(m[0]*cnX+m[3]*cnY+m[6]*cnZ), side*(abX*x+abY*y+abZ*z), least*m[12], x*x+y*y+z*z)
		if tangents {
			x, y, z = in.Tangent.X[i], in.Tangent.Y[i], in.Tangent.Z[i]
			out.Tangent.setIfFirm(i, m[0]*x+m[3]*y+m[6]*z, m[1]*x+m[4]*y+m[7]*z, m[2]*x+m[5]*y+m[8]*z, least, x*x+y*y+z*z)
		}
	}
	return most
}

// blend is written out, so that the sums stay in registers.
func blend(sum *Joint, terms []term, lane int, joints []Joint) *Joint {
	var a, b, c, d, e, f, g, h, i, j, k, l float64
	sum[12], sum[13], sum[14] = 0, 0, 0
	for t := range terms {
		m, w := &joints[terms[t].joint], terms[t].weights[lane&(Width-1)]
		a, b, c, d, e, f = a+w*m[0], b+w*m[1], c+w*m[2], d+w*m[3], e+w*m[4], f+w*m[5]
		g, h, i, j, k, l = g+w*m[6], h+w*m[7], i+w*m[8], j+w*m[9], k+w*m[10], l+w*m[11]
		sum[12], sum[13], sum[14] = sum[12]+w*m[12], sum[13]+w*m[13], sum[14]+w*m[14]
	}
	sum[0], sum[1], sum[2], sum[3], sum[4], sum[5], sum[6], sum[7], sum[8], sum[9], sum[10], sum[11] = a, b, c, d, e, f, g, h, i, j, k, l
	return sum
}

func (v *Vectors) setIfFirm(i int, x, y, z, least, squareBefore float64) {
	if !(x*x+y*y+z*z > least*least*(1+squareBefore)+leastSquare) {
		x, y, z = 0, 0, 0
	}
	v.X[i&mask], v.Y[i&mask], v.Z[i&mask] = x, y, z
}

func comparePlain(blocks int, out *Errors, base, from, to *Vectors, mix float64, truth *Vectors) (most, squares float64) {
	for i := range Width * blocks {
		i &= mask
		x := from.X[i] + (to.X[i]-from.X[i])*mix + base.X[i] - truth.X[i]
		y := from.Y[i] + (to.Y[i]-from.Y[i])*mix + base.Y[i] - truth.Y[i]
		z := from.Z[i] + (to.Z[i]-from.Z[i])*mix + base.Z[i] - truth.Z[i]
		square := x*x + y*y + z*z
		out.X[i], out.Y[i], out.Z[i], out.Length[i], squares = x, y, z, math.Sqrt(square), squares+square
		if square > most {
			most = square
		}
	}
	return math.Sqrt(most), squares
}

func chordsPlain(blocks int, out *Lane, a, b *Vectors) (most, sum float64) {
	for i := range Width * blocks {
		i &= mask
		lengths := (a.X[i]*a.X[i] + a.Y[i]*a.Y[i] + a.Z[i]*a.Z[i]) * (b.X[i]*b.X[i] + b.Y[i]*b.Y[i] + b.Z[i]*b.Z[i])
		out[i] = math.Abs(2 - 2*(a.X[i]*b.X[i]+a.Y[i]*b.Y[i]+a.Z[i]*b.Z[i])/math.Sqrt(lengths))
		if sum += out[i]; out[i] > most {
			most = out[i]
		}
	}
	return most, sum
}

func extentPlain(blocks int, box *[6]float64, points, base *Vectors) {
	for axis, lanes := range [3][2]*Lane{{&points.X, &base.X}, {&points.Y, &base.Y}, {&points.Z, &base.Z}} {
		low, high := math.Inf(1), math.Inf(-1)
		for i := range Width * blocks {
			v := lanes[0][i&mask] - lanes[1][i&mask]
			if v < low {
				low = v
			}
			if v > high {
				high = v
			}
		}
		box[axis], box[3+axis] = low, high
	}
}

func bowPlain(blocks int, first, middle, last *Errors, excuses *Lane) (most, early, late float64) {
	larger := func(a, b float64) float64 {
		if b > a {
			return b
		}
		return a
	}
	for i := range Width * blocks {
		i &= mask
		x, y, z := middle.X[i]-(first.X[i]+last.X[i])/2, middle.Y[i]-(first.Y[i]+last.Y[i])/2, middle.Z[i]-(first.Z[i]+last.Z[i])/2
		margin := math.Sqrt(x*x+y*y+z*z) / 2
		before, after := larger(middle.Length[i], first.Length[i])-excuses[i], larger(middle.Length[i], last.Length[i])-excuses[i]
		most, early, late = larger(larger(most, before), after), larger(early, before+margin), larger(late, after+margin)
	}
	return most, early, late
}
