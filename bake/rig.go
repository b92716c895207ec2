package bake

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/budget"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/rig"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
)

// estimateRig returns an order's rig and its first draft, or neither.
func estimateRig(ctx context.Context, order *mesh.Order) (*rig.Rig, *vat.Manifest, error) {
	r, err := rig.New(ctx, order)
	if err != nil {
		return nil, nil, err
	}
	m, err := r.Estimate()
	if err != nil {
		return nil, nil, err
	}
	return r, m, nil
}

// bakeWithRig bakes a rig, unless the mode is automatic and another does better.
func (p *Plan) bakeWithRig(ctx context.Context, device *gpu.Device, meter mesh.Meter, shapes Workgroups) (*Report, error) {
	var kernels *kernel.Set
	if device != nil {
		kernels = kernel.NewSet(device, p.hooks)
	}
	search, err := p.rig.Open(ctx, kernels, shapes.Pose, meter.Clock)
	var fit *rig.Fit
	if err == nil {
		defer search.Release()
		p.order.LeastDefault = search.Finest()
		fit, err = p.fitRig(ctx, search, meter, p.order.Limit())
	}
	if p.order.Request.Mode == vat.ModeAuto {
		if report, done, err := p.tryEvenTimes(ctx, device, meter, fit, err); done {
			return report, err
		}
	}
	if err != nil {
		return nil, err
	}
	return p.storeRig(ctx, device, meter, search, fit)
}

// fitRig aims at an error, or at the request's size if that is 0.
func (p *Plan) fitRig(ctx context.Context, search *rig.Search, meter mesh.Meter, aim float64) (*rig.Fit, error) {
	defer meter.Clock.Stage("search")()
	if aim == 0 {
		return search.FitBytes(ctx, p.order.Request.MaxBytes)
	}
	return search.Fit(ctx, aim)
}

// tryEvenTimes lets the other modes beat a fit, or stand in for one that failed.
func (p *Plan) tryEvenTimes(ctx context.Context, device *gpu.Device, meter mesh.Meter, fit *rig.Fit, fitErr error) (_ *Report, done bool, _ error) {
	var rival *budget.Rival
	switch {
	case fitErr != nil && fault.KindOf(fitErr) != fault.Input:
		return nil, false, nil
	case fitErr == nil && p.meets(fit):
		if fit.Jumps() { // which the others would blend across
			return nil, false, nil
		}
		rival = &budget.Rival{Bytes: fit.Draft.TextureBytes(), Error: slices.Max(fit.Errors)}
	}
	report, err := p.bakeToBudget(ctx, device, meter, rival)
	unmet := report != nil && report.Budget != nil && !report.Budget.Met
	// Of two refusals, the rig's names the smaller bake more often than not.
	return report, !errors.Is(err, budget.ErrBeaten) && (!unmet || fitErr != nil), err
}

func (p *Plan) meets(fit *rig.Fit) bool {
	return !p.describe(fit.Draft, fit.Errors).isTooLarge() && fit.Draft.Rig.MaxError >= fit.Aim
}

// storeRig searches again with a lower aim if the check, which looks at more moments
// than the search, finds a little more.
func (p *Plan) storeRig(ctx context.Context, device *gpu.Device, meter mesh.Meter, search *rig.Search, fit *rig.Fit) (*Report, error) {
	const attempts, margin = 4, 0.95
	for attempt := 1; ; attempt++ {
		chosen, promise := p.describe(fit.Draft, fit.Errors), fit.Draft.Rig.MaxError
		if !p.meets(fit) {
			chosen.ErrorMM = max(chosen.ErrorMM, verify.Number(fit.Aim*millimetres))
			return p.refuse(device, fit.Draft, chosen)
		}
		mode, err := fit.Bake(ctx, meter)
		if err != nil {
			return nil, err
		}
		report, err := p.store(ctx, device, fit.Draft, meter, mode, chosen.confirm)
		if report == nil {
			return nil, err
		}
		worst := float64(max(report.Verify.Position.Worst, report.Verify.Blend.WorstMM)) / millimetres
		if err == nil {
			report.Budget, report.Warnings = chosen, append(report.Warnings, p.rig.Warnings()...)
		}
		if !(worst > promise && worst < fit.Excusable()) {
			return report, err
		}
		if p.order.Limit() == 0 {
			fit.Draft.Rig.MaxError = worst / margin
		} else if chosen.ErrorMM = verify.Number(worst * millimetres); attempt >= attempts {
			return p.refuse(device, fit.Draft, chosen)
		} else if fit, err = p.fitRig(ctx, search, meter, margin*fit.Aim*promise/worst); err != nil {
			return nil, err
		}
	}
}

// hint tells of a vertex bake that an automatic mode would make several times smaller.
func (p *Plan) hint(ctx context.Context, m *vat.Manifest) string {
	// A rig may need more frames than there are keys, and bones many more than the rate gave.
	const several, rigFrames, boneFrames, worthTelling = 3, 2, 6, 64 << 10
	if m.Kind != vat.KindVertex || p.order.Request.Mode == vat.ModeAuto || m.TextureBytes() < worthTelling {
		return ""
	}
	order, asked := p.order, &p.order.Request
	if asked.Spare != "" {
		return "" // only a vertex bake holds it
	}
	order.Request = vat.Options{Mode: vat.ModeAuto, Engine: asked.Engine, MaxSize: asked.MaxSize, Pow2: asked.Pow2}
	least := m.TextureBytes()
	if _, estimate, err := estimateRig(ctx, &order); err == nil {
		least = rigFrames * estimate.TextureBytes()
	} else if estimate, err := order.Draft(modes[1], "", nil); err == nil {
		least = boneFrames * estimate.TextureBytes()
	}
	if m.TextureBytes() < several*least {
		return ""
	}
	return fmt.Sprintf("‹mode› auto would probably make these textures %d or more times smaller", m.TextureBytes()/least)
}
