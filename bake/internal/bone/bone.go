// Package bone is the mode that stores the palette of every frame, for players to skin by.
package bone

import (
	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/tile"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/gpu"
	"github.com/vatbake/vatbake/internal/texfile"
	"github.com/vatbake/vatbake/wgsl"
)

// Mode is the row of bone bakes.
var Mode = &mesh.Mode{
	Kind: vat.KindBone, Contents: contents, Mesh: playbackMesh,
	Range:  func(r pose.Ranges) vat.Bounds { return r.Translations },
	Packer: pose.Packer{OnGPU: boneKernel, OnCPU: bone},
}

func contents(model *pose.Model, s draft.Settings) (vat.Manifest, error) {
	sets := model.Scene.FreeUVSets(pose.MeshInfluences)
	return vat.Manifest{
		Elements: len(model.Palette.Entries), Joints: sets[:2], Weights: sets[2:],
		Textures: vat.Textures{Bone: &vat.Texture{Encoding: s.Position, Relative: new(false)}},
	}, refusal(model)
}

func playbackMesh(model *pose.Model, _ vat.Layout) (*scene.Pose, [][]float32) {
	sets := make([][]float32, pose.MeshInfluences)
	for i := range sets {
		sets[i] = make([]float32, 2*model.Scene.Vertices())
	}
	for p, part := range model.Scene.Parts {
		for v := range part.Vertices {
			for k := range pose.MeshInfluences {
				entry, weight := model.Influence(p, v, k)
				at := 2*(part.Offset+v) + k%2
				sets[k/2][at], sets[2+k/2][at] = float32(entry), weight
			}
		}
	}
	return model.StoredBindPose(), sets
}

// refusal says why a bone bake cannot hold the model, or returns nil.
func refusal(m *pose.Model) error {
	if m.Scene.Cache != nil {
		return fault.Input.Errorf("a cache has no bones, so it is no ‹mode› bone; ‹mode› auto finds rigid pieces, and otherwise stores vertices")
	}
	morphed := map[int]bool{}
	for i, part := range m.Scene.Parts {
		if part.Skin >= 0 && part.Influences > pose.MeshInfluences {
			return fault.Input.Errorf("%s has vertices with %d joints, and ‹mode› bone stores %d; use ‹mode› rig or vertex",
				m.DescribePart(i), part.Influences, pose.MeshInfluences)
		}
		morphed[part.Node] = morphed[part.Node] || len(part.Targets) > 0
	}
	for _, index := range m.Clips {
		clip := &m.Scene.Clips[index]
		for _, channel := range clip.Channels {
			if channel.Path == scene.Weights && morphed[channel.Node] && m.LeavesRest(&channel) {
				return fault.Input.Errorf("clip %q animates the morph targets of %s, which ‹mode› bone cannot store; use ‹mode› rig or vertex, or pick other clips with ‹clips›",
					clip.Name, m.DescribeNode(channel.Node))
			}
		}
	}
	return nil
}

func boneKernel(g *pose.GPU, tiles *tile.GPU, _ wgsl.Shape) (func(c *gpu.Commands, frames int), error) {
	values, resources := tiles.Targets(g.Origin)
	binding := g.Compile("bone", kernel.Block, values, g.Resources, resources)
	return func(c *gpu.Commands, frames int) {
		kernel.DispatchGrid(c, binding, kernel.Block, tiles.Manifest.Elements, frames)
	}, g.Err()
}

// bone is the Go twin of bone.wgsl. It packs the three rows of each matrix of a frame.
func bone(c *pose.CPU, m *vat.Manifest) func(*pose.Worker, *pose.Posed, []texfile.Rows) {
	rounding := pack.RoundingOf(m)
	bits := map[vat.Encoding]struct{ linear, translation func(float64) uint32 }{
		vat.F32: {pack.FloatBits, pack.FloatBits}, vat.F16: {pack.HalfBits, pack.SignedHalfBits},
	}[m.Options.Position]
	return func(_ *pose.Worker, at *pose.Posed, frame []texfile.Rows) {
		for entry, matrix := range at.Palette {
			column, y := m.Layout.Cell(entry)
			translation := rounding.ToRange(c.Translation(at, entry))
			for k, row := range matrix {
				linear := func(i int) uint32 { return bits.linear(float64(row[i])) }
				frame[0].Set(3*column+k, y, texfile.Texel{linear(0), linear(1), linear(2), bits.translation(translation[k])})
			}
		}
	}
}
