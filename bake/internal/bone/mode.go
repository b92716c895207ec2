// Package bone is the mode that stores the palette of every frame, for players to skin by.
package bone

import (
	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/mesh"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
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
	return model.Scene.BindPose(), sets
}

// refusal says why a bone bake cannot hold the model, or returns nil.
func refusal(m *pose.Model) error {
	morphed := map[int]bool{}
	for i, part := range m.Scene.Parts {
		if part.Skin >= 0 && part.Influences > pose.MeshInfluences {
			return fault.Input.Errorf("%s has vertices with %d joints, and ‹mode› bone stores %d; use ‹mode› vertex",
				m.DescribePart(i), part.Influences, pose.MeshInfluences)
		}
		morphed[part.Node] = morphed[part.Node] || len(part.Targets) > 0
	}
	for _, index := range m.Clips {
		clip := &m.Scene.Clips[index]
		for _, channel := range clip.Channels {
			if channel.Path == scene.Weights && morphed[channel.Node] && leavesRest(&channel, m.Scene.Nodes[channel.Node].Weights) {
				return fault.Input.Errorf("clip %q animates the morph targets of %s, which ‹mode› bone cannot store; use ‹mode› vertex, or pick other clips with ‹clips›",
					clip.Name, m.DescribeNode(channel.Node))
			}
		}
	}
	return nil
}

// leavesRest is false for the constant channels that exporters often write.
func leavesRest(channel *scene.Channel, rest []float64) bool {
	for i, v := range channel.Values {
		want := float32(rest[i%channel.Width])
		if channel.Interpolation == scene.CubicSpline && i/channel.Width%3 != 1 {
			want = 0 // a tangent
		}
		if v != want {
			return true
		}
	}
	return false
}
