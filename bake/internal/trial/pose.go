package trial

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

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
	binding := p.Compile("pose", shape, nil, p.Resources)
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
