package bake

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/gputest"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// smallParticleJob has a partial last workgroup, and a cone so short that every
// frame has rebirths and particles on the wall.
func smallParticleJob(t testing.TB, change func(*vat.Options)) ParticleJob {
	p := vat.DefaultParticles()
	p.Count, p.Frames, p.Warmup = 1001, 12, 3
	p.InletRadius, p.OutletRadius, p.Length, p.Frequency = 0.5, 1, 2, 1
	job := ParticleJob{Dir: filepath.Join(t.TempDir(), "out"), Options: vat.Options{ParticleOptions: p}, Verify: verify.Full}
	if change != nil {
		change(&job.Options)
	}
	return job
}

// bakeParticles runs a job, and requires that the stored files pass too.
func bakeParticles(t *testing.T, device *gpu.Device, job ParticleJob, shape wgsl.Shape) (*Report, *vat.Bake) {
	t.Helper()
	report, err := Particles(t.Context(), device, job, Workgroups{Particles: shape})
	must(t, err)
	_, err = verify.Stored(t.Context(), report.Manifest, verify.StoredOptions{})
	must(t, err)
	stored, err := vat.Open(report.Manifest)
	must(t, err)
	return report, stored
}

func particleFrames(t *testing.T, stored *vat.Bake) (frames []*vat.Frame) {
	t.Helper()
	reader, err := stored.OpenPage(0)
	must(t, err)
	defer reader.Close()
	for range stored.Frames() {
		frame, err := reader.Next()
		must(t, err)
		frames = append(frames, frame.Clone())
	}
	return frames
}

var particleVariants = map[string]func(*vat.Options){
	"slide":       func(*vat.Options) {},
	"scatter":     func(o *vat.Options) { o.Wall, o.Position = vat.WallScatter, vat.F32 },
	"difference":  func(o *vat.Options) { o.Curl, o.Position = vat.CurlDifference, vat.F32Bytes },
	"roaming":     func(o *vat.Options) { o.Shape, o.Drift, o.Position = vat.ShapeNone, -0.1, vat.Unorm8 },
	"narrowing":   func(o *vat.Options) { o.InletRadius, o.OutletRadius, o.Position = 2, 0.01, vat.Split16 },
	"point inlet": func(o *vat.Options) { o.InletRadius, o.Container = 0, "ktx2" },
	"backwards":   func(o *vat.Options) { o.Drift, o.Range = -0.1, "uniform" },
	"substeps":    func(o *vat.Options) { o.Substeps, o.Position = 3, vat.Unorm16 },
	"loop":        func(o *vat.Options) { o.Loop, o.Substeps, o.Wall = true, 2, vat.WallScatter },
	"roaming loop": func(o *vat.Options) {
		o.Loop, o.Substeps, o.Shape, o.Grid, o.Spacing = true, 2, vat.ShapeNone, [2]int{77, 13}, 0.1
	},
	"wide grid":    func(o *vat.Options) { o.Grid, o.Spacing, o.Warmup, o.Substeps = [2]int{77, 13}, 0.1, 0, 2 },
	"pages":        func(o *vat.Options) { o.MaxSize, o.Pow2 = 100, true },
	"one of each":  func(o *vat.Options) { o.Count, o.Frames, o.Warmup = 1, 1, 0 },
	"flat cone":    func(o *vat.Options) { o.OutletRadius, o.Length, o.Step, o.Drift = 50, 0.05, 0.01, 0 },
	"tiny eddies":  func(o *vat.Options) { o.Frequency = 500 },
	"large values": func(o *vat.Options) { o.Length, o.OutletRadius, o.Step, o.Frequency = 1e6, 1e5, 1e4, 1e-5 },
}

func TestParticleVariantsPassBothChecks(t *testing.T) {
	variants := func(t *testing.T, device *gpu.Device) {
		for name, change := range particleVariants {
			t.Run(name, func(t *testing.T) {
				job := smallParticleJob(t, change)
				report, _ := bakeParticles(t, device, job, wgsl.Shape{})
				want := int64(job.Options.Count * job.Options.StepsBefore(job.Options.Frames-1))
				if device == nil {
					want = 0
				}
				if r := report.Verify; r.Share != 1 || r.Particles.Steps != want || strings.Contains(r.Scope, "only packing") != (device == nil) {
					t.Errorf("checked %g of the frames and %d steps, want %d: %s", r.Share, r.Particles.Steps, want, r.Scope)
				}
			})
		}
	}
	gputest.EachBackend(t, variants)
	t.Run("cpu", func(t *testing.T) { variants(t, nil) })
}

