// Package mesh is what all the modes that bake a model have in common.
package mesh

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/lod"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/verify"
)

// LoopShare is how close, as a share of a clip's diagonal, its ends must be for
// it to loop.
const LoopShare = 1e-4

// Motion is a model's extent, and its clips with their bounds and loop hints.
type Motion struct {
	pose.Extent
	Clips []vat.Clip
}

// Meter makes the first pass over a model.
type Meter struct {
	Source *scene.Scene // as it was loaded, for the check
	Model  *pose.Model
	Poser  pose.Poser
	Clock  *run.Clock
}

// Measure measures the frames of a manifest.
func (r Meter) Measure(ctx context.Context, m *vat.Manifest, progress func(frames int)) (*Motion, error) {
	defer r.Clock.Stage("find the range")()
	found, err := r.Poser.Range(ctx, m, progress)
	if err != nil {
		return nil, err
	}
	return r.Motion(ctx, m, found)
}

// Motion adds loop hints to the extent of a manifest's clips.
func (r Meter) Motion(ctx context.Context, m *vat.Manifest, found *pose.Extent) (*Motion, error) {
	var seams []pose.Blend
	for i, clip := range m.Clips {
		if !pack.IsFinite(found.Clips[i]) || !pack.IsFinite(found.Values) || !pack.IsFinite(found.Translations) {
			return nil, fault.Input.Errorf("clip %q moves vertices too far for 32-bit floats; check the scales and translations of its nodes", clip.Name)
		}
		seams = append(seams, pose.Blend{Clip: r.Model.Clips[i], Earlier: clip.Start, Later: clip.Start, Truth: clip.Time(clip.Frames - 1), Group: i})
	}
	gaps, err := r.Poser.BlendError(ctx, seams, len(seams), &pack.Rounding{Precision: schema.Exact})
	if err != nil {
		return nil, err
	}
	motion := &Motion{*found, slices.Clone(m.Clips)}
	for i, bounds := range found.Clips {
		motion.Clips[i].Bounds, motion.Clips[i].Loop = bounds, float64(gaps[i].Worst) <= LoopShare*bounds.Diagonal()
	}
	return motion, nil
}

// Bake is the run.Mode of one bake of a model.
type Bake struct {
	Meter
	Mode     *Mode
	Coverage verify.Coverage
	// Motion has been measured already, since it may decide the draft.
	Motion *Motion

	pose   *scene.Pose
	uvSets [][]float32
}

// Measure implements run.Mode.
func (b *Bake) Measure(_ context.Context, m *vat.Manifest) (run.Extent, error) {
	b.pose, b.uvSets = b.Mode.Mesh(b.Model, m.Layout)
	return run.Extent{Values: b.Mode.Range(b.Motion.Ranges), Clips: b.Motion.Clips}, nil
}

// Tiles implements run.Mode.
func (b *Bake) Tiles(m *vat.Manifest, write run.WriteFile) (tile.Source, error) {
	if err := b.WriteTracks(m, write); err != nil {
		return nil, err
	}
	return b.Poser.Tiles(m, b.Mode.Packer)
}

// Checker implements run.Mode. A budget is always checked.
func (b *Bake) Checker(_ context.Context, m *vat.Manifest) (run.Checker, error) {
	if b.Coverage == verify.Off && !draft.HasBudget(m.Options) {
		return nil, nil
	}
	subject, err := verify.NewSubject(b.Source, m)
	if err != nil {
		return nil, err
	}
	subject.Mesh = b.Mesh()
	return verify.NewChecker(subject, verify.Full), nil
}

// Mesh returns what a player will read from the playback mesh.
func (b *Bake) Mesh() verify.Mesh { return verify.Mesh{Positions: b.pose.Positions, UVSets: b.uvSets} }

