package scene

import "github.com/vatbake/vatbake/bake/scene/internal/source"

// adoptHelpers gives the model the helper nodes that another file's clips move, each
// above the node that it serves. They rest at the identity, so no other clip changes.
func (l *loader) adoptHelpers(library *input, targets []int) (adopted bool) {
	for i, helper := range library.Nodes {
		if !helper.Helper || targets[i] >= 0 || targets[helper.Children[0]] < 0 {
			continue
		}
		node, child := l.readNode(&source.Node{Name: helper.Name}), &l.scene.Nodes[targets[helper.Children[0]]]
		node.Parent, child.Parent, adopted = child.Parent, len(l.scene.Nodes), true
		l.scene.Nodes, l.Nodes = append(l.scene.Nodes, node), append(l.Nodes, source.Node{Place: helper.Place, Name: helper.Name, Helper: true})
	}
	return adopted
}
