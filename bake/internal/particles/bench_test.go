package particles

import (
	"fmt"
	"testing"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/wgsl"
)

// BenchmarkParticleSteps times the default simulation after its warm-up, a step
// a dispatch, on the wall clock with recording included. It then checks a step
// of every particle.
func BenchmarkParticleSteps(b *testing.B) {
	device := gputest.Device(b)
	for _, count := range []int{1_000_000, 20_000_000} {
		var analytic float64
		for _, curl := range []string{vat.CurlAnalytic, vat.CurlDifference} {
			b.Run(fmt.Sprintf("count=%d/%s", count, curl), func(b *testing.B) {
				if count > 1_000_000 && device.Adapter.Software() {
					b.Skip("the warm-up alone would take minutes without a GPU")
				}
				o := vat.DefaultParticles()
				o.Count, o.Curl = count, curl
				s, err := NewGPU(kernel.NewSet(device, kernel.Hooks{}), o, wgsl.Shape{})
				must(b, err)
				defer s.Release()
				advance := func(steps int) {
					must(b, s.Advance(b.Context(), steps))
					must(b, device.Wait(b.Context()))
				}
				advance(o.StepsBefore(0))
				for b.Loop() {
					advance(benchmarkSteps(device.Adapter.Software()))
				}
				rate := float64(s.steps-o.StepsBefore(0)) * float64(count) / b.Elapsed().Seconds()
				b.ReportMetric(rate/1e9, "Gsteps/s")
				if curl == vat.CurlAnalytic {
					analytic = rate
				} else if analytic > 0 {
					b.ReportMetric(analytic/rate, "analytic/difference")
				}
				report, err := s.checkStep(b.Context())
				must(b, err)
				must(b, report.Err())
			})
		}
	}
}

// benchmarkSteps is enough that waiting for the last of them costs little.
func benchmarkSteps(software bool) int {
	if software {
		return 4
	}
	return 1024
}
