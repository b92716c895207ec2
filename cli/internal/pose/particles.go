package pose

import (
	"context"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/cli/internal/playback"
)

// particlePieces gives a point for each particle. Those of a simulation are never
// dead: one at the greatest age only looks faded, and goes on moving.
func particlePieces(ctx context.Context, m *moment) ([]*piece, error) {
	frames, err := m.readSpan(ctx)
	if err != nil {
		return nil, err
	}
	p := &piece{mode: scene.Points}
	for n := range m.Elements {
		column, row := m.Layout.Cell(n)
		if m.OfPoints() && frames.from.Empty(column, row) {
			p.hidden++
			continue
		}
		age, _ := frames.from.Age(column, row)
		nextAge, jumps := frames.to.Age(column, row)
		share := frames.share
		if jumps {
			share = 0
		}
		age += share * (nextAge - age)
		p.positions = vector(frames.from.Position(column, row)).towards(frames.to.Position(column, row), share).appendTo(p.positions)
		p.ages, p.indices = append(p.ages, float32(age*m.MaxAge)), append(p.indices, uint32(len(p.indices)))
		if m.Textures.Size != nil {
			from, to := frames.from.Width(column, row), frames.to.Width(column, row)
			p.widths = append(p.widths, float32((from+share*(to-from))*m.MaxWidth))
		}
		if m.Textures.Color != nil {
			p.colors = appendBlend(p.colors, frames.from.Color(column, row), frames.to.Color(column, row), share)
		}
	}
	return []*piece{p}, nil
}

// appendBlend blends two sRGB colours as light, as players do.
func appendBlend(colors []float32, from, to [4]float64, share float64) []float32 {
	for k := range 3 {
		a, b := playback.Linear(from[k]), playback.Linear(to[k])
		colors = append(colors, float32(playback.SRGB(a+share*(b-a))))
	}
	return append(colors, float32(from[3]+share*(to[3]-from[3])))
}