func TestParticlesRepeatWhateverTheWorkgroupOrTiling(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		files := func(shape wgsl.Shape, change func(*ParticleJob)) *vat.Bake {
			job := smallParticleJob(t, particleVariants["scatter"])
			change(&job)
			_, stored := bakeParticles(t, device, job, shape)
			return stored
		}
		want := files(wgsl.Shape{}, func(*ParticleJob) {})
		for name, got := range map[string]*vat.Bake{
			"7 threads": files(wgsl.Shape{X: 7, Y: 1}, func(*ParticleJob) {}),
			"8x16":      files(wgsl.Shape{X: 8, Y: 16}, func(*ParticleJob) {}),
			"chunks":    files(wgsl.Shape{}, func(job *ParticleJob) { job.hooks.ChunkSize = 300 }),
			"unchecked": files(wgsl.Shape{}, func(job *ParticleJob) { job.Verify = verify.Off }),
		} {
			if !maps.Equal(got.Checksums, want.Checksums) {
				t.Errorf("%s changed the files: %v, want %v", name, got.Checksums, want.Checksums)
			}
		}
		if got := files(wgsl.Shape{}, func(job *ParticleJob) { job.Options.Seed++ }); maps.Equal(got.Checksums, want.Checksums) {
			t.Error("another seed gave the same files")
		}
		// Here the last frame has a page, and so a tile, to itself.
		paged := files(wgsl.Shape{}, func(job *ParticleJob) { job.Options.MaxSize = 32 })
		reader, err := paged.OpenPage(paged.Frames() - 1)
		must(t, err)
		defer reader.Close()
		last, err := reader.Next()
		must(t, err)
		whole := particleFrames(t, want)[want.Frames()-1]
		for n := range want.Elements {
			if last.Position(paged.Layout.Cell(n)) != whole.Position(want.Layout.Cell(n)) {
				t.Fatalf("tiling moved particle %d", n)
			}
		}
	})
}

func TestPlantedParticleFaultsAreCaught(t *testing.T) {
	gputest.EachBackend(t, func(t *testing.T, device *gpu.Device) {
		for name, c := range map[string]struct{ kernel, old, faulty, message string }{
			"wrong curl sign":      {"particles", "w * linear_curl - 8.0", "w * linear_curl + 8.0", "position after a step"},
			"reversed curl":        {"particles", "+ flow.stride * direction", "- flow.stride * direction", "position after a step"},
			"unguarded last group": {"particles", "i >= chunk.count", "false", "memory after the last particle"},
			"last particle idle":   {"particles", "i >= chunk.count", "i + 1u >= chunk.count", "particle 1000"},
			"wrong cone radius":    {"particles", "radius - radius_at(p.x)", "radius - 1.001 * radius_at(p.x)", "position after a step"},
			"wrong inlet radius":   {"particles", "return flow.inlet_radius +", "return 0.999 * flow.inlet_radius +", "position after a step"},
			"unflagged rebirth":    {"particles", "tick.when), JUMPED)", "tick.when), 0u)", "jump flag after a step"},
			"wrong start":          {"particle_start", "share * flow.length", "share * share * flow.length", "starting position"},
			"wrong texel":          {"particle_pack", "particles[i];", "particles[i ^ 1u];", "stored position"},
			"wrong age":            {"particle_pack", "* frame.age_per_step", "* frame.age_per_step * 0.9", "stored age"},
			"short range":          {"particle_range", "low, high);\n}\n", "low, high * 0.9);\n}\n", "stored position"},
		} {
			job := smallParticleJob(t, nil)
			job.hooks.Edit = func(kernel, source string) string {
				if kernel != c.kernel {
					return source
				}
				return strings.ReplaceAll(source, c.old, c.faulty)
			}
			report, err := Particles(t.Context(), device, job, Workgroups{})
			if fault.KindOf(err) != fault.Check || report.Verify.Passed || !strings.Contains(err.Error(), c.message) {
				t.Errorf("%s: got %v, want a failed check of the %s", name, err, c.message)
			}
			if left, _ := os.ReadDir(job.Dir); len(left) > 0 {
				t.Errorf("%s: a failed bake left %v", name, left)
			}
		}
	})
}

func TestALoopSpreadsItsRebirthsOverEveryFrame(t *testing.T) {
	job := smallParticleJob(t, func(o *vat.Options) { o.Loop, o.Shape, o.Count = true, vat.ShapeNone, 11_000 })
	_, stored := bakeParticles(t, gputest.Device(t), job, wgsl.Shape{})
	frames := particleFrames(t, stored)
	for i, frame := range frames {
		reborn := 0
		for n := range stored.Elements {
			if _, jumped := frame.Age(stored.Layout.Cell(n)); jumped {
				reborn++
			}
			if i == len(frames)-1 && frame.Position(stored.Layout.Cell(n)) != frames[0].Position(stored.Layout.Cell(n)) {
				t.Fatalf("particle %d does not end where it began", n)
			}
		}
		if reborn < 850 || reborn > 1150 { // five standard deviations
			t.Errorf("frame %d has %d rebirths, want about 1000", i, reborn)
		}
	}
	if !stored.Clips[0].Loop {
		t.Error("the clip is not marked as a loop")
	}
}

