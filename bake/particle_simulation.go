package bake

import (
	"cmp"
	"context"
	"unsafe"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

const (
	particleBytes = int(unsafe.Sizeof(verify.Particle{}))
	// stepsPerSubmission lets the GPU start on some steps while more are recorded.
	stepsPerSubmission = 64
	// mostQueuedSteps bounds the memory of recorded commands.
	mostQueuedSteps = 4096
	// These bound the particle-steps that are queued to about a second of work,
	// so that an interrupt is answered.
	hardwareBacklog, softwareBacklog = 1 << 32, 1 << 24
)

var defaultParticleShape = wgsl.Shape{X: 256, Y: 1}

type flowRecord struct {
	Seed                            uint32
	Stride, Drift, Frequency        float32
	InletRadius, Slope, Length      float32
	Spacing                         float32
	Columns, Rows, Period, Substeps uint32
	LowestBelow, MiddleBelow        float32
}

type particleBandRecord struct{ First, Count uint32 }

func newFlowRecord(o *vat.ParticleOptions) flowRecord {
	inlet, outlet := o.InletRadius, o.OutletRadius
	whole := inlet*inlet + inlet*outlet + outlet*outlet
	return flowRecord{
		Seed: o.Seed, Stride: float32(o.Step), Drift: float32(o.Drift), Frequency: float32(o.Frequency),
		InletRadius: float32(inlet), Slope: float32((outlet - inlet) / o.Length), Length: float32(o.Length),
		Spacing: float32(o.Spacing), Columns: uint32(o.Grid[0]), Rows: uint32(o.Grid[1]),
		Period: uint32(o.Period()), Substeps: uint32(o.Substeps),
		LowestBelow: float32(inlet * inlet / whole), MiddleBelow: float32(inlet * (inlet + outlet) / whole),
	}
}

// Simulation is particles on a GPU, for callers that step and draw them instead
// of baking them, as a live preview does. One goroutine at a time may use it.
//
// Within the package, a benchmark can also change its workgroup (setShape),
// record steps among its own commands (record) and check one (checkStep).
type Simulation struct {
	*kernels
	options vat.ParticleOptions
	shape   wgsl.Shape
	bands   []particleBand
	flow    *gpu.Buffer
	ticks   [2]*gpu.Buffer
	steps   int // since the start
	queued  int // steps since the device was last idle
	// mapped has each band and its guard while they are read back.
	mapped [][]verify.Particle
}

// particleBand is as many particles as fit one binding, and a guard after them.
type particleBand struct {
	first, count  int
	record, state *gpu.Buffer
	start         *gpu.Binding
	step          [2]*gpu.Binding // for even and odd steps
	readback      *gpu.Readback   // made on first use
}

func (b *particleBand) resources() gpu.Resources {
	return gpu.Resources{"band": b.record, "particles": b.state}
}

// NewSimulation puts particles where they start, before any warm-up. The zero
// shape is the default. The caller releases the simulation.
func NewSimulation(device *gpu.Device, options *vat.ParticleOptions, shape wgsl.Shape) (*Simulation, error) {
	if err := options.Validate(); err != nil {
		return nil, fault.Input.Wrap(err)
	}
	return newSimulation(newKernels(device), options, shape, 0)
}

// newSimulation takes over the kernels. A bandSize of 0 is the adapter's largest.
func newSimulation(k *kernels, options *vat.ParticleOptions, shape wgsl.Shape, bandSize int) (*Simulation, error) {
	s := &Simulation{kernels: k, options: *options, flow: upload(k.arena, newFlowRecord(options))}
	s.ticks = [2]*gpu.Buffer{k.arena.Buffer(0), k.arena.Buffer(0)}
	bandSize = cmp.Or(bandSize, k.device.Adapter.Limits.StorageBindingBytes/particleBytes-1)
	for first := 0; first < options.Count; first += bandSize {
		band := particleBand{first: first, count: min(bandSize, options.Count-first)}
		band.record = upload(k.arena, particleBandRecord{uint32(first), uint32(band.count)})
		band.state = k.arena.Buffer((band.count + 1) * particleBytes)
		band.start = k.compile("particle_start", lineShape, nil, band.resources(), gpu.Resources{"flow": s.flow})
		s.bands = append(s.bands, band)
	}
	err := s.setShape(shape)
	if err == nil {
		err = s.restart()
	}
	if err != nil {
		s.Release()
		return nil, err
	}
	return s, nil
}

// Release frees the simulation's GPU memory.
func (s *Simulation) Release() { s.arena.Release() }

// State returns the buffers that hold the particles in order, 16 bytes each, as
// verify.Particle describes, and how many each holds. There are several only
// when one binding cannot hold them all.
func (s *Simulation) State() (buffers []*gpu.Buffer, counts []int) {
	for _, band := range s.bands {
		buffers, counts = append(buffers, band.state), append(counts, band.count)
	}
	return buffers, counts
}

// setShape compiles the step for a workgroup, and keeps the particles as they are.
func (s *Simulation) setShape(shape wgsl.Shape) error {
	shape = cmp.Or(shape, defaultParticleShape)
	shape.Frames = 0 // an invocation takes one step
	if err := checkShape(shape, &s.device.Adapter); err != nil {
		return err
	}
	o := &s.options
	values := wgsl.Values{"Curl": o.Curl, "Cone": o.Shape == vat.ShapeCone, "Scatter": o.Wall == vat.WallScatter}
	for i := range s.bands {
		for turn := range s.ticks {
			s.bands[i].step[turn] = s.compile("particles", shape, values, s.bands[i].resources(),
				gpu.Resources{"flow": s.flow, "tick": s.ticks[turn], "next_tick": s.ticks[1-turn]})
		}
	}
	s.shape = shape
	return s.err()
}

// restart puts the particles back where they start.
func (s *Simulation) restart() error {
	s.steps = 0
	return s.submit(func(c *gpu.Commands) {
		c.Clear(s.ticks[0])
		for _, band := range s.bands {
			dispatchGrid(c, band.start, lineShape, band.count, 1)
		}
	})
}

// submit queues commands that change the particles, which ends any read-back.
func (s *Simulation) submit(record func(*gpu.Commands)) error {
	for i := range s.mapped {
		if err := s.bands[i].readback.Recycle(); err != nil {
			return err
		}
	}
	s.mapped = nil
	return s.device.Submit(record)
}

// record adds steps to commands that are given to submit.
func (s *Simulation) record(c *gpu.Commands, steps int) {
	line := wgsl.Shape{X: s.shape.Threads(), Y: 1}
	for range steps {
		for _, band := range s.bands {
			dispatchGrid(c, band.step[s.steps%2], line, band.count, 1)
		}
		s.steps++
	}
}

// Advance queues steps. It only waits for them when many are queued.
func (s *Simulation) Advance(ctx context.Context, steps int) error {
	backlog := hardwareBacklog
	if s.device.Adapter.Software() {
		backlog = softwareBacklog
	}
	mostQueued := min(max(1, backlog/s.options.Count), mostQueuedSteps)
	for steps > 0 && ctx.Err() == nil {
		if s.queued >= mostQueued {
			if err := s.device.Wait(ctx); err != nil {
				return err
			}
			s.queued = 0
		}
		batch := min(steps, stepsPerSubmission, mostQueued)
		if err := s.submit(func(c *gpu.Commands) { s.record(c, batch) }); err != nil {
			return err
		}
		steps, s.queued = steps-batch, s.queued+batch
	}
	return ctx.Err()
}

func (s *Simulation) stepsTaken() int { return s.steps }

// read brings the particles to the host, where they stay valid until the next step.
func (s *Simulation) read(ctx context.Context) (particleState, error) {
	state := particleState{bands: s.mapped, bandSize: s.bands[0].count}
	if s.mapped != nil {
		return state, nil
	}
	for i := range s.bands {
		if band := &s.bands[i]; band.readback == nil {
			band.readback = s.arena.Readback((band.count + 1) * particleBytes)
		}
	}
	if err := s.err(); err != nil {
		return state, err
	}
	if err := s.device.Submit(func(c *gpu.Commands) {
		for _, band := range s.bands {
			c.ReadBuffer(band.readback, 0, band.state, (band.count+1)*particleBytes)
		}
	}); err != nil {
		return state, err
	}
	for _, band := range s.bands {
		data, err := band.readback.Wait(ctx)
		if err != nil {
			return state, err
		}
		state.bands = append(state.bands, unsafe.Slice((*verify.Particle)(unsafe.Pointer(&data[0])), band.count+1))
	}
	s.mapped, s.queued = state.bands, 0
	return state, nil
}

// checkStep takes one step, and compares it with the reference for every
// particle. The report's Err tells whether it passed.
func (s *Simulation) checkStep(ctx context.Context) (*verify.Report, error) {
	checker := verify.NewParticleChecker(&s.options, verify.Full)
	if err := takeCheckedStep(ctx, s, checker, 0); err != nil {
		return nil, err
	}
	return checker.Report(), nil
}
