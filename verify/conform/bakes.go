package conform

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/verify/conform/internal/accept"
	"github.com/vatbake/vatbake/verify/conform/internal/list"
	"github.com/vatbake/vatbake/verify/conform/internal/specimen"
)

// meshBake is a step that bakes a random model as `vatbake bake` does, and checks
// the files as `vatbake verify` does.
type meshBake struct {
	model   specimen.Model
	options vat.Options
}

func (b meshBake) run(t *trial) error {
	job, err := t.newJob(b.model, b.options)
	if err != nil {
		return err
	}
	stored, err := t.device.bake(t.ctx, job, bake.Workgroups{})
	if err != nil {
		return err
	}
	return t.judgeStored(stored)
}

// cacheBake is meshBake for a random cache.
type cacheBake vat.Options

func (b cacheBake) run(t *trial) error {
	dir, err := t.newFolder()
	if err != nil {
		return err
	}
	job := bake.Job{Dir: dir, Options: vat.Options(b), Verify: verify.Off}
	if job.Model, err = (specimen.Cache{Points: 201, Frames: 6}).Save(t.random, dir); err != nil {
		return skipf("the cache could not be written: %v", err)
	}
	stored, err := t.device.bake(t.ctx, job, bake.Workgroups{})
	if err != nil {
		return err
	}
	return t.judgeStored(stored)
}

// newFolder makes room for a bake. A full disk says nothing about the adapter.
func (t *trial) newFolder() (string, error) {
	dir, err := os.MkdirTemp(t.scratch, "vatbake-case-")
	if err != nil {
		return "", skipf("there is no folder for the files: %v", err)
	}
	t.folders = append(t.folders, dir)
	return dir, nil
}

// newJob leaves the check to judgeStored, which also covers the files.
func (t *trial) newJob(model specimen.Model, options vat.Options) (bake.Job, error) {
	dir, err := t.newFolder()
	if err != nil {
		return bake.Job{}, err
	}
	job := bake.Job{Model: filepath.Join(dir, "model.glb"), Dir: dir, Options: options, Verify: verify.Off}
	if err := model.Save(t.random, job.Model); err != nil {
		return job, skipf("the model could not be written: %v", err)
	}
	return job, nil
}

// bake runs on the CPU when the device is nil, as the reference for ranges does.
func (d gpuDevice) bake(ctx context.Context, job bake.Job, shapes bake.Workgroups) (*vat.Bake, error) {
	plan, err := bake.Prepare(ctx, job)
	if err != nil {
		return nil, err
	}
	report, err := plan.Bake(ctx, d.Device, shapes)
	if err != nil {
		return nil, err
	}
	return vat.Open(report.Manifest)
}

// particleBake is a step that bakes particles with every step checked, and then
// checks the files.
type particleBake vat.Options

func (b particleBake) run(t *trial) error {
	dir, err := t.newFolder()
	if err != nil {
		return err
	}
	options, simulation := vat.Options(b), *b.ParticleOptions
	simulation.Seed, options.ParticleOptions = t.random.Uint32(), &simulation
	job := bake.ParticleJob{Dir: dir, Options: options, Verify: verify.Full}
	report, err := bake.Particles(t.ctx, t.device.open(), job, bake.Workgroups{})
	return t.judgeParticles(report, err)
}

// effectBake is particleBake for the text of an effect's file, without its seed.
type effectBake string

func (b effectBake) run(t *trial) error {
	dir, err := t.newFolder()
	if err != nil {
		return err
	}
	job := bake.EffectJob{File: filepath.Join(dir, "effect.toml"), Dir: dir, Options: vat.Options{Position: vat.F32}, Verify: verify.Full}
	if err := os.WriteFile(job.File, fmt.Appendf(nil, "seed = %d%s", t.random.Uint32(), b), 0o600); err != nil {
		return skipf("the effect could not be written: %v", err)
	}
	return t.judgeParticles(bake.Effect(t.ctx, t.device.open(), job, bake.Workgroups{}))
}

