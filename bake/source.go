package bake

// Source is what a manifest does not say about a model.
type Source struct {
	Nodes  int `json:"nodes"`
	Joints int `json:"joints"` // of the skins in use
	// KeyRates and Parts match the manifest's clips and parts.
	KeyRates []float64    `json:"-"`
	Parts    []SourcePart `json:"-"`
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
	source := &Source{Nodes: len(model.Scene.Nodes)}
	for _, entry := range model.Palette.Entries {
		if model.Scene.Parts[entry.Part].Skin >= 0 {
			source.Joints++
		}
	}
	for _, clip := range model.Clips {
		source.KeyRates = append(source.KeyRates, model.Scene.Clips[clip].KeyRate)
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
