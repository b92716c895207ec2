package rig

import (
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/texfile"
)

// level returns the nearest of a channel's steps.
func (g *gridRecord) level(channel int, v float32) uint32 {
	return uint32(min(max((v-g.Bias[channel])*g.InverseStep[channel]+0.5, 0), math.MaxUint16))
}

// tiles is the Go twin of rig_pack.wgsl.
func (c *onCPU) tiles(m *vat.Manifest, frames []*moment, sources []uint32, g *gauge) (tile.Source, error) {
	return tile.NewCPU(m, func(ctx context.Context, span tile.Span, rows []texfile.Rows) error {
		for i, frame := range frames[span.First:][:span.Frames] {
			for texel := range 2 * len(sources) {
				source := int(sources[texel/2]) + texel%2
				var bits texfile.Texel
				for channel, v := range frame.sample[4*source:][:4] {
					if bits[channel] = math.Float32bits(v); !g.exact {
						bits[channel] = g.grids[source].level(channel, v)
					}
				}
				column, row := m.Layout.Cell(texel / 2)
				rows[0].Set(2*column+texel%2, i*m.Layout.RowsPerFrame+row, bits)
			}
		}
		return ctx.Err()
	}), nil
}
