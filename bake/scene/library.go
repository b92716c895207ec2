package scene

import (
	"slices"
	"strings"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

const noMatch = "the model has no node of that name"

// readLibrary reads the clips of another file, matching nodes by name.
func (l *loader) readLibrary(library *input) []Clip {
	if len(library.Clips) == 0 {
		library.Failf("animations: there are none; give ‹animations› a file with clips")
	}
	if library.Err != nil {
		return nil
	}
	l.adoptHelpers(library)
	r := &clipReader{input: library, nodes: l.scene.Nodes, unmatched: map[int][]string{}}
	r.matchNodes()
	clips := r.readAll()
	var lost []string
	for _, node := range source.SortedKeys(r.unmatched) {
		name := r.Nodes[node].Place
		if r.Nodes[node].Name != "" {
			name = source.Quote(r.Nodes[node].Name)
		}
		lost = append(lost, name+" ("+strings.Join(r.unmatched[node], ", ")+")")
	}
	if !slices.ContainsFunc(clips, func(clip Clip) bool { return len(clip.Channels) > 0 }) {
		r.Failf("animations: no channel applies to %s, and these found no node: %s; use clips made for this rig, or rename the nodes",
			l.Path, source.ListNames(lost))
	}
	for group := range slices.Chunk(lost, source.MostListed) {
		r.Warnf("these channels found no node of that name in the model, and are skipped: %s", source.ListNames(group))
	}
	return clips
}

// matchNodes pairs nodes by name. Nodes that share a name pair up in order.
func (r *clipReader) matchNodes() {
	byName := map[string][]int{}
	for i, node := range r.nodes {
		if node.Name != "" {
			byName[node.Name] = append(byName[node.Name], i)
		}
	}
	seen := map[string]int{}
	r.targets = make([]int, len(r.Nodes))
	for i, node := range r.Nodes {
		name := source.Printable(node.Name)
		candidates := byName[name]
		if r.targets[i] = -1; len(candidates) > 0 {
			r.targets[i] = candidates[min(seen[name], len(candidates)-1)]
		}
		if seen[name]++; len(candidates) > 1 && seen[name] == 1 {
			r.Warnf("the model has %d nodes named %s, which are matched in order", len(candidates), source.Quote(name))
		}
	}
}
