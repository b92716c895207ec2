// Package pose animates a model, on a GPU or on the CPU, for every mode that
// bakes one. Kernels hold a matrix as the three rows of its 3x4 form.
package pose

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// MeshInfluences is how many joints a vertex of a playback mesh can name.
const MeshInfluences = 4

// Model is a loaded scene, and the clips chosen from it.
type Model struct {
	Scene   *scene.Scene
	Rest    *scene.Pose
	Palette *Palette
	Clips   []int // the scene's index of each baked clip
	// StoredRest is Rest as a playback mesh has it, which offsets are taken from.
	StoredRest *scene.Pose

	hierarchy *hierarchy
	bindShare float64 // 0 unless the model is compact
}

// NewModel takes all of a scene's clips.
func NewModel(s *scene.Scene) *Model {
	m := &Model{Scene: s, Rest: s.RestPose(), Palette: newPalette(s)}
	m.StoredRest, m.hierarchy = m.Rest, newHierarchy(s, m.Palette.Entries)
	for clip := range s.Clips {
		m.Clips = append(m.Clips, clip)
	}
	return m
}

// OfNode returns a model whose palette is just one node's transform.
func (m *Model) OfNode(node int) *Model {
	entries := []Entry{{Node: node, InverseBind: &[16]float64{0: 1, 5: 1, 10: 1, 15: 1}}}
	return &Model{Scene: m.Scene, Rest: m.Rest, Palette: &Palette{Entries: entries}, Clips: m.Clips, hierarchy: newHierarchy(m.Scene, entries)}
}

// FrameCounts returns the frames of each baked clip at a rate.
func (m *Model) FrameCounts(fps vat.FrameRate) []int {
	counts := make([]int, len(m.Clips))
	for i, index := range m.Clips {
		clip, rate := &m.Scene.Clips[index], float64(fps)
		if fps == vat.SourceRate {
			rate = min(cmp.Or(clip.KeyRate, draft.DefaultFPS), draft.HighestFPS)
		}
		counts[i] = vat.FrameCount(clip.Duration, rate)
	}
	return counts
}

// ClipTable lays the baked clips end to end.
func (m *Model) ClipTable(frameCounts []int) []vat.Clip {
	clips, first := make([]vat.Clip, len(m.Clips)), 0
	for i := range clips {
		clips[i] = m.StoredClip(i, frameCounts[i])
		clips[i].FirstFrame = first
		first += frameCounts[i]
	}
	return clips
}

// StoredClip describes one baked clip, as if it were the first.
func (m *Model) StoredClip(i, frames int) vat.Clip {
	clip := &m.Scene.Clips[m.Clips[i]]
	return vat.Clip{Name: clip.Name, Index: clip.Index, Input: clip.Input, Frames: frames, Start: clip.Start, Duration: clip.Duration}
}

// Moment returns the time of an overall frame, and the baked clip it is in.
func (m *Model) Moment(manifest *vat.Manifest, frame int) (at Moment, baked int) {
	baked = manifest.ClipAt(frame)
	clip := &manifest.Clips[baked]
	return Moment{m.Clips[baked], clip.Time(frame - clip.FirstFrame)}, baked
}

// FirstWeight returns where a node's morph weights start among a frame's.
func (m *Model) FirstWeight(node int) int { return int(m.hierarchy.firstWeight[node]) }

// DescribeNode names a node in a message.
func (m *Model) DescribeNode(node int) string {
	if name := m.Scene.Nodes[node].Name; name != "" {
		return fmt.Sprintf("nodes[%d] (%q)", node, name)
	}
	return fmt.Sprintf("nodes[%d]", node)
}

// DescribePart names a part in a message.
func (m *Model) DescribePart(part int) string {
	return fmt.Sprintf("primitive %d of %s", m.Scene.Parts[part].Primitive, m.DescribeNode(m.Scene.Parts[part].Node))
}

