package preview

import (
	"math"

	"github.com/vatbake/vatbake/bake/vat"
)

type vector [3]float64

func (a vector) plus(b vector) vector   { return vector{a[0] + b[0], a[1] + b[1], a[2] + b[2]} }
func (a vector) minus(b vector) vector  { return a.plus(b.times(-1)) }
func (a vector) times(s float64) vector { return vector{a[0] * s, a[1] * s, a[2] * s} }
func (a vector) dot(b vector) float64   { return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] }
func (a vector) float32s() [3]float32 {
	return [3]float32{float32(a[0]), float32(a[1]), float32(a[2])}
}

// turned is the twin of the function in mesh.wgsl.
func (a vector) turned(radians float64) vector {
	sin, cos := math.Sincos(radians)
	return vector{cos*a[0] + sin*a[2], a[1], cos*a[2] - sin*a[0]}
}

// axes are a viewer's right, up and backward directions.
type axes struct{ right, up, back vector }

func (a Angle) axes() axes {
	const radians = math.Pi / 180
	sin, cos := math.Sincos(a.Elevation * radians)
	turn := a.Azimuth * radians
	return axes{vector{1, 0, 0}.turned(turn), vector{0, cos, -sin}.turned(turn), vector{0, sin, cos}.turned(turn)}
}

// extent returns how far points reach along a direction.
func extent(points []vector, direction vector) (low, high float64) {
	low, high = math.Inf(1), math.Inf(-1)
	for _, point := range points {
		low, high = min(low, point.dot(direction)), max(high, point.dot(direction))
	}
	return low, high
}

func corners(b vat.Bounds) []vector {
	points := make([]vector, 8)
	for i := range points {
		for axis := range 3 {
			points[i][axis] = [2]float64{b.Min[axis], b.Max[axis]}[i>>axis&1]
		}
	}
	return points
}

// row is one row of a matrix: a function of a point.
type row struct {
	slope  vector
	offset float64
}

func (r row) times(s float64) row { return row{r.slope.times(s), r.offset * s} }

// projection gives the x, y, z and w of clip space.
type projection [4]row

// columns lays the matrix out as WGSL does.
func (p projection) columns() (m [4][4]float32) {
	for i, r := range p {
		m[0][i], m[1][i], m[2][i], m[3][i] = float32(r.slope[0]), float32(r.slope[1]), float32(r.slope[2]), float32(r.offset)
	}
	return m
}
