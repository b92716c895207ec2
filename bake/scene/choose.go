package scene

import (
	"fmt"
	"strconv"
)

// chooseNodes returns the nodes whose meshes are baked, in index order.
func (l *loader) chooseNodes() ([]int, error) {
	inScene, err := l.sceneRoots()
	if err != nil {
		return nil, err
	}
	wanted, err := l.namedNodes("‹nodes›", l.options.Nodes)
	if err != nil {
		return nil, err
	}
	excluded, err := l.namedNodes("‹excludeNodes›", l.options.ExcludeNodes)
	if err != nil {
		return nil, err
	}
	for _, i := range parentsFirst(l.scene.Nodes) {
		if parent := l.scene.Nodes[i].Parent; parent >= 0 {
			inScene[i] = inScene[i] || inScene[parent]
			wanted[i] = wanted[i] || wanted[parent]
			excluded[i] = excluded[i] || excluded[parent]
		}
		if visible := l.Nodes[i].Extensions.Visibility.Visible; visible != nil && !*visible && inScene[i] && !excluded[i] {
			l.warnf("%s: KHR_node_visibility hides it, so its meshes are left out", at("nodes", i))
			excluded[i] = true
		}
	}
	var chosen []int
	for i, node := range l.Nodes {
		if node.Mesh != nil && inScene[i] && !excluded[i] && (wanted[i] || len(l.options.Nodes) == 0) {
			chosen = append(chosen, i)
		}
	}
	return chosen, nil
}

// sceneRoots marks the roots of the chosen scene; without scenes, every node.
func (l *loader) sceneRoots() ([]bool, error) {
	roots := make([]bool, len(l.Nodes))
	index := l.Scene
	if want := l.options.Scene; want != "" {
		names := make([]string, len(l.Scenes))
		for i, scene := range l.Scenes {
			names[i] = printable(scene.Name)
		}
		found := find(names, want)
		if len(found) == 0 {
			return nil, l.errorf("‹scene› %s: there is no such scene; choose from: %s", quote(want), describeChoices(names, nil))
		}
		index = new(whole(found[0]))
	}
	if index == nil && len(l.Scenes) == 0 {
		for i := range roots {
			roots[i] = true
		}
		return roots, nil
	}
	if index == nil {
		index = new(whole)
	}
	scene, err := entry(l.file, "scene", index, "scenes", l.Scenes)
	if err != nil {
		return nil, err
	}
	for _, node := range scene.Nodes {
		if _, err := entry(l.file, at("scenes", *index)+".nodes", &node, "nodes", l.Nodes); err != nil {
			return nil, err
		}
		roots[node] = true
	}
	return roots, nil
}

func (l *loader) namedNodes(flag string, wants []string) ([]bool, error) {
	names := make([]string, len(l.Nodes))
	for i := range names {
		names[i] = l.scene.Nodes[i].Name
	}
	marked := make([]bool, len(names))
	for _, want := range wants {
		found := find(names, want)
		if len(found) == 0 {
			withMesh := describeChoices(names, func(i int) bool { return l.Nodes[i].Mesh != nil })
			return nil, l.errorf("%s %s: there is no such node; those with meshes are: %s", flag, quote(want), withMesh)
		}
		for _, i := range found {
			marked[i] = true
		}
	}
	return marked, nil
}

// find returns every entry with the wanted name, or else the one at that index.
func find(names []string, want string) []int {
	var found []int
	want = printable(want)
	for i, name := range names {
		if name == want && name != "" {
			found = append(found, i)
		}
	}
	if i, err := strconv.Atoi(want); found == nil && err == nil && i >= 0 && i < len(names) {
		return []int{i}
	}
	return found
}

func describeChoices(names []string, keep func(int) bool) string {
	var choices []string
	for i, name := range names {
		if keep == nil || keep(i) {
			choices = append(choices, fmt.Sprintf("%d %s", i, quote(name)))
		}
	}
	return listNames(choices)
}

// nothingToBake explains why no part was chosen.
func (l *loader) nothingToBake() error {
	switch {
	case len(l.Meshes) == 0 && len(l.Animations) > 0:
		return l.errorf("meshes: there are none, only animations; name a model, and pass this file with ‹animations›")
	case len(l.options.Nodes)+len(l.options.ExcludeNodes) > 0:
		return l.errorf("nodes: ‹nodes› and ‹excludeNodes› leave no mesh in the scene; choose other nodes")
	case len(l.Scenes) > 1:
		return l.errorf("scenes: this scene draws no mesh; choose one of the %d with ‹scene›", len(l.Scenes))
	default:
		return l.errorf("meshes: the scene draws none; export the model with its meshes")
	}
}