// Palette numbers the matrices that vertices are skinned by. Each joint of a used
// skin has one entry, and so has each placement of a rigid node.
type Palette struct {
	Entries    []Entry
	firstEntry []int // for each part
}

// Entry names its matrix as one joint of a part that uses it.
type Entry struct {
	Part, Joint int
	Node        int
	InverseBind *[16]float64
}

func newPalette(s *scene.Scene) *Palette {
	type owner struct{ skin, node, instance int }
	r, firsts := &Palette{}, map[owner]int{}
	for i := range s.Parts {
		part := &s.Parts[i]
		key := owner{skin: part.Skin}
		if part.Skin < 0 {
			key.node, key.instance = part.Node, part.Instance
		}
		if _, known := firsts[key]; !known {
			firsts[key] = len(r.Entries)
			if part.Skin < 0 {
				r.Entries = append(r.Entries, Entry{i, 0, part.Node, &part.Placement})
			} else {
				skin := &s.Skins[part.Skin]
				for joint, node := range skin.Joints {
					r.Entries = append(r.Entries, Entry{i, joint, node, &skin.InverseBind[joint]})
				}
			}
		}
		r.firstEntry = append(r.firstEntry, firsts[key])
	}
	return r
}

// Influence returns a vertex's kth entry and weight. Past its last influence, it
// returns the first entry and no weight.
func (m *Model) Influence(part, vertex, k int) (entry int, weight float32) {
	p, r := &m.Scene.Parts[part], m.Palette
	if p.Skin < 0 {
		if k == 0 {
			weight = 1
		}
		return r.firstEntry[part], weight
	}
	at := vertex * p.Influences
	if k < p.Influences && p.Weights[at+k] > 0 {
		return r.firstEntry[part] + int(p.Joints[at+k]), p.Weights[at+k]
	}
	return r.firstEntry[part] + int(p.Joints[at]), 0
}

func mostInfluences(s *scene.Scene) int {
	most := 1
	for _, part := range s.Parts {
		if part.Skin >= 0 {
			most = max(most, part.Influences)
		}
	}
	return most
}

// RestBox returns the box round the model at rest.
func (m *Model) RestBox() vat.Bounds { return pack.BoxOf(m.Rest.Positions) }

// Moving returns a baked clip with only the channels that can move a vertex.
func (m *Model) Moving(baked int) *scene.Clip {
	clip := m.Scene.Clips[m.Clips[baked]]
	clip.Channels = slices.DeleteFunc(slices.Clone(clip.Channels), func(c scene.Channel) bool {
		if _, morphed := m.hierarchy.firstWeight[c.Node]; c.Path == scene.Weights {
			return !morphed
		}
		_, used := m.hierarchy.index[c.Node]
		return !used
	})
	return &clip
}

// Moves reports whether any baked clip changes over time, or from the rest pose.
func (m *Model) Moves() bool {
	if m.Scene.Cache != nil {
		return m.Scene.Cache.Moves
	}
	for i := range m.Clips {
		for _, channel := range m.Moving(i).Channels {
			if m.LeavesRest(&channel) {
				return true
			}
		}
	}
	return false
}

// LeavesRest is false for the constant channels that exporters often write.
func (m *Model) LeavesRest(channel *scene.Channel) bool {
	node := &m.Scene.Nodes[channel.Node]
	rest := [...][]float64{scene.Translation: node.Translation[:], scene.Rotation: node.Rotation[:], scene.Scale: node.Scale[:], scene.Weights: node.Weights}[channel.Path]
	for i, v := range channel.Values {
		want := float32(rest[i%channel.Width])
		if channel.Interpolation == scene.CubicSpline && i/channel.Width%3 != 1 {
			want = 0 // a tangent
		}
		// Normalising rounds a rotation, at rest and in keys alike.
		if v != want && (channel.Path != scene.Rotation || math.Abs(float64(v-want)) > 1e-6) {
			return true
		}
	}
	return false
}
