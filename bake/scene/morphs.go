package scene

import (
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// targetNames returns those of a node's morph targets, or nil unless each has one.
func (in *input) targetNames(node int) []string {
	if mesh := in.Nodes[node].Mesh; mesh != nil && len(in.Meshes[*mesh].TargetNames) == in.Meshes[*mesh].Targets {
		return in.Meshes[*mesh].TargetNames
	}
	return nil
}

// namedTargets returns the model's morph target for each of a node of the file, or -1. It is
// nil if the two share no names, and so go by their order.
func (b *borrowing) namedTargets(node int) (targets []int) {
	names := b.modelFile.targetNames(b.names.Targets[node])
	for _, name := range b.targetNames(node) {
		targets = append(targets, slices.Index(names, name))
	}
	// Names that repeat tell nothing.
	if found := slices.DeleteFunc(slices.Sorted(slices.Values(targets)), func(t int) bool { return t < 0 }); len(found) == 0 || len(slices.Compact(found)) < len(found) {
		return nil
	}
	return targets
}

// morphs returns how many morph weights a node of the file must have, or -1 if the model lacks it.
func (b *borrowing) morphs(node int) int {
	target := b.names.Targets[node]
	if target < 0 {
		return -1
	} else if named := b.namedTargets(node); named != nil {
		return len(named)
	}
	return len(b.model.Nodes[target].Weights)
}

// byTargetNames puts morph weights in the model's order. Any other channel stays as it is.
func (b *borrowing) byTargetNames(channel Channel) Channel {
	if channel.Path != Weights {
		return channel
	}
	targets, defaults := b.namedTargets(channel.Node), b.model.Nodes[b.names.Targets[channel.Node]].Weights
	runs := len(channel.Values) / channel.Width
	if targets == nil || !b.Spend("animations", runs*len(defaults)) {
		return channel
	}
	values, lost := make([]float32, runs*len(defaults)), map[string]bool{}
	for run := range runs {
		own := values[run*len(defaults):]
		for i := 0; i < len(defaults) && (channel.Interpolation != CubicSpline || run%3 == 1); i++ {
			own[i] = float32(defaults[i])
		}
		for i, weight := range channel.Values[run*channel.Width:][:channel.Width] {
			if targets[i] >= 0 {
				own[targets[i]] = weight
			} else if weight != 0 {
				lost[source.Quote(b.targetNames(channel.Node)[i])] = true
			}
		}
	}
	if len(lost) > 0 {
		b.Warnf("the model's %s lacks the morph targets %s, so their weights are skipped", b.nameOf(channel.Node), source.ListNames(source.SortedKeys(lost)))
	}
	channel.Values, channel.Width = values, len(defaults)
	return channel
}
