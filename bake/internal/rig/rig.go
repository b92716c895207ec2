// Package rig is the mode that stores how joints and morph weights move, at the
// moments that a budget needs. docs/format-rig.md describes what it writes.
package rig

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vatbake/vatbake/bake/internal/cache"
	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
)

// Rig is a model's joints and records.
type Rig struct {
	*skeleton
	*surface
	order    *mesh.Order
	settings draft.Settings
	floats   int // of a sample
	// pieces is set for a cache, whose joints they are.
	pieces *cache.Rigid
}

// New works out the joints and records of an order, which needs no GPU. It refuses
// flags that a rig has no use for, and a model that is past its limits.
func New(ctx context.Context, order *mesh.Order) (r *Rig, err error) {
	r = &Rig{order: order}
	if r.settings, err = draft.Resolve(order.Request, vat.KindRig); err != nil {
		return nil, err
	}
	model := order.Model
	if model.Scene.Cache != nil {
		const share = 0.5 // of the budget, which leaves the search its own
		if r.pieces, err = cache.Fit(ctx, model.Scene, model.RestBox().Diagonal(), share*cmp.Or(order.Limit(), order.DefaultLimit())); err != nil {
			return nil, err
		}
		model = pose.NewModel(r.pieces.Scene)
	}
	if r.skeleton, err = newSkeleton(model); err != nil {
		return nil, err
	}
	if r.surface, err = newSurface(r.skeleton); err != nil {
		return nil, err
	}
	r.floats = jointFloats*len(r.joints) + 8*kernel.CeilDiv(len(r.slots), 8)
	return r, nil
}

// Pieces returns how many rigid ones a cache has, or 0 for a model.
func (r *Rig) Pieces() int {
	if r.pieces == nil {
		return 0
	}
	return r.pieces.Pieces
}

// misfit is the part of the error that no number of frames can mend.
func (r *Rig) misfit() float64 {
	if r.pieces == nil {
		return 0
	}
	return r.pieces.Misfit
}

// Warnings covers what a rig of this model cannot do.
func (r *Rig) Warnings() []string {
	if !r.flat {
		return nil
	}
	return []string{fmt.Sprintf("some joints hang from more than %d others, so crossfades blend each joint on its own and may stretch limbs; cut from clip to clip instead", vat.MaxRigAncestors)}
}

// Estimate drafts the bake with a frame on each key, which is about what the default
// budget needs.
func (r *Rig) Estimate() (*vat.Manifest, error) {
	f := &Fit{rig: &Search{Rig: r}, gauge: &gauge{joints: make([]jointRecord, len(r.joints)), exact: r.settings.Position == vat.F32}}
	for clip := range r.Clips {
		moments, frames := keyMoments(r.Moving(clip)), []*moment(nil)
		for i := range moments[:min(len(moments), max(2, vat.MaxRigFrames/len(r.Clips)))] {
			frames = append(frames, &moments[i])
		}
		f.frames = append(f.frames, frames)
	}
	err := f.draft()
	return f.Draft, err
}
