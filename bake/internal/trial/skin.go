package trial

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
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

// skin is a model whose keys are sampled and posed for one tile. That may be far
// larger than the tiles of a bake, whose size suits the disk and not the GPU.
type skin struct {
	*pose.GPU
	bake   *mesh.Bake
	onCPU  *pose.CPU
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
	model, _ := pose.NewModel(source, nil) // only a selector can fail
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
	s := &skin{GPU: g, onCPU: pose.NewCPU(model, false), span: tile.Span{Frames: min(frames, g.Capacity)}}
	s.bake = &mesh.Bake{Meter: mesh.Meter{Model: model, Poser: g, Clock: &run.Clock{}}, Mode: vertex.Mode, Coverage: verify.Full, Progress: func(int) {}}
	m, err := order.Draft(vertex.Mode, "", []int{s.span.Frames})
	if err != nil {
		return nil, err
	}
	extent, err := s.bake.Measure(ctx, m)
	if err != nil {
		return nil, err
	}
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
	checker, err := s.bake.Checker(ctx, m)
	if err != nil {
		return err
	}
	err = parallel.For(ctx, s.span.Frames, func(i int) error {
		checker.Check(i, vat.NewFrame(m, tile.SliceRows(s.latest, i*m.Layout.RowsPerFrame, m.Layout.RowsPerFrame)))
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
		at, _ := s.onCPU.At(s.tile.Manifest, i%s.span.Frames)
		use(at)
		return nil
	})
}
