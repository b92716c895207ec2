// Package trial prepares kernels of a bake to run by themselves, for benchmarks.
package trial

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/particles"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/internal/vertex"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// referenceItemsOnACore take a few milliseconds, which hides starting goroutines.
const referenceItemsOnACore = 20_000

// Load is a kernel with its work: Elements in each of Frames, which give Bytes.
type Load struct {
	Subject
	Default                 wgsl.Shape
	Elements, Frames, Bytes int
}

// Subject is what differs between the kernels.
type Subject interface {
	CompileShape(shape wgsl.Shape) (run func(*gpu.Commands), err error)
	// Output wipes the results, so that a shape which skips work cannot pass on those
	// of another, and runs once. Its bytes are valid until the next call.
	Output(ctx context.Context, run func(*gpu.Commands)) ([][]byte, error)
	// Check compares the latest output with the reference.
	Check(ctx context.Context) error
	Reference(ctx context.Context) (items int, err error)
}

// readAfter submits commands, and returns the start of a buffer.
func readAfter[T any](ctx context.Context, device *gpu.Device, buffer *gpu.Buffer, count int, record func(*gpu.Commands)) ([]T, error) {
	if err := device.Submit(record); err != nil {
		return nil, err
	}
	return gpu.Read[T](ctx, device, buffer, count)
}

// skin is a model whose keys are sampled and posed for one tile. That may be far
// larger than the tiles of a bake, whose size suits the disk and not the GPU.
type skin struct {
	*pose.GPU
	bake   *mesh.Bake
	truth  *verify.Reference
	tile   *tile.GPU
	span   tile.Span
	wipe   func(*gpu.Commands)
	latest []texfile.Rows
}

// NewSkin tries the skin kernel.
func NewSkin(ctx context.Context, k *kernel.Set, source *scene.Scene, frames int) (*Load, error) {
	s, err := newSkin(ctx, k, source, frames)
	if err != nil {
		return nil, err
	}
	m := s.tile.Manifest
	texelBytes := m.Options.Position.TexelBytes() + (len(m.Textures.Roles())-1)*m.Options.Normal.TexelBytes()
	return &Load{Default: s.SkinShape, Elements: m.Elements, Frames: s.span.Frames, Bytes: m.Elements * s.span.Frames * texelBytes, Subject: s}, nil
}

func newSkin(ctx context.Context, k *kernel.Set, source *scene.Scene, frames int) (*skin, error) {
	model := pose.NewModel(source)
	order := &mesh.Order{Model: model, Name: "trial"}
	if frames == 0 {
		m, err := order.Draft(vertex.Mode, "", nil)
		if err != nil {
			return nil, err
		}
		frames, _ = tile.Plan(m, tile.Tallest)
	}
	model.Clips = []int{slices.MaxFunc(model.Clips, func(a, b int) int { return cmp.Compare(source.Clips[a].Duration, source.Clips[b].Duration) })}
	g, err := pose.NewGPU(k, model, false, frames, wgsl.Shape{}, wgsl.Shape{})
	if err != nil {
		return nil, err
	}
	s := &skin{GPU: g, truth: verify.NewReference(source), span: tile.Span{Frames: min(frames, g.Capacity)}}
	s.bake = &mesh.Bake{Meter: mesh.Meter{Model: model, Poser: g, Clock: &run.Clock{}}, Mode: vertex.Mode}
	m, err := order.Draft(vertex.Mode, "", []int{s.span.Frames})
	if err != nil {
		return nil, err
	}
	if s.bake.Motion, err = s.bake.Meter.Measure(ctx, m, func(int) {}); err != nil {
		return nil, err
	}
	extent, _ := s.bake.Measure(ctx, m) // it only picks from the motion
	if s.tile, err = tile.NewGPU(k, run.Measured(m, extent), s.span.Frames, 1); err != nil {
		return nil, err
	}
	s.wipe = s.tile.Wiper()
	return s, cmp.Or(k.Err(), g.SetLayout(m.Layout), g.Draw(m, s.span, func(*gpu.Commands, int) {}))
}

func (s *skin) CompileShape(shape wgsl.Shape) (func(*gpu.Commands), error) {
	if shape.Frames < 1 || shape.Frames > s.LongestRun {
		return nil, fmt.Errorf("this model's morph targets and joints allow 1 to %d frames an invocation", s.LongestRun)
	}
	record, err := vertex.Mode.Packer.OnGPU(s.GPU, s.tile, shape)
	return func(c *gpu.Commands) { record(c, s.span.Frames) }, err
}

func (s *skin) Output(ctx context.Context, run func(*gpu.Commands)) (output [][]byte, err error) {
	if s.latest != nil {
		s.latest, err = nil, s.tile.Recycle(0)
	}
	s.tile.Draw = func(context.Context, tile.Span) error {
		return s.Device.Submit(func(c *gpu.Commands) { s.wipe(c); run(c) })
	}
	if err = cmp.Or(err, s.tile.Start(ctx, 0, s.span)); err != nil {
		return nil, err
	}
	s.latest, err = s.tile.Rows(ctx, 0, s.span)
	for _, rows := range s.latest {
		output = append(output, rows.Data[:(rows.Count-1)*rows.Stride+rows.Bytes()])
	}
	return output, err
}

func (s *skin) Check(ctx context.Context) error {
	m := s.tile.Manifest
	checker := verify.NewChecker(verify.Subject{Scene: s.Scene, Manifest: m, Clips: s.Clips, Mesh: s.bake.Mesh()}, verify.Full)
	err := parallel.For(ctx, s.span.Frames, func(i int) error {
		checker.CheckRun(i, []*vat.Frame{vat.NewFrame(m, tile.SliceRows(s.latest, i*m.Layout.RowsPerFrame, m.Layout.RowsPerFrame))})
		return nil
	})
	return cmp.Or(err, checker.Report().Err())
}

