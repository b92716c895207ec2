package bake

import (
	"context"

	"github.com/vatbake/vatbake/bake/internal/rig"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// Motion is what a cache's frames show.
type Motion struct {
	Kind   string `json:"kind"` // "deforming", "rigid", "topology" or "points"
	Pieces int    `json:"pieces,omitempty"`
}

// Motion returns nil unless the model is a cache, or has one. Pieces are rigid if they
// are so within the budget, which may take a pass over all frames to tell.
func (p *Plan) Motion(ctx context.Context) *Motion {
	switch c := p.source.Cache; {
	case c == nil:
		return nil
	case c.Flow == scene.Remeshed:
		return &Motion{Kind: "topology"}
	case c.Flow == scene.Scattered:
		return &Motion{Kind: "points"}
	}
	r := p.rig
	if order := p.order; r == nil {
		order.Request = vat.Options{Mode: vat.KindRig, MaxError: order.Request.MaxError}
		r, _ = rig.New(ctx, &order) // which fails if it bends
	}
	if r == nil {
		return &Motion{Kind: "deforming"}
	}
	return &Motion{Kind: "rigid", Pieces: r.Pieces()}
}
