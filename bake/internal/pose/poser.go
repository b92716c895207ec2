package pose

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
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
	// OnCPU returns what packs one frame.
	OnCPU func(c *CPU, m *vat.Manifest) func(w *Worker, at *Posed, frame []texfile.Rows)
}
