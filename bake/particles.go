package bake

import (
	"cmp"
	"context"
	"time"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// ParticleJob describes the bake of one simulation.
type ParticleJob struct {
	Dir  string // where the files go
	Name string // what they are called; by default "particles"
	// Options may be zero. Without ParticleOptions, vat.DefaultParticles apply.
	Options vat.Options
	Verify  verify.Coverage
	// Progress, when set, is told of finished particle-steps. A bake takes each
	// step twice: to find the range, and to pack.
	Progress func(done, total int64)

	hooks kernel.Hooks
}

func (j *ParticleJob) name() string { return cmp.Or(j.Name, string(vat.KindParticles)) }

// Validate refuses a job that cannot work on any adapter.
func (j *ParticleJob) Validate() error {
	_, err := j.draft()
	return err
}

func (j *ParticleJob) draft() (*vat.Manifest, error) {
	m, err := particles.Draft(j.name(), j.Options)
	return m, cmp.Or(checkName(j.name()), err, checkMode(j.Options), j.Verify.Validate())
}

// Particles simulates and bakes particles on a device, or on the CPU when that
// is nil. Nothing is stored unless the check passes. After a failed check it
// returns the report as well as the error.
func Particles(ctx context.Context, device *gpu.Device, job ParticleJob, shapes Workgroups) (*Report, error) {
	started, clock := time.Now(), &run.Clock{}
	m, err := job.draft()
	if err != nil {
		return nil, err
	}
	mode := &particles.Bake{Name: job.name(), Options: m.Options.ParticleOptions, Coverage: job.Verify, Clock: clock, Progress: job.Progress}
	report := newReport(job.name(), m, device)
	if device == nil {
		mode.Simulator = particles.NewCPU(mode.Options)
	} else {
		stop := clock.Stage("upload and compile")
		simulation, err := particles.NewGPU(kernel.NewSet(device, job.hooks), mode.Options, shapes.Particles)
		if stop(); err != nil {
			return nil, err
		}
		defer simulation.Release()
		mode.Simulator, report.Workgroups.Particles = simulation, simulation.Shape
	}
	result, err := run.Bake(ctx, run.Job{
		Folder: outdir.NewFolder(job.Dir, nil), Name: job.name(), Request: &job.Options, Draft: m, Mode: mode, InOrder: true, Work: "step", Clock: clock,
	})
	if result == nil {
		return nil, err
	}
	report.Warnings = append(report.Warnings, particles.Warnings(m)...)
	if report.add(result, job.Dir, err == nil); report.Verify != nil && report.Adapter == nil {
		report.Verify.Scope = "only packing was checked, since the reference took the steps"
	}
	report.setTimings(clock, time.Since(started))
	return report, err
}

// Simulation is particles on a GPU, for callers that step and draw them instead
// of baking them, as a live preview does. One goroutine at a time may use it.
type Simulation struct{ particles *particles.GPU }

// NewSimulation puts particles where they start, before any warm-up. The zero
// shape is the default. The caller releases the simulation.
func NewSimulation(device *gpu.Device, options *vat.ParticleOptions, shape wgsl.Shape) (*Simulation, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	started, err := particles.NewGPU(kernel.NewSet(device, kernel.Hooks{}), options, shape)
	if err != nil {
		return nil, err
	}
	return &Simulation{started}, nil
}

// Advance queues steps. It only waits for them when many are queued.
func (s *Simulation) Advance(ctx context.Context, steps int) error {
	return s.particles.Advance(ctx, steps)
}

// State returns the buffers that hold the particles in order, 16 bytes each, as
// verify.Particle describes, and how many each holds. There are several only
// when one binding cannot hold them all.
func (s *Simulation) State() (buffers []*gpu.Buffer, counts []int) { return s.particles.State() }

// Release frees the simulation's GPU memory.
func (s *Simulation) Release() { s.particles.Release() }
