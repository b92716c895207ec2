package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
)

// CheckClaims checks what a bake says beside its texels: that its options are the
// request's, and its clips, textures and mesh file what the source then gives.
// The manifest is the subject's, with the places of its parts. Report has the outcome.
func (c *Checker) CheckClaims(m *vat.Manifest, request *vat.Options, meshPath string) {
	stored, err := scene.ReadMesh(meshPath)
	var mesh Mesh
	if err == nil {
		mesh, err = gatherMesh(m, stored, c.Scene)
	}
	if err == nil {
		err = c.checkClaims(&vat.Bake{Manifest: *m, Dir: filepath.Dir(meshPath)}, request, stored)
	}
	if err == nil && (!slices.Equal(mesh.Positions, c.Mesh.Positions) || !slices.EqualFunc(mesh.UVSets, c.Mesh.UVSets, slices.Equal)) {
		err = errors.New("the mesh was not written with the positions and lookups that were checked")
	}
	if err == nil {
		err = c.checkLODs(context.Background(), m, filepath.Dir(meshPath))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.claimErr = err
}

func (c *Checker) checkClaims(bake *vat.Bake, request *vat.Options, stored *scene.Mesh) error {
	m := &bake.Manifest
	if err := cmp.Or(checkOptions(m, request), c.checkDefaultBudget(request), c.checkContents()); err != nil {
		return err
	}
	return cmp.Or(c.checkSurface(m, stored), c.checkGame(bake))
}

// checkContents checks what the source decides of the manifest.
func (s *Subject) checkContents() error {
	m := s.Manifest
	for _, input := range s.Scene.Inputs {
		if !slices.ContainsFunc(m.Inputs, func(listed vat.Input) bool { return listed.SHA256 == input.SHA256 }) {
			return fmt.Errorf("its source reads %q, which is not among its inputs", input.Path)
		}
	}
	if m.Textures.Position != nil && m.Elements != s.Scene.Vertices() {
		return fmt.Errorf("it has %d elements, and its source %d vertices", m.Elements, s.Scene.Vertices())
	}
	wanted := m.Textures.Normal != nil && *cmp.Or(m.Options.Tangents, &s.Scene.NormalMapped) &&
		slices.ContainsFunc(s.Scene.Parts, func(part scene.Part) bool { return part.Tangents != nil })
	if stored := m.Textures.Tangent != nil; stored != wanted {
		return fmt.Errorf("whether it has textures.tangent is %t, and its options and source give %t", stored, wanted)
	}
	return nil
}

// Describes checks that a bake of a model is the bake of this source, on the word of
// its checksums that the textures are as they were when Stored or the baker checked
// them. It decodes only the first frame, and costs a fraction of Stored.
func Describes(ctx context.Context, bake *vat.Bake, source *scene.Scene) error {
	if err := checkFiles(ctx, bake); err != nil {
		return err
	}
	if bake.OfPoints() {
		return describesPoints(ctx, bake, source)
	}
	if bake.Rig != nil {
		return describesRig(ctx, bake, source)
	}
	if bake.Topology != nil { // reading the source is most of its check
		report, err := Topology(ctx, bake, source, requestOf(&bake.Manifest), nil)
		if err != nil {
			return err
		}
		return report.Err()
	}
	c, err := newStoredChecker(ctx, bake, source)
	if err != nil {
		return err
	}
	first, err := bake.ReadFrame(0)
	if err != nil {
		return err
	}
	c.Check(0, first)
	if err := eachRun(ctx, bake.Frames(), c.measure); err != nil {
		return err
	}
	report, margin := c.Report(), 0.0
	if hasBudget(&bake.Manifest) {
		margin = math.Inf(1) // the blends would tell it, but they are not measured
	}
	report.Passed, report.Wrong = report.Failures == 0, nil
	report.refute(append(c.checkMeasures(true, margin), c.boneErr)...)
	return report.Err()
}

// eachRun visits runs of frames on every core. They are long enough to be worth
// loading each batch for.
func eachRun(ctx context.Context, frames int, visit func(first, last int)) error {
	const longest, tasksACore = 48, 4
	length := min(longest, ceilDiv(frames, tasksACore*runtime.GOMAXPROCS(0)))
	return parallel.For(ctx, ceilDiv(frames, length), func(run int) error {
		visit(run*length, min((run+1)*length, frames)-1)
		return nil
	})
}

// measure is CheckRun without the texels.
func (c *Checker) measure(first, last int) {
	s := &scan{Checker: c, workspace: workspaces.Get().(*workspace)}
	defer workspaces.Put(s.workspace)
	for ; first <= last; first += s.mostInstants() {
		var checks []*frameCheck
		for frame := first; frame <= min(last, first+s.mostInstants()-1); frame++ {
			clip := clipAt(c.timings, frame)
			truth := c.reference.At(c.Clips[clip], frameTime(&c.timings[clip], frame-c.timings[clip].FirstFrame))
			checks = append(checks, c.startFrame(frame, &instant{truth: truth}))
		}
		for i := range c.batches {
			s.load(&c.batches[i], false)
			for _, check := range checks {
				s.place(&s.truth.Position, check.pose)
				check.reached.merge(new(extentOf(s.batch.count, &s.truth.Position, &zeros)))
				check.values.merge(new(extentOf(s.batch.count, &s.truth.Position, s.base)))
			}
		}
		for _, check := range checks {
			if check.reached.slack = c.roundingIn(check.pose); c.bones != nil {
				check.values = emptyBox()
			}
			c.finishFrame(check)
		}
	}
}
