package scene

import (
	"slices"
	"sort"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

// visibility is the path of keys that show and hide a node. Load turns them into scales.
const visibility = Weights + 1

func (l *loader) findSwitched() {
	l.switched = map[int]bool{}
	for _, clip := range l.Clips {
		for _, channel := range clip.Channels {
			if channel.Skip == "" && paths[channel.Path] == visibility {
				l.switched[channel.Node] = true
			}
		}
	}
}

// addShownParts chooses the parts again if a borrowed clip switches a hidden node, and then
// warns of those that stay hidden.
func (l *loader) addShownParts() {
	more := false
	for _, clip := range l.scene.Clips {
		for _, channel := range clip.Channels {
			if channel.Path == visibility && !l.switched[channel.Node] {
				l.switched[channel.Node], more = true, more || l.Nodes[channel.Node].HiddenBy != ""
			}
		}
	}
	if more {
		l.scene.Parts = nil
		l.readParts()
	}
	_, hidden := l.chooseNodes()
	for _, node := range hidden {
		l.Warnf("%s %s: %s hides it and no clip shows it, so its meshes are left out", l.Nodes[node].Place, source.Quote(l.Nodes[node].Name), l.Nodes[node].HiddenBy)
	}
}

// hideByScale gives each node whose meshes may be hidden a scale of its own for that. It
// must reach those meshes alone, since hiding a joint leaves the skin as it is.
func (l *loader) hideByScale() {
	s, switches := l.scene, make([]map[int]Channel, len(l.scene.Clips))
	for i := range s.Clips {
		switches[i] = map[int]Channel{}
		s.Clips[i].Channels = slices.DeleteFunc(s.Clips[i].Channels, func(c Channel) bool {
			if c.Path == visibility {
				switches[i][c.Node] = c
			}
			return c.Path == visibility
		})
	}
	hiders, above := map[int]int{}, map[int][]int{} // by the node that is scaled, and by the one that draws
	skins := map[int]int{}
	for i := 0; i < len(s.Parts) && len(l.switched) > 0; i++ {
		part := &s.Parts[i]
		for node, known := part.Node, above[part.Node] != nil; node >= 0 && !known; node = s.Nodes[node].Parent {
			if l.switched[node] {
				above[part.Node] = append(above[part.Node], node)
			}
		}
		if _, copied := skins[part.Node]; above[part.Node] != nil && part.Skin >= 0 && !copied {
			hiders[l.copySkeleton(part.Skin)], skins[part.Node] = part.Node, len(s.Skins)-1
		}
		if above[part.Node] != nil && part.Skin >= 0 {
			part.Skin = skins[part.Node]
		} else if above[part.Node] != nil {
			hiders[part.Node] = part.Node
		}
	}
	l.freeTransforms(hiders)
	for _, hider := range source.SortedKeys(hiders) {
		nodes := above[hiders[hider]]
		s.Nodes[hider].Scale = [3]float64(vectorAt(l.shown(nodes, nil).Values, 3, 0))
		for i := range s.Clips {
			if channel := l.shown(nodes, switches[i]); l.Spend("animations", len(channel.Values)) && slices.ContainsFunc(nodes, func(n int) bool { return switches[i][n].Times != nil }) {
				channel.Node = hider
				s.Clips[i].Channels = append(s.Clips[i].Channels, channel)
			}
		}
	}
}

// shown returns a scale of 1 while all of some nodes are visible, and otherwise of 0.
func (l *loader) shown(nodes []int, switches map[int]Channel) Channel {
	channel := Channel{Path: Scale, Interpolation: Step, Width: 3}
	for _, node := range nodes {
		channel.Times = append(channel.Times, switches[node].Times...)
	}
	if channel.Times = slices.Compact(slices.Sorted(slices.Values(channel.Times))); len(channel.Times) == 0 {
		channel.Times = []float32{0}
	}
	for _, time := range channel.Times {
		scale := float32(1)
		for _, node := range nodes {
			keys := switches[node]
			key := max(sort.Search(len(keys.Times), func(i int) bool { return keys.Times[i] > time })-1, 0)
			if keys.Times == nil && l.Nodes[node].HiddenBy != "" || keys.Times != nil && keys.value(key)[0] == 0 {
				scale = 0
			}
		}
		channel.Values = append(channel.Values, scale, scale, scale)
	}
	return channel
}

func (s *Scene) addNode(node Node) int {
	node.Name, node.Weights = "", nil
	s.Nodes = append(s.Nodes, node)
	return len(s.Nodes) - 1
}

func nodeAt(parent int, place vector) Node {
	return Node{Parent: parent, Translation: place, Rotation: [4]float64{3: 1}, Scale: [3]float64{1, 1, 1}}
}

// copySkeleton adds a skin with joints of its own, and returns the node above them all.
func (l *loader) copySkeleton(skin int) (top int) {
	s := l.scene
	if !l.Spend("skins", 64*len(s.Nodes)) {
		return 0
	}
	centre := firstPose(s.Nodes, nil, s.Skins[skin].Joints[0]).Col(3).Vec3() // into which the mesh shrinks
	top = s.addNode(nodeAt(-1, vector(centre)))
	copies := map[int]int{-1: s.addNode(nodeAt(top, vector(centre).times(-1)))}
	var copyOf func(node int) int
	copyOf = func(node int) int {
		if _, known := copies[node]; !known {
			added := s.Nodes[node]
			added.Parent = copyOf(added.Parent)
			copies[node] = s.addNode(added)
		}
		return copies[node]
	}
	added := Skin{InverseBind: s.Skins[skin].InverseBind}
	for _, joint := range s.Skins[skin].Joints {
		added.Joints = append(added.Joints, copyOf(joint))
	}
	for i := range s.Clips {
		for _, channel := range s.Clips[i].Channels {
			if node, copied := copies[channel.Node]; copied && channel.Path <= Scale && l.Spend("animations", len(channel.Values)) {
				channel.Node = node
				s.Clips[i].Channels = append(s.Clips[i].Channels, channel)
			}
		}
	}
	s.Skins = append(s.Skins, added)
	return top
}

// freeTransforms moves the transform, the keys and the children of each node that draws
// a rigid mesh to a new parent.
func (l *loader) freeTransforms(hiders map[int]int) {
	s, parents := l.scene, map[int]int{}
	for _, node := range source.SortedKeys(hiders) {
		if hiders[node] == node {
			parents[node] = s.addNode(s.Nodes[node])
		}
	}
	move := func(node *int) {
		if parent, moved := parents[*node]; moved {
			*node = parent
		}
	}
	for i := range s.Nodes {
		move(&s.Nodes[i].Parent)
	}
	for node, parent := range parents {
		leaf := nodeAt(parent, vector{})
		leaf.Name, leaf.Weights = s.Nodes[node].Name, s.Nodes[node].Weights
		s.Nodes[node] = leaf
	}
	for _, skin := range s.Skins {
		for j := range skin.Joints {
			move(&skin.Joints[j])
		}
	}
	for _, clip := range s.Clips {
		for i := range clip.Channels {
			if clip.Channels[i].Path <= Scale {
				move(&clip.Channels[i].Node)
			}
		}
	}
}
