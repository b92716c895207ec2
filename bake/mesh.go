package bake

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/verify"
)

// loopShare is how close, as a share of a clip's diagonal, its ends must be for
// it to loop.
const loopShare = 1e-4

// Bake runs the plan on a device, or on the CPU when that is nil. Nothing is
// stored unless the check passes. After a failed check or a budget that cannot
// be met, it returns the report as well as the error.
func (p *Plan) Bake(ctx context.Context, device *gpu.Device, shapes Workgroups) (*Report, error) {
	started := time.Now()
	run := &meshRun{Plan: p, device: device}
	run.clock.add("load", p.loadTime, false)
	report, err := run.bake(ctx, shapes)
	if report != nil {
		report.Timings, report.Seconds = run.clock.timings, (time.Since(started) + p.loadTime).Seconds()
	}
	if err != nil {
		err = fmt.Errorf("%s: %w", p.job.Model, err)
	}
	return report, err
}

// meshRun is one bake of a plan.
type meshRun struct {
	*Plan
	device *gpu.Device
	poser  poser
	clock  clock
}

func (r *meshRun) bake(ctx context.Context, shapes Workgroups) (*Report, error) {
	if err := r.openPoser(shapes); err != nil {
		return nil, err
	}
	defer r.poser.release()
	if hasBudget(r.job.Options) {
		return r.bakeToBudget(ctx)
	}
	m, err := r.design(r.job.Options, nil)
	if err != nil {
		return nil, err
	}
	found, err := r.measure(ctx, m, func(frames int) { r.advance(m, 0, frames, m.Frames()) })
	if err != nil {
		return nil, err
	}
	return r.store(ctx, m, found, func(*Report) error { return nil })
}

// advance reports the steps done in pass 0 or 1. The first pass takes about a
// third of a slow bake, and a search most of it.
func (r *meshRun) advance(m *vat.Manifest, pass, steps, ofSteps int) {
	if r.job.Progress == nil {
		return
	}
	marks := [3]float64{0, 1.0 / 3, 1}
	if hasBudget(r.job.Options) {
		marks[1] = 0.8
	}
	total := int64(r.scene.Vertices()) * int64(m.Frames())
	share := marks[pass+1] - (marks[pass+1]-marks[pass])*float64(ofSteps-steps)/float64(ofSteps)
	r.job.Progress(int64(share*float64(total)), total)
}

func (r *meshRun) openPoser(shapes Workgroups) error {
	if r.device == nil {
		r.poser = newCPUPoser(r.Plan)
		return nil
	}
	defer r.clock.stage("upload and compile")()
	k := newKernels(r.device)
	k.edit, k.arranger = r.editKernel, r.arranger
	poser, err := newGPUPoser(k, r.Plan, shapes)
	r.poser = poser
	return err
}

// measure is the first pass. It fills in the clips' bounds and loop hints.
func (r *meshRun) measure(ctx context.Context, m *vat.Manifest, progress func(int)) (*extent, error) {
	defer r.clock.stage("find the range")()
	found, err := r.poser.measure(ctx, m, progress)
	if err != nil {
		return nil, err
	}
	var seams []blend
	for i, clip := range m.Clips {
		if !isFinite(found.clips[i]) || !isFinite(found.values) || !isFinite(found.translations) {
			return nil, fault.Input.Errorf("clip %q moves vertices too far for 32-bit floats; check the scales and translations of its nodes", clip.Name)
		}
		seams = append(seams, blend{clip: r.clips[i], earlier: clip.Start, later: clip.Start, truth: clip.Time(clip.Frames - 1), group: i})
	}
	gaps, err := r.poser.stray(ctx, seams, len(seams), rounding{})
	if err != nil {
		return nil, err
	}
	for i := range m.Clips {
		m.Clips[i].Bounds = found.clips[i]
		m.Clips[i].Loop = float64(gaps[i].worst) <= loopShare*found.clips[i].Diagonal()
	}
	return found, nil
}

