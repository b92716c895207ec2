package scene

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

const noMatch = "the model has no node of that name"

// unmatched has the animated paths of each node that the model lacks.
type unmatched map[int][]string

func (u unmatched) add(node int, path string) {
	if !slices.Contains(u[node], path) {
		u[node] = append(u[node], path)
	}
}

// readLibrary reads the clips of another file, matching nodes by name.
func (l *loader) readLibrary(path string) ([]Clip, error) {
	f, err := openFile(l.ctx, l.disk, path, true)
	if err != nil {
		return nil, err
	}
	if len(f.Animations) == 0 {
		return nil, f.errorf("animations: there are none; give ‹animations› a file with clips")
	}
	r := &clipReader{file: f, nodes: l.scene.Nodes, unmatched: unmatched{}}
	r.matchNodes()
	clips, err := r.readAll()
	if err != nil {
		return nil, err
	}
	var lost []string
	for _, node := range sortedKeys(r.unmatched) {
		name := at("nodes", node)
		if f.Nodes[node].Name != "" {
			name = quote(f.Nodes[node].Name)
		}
		lost = append(lost, name+" ("+strings.Join(r.unmatched[node], ", ")+")")
	}
	if !slices.ContainsFunc(clips, func(clip Clip) bool { return len(clip.Channels) > 0 }) {
		return nil, f.errorf("animations: no channel applies to %s, and these found no node: %s; use clips made for this rig, or rename the nodes",
			l.path, listNames(lost))
	}
	for group := range slices.Chunk(lost, mostListed) {
		f.warnf("these channels found no node of that name in the model, and are skipped: %s", listNames(group))
	}
	l.warnings = append(l.warnings, f.warnings...)
	return clips, nil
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
		name := printable(node.Name)
		candidates := byName[name]
		if r.targets[i] = -1; len(candidates) > 0 {
			r.targets[i] = candidates[min(seen[name], len(candidates)-1)]
		}
		if seen[name]++; len(candidates) > 1 && seen[name] == 1 {
			r.warnf("the model has %d nodes named %s, which are matched in order", len(candidates), quote(name))
		}
	}
}

func sortedKeys[K cmp.Ordered, V any](m map[K]V) []K { return slices.Sorted(maps.Keys(m)) }
