package particles

import (
	"cmp"
	"context"
	"slices"
	"unsafe"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

const (
	// Bytes is the size of a particle.
	Bytes = int(unsafe.Sizeof(verify.Particle{}))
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
	InletDepth                      float32
}

type particleChunkRecord struct{ First, Count uint32 }

func newFlowRecord(o *vat.ParticleOptions) flowRecord {
	inlet, outlet := o.InletRadius, o.OutletRadius
	whole := inlet*inlet + inlet*outlet + outlet*outlet
	depth := 0.0
	if o.SpreadInlet {
		depth = min(max(o.Drift, 0), o.Length)
	}
	return flowRecord{
		Seed: o.Seed, Stride: float32(o.Step), Drift: float32(o.Drift), Frequency: float32(o.Frequency),
		InletRadius: float32(inlet), Slope: float32((outlet - inlet) / o.Length), Length: float32(o.Length),
		Spacing: float32(o.Spacing), Columns: uint32(o.Grid[0]), Rows: uint32(o.Grid[1]),
		Period: uint32(o.Period()), Substeps: uint32(o.Substeps),
		LowestBelow: float32(inlet * inlet / whole), MiddleBelow: float32(inlet * (inlet + outlet) / whole), InletDepth: float32(depth),
	}
}

// GPU is particles on a GPU. One goroutine at a time may use it.
type GPU struct {
	*kernel.Set
	options vat.ParticleOptions
	Shape   wgsl.Shape
	chunks  []particleChunk
	flow    *gpu.Buffer
	ticks   [2]*gpu.Buffer
	steps   int // since the start
	queued  int // steps since the device was last idle
	// mapped has each chunk and its guard while they are read back.
	mapped [][]verify.Particle
}

// particleChunk is as many particles as fit one binding, and a guard after them.
type particleChunk struct {
	first, count  int
	record, state *gpu.Buffer
	start         *gpu.Binding
	step          [2]*gpu.Binding // for even and odd steps
	readback      *gpu.Readback   // made on first use
}

func (b *particleChunk) resources() gpu.Resources {
	return gpu.Resources{"chunk": b.record, "particles": b.state}
}

// NewGPU puts particles where they start. It takes over k, even when it fails.
func NewGPU(k *kernel.Set, options *vat.ParticleOptions, shape wgsl.Shape) (*GPU, error) {
	s := &GPU{Set: k, options: *options, flow: kernel.Upload(k.Arena, newFlowRecord(options))}
	s.ticks = [2]*gpu.Buffer{k.Arena.Buffer(0), k.Arena.Buffer(0)}
	chunkSize := cmp.Or(k.ChunkSize, k.Device.Adapter.Limits.StorageBindingBytes/Bytes-1)
	for first := 0; first < options.Count; first += chunkSize {
		chunk := particleChunk{first: first, count: min(chunkSize, options.Count-first)}
		chunk.record = kernel.Upload(k.Arena, particleChunkRecord{uint32(first), uint32(chunk.count)})
		chunk.state = k.Arena.Buffer((chunk.count + 1) * Bytes)
		chunk.start = k.Compile("particle_start", kernel.Line, nil, chunk.resources(), gpu.Resources{"flow": s.flow})
		s.chunks = append(s.chunks, chunk)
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

// State returns the buffer of each chunk, and how many particles it holds.
func (s *GPU) State() (buffers []*gpu.Buffer, counts []int) {
	for _, chunk := range s.chunks {
		buffers, counts = append(buffers, chunk.state), append(counts, chunk.count)
	}
	return buffers, counts
}

// setShape compiles the step for a workgroup, and keeps the particles as they are.
func (s *GPU) setShape(shape wgsl.Shape) error {
	shape = cmp.Or(shape, defaultParticleShape)
	shape.Frames = 0 // an invocation takes one step
	if err := kernel.CheckShape(shape, &s.Device.Adapter); err != nil {
		return err
	}
	o := &s.options
	values := wgsl.Values{"Curl": o.Curl, "Cone": o.Shape == vat.ShapeCone, "Scatter": o.Wall == vat.WallScatter}
	for i := range s.chunks {
		for turn := range s.ticks {
			s.chunks[i].step[turn] = s.Compile("particles", shape, values, s.chunks[i].resources(),
				gpu.Resources{"flow": s.flow, "tick": s.ticks[turn], "next_tick": s.ticks[1-turn]})
		}
	}
	s.Shape = shape
	return s.Err()
}

// restart puts the particles back where they start.
func (s *GPU) restart() error {
	s.steps = 0
	return s.submit(func(c *gpu.Commands) {
		c.Clear(s.ticks[0])
		for _, chunk := range s.chunks {
			kernel.DispatchGrid(c, chunk.start, kernel.Line, chunk.count, 1)
		}
	})
}

// submit queues commands that change the particles, which ends any read-back.
func (s *GPU) submit(record func(*gpu.Commands)) error {
	for i := range s.mapped {
		if err := s.chunks[i].readback.Recycle(); err != nil {
			return err
		}
	}
	s.mapped = nil
	return s.Device.Submit(record)
}

// StepIn returns what records the next step in another workgroup, again and again.
func (s *GPU) StepIn(shape wgsl.Shape) (func(*gpu.Commands), error) {
	shaped := *s
	shaped.chunks = slices.Clone(s.chunks)
	return func(c *gpu.Commands) {
		shaped.steps = s.steps
		shaped.record(c, 1)
	}, shaped.setShape(shape)
}

// record adds steps to commands that are given to submit.
func (s *GPU) record(c *gpu.Commands, steps int) {
	line := wgsl.Shape{X: s.Shape.Threads(), Y: 1}
	for range steps {
		for _, chunk := range s.chunks {
			kernel.DispatchGrid(c, chunk.step[s.steps%2], line, chunk.count, 1)
		}
		s.steps++
	}
}

// Advance queues steps. It only waits for them when many are queued.
func (s *GPU) Advance(ctx context.Context, steps int) error {
	backlog := hardwareBacklog
	if s.Device.Adapter.Software() {
		backlog = softwareBacklog
	}
	mostQueued := min(max(1, backlog/s.options.Count), mostQueuedSteps)
	for steps > 0 && ctx.Err() == nil {
		if s.queued >= mostQueued {
			if err := s.Device.Wait(ctx); err != nil {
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

func (s *GPU) stepsTaken() int { return s.steps }

// read brings the particles to the host, where they stay valid until the next step.
func (s *GPU) read(ctx context.Context) (particleState, error) {
	state := particleState{chunks: s.mapped, chunkSize: s.chunks[0].count}
	if s.mapped != nil {
		return state, nil
	}
	for i := range s.chunks {
		if chunk := &s.chunks[i]; chunk.readback == nil {
			chunk.readback = s.Arena.Readback((chunk.count + 1) * Bytes)
		}
	}
	if err := s.Err(); err != nil {
		return state, err
	}
	if err := s.Device.Submit(func(c *gpu.Commands) {
		for _, chunk := range s.chunks {
			c.ReadBuffer(chunk.readback, 0, chunk.state, (chunk.count+1)*Bytes)
		}
	}); err != nil {
		return state, err
	}
	for _, chunk := range s.chunks {
		data, err := chunk.readback.Wait(ctx)
		if err != nil {
			return state, err
		}
		state.chunks = append(state.chunks, unsafe.Slice((*verify.Particle)(unsafe.Pointer(&data[0])), chunk.count+1))
	}
	s.mapped, s.queued = state.chunks, 0
	return state, nil
}

// overChunks compiles a kernel that reads the particles, each invocation a run of
// them, and returns what records it for all of them.
func (s *GPU) overChunks(name string, run int, values wgsl.Values, resources gpu.Resources) func(*gpu.Commands) {
	var bindings []*gpu.Binding
	for _, chunk := range s.chunks {
		bindings = append(bindings, s.Compile(name, kernel.Line, values, chunk.resources(), resources))
	}
	return func(c *gpu.Commands) {
		for i, binding := range bindings {
			kernel.DispatchGrid(c, binding, kernel.Line, kernel.CeilDiv(s.chunks[i].count, run), 1)
		}
	}
}
