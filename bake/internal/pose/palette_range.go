package pose

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/internal/lanes"
)

// flatness is the ratio of a matrix's least to most stretch below which the sign
// of its determinant is noise.
const flatness = 1e-4

// paletteSurvey is what the palettes of all frames show.
type paletteSurvey struct {
	translations      lanes.Box
	upright, mirrored []bool
}

func newPaletteSurvey(entries int) *paletteSurvey {
	return &paletteSurvey{emptyBox, make([]bool, entries), make([]bool, entries)}
}

// paletteRange is the Go twin of palette_range.wgsl.
func (s *paletteSurvey) paletteRange(palette []affine) {
	for i := range palette {
		m := &palette[i]
		translation := [3]float32{m[0][3], m[1][3], m[2][3]}
		widen(&s.translations, &translation, &translation)
		linear := func(k int) mgl64.Vec3 { return mgl64.Vec3{float64(m[k][0]), float64(m[k][1]), float64(m[k][2])} }
		x, y, z := linear(0), linear(1), linear(2)
		volume := x.Cross(y).Dot(z)
		if math.IsNaN(volume) || math.IsInf(volume, 0) {
			s.translations.High[0] = float32(math.Inf(1)) // since no box would show vertices that are NaN
		}
		if volume > 0 && s.upright[i] || volume < 0 && s.mirrored[i] {
			continue
		}
		largest := 0.0
		for k := range 3 {
			largest = max(largest, math.Abs(x[k]), math.Abs(y[k]), math.Abs(z[k]))
		}
		noise := flatness * largest * math.Sqrt(y.Cross(z).LenSqr()+z.Cross(x).LenSqr()+x.Cross(y).LenSqr())
		s.upright[i], s.mirrored[i] = s.upright[i] || volume > noise, s.mirrored[i] || volume < -noise
	}
}
