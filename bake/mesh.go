package bake

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/vatbake/vatbake/bake/internal/bone"
	"github.com/vatbake/vatbake/bake/internal/cache"
	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/vertex"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
)

// modes is the table of ways to bake a model at even times. The first is the default.
var modes = []*mesh.Mode{vertex.Mode, bone.Mode}

func checkMode(request vat.Options) error {
	var kinds []vat.Kind
	for _, mode := range modes {
		kinds = append(kinds, mode.Kind)
	}
	return draft.OneOf("mode", cmp.Or(request.Mode, kinds[0]), append(kinds, vat.KindRig, vat.KindTopology, vat.ModeAuto)...)
}

// modeOf returns the request's row of modes, or the default.
func modeOf(request vat.Options) *mesh.Mode {
	return modes[max(0, slices.IndexFunc(modes, func(mode *mesh.Mode) bool { return mode.Kind == request.Mode }))]
}

// Bake runs the plan on a device, or on the CPU when that is nil. Nothing is
// stored unless the check passes. After a failed check or a budget that cannot
// be met, it returns the report as well as the error.
func (p *Plan) Bake(ctx context.Context, device *gpu.Device, shapes Workgroups) (*Report, error) {
	started, clock := time.Now(), &run.Clock{}
	clock.Add("load", p.loadTime, false)
	report, err := p.bake(ctx, device, shapes, clock)
	if report != nil {
		report.setTimings(clock, time.Since(started)+p.loadTime)
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", p.job.Model, err)
	}
	return report, err
}

func (p *Plan) bake(ctx context.Context, device *gpu.Device, shapes Workgroups, clock *run.Clock) (*Report, error) {
	if p.topology != nil {
		return p.bakeTopology(ctx, device, clock)
	}
	if p.points != nil {
		return p.bakePoints(ctx, device, clock)
	}
	poser, err := p.openPoser(device, shapes, clock)
	if err != nil {
		return nil, err
	}
	defer poser.Release()
	meter := mesh.Meter{Source: p.source, Model: p.order.Model, Poser: poser, Clock: clock}
	if p.rig != nil {
		return p.bakeWithRig(ctx, device, meter, shapes)
	}
	if draft.HasBudget(p.order.Request) {
		return p.bakeToBudget(ctx, device, meter, nil)
	}
	mode := modeOf(p.order.Request)
	m, err := p.order.Draft(mode, "", nil)
	if err != nil {
		return nil, err
	}
	motion, err := meter.Measure(ctx, m, p.progress(m, 0, m.Frames()))
	if err != nil {
		return nil, err
	}
	m, changes := p.order.Refine(mode, m, motion)
	report, err := p.store(ctx, device, m, meter, &mesh.Bake{Meter: meter, Mode: mode, Coverage: p.job.Verify, Motion: motion}, nil)
	if report != nil {
		report.Warnings = append(report.Warnings, changes...)
	}
	return report, err
}

func (p *Plan) openPoser(device *gpu.Device, shapes Workgroups, clock *run.Clock) (pose.Poser, error) {
	model, request, frames := p.order.Model, p.order.Request, p.Manifest.Frames()
	// Bones store no offsets, whose range would keep vertices from being culled.
	absolute := request.Absolute || request.Mode == vat.KindBone
	if model.Scene.Cache != nil {
		var kernels *kernel.Set
		if device != nil {
			kernels = kernel.NewSet(device, p.hooks)
		}
		return cache.NewPoser(kernels, model, absolute), nil
	}
	if device == nil {
		return pose.NewCPU(model, absolute), nil
	}
	if draft.HasBudget(request) {
		frames = draft.MaxFrames
	}
	defer clock.Stage("upload and compile")()
	return pose.NewGPU(kernel.NewSet(device, p.hooks), model, absolute, frames, shapes.Pose, shapes.Skin)
}

// progress returns what reports the steps done in pass 0 or 1. The first pass
// takes about a third of a slow bake, and a search most of it.
func (p *Plan) progress(m *vat.Manifest, pass, ofSteps int) func(steps int) {
	marks := [3]float64{0, 1.0 / 3, 1}
	if draft.HasBudget(p.order.Request) {
		marks[1] = 0.8
	}
	total := int64(p.order.Model.Scene.Vertices()) * int64(m.Frames())
	return func(steps int) {
		if share := marks[pass+1] - (marks[pass+1]-marks[pass])*float64(ofSteps-steps)/float64(ofSteps); p.job.Progress != nil {
			p.job.Progress(int64(share*float64(total)), total)
		}
	}
}

// store runs the pipeline on a draft.
func (p *Plan) store(ctx context.Context, device *gpu.Device, m *vat.Manifest, meter mesh.Meter, mode run.Mode, accept func(*verify.Report) error) (*Report, error) {
	report := newReport(p.job.Name, m, device)
	report.Notes = p.Notes
	report.Warnings = append(append(report.Warnings, p.order.Warnings(m)...), p.replacementWarnings()...)
	if g, onGPU := meter.Poser.(*pose.GPU); onGPU {
		report.Workgroups = Workgroups{Pose: g.PoseShape, Skin: g.SkinShape}
	}
	job := run.Job{
		Folder: p.job.folder(), Name: p.job.Name, Request: &p.order.Request, Draft: m, Mode: mode, Work: "skin", Clock: meter.Clock,
		Progress: p.progress(m, 1, m.Frames()), Accept: accept,
	}
	for _, input := range p.order.Model.Scene.Inputs {
		job.Sources = append(job.Sources, input.Path)
	}
	var hint string
	var hinting sync.WaitGroup
	hinting.Go(func() { hint = p.hint(ctx, m) })
	result, err := run.Bake(ctx, job)
	hinting.Wait()
	if result == nil {
		return nil, err
	}
	if report.add(result, p.job.Dir, err == nil); err == nil {
		report.Warnings = append(report.Warnings, p.order.AccuracyWarnings(result.Manifest, result.Check)...)
		report.Warnings = append(report.Warnings, p.order.BlendWarnings(result.Manifest, result.Check)...)
		report.Hint = hint
	}
	return report, err
}
