package bake

import (
	"fmt"
	"os"
	"testing"

	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
)

// BenchmarkSkinPass times the kernel that skins and packs, on the model that
// VATBAKE_BENCH_MODEL names or else on the demo model. It runs on the tile that
// a bake uses, and on the tallest one, where the cost of a dispatch is least.
func BenchmarkSkinPass(b *testing.B) {
	model := os.Getenv("VATBAKE_BENCH_MODEL")
	if model == "" {
		model = demoModel(b)
	}
	device := gputest.Device(b)
	plan, err := Prepare(b.Context(), Job{Model: model})
	must(b, err)
	m := plan.Manifest
	const rowsOfHalfAGiB = 32768 // at 2048 texels of 8 bytes
	tallest := min(min(device.Adapter.Limits.TextureSide, rowsOfHalfAGiB)/m.Layout.RowsPerFrame, m.Frames())
	for _, frames := range []int{0, tallest} {
		trial, err := NewSkinTrial(b.Context(), device, plan.order.Model.Scene, frames)
		must(b, err)
		defer trial.Release()
		skin, err := trial.Compile(trial.Default)
		must(b, err)
		must(b, device.Submit(skin))
		must(b, device.Wait(b.Context()))
		b.Run(fmt.Sprintf("frames=%d", trial.Frames), func(b *testing.B) {
			const perSubmit = 20
			for done := 0; done < b.N; done += perSubmit {
				must(b, device.Submit(func(c *gpu.Commands) {
					for range min(perSubmit, b.N-done) {
						skin(c)
					}
				}))
			}
			must(b, device.Wait(b.Context()))
			b.ReportMetric(float64(b.N)*float64(trial.Frames*m.Elements)/b.Elapsed().Seconds()/1e9, "Gvertex-frames/s")
		})
	}
}
