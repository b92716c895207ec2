package pose

import (
	"context"

	"github.com/vatbake/vatbake/bake/scene"
)

// particlePieces gives a point for each particle. None is ever dead: one at the
// greatest age only looks faded, and goes on moving.
func particlePieces(ctx context.Context, m *moment) ([]*piece, error) {
	frames, err := m.readSpan(ctx)
	if err != nil {
		return nil, err
	}
	p := &piece{mode: scene.Points}
	for n := range m.Elements {
		column, row := m.Layout.Cell(n)
		age, _ := frames.from.Age(column, row)
		nextAge, jumps := frames.to.Age(column, row)
		share := frames.share
		if jumps {
			share = 0
		}
		age += share * (nextAge - age)
		p.positions = vector(frames.from.Position(column, row)).towards(frames.to.Position(column, row), share).appendTo(p.positions)
		p.ages, p.indices = append(p.ages, float32(age*m.MaxAge)), append(p.indices, uint32(n))
	}
	return []*piece{p}, nil
}
