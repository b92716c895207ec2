package bake

import (
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/cachetest"
)

// BenchmarkPoints loads, bakes and checks 60 frames of up to 100,000 points on the CPU.
func BenchmarkPoints(b *testing.B) {
	spray := cachetest.Spray(b, 60, func(frame int) cachetest.Frame { return cachetest.Fountain(12_500, frame) })
	for b.Loop() {
		plan, err := Prepare(b.Context(), Job{Model: spray, Dir: b.TempDir(), Options: vat.Options{SourceFPS: 24}})
		must(b, err)
		_, err = plan.Bake(b.Context(), nil, Workgroups{})
		must(b, err)
	}
}
