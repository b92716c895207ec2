package pose

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// Poser animates a model.
type Poser interface {
	// Range finds the extent of every frame of a manifest, and reports the frames
	// done to progress, from any goroutine.
	Range(ctx context.Context, m *vat.Manifest, progress func(frames int)) (*Extent, error)
	// BlendError measures blends of poses that are stored with a rounding, and
	// returns the error of each group.
	BlendError(ctx context.Context, blends []Blend, groups int, stored *pack.Rounding) ([]Error, error)
	// Tiles packs a manifest whose range is set.
	Tiles(m *vat.Manifest, packer Packer) (tile.Source, error)
	Release()
}

// Packer is a mode's kernel, which turns poses into texels, and its Go twin.
type Packer struct {
	// OnGPU returns what records the packing of so many posed frames.
	OnGPU func(g *GPU, tiles *tile.GPU, shape wgsl.Shape) (record func(c *gpu.Commands, frames int), err error)
	OnCPU func(c *CPU, m *vat.Manifest, at *verify.Pose, frame []texfile.Rows)
}

// CPU takes its poses from the reference, for machines without an adapter.
type CPU struct {
	*Model
	reference *verify.Reference
	rest      []float32 // nil for absolute positions
}

// NewCPU returns a poser of positions, or else of offsets from the rest pose.
func NewCPU(model *Model, absolute bool) *CPU {
	c := &CPU{Model: model, reference: verify.NewReference(model.Scene)}
	if !absolute {
		c.rest = model.StoredRest.Positions
	}
	return c
}

// Release implements Poser.
func (c *CPU) Release() {}

// Value returns what a vertex bake stores for a position.
func (c *CPU) Value(position verify.Vec, index int) [3]float64 {
	rest := triple(c.rest, 3, index)
	return [3]float64{position.X - float64(rest[0]), position.Y - float64(rest[1]), position.Z - float64(rest[2])}
}

// At poses an overall frame, and returns the baked clip that it is in.
func (c *CPU) At(m *vat.Manifest, frame int) (pose *verify.Pose, baked int) {
	at, baked := c.moment(m, frame)
	return c.reference.At(at.Clip, at.Time), baked
}

// Tiles implements Poser.
func (c *CPU) Tiles(m *vat.Manifest, packer Packer) (tile.Source, error) {
	return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
		return parallel.For(ctx, span.Frames, func(i int) error {
			at, _ := c.At(m, span.First+i)
			packer.OnCPU(c, m, at, tile.SliceRows(rows, i*m.Layout.RowsPerFrame, m.Layout.RowsPerFrame))
			return nil
		})
	}), nil
}
