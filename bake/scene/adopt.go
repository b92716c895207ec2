package scene

import "github.com/vatbake/vatbake/bake/scene/internal/source"

// adoptHelpers gives the model the helper nodes that another file's clips move, each
// above the node that it serves. They rest at the identity, so no other clip changes.
func (l *loader) adoptHelpers(library *input) {
	byName := map[string]int{}
	for i, node := range l.scene.Nodes {
		if _, taken := byName[node.Name]; !taken {
			byName[node.Name] = i
		}
	}
	for _, helper := range library.Nodes {
		if !helper.Helper {
			continue
		}
		name := source.Printable(helper.Name)
		child, found := byName[source.Printable(library.Nodes[helper.Children[0]].Name)]
		if _, present := byName[name]; present || !found {
			continue
		}
		node := l.readNode(&source.Node{Name: name})
		byName[name] = len(l.scene.Nodes)
		node.Parent, l.scene.Nodes[child].Parent = l.scene.Nodes[child].Parent, byName[name]
		l.scene.Nodes, l.Nodes = append(l.scene.Nodes, node), append(l.Nodes, source.Node{Place: helper.Place, Name: helper.Name, Helper: true})
	}
}
