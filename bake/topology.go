package bake

import (
	"cmp"
	"context"
	"fmt"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/topology"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
)

// topologyPlan is the frames of a topology bake, and the encoding chosen for them.
type topologyPlan struct {
	*topology.Survey
	topology.Choice
}

func wantsTopology(job Job, s *scene.Scene) bool {
	return job.Options.Mode == vat.KindTopology || s.Cache != nil && s.Cache.Flow == scene.Remeshed
}

func checkTopology(request *vat.Options, cache *scene.Cache) error {
	switch mode := cmp.Or(request.Mode, vat.ModeAuto); {
	case cache == nil || cache.Flow == scene.Scattered:
		return fault.Input.Errorf("‹mode› topology needs a cache or a sequence with faces; use ‹mode› auto")
	case mode != vat.ModeAuto && mode != vat.KindTopology:
		return fault.Input.Errorf("‹mode› %s needs the same faces in every frame, and %s; use ‹mode› topology, or export it without remeshing", mode, cache.Changes())
	}
	return topology.CheckRequest(request)
}

// prepareTopology finishes a plan that has its job and its source.
func (p *Plan) prepareTopology(ctx context.Context) (err error) {
	if err = checkTopology(&p.job.Options, p.source.Cache); err != nil {
		return err
	}
	if _, err = draft.Resolve(p.job.Options, vat.KindTopology); err != nil {
		return err // before the frames are read
	}
	if p.order, err = newOrder(p.job, p.source); err != nil {
		return err
	}
	t := &topologyPlan{}
	if t.Survey, err = topology.NewSurvey(ctx, &p.order); err != nil {
		return err
	}
	if t.Choice, err = t.Choose(); err != nil {
		return err
	}
	p.topology, p.Manifest, p.Warnings = t, t.Draft, t.Warnings(t.Draft)
	return nil
}

func (p *Plan) bakeTopology(ctx context.Context, device *gpu.Device, clock *run.Clock) (*Report, error) {
	t, m := p.topology, p.topology.Draft
	report, chosen := newReport(p.job.Name, m, device), p.topologyBudget()
	if chosen != nil && (t.Limit() > 0 && t.Error > t.Limit() || chosen.isTooLarge()) {
		report.Budget = chosen
		if chosen.isTooLarge() {
			return report, fmt.Errorf("%w; a lower ‹fps› stores fewer frames", p.refusal(chosen))
		}
		return report, p.refusal(chosen)
	}
	mode := &topology.Bake{Survey: t.Survey, Source: p.source, Coverage: p.job.Verify}
	if device != nil {
		mode.Kernels = kernel.NewSet(device, p.hooks)
		defer mode.Kernels.Release()
	}
	job := run.Job{Folder: p.job.folder(), Name: p.job.Name, Request: &p.order.Request, Draft: m, Mode: mode, InOrder: true, Work: "pack", Clock: clock}
	if total := int64(m.Topology.Vertices); p.job.Progress != nil {
		job.Progress = func(frames int) { p.job.Progress(total*int64(frames)/int64(m.Frames()), total) }
	}
	for _, input := range p.source.Inputs {
		job.Sources = append(job.Sources, input.Path)
	}
	report.Warnings = append(append(report.Warnings, p.Warnings...), p.replacementWarnings()...)
	result, err := run.Bake(ctx, job)
	if result == nil {
		return nil, err
	}
	if report.add(result, p.job.Dir, err == nil); err == nil && chosen != nil {
		report.Budget, chosen.Met, chosen.ErrorMM = chosen, true, result.Check.Position.Worst
		for i := range chosen.Clips {
			chosen.Clips[i].ErrorMM = result.Check.ClipWorstMM[i]
		}
	}
	return report, err
}

// topologyBudget returns nil without a budget. Its errors are those on the frames, since
// nothing is known of the surface between them.
func (p *Plan) topologyBudget() *Budget {
	t := p.topology
	if !draft.HasBudget(p.order.Request) {
		return nil
	}
	errs := make([]float64, len(t.Draft.Clips))
	for i := range errs {
		errs[i] = t.Error
	}
	chosen := p.describe(t.Draft, errs)
	if plain, err := t.Plain(); err == nil {
		chosen.DefaultBytes = plain.Draft.TextureBytes()
	}
	chosen.MaxErrorMM, chosen.ErrorMM = t.Limit()*millimetres, verify.Number(t.Error*millimetres)
	return chosen
}
