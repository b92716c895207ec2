package pose

import (
	"math"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/verify"
)

// flatness is the ratio of a matrix's least to most stretch below which the sign
// of its determinant is noise.
const flatness = 1e-4

// paletteRange is the Go twin of palette_range.wgsl.
func (c *CPU) paletteRange(pose *verify.Pose, found *Extent) {
	for i, entry := range c.Palette.Entries {
		m := pose.Joint(entry.Part, entry.Joint)
		pack.Widen(&found.Translations, [3]float64{m[0][3], m[1][3], m[2][3]})
		var volume, largest, cofactors float64
		for k, row := range m {
			a, b := m[(k+1)%3], m[(k+2)%3]
			for column := range 3 {
				next, last := (column+1)%3, (column+2)%3
				cofactor := a[next]*b[last] - a[last]*b[next]
				volume, cofactors = volume+row[column]*cofactor/3, cofactors+cofactor*cofactor
				largest = max(largest, math.Abs(row[column]))
			}
		}
		noise := flatness * largest * math.Sqrt(cofactors)
		found.Upright[i], found.Mirrored[i] = found.Upright[i] || volume > noise, found.Mirrored[i] || volume < -noise
	}
}