func (s *skin) Reference(ctx context.Context) (int, error) {
	return s.poseOnCPU(ctx, s.Scene.Vertices(), func(at *verify.Pose) {
		for p := range s.Scene.Parts {
			for v := range s.Scene.Parts[p].Vertices {
				at.Vertex(p, v)
			}
		}
	})
}

// poseOnCPU uses the same number of frames on each core, and returns the items.
func (s *skin) poseOnCPU(ctx context.Context, elements int, use func(*verify.Pose)) (int, error) {
	frames := runtime.GOMAXPROCS(0) * kernel.CeilDiv(referenceItemsOnACore, max(elements, len(s.Scene.Nodes)))
	return frames * elements, parallel.For(ctx, frames, func(i int) error {
		at, _ := s.Moment(s.tile.Manifest, i%s.span.Frames)
		use(s.truth.At(at.Clip, at.Time))
		return nil
	})
}

// palette is the pose kernel. Its matrices are checked by the vertices that they move.
type palette struct {
	*skin
	runSkin func(*gpu.Commands)
	bytes   int
}

// NewPose tries the pose kernel.
func NewPose(ctx context.Context, k *kernel.Set, source *scene.Scene, frames int) (*Load, error) {
	s, err := newSkin(ctx, k, source, frames)
	p := &palette{skin: s}
	if err == nil {
		p.runSkin, err = s.CompileShape(s.SkinShape)
	}
	if err != nil {
		return nil, err
	}
	p.bytes = len(s.Palette.Entries) * s.span.Frames * pose.MatrixBytes
	return &Load{Default: s.PoseShape, Elements: len(s.Palette.Entries), Frames: s.span.Frames, Bytes: p.bytes, Subject: p}, nil
}

func (p *palette) CompileShape(shape wgsl.Shape) (func(*gpu.Commands), error) {
	binding := p.CompilePose(shape)
	return func(c *gpu.Commands) { kernel.DispatchGrid(c, binding, shape, len(p.Palette.Entries), p.span.Frames) }, p.Err()
}

func (p *palette) Output(ctx context.Context, run func(*gpu.Commands)) ([][]byte, error) {
	buffer := p.Resources["palette"].(*gpu.Buffer)
	matrices, err := readAfter[byte](ctx, p.Device, buffer, p.bytes, func(c *gpu.Commands) { c.Clear(buffer); run(c) })
	return [][]byte{matrices}, err
}

// check skins by the palette, which is still on the device.
func (p *palette) Check(ctx context.Context) error {
	if _, err := p.skin.Output(ctx, p.runSkin); err != nil {
		return err
	}
	return p.skin.Check(ctx)
}

func (p *palette) Reference(ctx context.Context) (int, error) {
	return p.poseOnCPU(ctx, len(p.Palette.Entries), func(*verify.Pose) {})
}

// stepsBefore come before the checked step, so that the flow has reached the wall
// and the outlet. It is even, which leaves the tick in the first of its buffers.
const stepsBefore = 120

// step is the particles kernel. Timed runs go on moving the particles, and a
// check first puts them back.
type step struct {
	*particles.GPU
	options         *vat.ParticleOptions
	state, snapshot *gpu.Buffer
	before, after   []verify.Particle // each with a guard
	onCPU           *particles.CPU
}

// NewParticles tries the particles kernel.
func NewParticles(ctx context.Context, k *kernel.Set, count int) (*Load, error) {
	s := &step{options: vat.DefaultParticles()}
	s.options.Count = min(count, k.Device.Adapter.Limits.StorageBindingBytes/particles.Bytes-1)
	if err := s.start(ctx, k); err != nil {
		return nil, err
	}
	return &Load{Default: s.Shape, Elements: s.options.Count, Frames: 1, Bytes: s.options.Count * particles.Bytes, Subject: s}, nil
}

func (s *step) start(ctx context.Context, k *kernel.Set) (err error) {
	if err := s.options.Validate(); err != nil {
		return err
	}
	if s.GPU, err = particles.NewGPU(k, s.options, wgsl.Shape{}); err != nil {
		return err
	}
	if err := s.Advance(ctx, stepsBefore); err != nil {
		return err
	}
	buffers, _ := s.State()
	s.before, err = gpu.Read[verify.Particle](ctx, s.Device, buffers[0], s.options.Count+1)
	s.state, s.snapshot = buffers[0], kernel.Upload(s.Arena, s.before...)
	return cmp.Or(err, s.Err())
}

func (s *step) CompileShape(shape wgsl.Shape) (func(*gpu.Commands), error) { return s.StepIn(shape) }

func (s *step) Output(ctx context.Context, run func(*gpu.Commands)) (_ [][]byte, err error) {
	s.after, err = readAfter[verify.Particle](ctx, s.Device, s.state, len(s.before), func(c *gpu.Commands) {
		c.Copy(s.state, s.snapshot, len(s.before)*particles.Bytes)
		run(c)
	})
	return [][]byte{gpu.Bytes(s.after)}, err
}

func (s *step) Check(ctx context.Context) error {
	count, checker := s.options.Count, verify.NewParticleChecker(s.options, verify.Full)
	checker.CheckGuard(0, count, s.after[count])
	if err := checker.CheckStep(ctx, 0, stepsBefore, s.before[:count], s.after[:count]); err != nil {
		return err
	}
	return checker.Report().Err()
}

func (s *step) Reference(ctx context.Context) (int, error) {
	few := *s.options
	if few.Count = runtime.GOMAXPROCS(0) * referenceItemsOnACore; s.onCPU == nil {
		s.onCPU = particles.NewCPU(&few)
	}
	return few.Count, s.onCPU.Advance(ctx, 1)
}
