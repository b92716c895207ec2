package scene

import (
	"io"
	"slices"

	"github.com/vatbake/vatbake/internal/meshopt"
)

// WriteCompactMesh is WriteMesh for a small download, with EXT_meshopt_compression.
// It rounds directions, colours and the source's UVs as docs/format.md says. The
// positions and uvSets stay exact, and are small if they lie on a power-of-two grid.
func (s *Scene) WriteCompactMesh(w io.Writer, pose *Pose, uvSets [][]float32) (*MeshLayout, error) {
	return s.writeMesh(w, pose, uvSets, true)
}

// roundedUVs has finer steps for a part with a small share of the image, which a
// texture transform may blow up.
func (m *meshWriter) roundedUVs(uvs []float32) []float32 {
	const steps, leastExtent = 1 << 12, 0x1p-8
	if !m.compact {
		return uvs
	}
	low, high := [2]float32(uvs), [2]float32(uvs)
	for i, value := range uvs {
		low[i%2], high[i%2] = min(low[i%2], value), max(high[i%2], value)
	}
	extent := max(float64(high[0])-float64(low[0]), float64(high[1])-float64(low[1]))
	return snapped(uvs, min(max(extent, leastExtent), 1)/steps)
}

// roundedColors has more than 8 bits, which would band where linear colours are dark.
func (m *meshWriter) roundedColors(colors []float32) []float32 {
	const step = 0x1p-12
	if !m.compact {
		return colors
	}
	return snapped(colors, step)
}

func snapped(values []float32, largestStep float64) []float32 {
	values = slices.Clone(values)
	meshopt.Snap(values, largestStep)
	return values
}