// store is the second pass. accept may refuse the checked bake before its files
// are moved into place.
func (r *meshRun) store(ctx context.Context, m *vat.Manifest, found *extent, accept func(*Report) error) (*Report, error) {
	setRange(m.Textures.Get(valueRole(m.Kind)), found.of(m.Kind), m.Options.Range)
	var sources []string
	for _, input := range r.scene.Inputs {
		sources = append(sources, input.Path)
	}
	out, err := beginOutput(m, r.job.Dir, r.job.Name, sources)
	if err != nil {
		return nil, err
	}
	defer out.abort()

	report := newReport(r.job.Name, m, r.scene.Vertices(), r.device)
	report.Warnings = append(append(report.Warnings, r.warnings(m)...), r.replacementWarnings()...)
	pose, uvSets := r.playbackMesh(m)
	checker := r.newChecker(verify.Subject{Scene: r.scene, Manifest: m, Clips: r.clips, Mesh: verify.Mesh{Positions: pose.Positions, UVSets: uvSets}})

	var placed *scene.MeshLayout
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error {
		defer r.clock.overlapped("playback mesh")()
		report.Warnings = append(report.Warnings, r.mirrorWarnings(found)...)
		return out.writeFile(m.Mesh, func(w io.Writer) (err error) {
			placed, err = r.scene.WriteMesh(w, pose, uvSets)
			return err
		})
	})
	group.Go(func() error { return r.writeTextures(groupCtx, out, checker) })
	if err := group.Wait(); err != nil {
		return nil, err
	}
	recordPlacement(m, placed)
	report.Workgroups = r.poser.workgroups()
	report.Warnings = append(report.Warnings, placed.Warnings...)

	if checker != nil {
		if report.Verify = checker.Report(); r.device == nil {
			report.Verify.Scope = "only packing was checked, since the reference computed the poses"
		}
		if err := report.Verify.Err(); err != nil {
			return report, err
		}
	}
	report.Warnings = append(report.Warnings, r.accuracyWarnings(m, report.Verify)...)
	if err := cmp.Or(accept(report), ctx.Err()); err != nil {
		return report, err
	}
	defer r.clock.stage("rename")()
	if err := out.commit(report); err != nil {
		return nil, err
	}
	return report, nil
}

func (r *meshRun) newChecker(subject verify.Subject) *verify.Checker {
	switch {
	case hasBudget(r.job.Options):
		return verify.NewBlendChecker(subject)
	case r.job.Verify == verify.Off:
		return nil
	}
	return verify.NewChecker(subject, r.job.Verify)
}

func (r *meshRun) writeTextures(ctx context.Context, out *output, checker *verify.Checker) error {
	stop := r.clock.stage("upload and compile")
	source, err := r.poser.tiles(out.manifest)
	stop()
	if err != nil {
		return err
	}
	defer r.clock.stage("skin, check and write")()
	s := stream{source: source, output: out, clock: &r.clock}
	if checker != nil {
		s.check = checker.Check
	}
	s.progress = func(frames int) { r.advance(out.manifest, 1, frames, out.manifest.Frames()) }
	return s.run(ctx)
}

// playbackMesh returns the pose of the stored mesh, and its UV sets as
// verify.Mesh describes them.
func (r *meshRun) playbackMesh(m *vat.Manifest) (*scene.Pose, [][]float32) {
	vertices := r.scene.Vertices()
	if m.Kind == vat.KindVertex {
		lookup := make([]float32, 2*vertices)
		for v := range vertices {
			column, row := m.Layout.Cell(v)
			lookup[2*v], lookup[2*v+1] = float32(column), float32(row)
		}
		return r.rest, [][]float32{lookup}
	}
	sets := make([][]float32, boneInfluences)
	for i := range sets {
		sets[i] = make([]float32, 2*vertices)
	}
	for p, part := range r.scene.Parts {
		for v := range part.Vertices {
			for k := range boneInfluences {
				slot, weight := r.rig.influence(r.scene, p, v, k)
				at := 2*(part.Offset+v) + k%2
				sets[k/2][at], sets[2+k/2][at] = float32(slot), weight
			}
		}
	}
	return r.scene.BindPose(), sets
}

func recordPlacement(m *vat.Manifest, placed *scene.MeshLayout) {
	if m.Kind == vat.KindBone {
		m.Joints, m.Weights = placed.UVSets[:2], placed.UVSets[2:]
	} else {
		m.Lookup = placed.UVSets[0]
	}
	for i, part := range placed.Parts {
		m.Parts[i].MeshPrimitive, m.Parts[i].FirstVertex = part.Primitive, part.FirstVertex
	}
}
