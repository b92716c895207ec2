package bake

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// boneInfluences is how many joints a vertex of a bone bake can name.
const boneInfluences = 4

// model is a loaded scene, and the clips chosen from it.
type model struct {
	scene *scene.Scene
	rig   *rig
	clips []int // the scene's index of each baked clip
}

func newModel(s *scene.Scene, selectors []string) (*model, error) {
	m := &model{scene: s, rig: newRig(s)}
	for _, selector := range selectors {
		clip, err := findClip(s, selector)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(m.clips, clip) {
			m.clips = append(m.clips, clip)
		}
	}
	if len(selectors) == 0 {
		for clip := range s.Clips {
			m.clips = append(m.clips, clip)
		}
	}
	return m, nil
}

// findClip prefers a name, then an animation index of the model, and then the
// place in the list of all clips.
func findClip(s *scene.Scene, selector string) (int, error) {
	if clip := slices.IndexFunc(s.Clips, func(c scene.Clip) bool { return c.Name == selector }); clip >= 0 {
		return clip, nil
	}
	if number, err := strconv.Atoi(selector); err == nil && number >= 0 {
		if clip := slices.IndexFunc(s.Clips, func(c scene.Clip) bool { return c.Input == 0 && c.Index == number }); clip >= 0 {
			return clip, nil
		}
		if number < len(s.Clips) && s.Clips[number].Input > 0 {
			return number, nil
		}
	}
	const mostListed = 12
	var names []string
	for _, clip := range s.Clips[:min(len(s.Clips), mostListed)] {
		names = append(names, strconv.Quote(clip.Name))
	}
	if len(s.Clips) > mostListed {
		names = append(names, "and more that `vatbake inspect` lists")
	}
	return 0, fault.Input.Errorf("no clip is called %q; there are %s", selector, join(names))
}

// frameCounts returns the frames of each baked clip at a rate.
func (m *model) frameCounts(fps vat.FrameRate) []int {
	counts := make([]int, len(m.clips))
	for i, index := range m.clips {
		clip, rate := &m.scene.Clips[index], float64(fps)
		if fps == vat.SourceRate {
			rate = min(cmp.Or(clip.KeyRate, defaultFPS), highestFPS)
		}
		counts[i] = vat.FrameCount(clip.Duration, rate)
	}
	return counts
}

// clipTable lays the baked clips end to end.
func (m *model) clipTable(frameCounts []int) []vat.Clip {
	clips, first := make([]vat.Clip, len(m.clips)), 0
	for i := range clips {
		clips[i] = m.storedClip(i, frameCounts[i])
		clips[i].FirstFrame = first
		first += frameCounts[i]
	}
	return clips
}

func (m *model) storedClip(i, frames int) vat.Clip {
	clip := &m.scene.Clips[m.clips[i]]
	return vat.Clip{Name: clip.Name, Index: clip.Index, Input: clip.Input, Frames: frames, Start: clip.Start, Duration: clip.Duration}
}

// moment returns the time of an overall frame, and the baked clip it is in.
func (m *model) moment(manifest *vat.Manifest, frame int) (at moment, baked int) {
	baked = manifest.ClipAt(frame)
	clip := &manifest.Clips[baked]
	return moment{m.clips[baked], clip.Time(frame - clip.FirstFrame)}, baked
}

func (m *model) hasTangents() bool {
	return slices.ContainsFunc(m.scene.Parts, func(p scene.Part) bool { return p.Tangents != nil })
}

// bonesRefusal says why a bone bake cannot hold the model, or returns nil.
func (m *model) bonesRefusal() error {
	morphed := map[int]bool{}
	for i, part := range m.scene.Parts {
		if part.Skin >= 0 && part.Influences > boneInfluences {
			return fault.Input.Errorf("%s has vertices with %d joints, and ‹mode› bone stores %d; use ‹mode› vertex",
				m.describePart(i), part.Influences, boneInfluences)
		}
		morphed[part.Node] = morphed[part.Node] || len(part.Targets) > 0
	}
	for _, index := range m.clips {
		clip := &m.scene.Clips[index]
		for _, channel := range clip.Channels {
			if channel.Path == scene.Weights && morphed[channel.Node] && leavesRest(&channel, m.scene.Nodes[channel.Node].Weights) {
				return fault.Input.Errorf("clip %q animates the morph targets of %s, which ‹mode› bone cannot store; use ‹mode› vertex, or pick other clips with ‹clips›",
					clip.Name, m.describeNode(channel.Node))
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

func (m *model) describeNode(node int) string {
	if name := m.scene.Nodes[node].Name; name != "" {
		return fmt.Sprintf("nodes[%d] (%q)", node, name)
	}
	return fmt.Sprintf("nodes[%d]", node)
}

func (m *model) describePart(part int) string {
	return fmt.Sprintf("primitive %d of %s", m.scene.Parts[part].Primitive, m.describeNode(m.scene.Parts[part].Node))
}
