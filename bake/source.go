package bake

import "github.com/vatbake/vatbake/bake/scene"

// Source is what a manifest does not say about a model.
type Source struct {
	Nodes  int `json:"nodes"`
	Joints int `json:"joints"` // of the skins in use
	// Skeleton has those joints and the nodes that clips move, each after its parent.
	Skeleton []SourceJoint `json:"skeleton"`
	// KeyRates and Parts match the manifest's clips and parts.
	KeyRates []float64    `json:"-"`
	Parts    []SourcePart `json:"-"`
}

// SourceJoint is a node that a clip of another file can drive.
type SourceJoint struct {
	Node   int    `json:"node"`
	Name   string `json:"name"`
	Parent int    `json:"parent"` // the nearest node above it in the list, or -1
}

// SourcePart describes how one part moves.
type SourcePart struct {
	Name       string `json:"name"`       // of its node
	Influences int    `json:"influences"` // 0 for a rigid part
	Morphs     int    `json:"morphs"`
}

// Source describes the loaded model.
func (p *Plan) Source() *Source {
	model := p.order.Model
	source := &Source{Nodes: len(model.Scene.Nodes), Skeleton: skeletonOf(p.source)}
	for _, entry := range model.Palette.Entries {
		if model.Scene.Parts[entry.Part].Skin >= 0 {
			source.Joints++
		}
	}
	for _, clip := range model.Clips {
		source.KeyRates = append(source.KeyRates, model.Scene.Clips[clip].KeyRate)
	}
	if p.topology != nil {
		source.Parts = []SourcePart{{Name: p.job.Name}}
		return source
	}
	for _, part := range model.Scene.Parts {
		described := SourcePart{Name: model.Scene.Nodes[part.Node].Name, Morphs: len(part.Targets)}
		if part.Skin >= 0 {
			described.Influences = part.Influences
		}
		source.Parts = append(source.Parts, described)
	}
	return source
}

func skeletonOf(s *scene.Scene) []SourceJoint {
	listed, children := map[int]bool{}, map[int][]int{}
	for _, part := range s.Parts {
		for i := 0; part.Skin >= 0 && i < len(s.Skins[part.Skin].Joints); i++ {
			listed[s.Skins[part.Skin].Joints[i]] = true
		}
	}
	for _, clip := range s.Clips {
		for _, channel := range clip.Channels {
			listed[channel.Node] = listed[channel.Node] || channel.Path != scene.Weights && s.Cache == nil
		}
	}
	for i, node := range s.Nodes {
		children[node.Parent] = append(children[node.Parent], i)
	}
	joints := []SourceJoint{}
	var visit func(node, parent int)
	visit = func(node, parent int) {
		if listed[node] {
			joints, parent = append(joints, SourceJoint{node, s.Nodes[node].Name, parent}), node
		}
		for _, child := range children[node] {
			visit(child, parent)
		}
	}
	visit(-1, -1)
	return joints
}
