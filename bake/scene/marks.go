package scene

import (
	"slices"
	"strconv"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
	"github.com/vatbake/vatbake/internal/clipspec"
	"github.com/vatbake/vatbake/internal/schema"
	"github.com/vatbake/vatbake/internal/text"
)

// NamedNode is a node under the name that it was asked for by.
type NamedNode struct {
	Name string
	Node int
}

// RootMotion is the node whose travel on the ground is taken out of the clips.
type RootMotion struct {
	Node          int
	Height, Turns bool // are taken too
}

func (l *loader) markNodes() {
	s := l.scene
	for _, want := range l.options.Sockets {
		if socket := l.named(want, l.oneNode("sockets", want)); !slices.Contains(s.Sockets, socket) {
			s.Sockets = append(s.Sockets, socket)
		}
	}
	if want := l.options.RootMotion; want != "" {
		name, axes, err := clipspec.ParseRootMotion(want, func(name string) bool { return l.findNodes(name) != nil })
		if err != nil {
			l.Failf("‹rootMotion› %s: %v", source.Quote(want), err)
		}
		s.RootMotion = &RootMotion{l.oneNode("rootMotion", name), axes == "xyz", axes == ""}
	}
}

// findNodes goes by name, then by index, and then past a namespace, case and separators.
func (l *loader) findNodes(want string) []int {
	found := find(len(l.Nodes), func(i int) string { return l.scene.Nodes[i].Name }, want)
	if loose := findJoint(l.Nodes, want); found == nil && loose >= 0 && want != "" {
		return []int{loose}
	}
	return found
}

// oneNode takes a joint before a mesh of the same name.
func (l *loader) oneNode(field, want string) int {
	found := l.findNodes(want)
	if len(found) > 1 {
		bare := slices.DeleteFunc(slices.Clone(found), func(node int) bool { return l.Nodes[node].Mesh != nil })
		if len(bare) == 1 {
			return bare[0]
		}
		l.Blame(field, "‹%s› %s: the nodes %v all have that name; give one's index", field, source.Quote(want), found)
	} else if found == nil {
		l.Blame(field, "‹%s› %s: there is no such node%s; `vatbake inspect` lists the joints and parts", field, source.Quote(want), text.DidYouMean(want, l.nodeNames()))
		return 0
	}
	return found[0]
}

func (l *loader) nodeNames() (names []string) {
	for _, node := range l.scene.Nodes {
		names = append(names, node.Name)
	}
	return names
}

func (l *loader) named(want string, node int) NamedNode {
	if want == strconv.Itoa(node) && l.scene.Nodes[node].Name != "" {
		want = l.scene.Nodes[node].Name
	}
	return NamedNode{source.Printable(want), node}
}

func (l *loader) markParts() {
	s := l.scene
	for _, want := range l.options.Tints {
		parts, materials := l.partsUnder(l.findNodes(want)), []string(nil)
		for i, part := range s.Parts {
			if name := materialName(part.material); name == source.Printable(want) && name != "" {
				parts = append(parts, i)
			} else if name != "" && !slices.Contains(materials, source.Quote(name)) {
				materials = append(materials, source.Quote(name))
			}
		}
		if parts == nil {
			l.Failf("‹tints› %s: no baked mesh has that material, or is at or under a node of that name; the materials are %s, and the nodes %s", source.Quote(want), source.ListNames(materials), l.drawingNodes())
		}
		for _, part := range parts {
			s.Parts[part].Tinted = true
		}
	}
	for _, want := range l.options.Switches {
		nodes := l.findNodes(want)
		parts := l.partsUnder(nodes)
		if parts == nil {
			l.Failf("‹switches› %s: no baked mesh is at or under a node of that name; those with meshes are %s", source.Quote(want), l.drawingNodes())
			return
		}
		if slices.Contains(s.Switches, l.named(want, nodes[0])) {
			continue
		}
		if len(s.Switches) == schema.MaxSwitches {
			l.Failf("‹switches›: a bake holds %d; put parts that go together under one node", schema.MaxSwitches)
		}
		for _, part := range parts {
			s.Parts[part].Switches |= 1 << len(s.Switches)
		}
		s.Switches = append(s.Switches, l.named(want, nodes[0]))
	}
}

func materialName(m *source.Material) string {
	if m == nil {
		return ""
	}
	name, _ := m.Fields["name"].(string)
	return source.Printable(name)
}

func (l *loader) partsUnder(nodes []int) (parts []int) {
	under := map[int]bool{}
	for _, node := range parentsFirst(l.scene.Nodes) {
		under[node] = under[l.scene.Nodes[node].Parent] || slices.Contains(nodes, node)
	}
	for i, part := range l.scene.Parts {
		if under[part.Node] {
			parts = append(parts, i)
		}
	}
	return parts
}

func (l *loader) drawingNodes() string {
	drawing := map[int]bool{}
	for _, part := range l.scene.Parts {
		drawing[part.Node] = true
	}
	return describeChoices(len(l.Nodes), func(i int) string { return l.scene.Nodes[i].Name }, func(i int) bool { return drawing[i] })
}
