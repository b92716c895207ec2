package edit

import (
	"cmp"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/clipspec"
)

const mergedName = "All"

// merge plays clips together, on the time axis that they share. Where several have keys
// for one property, those that change it win.
func (e *editor) merge(picks []pick) ([]pick, error) {
	all := picks[0]
	all.Name, all.Channels, all.Events = mergedName, nil, nil
	type owner struct {
		channel int
		clip    string
	}
	owners, end, merged := map[[2]int]owner{}, all.Start, map[int]bool{}
	for _, p := range picks {
		if whole := (&clipspec.Range{}); *cmp.Or(p.cut, whole) != *cmp.Or(all.cut, whole) {
			return nil, refuse("mergeClips", "‹mergeClips› plays clips on one time axis, and %q and %q have different ranges; give them all the same one", all.selector, p.selector)
		}
		own := e.source.Clips[p.source].Name
		if p.Name != own {
			e.warnf("‹mergeClips› names its clip %q, so the name %q is not used", mergedName, p.Name)
		}
		all.Start, end, all.KeyRate = min(all.Start, p.Start), max(end, p.Start+p.Duration), max(all.KeyRate, p.KeyRate)
		for i := 0; i < len(p.Channels) && !merged[p.source]; i++ {
			channel := p.Channels[i]
			key := [2]int{channel.Node, int(channel.Path)}
			switch earlier, taken := owners[key]; {
			case !taken:
				owners[key], all.Channels = owner{len(all.Channels), own}, append(all.Channels, channel)
			case !changes(&channel):
			case changes(&all.Channels[earlier.channel]):
				return nil, refuse("mergeClips", "‹mergeClips› cannot play %q and %q together, since both move node %s; pick clips that move different things with ‹clips›",
					earlier.clip, own, e.describe(channel.Node))
			default:
				owners[key], all.Channels[earlier.channel] = owner{earlier.channel, own}, channel
			}
		}
		merged[p.source], all.Events = true, append(all.Events, p.Events...)
	}
	all.Duration = end - all.Start
	return []pick{all}, nil
}

// suggestMerging warns of clips that are the objects of one animation.
func (e *editor) suggestMerging(picks []pick) {
	if !slices.ContainsFunc(picks, func(p pick) bool { return !p.byName }) {
		return
	}
	movers, moving := map[int]int{}, map[int]bool{} // the clip that moves each node, and whether a clip is alone in that
	for _, p := range picks {
		for _, channel := range p.Channels {
			if !changes(&channel) {
				continue
			}
			if _, known := moving[p.source]; !known {
				moving[p.source] = true
			}
			if other, taken := movers[channel.Node]; taken && other != p.source {
				moving[other], moving[p.source] = false, false
			}
			movers[channel.Node] = p.source
		}
	}
	alone := 0
	for _, isAlone := range moving {
		if isAlone {
			alone++
		}
	}
	if alone > 1 && 2*alone > len(moving) {
		e.warnf("%d clips each move objects that no other does, as when Blender exports a clip for each object; if they are one animation, play them together with ‹mergeClips›", alone)
	}
}

// changes reports whether a channel's keys differ by more than rounding.
func changes(channel *scene.Channel) bool {
	const rounding = 1e-5
	return slices.ContainsFunc(sourcesOf(channel), func(c *scene.Channel) bool {
		first, numbers := c.Values[:c.Width], len(c.Values)/len(c.Times)
		if c.Interpolation == scene.CubicSpline {
			first = slices.Concat(make([]float32, c.Width), c.Values[c.Width:2*c.Width], make([]float32, c.Width))
		}
		slack := rounding * max(1, slices.Max(first), -slices.Min(first))
		for i, v := range c.Values {
			if want := first[i%numbers]; v > want+slack || v < want-slack {
				return true
			}
		}
		return false
	})
}
