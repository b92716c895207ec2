package pose

import (
	"context"

	"github.com/vatbake/vatbake/bake/scene"
)

// particlePieces gives a point for each particle that has not faded out.
func particlePieces(ctx context.Context, m *moment) ([]*piece, error) {
	frames, err := m.readSpan(ctx)
	if err != nil {
		return nil, err
	}
	p := &piece{mode: scene.Points}
	dead := make([]bool, m.Elements)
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
		dead[n] = age >= 1 // players multiply its light by 1 - age
	}
	p.leaveOut(dead)
	return []*piece{p}, nil
}
