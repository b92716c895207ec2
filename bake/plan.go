// Package bake runs the jobs: it plans a layout, dispatches tiles of frames,
// and hands each tile to the check and to the files.
//
// Positions are in glTF's space: right-handed, Y up, in the source's units.
// Kernels hold a matrix as the three rows of its 3x4 form.
package bake

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/outdir"
	"github.com/vatbake/vatbake/internal/realpath"
	"github.com/vatbake/vatbake/players"
	"github.com/vatbake/vatbake/verify"
	"github.com/vatbake/vatbake/wgsl"
)

// Job describes the bake of one model.
type Job struct {
	Model string // a .gltf or .glb file
	Dir   string // where the files go
	Name  string // what they are called; by default, after the model
	Root  string // when set, no file outside this folder is read
	// Options may be zero. Their Animations are paths like Model.
	Options vat.Options
	Verify  verify.Coverage
	// Progress, when set, is told how many vertex-frames' worth of the work is
	// finished, from any goroutine.
	Progress func(done, total int64)
}

// Workgroups are the shapes of the kernels that can be tuned. They never change
// the baked bytes. A zero shape is the default.
type Workgroups struct {
	Pose      wgsl.Shape `json:"pose,omitzero"`
	Skin      wgsl.Shape `json:"skin,omitzero"`
	Particles wgsl.Shape `json:"particles,omitzero"`
}

// Plan is a job whose model is loaded and whose options are checked.
type Plan struct {
	// Manifest shows what the bake will be. Ranges, bounds, loop hints, the
	// places of parts and checksums are only known after it, and a budget may
	// choose other encodings and frame counts.
	Manifest *vat.Manifest
	Warnings []string

	*model
	job      Job
	rest     *scene.Pose
	loadTime time.Duration
	// The files read, and those of --animations, by their paths from the manifest.
	inputs     []vat.Input
	animations []string
	// Tests set these; see kernels.
	editKernel func(name, source string) string
	arranger   arranger
}

// Prepare loads and plans a job. It needs no GPU, so it can run while one opens.
func Prepare(ctx context.Context, job Job) (*Plan, error) {
	started := time.Now()
	job.Name = cmp.Or(job.Name, NameOf(job.Model))
	if !outdir.IsPlainName(job.Name) {
		return nil, fault.Input.Errorf("%q cannot be the name of a file", job.Name)
	}
	if err := job.Validate(); err != nil {
		return nil, err
	}
	o := job.Options
	s, err := scene.Load(ctx, job.Model, scene.Options{
		Scene: o.Scene, Nodes: o.Nodes, ExcludeNodes: o.ExcludeNodes, Animations: o.Animations, Root: job.Root, Spare: o.Spare,
	})
	if err != nil {
		return nil, err
	}
	p := &Plan{job: job}
	p.model, err = newModel(s, o.Clips)
	if err = cmp.Or(err, p.relateInputs(s)); err == nil {
		p.Manifest, err = p.firstDesign()
	}
	if err == nil {
		err = p.playerRefusal()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", job.Model, err)
	}
	p.Warnings = p.warnings(p.Manifest)
	p.rest = s.RestPose()
	p.loadTime = time.Since(started)
	return p, nil
}

// Validate refuses options that cannot work on any model.
func (j *Job) Validate() error {
	kind := cmp.Or(j.Options.Mode, vat.KindVertex)
	if err := oneOf("‹mode›", kind, vat.KindVertex, vat.KindBone); err != nil {
		return err
	}
	_, err := resolveOptions(j.Options, kind)
	return cmp.Or(err, j.Verify.Validate())
}

// NameOf returns the default name for the bake of a model file.
func NameOf(model string) string {
	base := filepath.Base(model)
	name := strings.Map(func(r rune) rune {
		if outdir.IsPlainName("a" + string(r) + "a") {
			return r
		}
		return '_'
	}, strings.TrimSuffix(base, filepath.Ext(base)))
	if !outdir.IsPlainName(name) {
		return "model"
	}
	return name
}

// firstDesign is the bake without any budget. A budget may still succeed with
// bones where that does not fit.
func (p *Plan) firstDesign() (*vat.Manifest, error) {
	o := p.job.Options
	m, err := p.design(o, nil)
	if err != nil && hasBudget(o) && o.Mode == "" {
		o.Mode = vat.KindBone
		if bones, bonesErr := p.design(o, nil); bonesErr == nil {
			return bones, nil
		}
	}
	return m, err
}

