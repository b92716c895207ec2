package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// chooseNodes returns the nodes whose meshes are baked, in index order, and the hidden ones.
func (l *loader) chooseNodes() (chosen, hidden []int) {
	inScene, wanted, excluded := l.sceneRoots(), l.namedNodes("nodes", l.options.Nodes), l.namedNodes("excludeNodes", l.options.ExcludeNodes)
	for _, i := range parentsFirst(l.scene.Nodes) {
		if parent := l.scene.Nodes[i].Parent; parent >= 0 {
			inScene[i] = inScene[i] || inScene[parent]
			wanted[i] = wanted[i] || wanted[parent]
			excluded[i] = excluded[i] || excluded[parent]
		}
		if node := &l.Nodes[i]; node.HiddenBy != "" && !l.switched[i] && inScene[i] && !excluded[i] {
			excluded[i], hidden = true, append(hidden, i)
		}
	}
	for i, node := range l.Nodes {
		if node.Mesh != nil && inScene[i] && !excluded[i] && (wanted[i] || len(l.options.Nodes) == 0) {
			chosen = append(chosen, i)
		}
	}
	return chosen, hidden
}

// sceneRoots marks the roots of the chosen scene; without scenes, every node.
func (l *loader) sceneRoots() []bool {
	index := l.Scene
	if want := l.options.Scene; want != "" {
		name := func(i int) string { return source.Printable(l.Scenes[i].Name) }
		if found := find(len(l.Scenes), name, want); len(found) > 0 {
			index = &found[0]
		} else {
			l.Failf("‹scene› %s: there is no such scene; choose from: %s", source.Quote(want), describeChoices(len(l.Scenes), name, nil))
		}
	}
	if index == nil && len(l.Scenes) == 0 {
		return slices.Repeat([]bool{true}, len(l.Nodes))
	}
	roots := make([]bool, len(l.Nodes))
	if index = cmp.Or(index, new(0)); l.InRange("scene", "scenes", *index, len(l.Scenes)) {
		for _, node := range l.Scenes[*index].Nodes {
			if l.InRange(l.Scenes[*index].Place+".nodes", "nodes", node, len(roots)) {
				roots[node] = true
			}
		}
	}
	return roots
}

func (l *loader) namedNodes(field string, wants []string) []bool {
	name, marked := func(i int) string { return l.scene.Nodes[i].Name }, make([]bool, len(l.Nodes))
	for _, want := range wants {
		found := find(len(l.Nodes), name, want)
		if len(found) == 0 {
			withMesh := describeChoices(len(l.Nodes), name, func(i int) bool { return l.Nodes[i].Mesh != nil })
			l.Blame(field, "‹%s› %s: there is no such node; those with meshes are: %s", field, source.Quote(want), withMesh)
			break
		}
		for _, i := range found {
			marked[i] = true
		}
	}
	return marked
}

// find returns every entry with the wanted name, or else the one at that index.
func find(count int, name func(int) string, want string) (found []int) {
	want = source.Printable(want)
	for i := range count {
		if name(i) == want && want != "" {
			found = append(found, i)
		}
	}
	if i, err := strconv.Atoi(want); found == nil && err == nil && i >= 0 && i < count {
		return []int{i}
	}
	return found
}

func describeChoices(count int, name func(int) string, keep func(int) bool) string {
	var choices []string
	for i := range count {
		if keep == nil || keep(i) {
			choices = append(choices, fmt.Sprintf("%d %s", i, source.Quote(name(i))))
		}
	}
	return source.ListNames(choices)
}

// nothingToBake explains why no part was chosen.
func (l *loader) nothingToBake() {
	const noneLeft = "nodes: ‹nodes› and ‹excludeNodes› leave no mesh in the scene; choose other nodes"
	switch {
	case len(l.Meshes) == 0 && len(l.Clips) > 0:
		l.Failf("meshes: there are none, only animations; name a model, and pass this file with ‹animations›")
	case len(l.options.Nodes) > 0:
		l.Blame("nodes", noneLeft)
	case len(l.options.ExcludeNodes) > 0:
		l.Blame("excludeNodes", noneLeft)
	case len(l.Scenes) > 1:
		l.Failf("scenes: this scene draws no mesh; choose one of the %d with ‹scene›", len(l.Scenes))
	default:
		l.Failf("meshes: the scene draws none; export the model with its meshes")
	}
}