func (t *trial) judgeParticles(report *bake.Report, err error) error {
	if report == nil {
		return err
	}
	if err := t.judgeReport(report.Verify, err); err != nil || report.Manifest == "" {
		return err
	}
	stored, err := vat.Open(report.Manifest)
	if err != nil {
		return err
	}
	t.measurePositions(report.Verify, &stored.Manifest)
	return t.judgeStored(stored)
}

func (t *trial) judgeStored(stored *vat.Bake) error {
	report, err := verify.Stored(t.ctx, filepath.Join(stored.Dir, stored.Name+vat.ManifestSuffix), verify.StoredOptions{})
	t.measurePositions(report, &stored.Manifest)
	return t.judgeReport(report, err)
}

// judgeReport takes over a check's findings. It returns the check's error unless
// they explain it.
func (t *trial) judgeReport(report *verify.Report, err error) error {
	if report == nil {
		return err
	}
	t.result.Checked += int(report.Checked)
	var margins []string
	for _, q := range quantities(report) {
		t.result.Undefined += int(q.Undefined)
		if q.Worst > 0 {
			margins = append(margins, strings.TrimSpace(fmt.Sprintf("%s %.3g of %.3g %s", q.name, q.Worst, q.Allowed, q.Unit)))
		}
		if q.Failures > 0 {
			t.fail(int(q.Failures), describeErrors(q.name, q.Errors))
		}
	}
	for _, claim := range report.Wrong {
		t.fail(1, Failure{Subject: "manifest or mesh", Input: "the stored bake", Result: claim, Allowed: "what the reference gives"})
	}
	t.result.Margin = cmp.Or(t.result.Margin, strings.Join(margins, ", "))
	if t.result.Wrong > 0 {
		return nil
	}
	return err
}

type quantity struct {
	name string
	*verify.Errors
}

// quantities lists what a check compared.
func quantities(report *verify.Report) []quantity {
	if report.Particles != nil {
		return list.Map(report.Particles.Checks, func(c verify.ParticleCheck) quantity { return quantity{c.Name, &c.Errors} })
	}
	all := []quantity{
		{"position", report.Position}, {"normal", report.Normal}, {"tangent", report.Tangent},
		{"spare", report.Spare}, {"bounds", report.Bounds},
	}
	return slices.DeleteFunc(all, func(q quantity) bool { return q.Errors == nil })
}

func (t *trial) measurePositions(report *verify.Report, m *vat.Manifest) {
	const millimetres = 1000
	if report == nil || m.Rig != nil { // whose error is its budget, and no rounding
		return
	}
	for _, q := range quantities(report) {
		if q.name == "position" || q.name == "step" {
			t.recordULP(float64(q.Worst) / millimetres / positionUnit(m))
		}
	}
}

func describeErrors(name string, e *verify.Errors) Failure {
	bits := list.Map(e.Got[:], func(x verify.Number) uint32 { return f32.encode(float64(x)) })
	return Failure{
		Subject: name, Input: e.String(), Result: fmt.Sprintf("%.9g", e.Got), Bits: hexWords(bits),
		Allowed: strings.TrimSpace(fmt.Sprintf("%.9g to within %.3g %s", e.Expected, e.Allowed, e.Unit)),
	}
}

// positionUnit is the last place of a stored position: the encoding's coarsest
// step, or that of an f32 at the edge of the bounds.
func positionUnit(m *vat.Manifest) float64 {
	reach := 0.0
	for _, clip := range m.Clips {
		for axis := range 3 {
			reach = max(reach, math.Abs(clip.Bounds.Min[axis]), math.Abs(clip.Bounds.Max[axis]))
		}
	}
	role := vat.Role(schema.KindOf(m.Kind).Required[0])
	texture := m.Textures.Get(role)
	span := max(texture.Scale[0], texture.Scale[1], texture.Scale[2])
	steps := map[schema.Precision]float64{
		schema.Half: accept.F16.ULP(1), schema.HalfBones: accept.F16.ULP(1), schema.Unorm16: 1.0 / math.MaxUint16, schema.Unorm8: 1.0 / math.MaxUint8,
	}
	return max(span*steps[schema.Must(role, texture.Encoding).Precision], accept.F32.ULP(reach))
}
