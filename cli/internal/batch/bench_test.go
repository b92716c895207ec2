package batch

import (
	"fmt"
	"testing"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gltftest"
)

// BenchmarkBakeAgain bakes a batch in another file type, so that every model has
// files to clear away. The time for each model should not grow with their number.
func BenchmarkBakeAgain(b *testing.B) {
	for _, count := range []int{100, 400, 1600} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			dir, model := b.TempDir(), gltftest.Rig().GLB()
			for i := range count {
				gltftest.Write(b, dir, fmt.Sprintf("%d.glb", i), model)
			}
			models, _, err := Discover([]string{dir}, "")
			if err != nil {
				b.Fatal(err)
			}
			batch := Batch{
				Job: bake.Job{Dir: b.TempDir()}, All: models, Progress: func(float64, int64) {},
				Device: func() (*gpu.Device, bake.Workgroups, error) { return nil, bake.Workgroups{}, nil },
				Done: func(result *Result) {
					if result.Status != Baked {
						b.Errorf("%s was %s: %s", result.Model, result.Status, result.Error)
					}
				},
			}
			other := map[string]string{"": "ktx2", "ktx2": ""}
			run := func() {
				batch.Job.Options.Container = other[batch.Job.Options.Container]
				if _, err := batch.Run(b.Context(), models); err != nil {
					b.Fatal(err)
				}
			}
			run()
			for b.Loop() {
				run()
			}
			b.ReportMetric(b.Elapsed().Seconds()*1000/float64(b.N*count), "ms/model")
		})
	}
}
