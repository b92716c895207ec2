// Package vertex is the mode that stores every vertex of every frame.
package vertex

import (
	"cmp"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/wgsl"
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
	return model.StoredRest, [][]float32{lookup}
}

// pairGap is the columns between the two vertices of an invocation.
const pairGap = 16

func skinKernel(g *pose.GPU, tiles *tile.GPU, shape wgsl.Shape) (func(c *gpu.Commands, frames int), error) {
	m := tiles.Manifest
	values, resources := tiles.Targets(g.ValueOrigin)
	values["Spare"], values["UnusedSpare"] = m.Options.Spare != "", pack.UnusedSpare(m.Options.Normal)
	values["PairGap"], values["Careful"] = pairGap, g.SawExtremes
	bindings := g.CompileChunks("skin", shape, values, resources)
	pairs := kernel.CeilDiv(m.Layout.Width, 2*pairGap) * pairGap
	return func(c *gpu.Commands, frames int) {
		for i := range g.Chunks {
			_, rows := g.Chunks[i].Rows(m.Layout.Width)
			c.Dispatch(bindings[i], kernel.CeilDiv(pairs, shape.X), kernel.CeilDiv(rows*kernel.CeilDiv(frames, shape.Frames), shape.Y), 1)
		}
	}, g.Err()
}

// skin is the Go twin of skin.wgsl.
func skin(c *pose.CPU, m *vat.Manifest) func(*pose.Worker, *pose.Posed, []texfile.Rows) {
	encoder := lanes.NewEncoder(m, c.ValueOrigin)
	return func(w *pose.Worker, at *pose.Posed, frame []texfile.Rows) {
		for _, batch := range c.Batches {
			w.Pack(frame, encoder, batch, &at.Pose)
		}
	}
}
