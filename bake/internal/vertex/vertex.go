// Package vertex is the mode that stores every vertex of every frame.
package vertex

import (
	"cmp"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// Mode is the row of vertex bakes.
var Mode = &mesh.Mode{
	Kind: vat.KindVertex, Contents: contents, Mesh: playbackMesh,
	Range:  func(r pose.Ranges) vat.Bounds { return r.Values },
	Packer: pose.Packer{OnGPU: skinKernel, OnCPU: skin},
}

func contents(model *pose.Model, s draft.Settings) (vat.Manifest, error) {
	m := vat.Manifest{Elements: model.Scene.Vertices(), Lookup: model.Scene.FreeUVSets(1)[0]}
	m.Textures.Position = &vat.Texture{Encoding: s.Position, Relative: new(!s.Absolute)}
	if s.Normal != vat.None {
		m.Textures.Normal = &vat.Texture{Encoding: s.Normal, Spare: s.Spare}
		if *cmp.Or(s.Tangents, &model.Scene.NormalMapped) && model.Rest.Tangents != nil {
			m.Textures.Tangent = &vat.Texture{Encoding: s.Normal}
		}
	}
	return m, nil
}

func playbackMesh(model *pose.Model, layout vat.Layout) (*scene.Pose, [][]float32) {
	lookup := make([]float32, 2*model.Scene.Vertices())
	for v := range model.Scene.Vertices() {
		column, row := layout.Cell(v)
		lookup[2*v], lookup[2*v+1] = float32(column), float32(row)
	}
	return model.Rest, [][]float32{lookup}
}
