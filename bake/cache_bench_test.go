package bake

import (
	"encoding/binary"
	"fmt"
	"os"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/cachetest"
)

func bakeOnCPU(b *testing.B, model string, options vat.Options) *Report {
	options.SourceFPS = 24
	plan, err := Prepare(b.Context(), Job{Model: model, Dir: b.TempDir(), Options: options})
	must(b, err)
	report, err := plan.Bake(b.Context(), nil, Workgroups{})
	must(b, err)
	return report
}

// watchMemory returns what ends the watch, and gives the most MiB that were in use.
func watchMemory() func() float64 {
	stop, peak := make(chan bool), make(chan uint64)
	go func() {
		samples, most := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}, uint64(0)
		for {
			select {
			case <-stop:
				peak <- most
				return
			case <-time.After(5 * time.Millisecond):
				metrics.Read(samples)
				most = max(most, samples[0].Value.Uint64())
			}
		}
	}()
	return func() float64 { close(stop); return float64(<-peak) / (1 << 20) }
}

// BenchmarkSequence bakes and checks binary PLY frames of 100,000 vertices on the CPU.
// The target is 5 s for 240 on two cores, and no more memory for ten times as many.
func BenchmarkSequence(b *testing.B) {
	const distinct = 240 // later frames are links, to spare the disk
	files := cachetest.Sequence(b, "flag_%04d.ply", 0, distinct-1, func(number int) []byte {
		return cachetest.Flag(400, 250, float64(number)/24).Triangulated().PLY(binary.LittleEndian)
	})
	for _, frames := range []int{distinct, 10 * distinct} {
		for number := distinct; number < frames; number++ {
			must(b, os.Link(fmt.Sprintf(files, number%distinct), fmt.Sprintf(files, number)))
		}
		b.Run(fmt.Sprint("frames=", frames), func(b *testing.B) {
			peak := watchMemory()
			for b.Loop() {
				bakeOnCPU(b, files, vat.Options{})
			}
			b.ReportMetric(peak(), "live-MiB")
		})
	}
}

// BenchmarkPieces tells how much smaller than its vertex bake a rig of 500 pieces of 100
// vertices is, over 5 s. The target is 30 times.
func BenchmarkPieces(b *testing.B) {
	files := cachetest.Sequence(b, "wall_%04d.ply", 0, 120, func(number int) []byte {
		return cachetest.Debris(500, 10, float32(number)/24).PLY(binary.LittleEndian)
	})
	vertices, rig := bakeOnCPU(b, files, vat.Options{}), new(Report)
	for b.Loop() {
		rig = bakeOnCPU(b, files, vat.Options{Mode: vat.ModeAuto})
	}
	b.ReportMetric(float64(vertices.TextureBytes)/float64(rig.TextureBytes), "times-smaller")
	b.ReportMetric(float64(vertices.FileBytes)/float64(rig.FileBytes), "times-smaller-on-disk")
}
