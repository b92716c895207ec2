// Package bench ranks the workgroup shapes of the kernels on one adapter, keeps
// the winners for later bakes, and compares the reports of several machines.
package bench

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/wgsl"
)

// DefaultTime keeps a run on a software adapter, compilation included, under
// half a minute.
const DefaultTime = 3 * time.Second

const builtIn = "built-in"

// Options choose what Run measures.
type Options struct {
	Kernels []Kernel
	// Model is the load of pose and skin. Without it they get a built-in one.
	Model *scene.Scene
	// Shapes are tried beside the default. Without any, the usual ones are.
	Shapes []wgsl.Shape
	// Time is the sampling time of each kernel. Every shape gets
	// stats.FewestSamples, however short it is.
	Time time.Duration
	// WallClock passes over the adapter's timestamps.
	WallClock bool
	// Progress, when set, is told the current step and the finished share of it.
	Progress func(step string, share float64)
}

// Run sweeps the kernels. Shapes that fail are in the report; see Report.Err.
func Run(ctx context.Context, device *gpu.Device, options Options) (*Report, error) {
	started := time.Now()
	arena := device.NewArena()
	defer arena.Release()
	s, err := newWorkbench(ctx, device, arena, options)
	if err != nil {
		return nil, err
	}
	report := &Report{Format: reportFormat, Version: reportVersion, Adapter: device.Adapter, Clock: WallClock}
	if report.TickNanoseconds = s.timer.Period(); report.TickNanoseconds > 0 {
		report.Clock = Timestamps
	}
	if report.Fill, err = s.measureFill(ctx); err != nil {
		return nil, fmt.Errorf("measuring the fill rate: %w", err)
	}
	for _, kernel := range options.Kernels {
		sweep, err := s.sweepKernel(ctx, kernel, report.Fill)
		if err != nil {
			return nil, fmt.Errorf("sweeping %s: %w", kernel, err)
		}
		report.Kernels = append(report.Kernels, sweep)
	}
	report.Seconds = time.Since(started).Seconds()
	return report, nil
}

// workbench is what the sweeps of one run share.
type workbench struct {
	Options
	device *gpu.Device
	timer  *gpu.Timer
	random *rand.Rand
}

func newWorkbench(ctx context.Context, device *gpu.Device, arena *gpu.Arena, options Options) (*workbench, error) {
	s := &workbench{Options: options, device: device, timer: arena.Timer(), random: rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))}
	s.Time = cmp.Or(s.Time, DefaultTime)
	if s.Progress == nil {
		s.Progress = func(string, float64) {}
	}
	if err := arena.Err(); err != nil || s.WallClock {
		return s, err
	}
	return s, s.timer.Calibrate(ctx)
}

func (s *workbench) sweepKernel(ctx context.Context, kernel Kernel, rate Fill) (*Sweep, error) {
	hash, err := wgsl.Hash(string(kernel))
	if err != nil {
		return nil, err
	}
	trial, err := openTrial(ctx, s.device, kernel, s.Model)
	if err != nil {
		return nil, err
	}
	defer trial.Release()
	sweep := &Sweep{
		Name: kernel, Shader: hash, Default: trial.Default,
		Load: Load{Name: builtIn, Unit: kernel.Unit(), Elements: trial.Elements, Frames: trial.Frames, Bytes: trial.Bytes},
	}
	if s.Model != nil && kernel != Particles {
		sweep.Load.Name = filepath.Base(s.Model.Inputs[0].Path)
	}
	return sweep, (&sweeper{workbench: s, Sweep: sweep, trial: trial, fill: rate}).run(ctx)
}