// WriteMesh implements run.Mode.
func (b *Bake) WriteMesh(w io.Writer, m *vat.Manifest) ([]vat.Part, []string, error) {
	write := b.Model.Scene.WriteMesh
	if m.Options.Compact() {
		write = b.Model.Scene.WriteCompactMesh
	}
	placed, err := write(w, b.pose, b.uvSets)
	if err != nil {
		return nil, nil, err
	}
	parts := slices.Clone(m.Parts)
	for i, part := range placed.Parts {
		parts[i].MeshPrimitive, parts[i].FirstVertex = part.Primitive, part.FirstVertex
	}
	return parts, append(mirrorWarnings(b.Model, &b.Motion.Extent), placed.Warnings...), nil
}

// Mode is what differs between the ways to bake a model.
type Mode struct {
	Kind vat.Kind
	// Contents returns a manifest's elements, textures and UV sets, or the reason
	// why the mode cannot hold the model.
	Contents func(*pose.Model, draft.Settings) (vat.Manifest, error)
	// Range picks the box round the values that it stores.
	Range  func(pose.Ranges) vat.Bounds
	Packer pose.Packer
	// Mesh returns the pose of the playback mesh, and its UV sets as verify.Mesh
	// describes them.
	Mesh func(*pose.Model, vat.Layout) (*scene.Pose, [][]float32)
}

// Order is a model, and what the user asked of it.
type Order struct {
	Model *pose.Model
	Name  string
	// Request and Inputs have their paths as the manifest does.
	Request vat.Options
	Inputs  []vat.Input
	// LeastDefault is the finest budget that float32 surely meets, once that is known.
	LeastDefault float64
}

// DefaultLimit returns the error that a rig or an automatic mode keeps to, unless the
// request has a budget: 0.1% of the diagonal at rest, or else of one unit.
func (o *Order) DefaultLimit() float64 {
	const share = 0.001
	return share * cmp.Or(o.size(), 1)
}

// HasDefaultLimit reports whether the bake has a budget that nobody gave.
func (o *Order) HasDefaultLimit() bool {
	return draft.HasBudget(o.Request) && o.Request.MaxError == 0 && o.Request.MaxBytes == 0
}

// Limit returns the error that the bake must keep to, or 0.
func (o *Order) Limit() float64 {
	if o.HasDefaultLimit() {
		return max(o.DefaultLimit(), o.LeastDefault)
	}
	return o.Request.MaxError
}

// Draft drafts a bake in a mode. Without an encoding or frame counts, it takes
// those of the request.
func (o *Order) Draft(mode *Mode, position vat.Encoding, frameCounts []int) (*vat.Manifest, error) {
	chosen := o.Request
	chosen.Position, chosen.MaxError = cmp.Or(position, chosen.Position), o.Limit()
	if o.Model.Scene.Cache != nil && frameCounts == nil {
		chosen.FPS = cmp.Or(chosen.FPS, vat.SourceRate)
	}
	settings, err := draft.Resolve(chosen, mode.Kind)
	if err != nil {
		return nil, err
	}
	m, err := mode.Contents(o.Model, settings)
	if err != nil {
		return nil, err
	}
	if frameCounts == nil {
		frameCounts = o.Model.FrameCounts(settings.FPS)
	} else {
		settings.FPS = o.Request.FPS // unless that fixed it, each clip has its own
	}
	m.Kind, m.Inputs, m.Clips = mode.Kind, o.Inputs, o.Model.ClipTable(frameCounts)
	if draft.HasBudget(o.Request) || position != "" {
		m.Request = new(o.Request)
	}
	m.Mesh = o.Name + vat.MeshSuffix
	if m.LODs, err = lod.Draft(o.Model.Scene, o.Name, o.Request.LODs); err != nil {
		return nil, err
	}
	for _, part := range o.Model.Scene.Parts {
		stored := vat.Part{Node: part.Node, Primitive: part.Primitive, Vertices: part.Vertices}
		if part.Instance >= 0 {
			stored.Instance = &part.Instance
		}
		m.Parts = append(m.Parts, stored)
	}
	o.addGame(&m)
	return draft.New(o.Name, settings, m)
}
