package bone

import (
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

func boneKernel(g *pose.GPU, tiles *tile.GPU, _ wgsl.Shape) (func(c *gpu.Commands, frames int), error) {
	values, resources := tiles.Targets(g.Origin)
	binding := g.Compile("bone", kernel.Block, values, g.Resources, resources)
	return func(c *gpu.Commands, frames int) {
		kernel.DispatchGrid(c, binding, kernel.Block, tiles.Manifest.Elements, frames)
	}, g.Err()
}

// bone is the Go twin of bone.wgsl. It packs the three rows of each matrix of a frame.
func bone(c *pose.CPU, m *vat.Manifest, at *verify.Pose, frame []texfile.Rows) {
	rounding := pack.RoundingOf(m)
	bits := map[vat.Encoding]struct{ linear, translation func(float64) uint32 }{
		vat.F32: {pack.FloatBits, pack.FloatBits}, vat.F16: {pack.HalfBits, pack.SignedHalfBits},
	}[m.Options.Position]
	for element, entry := range c.Palette.Entries {
		column, y := m.Layout.Cell(element)
		matrix := at.Joint(entry.Part, entry.Joint)
		translation := rounding.ToRange([3]float64{matrix[0][3], matrix[1][3], matrix[2][3]})
		for k, row := range matrix {
			frame[0].Set(3*column+k, y, texfile.Texel{bits.linear(row[0]), bits.linear(row[1]), bits.linear(row[2]), bits.translation(translation[k])})
		}
	}
}
