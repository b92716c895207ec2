package bake

import (
	"context"
	"runtime"
	"slices"
	"unsafe"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// trialSteps come before the checked step, so that the flow has reached the wall
// and the outlet. It is even, which leaves the tick in the first of its buffers.
const trialSteps = 120

// NewParticleTrial prepares one step of the default simulation, with at most as
// many particles as one binding holds. The caller releases the trial.
func NewParticleTrial(ctx context.Context, device *gpu.Device, count int) (*Trial, error) {
	return newParticleTrial(ctx, newKernels(device), count)
}

// particleTrial is the particles kernel. Timed runs go on moving the particles,
// and a check first puts them back.
type particleTrial struct {
	*Simulation
	before []verify.Particle
	onCPU  *cpuSimulation
}

func newParticleTrial(ctx context.Context, k *kernels, count int) (*Trial, error) {
	options := vat.DefaultParticles()
	options.Count = min(count, k.device.Adapter.Limits.StorageBindingBytes/particleBytes-1)
	if err := options.Validate(); err != nil {
		return nil, fault.Input.Wrap(err)
	}
	s, err := newSimulation(k, options, wgsl.Shape{}, 0)
	if err != nil {
		return nil, err
	}
	t := &particleTrial{Simulation: s}
	output, err := t.takeSnapshot(ctx)
	if err != nil {
		s.Release()
		return nil, err
	}
	return &Trial{
		Default: s.shape, Elements: options.Count, Frames: 1, Bytes: options.Count * particleBytes,
		kernels: k, subject: t, output: output,
	}, nil
}

// takeSnapshot returns an output whose wipe restores the particles.
func (t *particleTrial) takeSnapshot(ctx context.Context) (_ *trialOutput, err error) {
	state, withGuard := t.bands[0].state, t.options.Count+1
	if err := t.Advance(ctx, trialSteps); err != nil {
		return nil, err
	}
	if t.before, err = gpu.Read[verify.Particle](ctx, t.device, state, withGuard); err != nil {
		return nil, err
	}
	snapshot, output := upload(t.arena, t.before...), bufferOutput(t.kernels, state, withGuard*particleBytes)
	output.wipe = func(c *gpu.Commands) { c.Copy(state, snapshot, withGuard*particleBytes) }
	return output, t.err()
}

func (t *particleTrial) compileShape(shape wgsl.Shape) (func(*gpu.Commands), error) {
	shaped := *t.Simulation
	shaped.bands = slices.Clone(t.bands)
	return func(c *gpu.Commands) {
		shaped.steps = trialSteps
		shaped.record(c, 1)
	}, shaped.setShape(shape)
}

func (t *particleTrial) check(ctx context.Context, output []byte) error {
	count := t.options.Count
	after := unsafe.Slice((*verify.Particle)(unsafe.Pointer(&output[0])), count+1)
	checker := verify.NewParticleChecker(&t.options, verify.Full)
	checker.CheckGuard(0, count, after[count])
	if err := checker.CheckStep(ctx, 0, trialSteps, t.before[:count], after[:count]); err != nil {
		return err
	}
	return checker.Report().Err()
}

func (t *particleTrial) reference(ctx context.Context) (int, error) {
	if t.onCPU == nil {
		few := t.options
		few.Count = runtime.GOMAXPROCS(0) * referenceItemsOnACore
		t.onCPU = newCPUSimulation(&few)
	}
	return t.onCPU.count, t.onCPU.Advance(ctx, 1)
}
