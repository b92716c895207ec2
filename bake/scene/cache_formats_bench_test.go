package scene

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/cachetest"
)

// BenchmarkReadFrame reads 100,000 vertices and 198,702 triangles. The aims are 2 ms for
// binary PLY without its surface, and 100 MB/s for OBJ.
func BenchmarkReadFrame(b *testing.B) {
	frame := cachetest.Grid(400, 250, func(x, y float32) float32 { return float32(math.Sin(float64(x+2*y) / 50)) }).Triangulated()
	for i := range frame.Positions {
		frame.Positions[i] /= 7 // for as many digits as exporters write
	}
	for _, c := range []struct {
		name    string
		data    []byte
		surface bool
	}{
		{"binary.ply", frame.PLY(binary.LittleEndian), false}, {"with_surface.ply", frame.PLY(binary.LittleEndian), true},
		{"text.ply", frame.PLY(nil), false}, {"text.obj", frame.OBJ(), false}, {"points.mdd", cachetest.MDD([]float32{0}, frame.Positions), false},
	} {
		b.Run(c.name, func(b *testing.B) {
			cache, err := openCache(b.Context(), new(source.Disk), cachetest.Write(b, c.name, c.data))
			if err != nil {
				b.Fatal(err)
			}
			b.SetBytes(int64(len(c.data)))
			for b.Loop() {
				objects, err := cache.Read(0)
				if err == nil && c.surface {
					_, err = objects[0].Surface()
				}
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
