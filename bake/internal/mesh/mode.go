// Package mesh is what all the modes that bake a model have in common.
package mesh

import (
	"cmp"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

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
}

// Draft drafts a bake in a mode. Without an encoding or frame counts, it takes
// those of the request.
func (o *Order) Draft(mode *Mode, position vat.Encoding, frameCounts []int) (*vat.Manifest, error) {
	chosen := o.Request
	chosen.Position = cmp.Or(position, chosen.Position)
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
	if draft.HasBudget(o.Request) {
		m.Request = new(o.Request)
	}
	m.Mesh = o.Name + vat.MeshSuffix
	for _, part := range o.Model.Scene.Parts {
		stored := vat.Part{Node: part.Node, Primitive: part.Primitive, Vertices: part.Vertices}
		if part.Instance >= 0 {
			stored.Instance = &part.Instance
		}
		m.Parts = append(m.Parts, stored)
	}
	return draft.New(o.Name, settings, m)
}