func TestWarmupShiftsTheFrames(t *testing.T) {
	baked := func(warmup int) []*vat.Frame {
		job := smallParticleJob(t, func(o *vat.Options) { o.Warmup, o.Substeps, o.Position = warmup, 2, vat.F32 })
		_, stored := bakeParticles(t, gputest.Device(t), job, wgsl.Shape{})
		return particleFrames(t, stored)
	}
	cold, warm := baked(0), baked(5)
	if warm[0].Position(9, 0) != cold[5].Position(9, 0) || warm[0].Position(9, 0) == cold[0].Position(9, 0) {
		t.Errorf("frame 0 after 5 of warm-up is at %v, and frame 5 without at %v", warm[0].Position(9, 0), cold[5].Position(9, 0))
	}
}

func TestALargeSimulationIsSampledAndHasNoCards(t *testing.T) {
	job := smallParticleJob(t, func(o *vat.Options) { o.Count, o.Frames, o.Warmup, o.Compress = schema.MostCards+1, 9, 0, "none" })
	job.Verify = verify.Auto
	report, err := Particles(t.Context(), gputest.Device(t), job, Workgroups{})
	must(t, err)
	if r := report.Verify; r.Share >= 1 || r.Checked < verify.AutoLimit || r.Particles.Steps == 0 {
		t.Errorf("checked %d particle-frames and %d steps", r.Checked, r.Particles.Steps)
	}
	if files, warnings := fmt.Sprint(report.Files), fmt.Sprint(report.Warnings); strings.Contains(files, ".glb") || !strings.Contains(warnings, "no mesh of cards") {
		t.Errorf("wrote %s with the warnings %s", files, warnings)
	}
	job.Options.Engine = "godot"
	if err := job.Validate(); fault.KindOf(err) != fault.Input {
		t.Errorf("a player that needs cards gave %v", err)
	}
}

func TestParticleMemoryDoesNotGrowWithFrames(t *testing.T) {
	peak := func(frames int) (most uint64) {
		// Pages of 6 frames make tiles small, so that both runs fill every buffer.
		job := smallParticleJob(t, func(o *vat.Options) { o.Count, o.Frames, o.MaxSize, o.Compress = 2500, frames, 128, "none" })
		calls := 0
		job.Progress = func(done, total int64) {
			if calls++; calls%20 == 0 && 2*done > total {
				runtime.GC()
				var stats runtime.MemStats
				runtime.ReadMemStats(&stats)
				most = max(most, stats.HeapAlloc)
			}
		}
		_, err := Particles(t.Context(), gputest.Device(t), job, Workgroups{})
		must(t, err)
		return most
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	// Keeping the state of the 150 more frames would take 6 MB.
	if short, long := peak(50), peak(200); long > short+3<<20 {
		t.Errorf("the heap grew from %d to %d bytes", short, long)
	}
}

func TestAnInterruptedSimulationLeavesNothing(t *testing.T) {
	for _, device := range []*gpu.Device{gputest.Device(t), nil} {
		for _, share := range []float64{0.2, 0.8} {
			ctx, cancel := context.WithCancel(t.Context())
			job := smallParticleJob(t, nil)
			job.Progress = func(done, total int64) {
				if float64(done) > share*float64(total) {
					cancel()
				}
			}
			_, err := Particles(ctx, device, job, Workgroups{})
			cancel()
			if left, _ := os.ReadDir(job.Dir); !errors.Is(err, context.Canceled) || len(left) > 0 {
				t.Errorf("an interrupt at %g gave %v and left %v", share, err, left)
			}
		}
	}
}

func TestRebirthsLeaveNoDiscAtTheInlet(t *testing.T) {
	job := smallParticleJob(t, func(o *vat.Options) { o.Position, o.Step, o.Drift = vat.F32, 0, 0.4 })
	_, stored := bakeParticles(t, gputest.Device(t), job, wgsl.Shape{})
	var slices [20]int // four to a step
	last := particleFrames(t, stored)[stored.Frames()-1]
	for n := range stored.Elements {
		slices[int(last.Position(stored.Layout.Cell(n))[0]*9.999)]++
	}
	for _, count := range slices {
		if count == 0 {
			t.Fatalf("the particles along the cone are %v", slices)
		}
	}
}
