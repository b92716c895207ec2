package bake

import (
	"context"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/points"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/gpu"
)

// preparePoints is the rest of Prepare for a cache without faces.
func (p *Plan) preparePoints(ctx context.Context) error {
	err := points.Refuse(&p.job.Options)
	if err == nil {
		p.order, err = newOrder(p.job, p.source)
	}
	if err == nil {
		p.points, err = points.NewOrder(ctx, &p.order)
	}
	if err == nil {
		p.Manifest, err = p.points.Draft("", 0)
	}
	if err == nil {
		p.Warnings = p.points.Warnings(p.Manifest)
	}
	return err
}

func (p *Plan) bakePoints(ctx context.Context, device *gpu.Device, clock *run.Clock) (*Report, error) {
	choice, err := p.choosePoints(ctx, clock)
	if err != nil {
		return nil, err
	}
	m := choice.Motion.Aged(choice.Draft)
	mode := &points.Bake{Order: p.points, Motion: choice.Motion, Source: p.source, Coverage: p.job.Verify}
	job := run.Job{
		Folder: p.job.folder(), Name: p.job.Name, Request: &p.order.Request, Draft: m, Mode: mode, InOrder: true, Work: "pack", Clock: clock,
		Progress: p.pointProgress(1, m.Frames()),
	}
	report := newReport(p.job.Name, m, device)
	if p.points.HasBudget() {
		if report.Budget = p.describe(m, choice.Errors); !choice.Met {
			return report, p.refusal(report.Budget)
		}
		job.Accept = report.Budget.confirm
	}
	for _, input := range p.source.Inputs {
		job.Sources = append(job.Sources, input.Path)
	}
	if device != nil {
		mode.Kernels = kernel.NewSet(device, p.hooks)
		defer mode.Kernels.Release()
	}
	report.Warnings = append(report.Warnings, slices.Concat(p.points.Warnings(m), p.replacementWarnings())...)
	result, err := run.Bake(ctx, job)
	if result == nil {
		return nil, err
	}
	report.add(result, p.job.Dir, err == nil)
	return report, err
}

func (p *Plan) choosePoints(ctx context.Context, clock *run.Clock) (*points.Choice, error) {
	defer clock.Stage("find the range")()
	if p.points.HasBudget() {
		return p.points.Search(ctx)
	}
	motion, err := p.points.Measure(ctx, p.Manifest, p.pointProgress(0, p.Manifest.Frames()))
	return &points.Choice{Draft: p.Manifest, Motion: motion}, err
}

// pointProgress is like progress, with each pass as a half.
func (p *Plan) pointProgress(pass, ofFrames int) func(frames int) {
	total := int64(p.Manifest.Elements) * int64(p.Manifest.Frames())
	return func(frames int) {
		if p.job.Progress != nil {
			p.job.Progress(int64(float64(pass*ofFrames+frames)/float64(2*ofFrames)*float64(total)), total)
		}
	}
}
