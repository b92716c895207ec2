package browser_test

import (
	"cmp"
	"os"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/internal/testenv"
)

// BenchmarkArmy times update and pick in Chromium, for 10,000 instances, and counts
// the triangles that are drawn. docs/web.md has the method and the figures.
func BenchmarkArmy(b *testing.B) {
	model := cmp.Or(os.Getenv("VATBAKE_BENCH_MODEL"), testenv.Path(b, "testdata", "creature.glb"))
	flags := strings.Fields("--mode rig --lod 0.4,0.1 " + os.Getenv("VATBAKE_BENCH_FLAGS"))
	for _, e := range []engine{"three", "babylon", "webgpu"} {
		b.Run(string(e), func(b *testing.B) {
			bake := e.bake(b, model, flags...)
			for _, scene := range []string{"rts", "marching", "whole", "ground"} {
				b.Run(scene, func(b *testing.B) {
					var figures map[string]float64
					request := object{"engine": e, "scene": scene, "url": bake.url("js"), "frames": 200 * b.N}
					refuseComplaints(b, engine("army").call(b, "measure", request, &figures))
					b.ReportMetric(0, "ns/op")
					for unit, value := range figures {
						b.ReportMetric(value, unit)
					}
				})
			}
		})
	}
}