// playerRefusal drafts the engine's player, so that one that cannot be written
// is refused before the work and not after it.
func (p *Plan) playerRefusal() error {
	draft, o := *p.Manifest, p.job.Options
	if o.Engine == "" || draft.Kind == vat.KindBone && o.Mode == "" { // a budget may yet choose vertices
		return nil
	}
	values, sets := &draft.Textures.Position, 1
	if draft.Kind == vat.KindBone {
		values, sets = &draft.Textures.Bone, boneInfluences
	}
	*values = new(**values) // the plan's own texture has no range yet
	setRange(*values, vat.Bounds{}, draft.Options.Range)
	recordPlacement(&draft, &scene.MeshLayout{UVSets: p.scene.FreeUVSets(sets)})
	_, err := players.Files(&draft, p.job.Name)
	return err
}

// design drafts the manifest for some options. Without frame counts, it takes
// those of the options' frame rate.
func (p *Plan) design(request vat.Options, frameCounts []int) (*vat.Manifest, error) {
	kind := cmp.Or(request.Mode, vat.KindVertex)
	o, err := resolveOptions(request, kind)
	if err != nil {
		return nil, err
	}
	if frameCounts == nil {
		frameCounts = p.frameCounts(o.FPS)
	}
	m := &vat.Manifest{
		Format: vat.FormatName, Version: vat.Version, Kind: kind, Options: o,
		Mesh: p.job.Name + vat.MeshSuffix, Clips: p.clipTable(frameCounts), Checksums: map[string]string{},
	}
	m.Inputs, m.Options.Animations = p.inputs, p.animations
	if hasBudget(p.job.Options) {
		m.Request = new(p.job.Options)
		m.Request.Animations = p.animations
	}
	for _, part := range p.scene.Parts {
		stored := vat.Part{Node: part.Node, Primitive: part.Primitive, Vertices: part.Vertices}
		if part.Instance >= 0 {
			stored.Instance = &part.Instance
		}
		m.Parts = append(m.Parts, stored)
	}
	if kind == vat.KindBone {
		m.Elements, m.Textures.Bone = len(p.rig.slots), &vat.Texture{Encoding: o.Position, Relative: new(false)}
		err = p.bonesRefusal()
	} else {
		m.Elements, m.Textures = p.scene.Vertices(), p.vertexTextures(o)
	}
	if err != nil {
		return nil, err
	}
	return m, layOut(m, p.job.Name)
}

func (p *Plan) vertexTextures(o vat.Options) vat.Textures {
	textures := vat.Textures{Position: &vat.Texture{Encoding: o.Position, Relative: new(!o.Absolute)}}
	if o.Normal == vat.None {
		return textures
	}
	textures.Normal = &vat.Texture{Encoding: o.Normal, Spare: o.Spare}
	if o.Tangents == nil && p.scene.NormalMapped || o.Tangents != nil && *o.Tangents && p.hasTangents() {
		textures.Tangent = &vat.Texture{Encoding: o.Normal}
	}
	return textures
}

// relateInputs makes paths relative to the manifest, so that a project can move.
func (p *Plan) relateInputs(s *scene.Scene) error {
	dir, err := realpath.Of(p.job.Dir)
	if err != nil {
		return err
	}
	var failures []error
	relative := func(path string) string {
		path, err := relativeTo(dir, path)
		failures = append(failures, err)
		return path
	}
	for _, input := range s.Inputs {
		p.inputs = append(p.inputs, vat.Input{File: relative(input.Path), SHA256: input.SHA256})
	}
	for _, path := range p.job.Options.Animations {
		p.animations = append(p.animations, relative(path))
	}
	return errors.Join(failures...)
}

// relativeTo returns a path as seen from a folder that has no links in it.
func relativeTo(from, path string) (string, error) {
	to, err := realpath.Of(filepath.Dir(path)) // a linked model keeps its own name and neighbours
	if err != nil {
		return "", err
	}
	to = filepath.Join(to, filepath.Base(path))
	relative, err := filepath.Rel(from, to)
	if err != nil {
		// Another Windows drive has no relative path; verify then needs --source.
		relative = filepath.Base(to)
	}
	return filepath.ToSlash(relative), nil
}

func (p *Plan) warnings(m *vat.Manifest) []string {
	warnings := slices.Concat(p.scene.Warnings, layoutWarnings(m))
	if asked := m.Options.Tangents; asked != nil && *asked && !p.hasTangents() {
		warnings = append(warnings, "no tangents were baked, since the model has none; export it with tangents")
	}
	return warnings
}
