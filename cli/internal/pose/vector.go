package pose

import "math"

type vector [3]float64

func vectorAt[Index int | uint32](values []float32, i Index) vector {
	v := values[3*int(i):][:3]
	return vector{float64(v[0]), float64(v[1]), float64(v[2])}
}

func (v vector) appendTo(values []float32) []float32 {
	return append(values, float32(v[0]), float32(v[1]), float32(v[2]))
}

func (v vector) plus(w vector) vector   { return vector{v[0] + w[0], v[1] + w[1], v[2] + w[2]} }
func (v vector) minus(w vector) vector  { return v.plus(w.times(-1)) }
func (v vector) times(s float64) vector { return vector{v[0] * s, v[1] * s, v[2] * s} }
func (v vector) dot(w vector) float64   { return v[0]*w[0] + v[1]*w[1] + v[2]*w[2] }
func (v vector) length() float64        { return math.Sqrt(v.dot(v)) }

func (v vector) towards(w vector, share float64) vector { return v.plus(w.minus(v).times(share)) }

func (v vector) cross(w vector) vector {
	return vector{v[1]*w[2] - v[2]*w[1], v[2]*w[0] - v[0]*w[2], v[0]*w[1] - v[1]*w[0]}
}

// unitOr is vatUnit of the shader decoders.
func (v vector) unitOr(fallback vector) vector {
	const shortest = 1e-18
	if length := v.length(); length > shortest {
		return v.times(1 / length)
	}
	return fallback
}

// largest returns the greatest magnitude among numbers.
func largest(values []float32) (most float64) {
	for _, value := range values {
		most = max(most, math.Abs(float64(value)))
	}
	return most
}

// matrix is an affine transform.
type matrix struct {
	rows   [3]vector
	origin vector
}

func (m *matrix) add(rows [3][4]float64, weight float64) {
	for i, row := range rows {
		m.rows[i] = m.rows[i].plus(vector(row[:3]).times(weight))
		m.origin[i] += weight * row[3]
	}
}

func (m *matrix) point(p vector) vector {
	return vector{m.rows[0].dot(p), m.rows[1].dot(p), m.rows[2].dot(p)}.plus(m.origin)
}

// normal turns a unit normal as the inverse transpose does, unless it collapses.
func (m *matrix) normal(n vector) vector {
	x, y, z := m.rows[0], m.rows[1], m.rows[2]
	turned := vector{y.cross(z).dot(n), z.cross(x).dot(n), x.cross(y).dot(n)}
	if x.dot(y.cross(z)) < 0 {
		turned = turned.times(-1)
	}
	return turned.unitOr(n)
}
