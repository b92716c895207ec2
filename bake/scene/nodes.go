package scene

import (
	"slices"

	"github.com/vatbake/vatbake/bake/scene/internal/source"
)

func (l *loader) readNodes() {
	if !l.Within("nodes", len(l.Nodes), MaxNodes, "nodes") {
		return
	}
	l.scene.Nodes = make([]Node, len(l.Nodes))
	for i := range l.Nodes {
		l.scene.Nodes[i] = l.readNode(&l.Nodes[i])
		l.scene.Nodes[i].Weights = l.defaultWeights(&l.Nodes[i])
	}
}

// readNode checks a node's name and transform.
func (in *input) readNode(from *source.Node) Node {
	node := Node{Name: source.Printable(from.Name), Parent: -1, Rotation: [4]float64{3: 1}, Scale: [3]float64{1, 1, 1}}
	matrix := identity.matrix()
	in.copyNumbers(from.Place, "translation", node.Translation[:], from.Translation)
	in.copyNumbers(from.Place, "rotation", node.Rotation[:], from.Rotation)
	in.copyNumbers(from.Place, "scale", node.Scale[:], from.Scale)
	in.copyNumbers(from.Place, "matrix", matrix[:], from.Matrix)
	var ok bool
	if node.Rotation, ok = unitQuaternion(node.Rotation[:]); !ok {
		in.Broken(from.Place+".rotation", "the quaternion has no length")
	}
	if !isAffine(matrix[:]) {
		in.Broken(from.Place+".matrix", "its bottom row is not 0, 0, 0, 1, so it may be in row order")
	}
	if transform := affineOf(matrix[:]); transform != identity {
		node.Matrix = new(transform.matrix())
	}
	return node
}

// copyNumbers replaces the defaults of an object's field, unless from is nil.
func (in *input) copyNumbers(place, field string, to, from []float64) {
	if from != nil && len(from) != len(to) {
		in.Broken(place+"."+field, "it has %d numbers, not %d", len(from), len(to))
	} else if i := slices.IndexFunc(from, overflows); i >= 0 {
		in.Broken(place+"."+field, "%v is not a finite 32-bit number", from[i])
	}
	copy(to, from)
}

// isAffine checks a matrix's bottom row, leaving room for the rounding of an
// exporter that inverts matrices in float32. A matrix of zeros hides a part.
func isAffine[T float32 | float64](m []T) bool {
	const slack = 1e-3
	near := func(value, want T) bool { return value-want < slack && want-value < slack }
	return near(m[3], 0) && near(m[7], 0) && near(m[11], 0) && (near(m[15], 1) || m[15] == 0)
}

func (l *loader) defaultWeights(node *source.Node) []float64 {
	if node.Mesh == nil || !l.InRange(node.Place+".mesh", "meshes", *node.Mesh, len(l.Meshes)) {
		return nil
	}
	mesh := &l.Meshes[*node.Mesh]
	if !l.Within(mesh.Place, mesh.Targets, MaxTargets, "morph targets") || !l.Spend(node.Place, 2*mesh.Targets) || mesh.Targets == 0 {
		return nil
	}
	place, stated, weights := node.Place, node.Weights, make([]float64, mesh.Targets)
	if len(stated) == 0 {
		place, stated = mesh.Place, mesh.Weights
	}
	if len(stated) == len(weights) {
		l.copyNumbers(place, "weights", weights, stated)
	} else if len(stated) != 0 {
		l.Broken(place+".weights", "there are %d weights for %d morph targets", len(stated), len(weights))
	}
	return weights
}

func (l *loader) linkParents() {
	for parent, from := range l.Nodes {
		place := from.Place + ".children"
		for _, child := range from.Children {
			if !l.InRange(place, "nodes", child, len(l.Nodes)) {
				return
			}
			if earlier := l.scene.Nodes[child].Parent; earlier >= 0 {
				l.Broken(place, "%s is already a child of %s, which makes a cycle or a second parent", l.Nodes[child].Place, l.Nodes[earlier].Place)
			}
			l.scene.Nodes[child].Parent = parent
		}
	}
}

// orderNodes refuses cycles and hierarchies that are too deep.
func (l *loader) orderNodes() {
	nodes := l.scene.Nodes
	depths := make([]int, len(nodes))
	for _, i := range parentsFirst(nodes) {
		if depths[i] = 1; nodes[i].Parent >= 0 {
			depths[i] += depths[nodes[i].Parent]
		}
		l.Within(l.Nodes[i].Place, depths[i], MaxDepth, "levels of depth")
	}
	if i := slices.Index(depths, 0); i >= 0 {
		for range nodes { // climb from a node under the cycle into it
			i = nodes[i].Parent
		}
		l.Broken(l.Nodes[i].Place, "it is its own ancestor, in a cycle")
	}
}

// parentsFirst lists the nodes that descend from a root, each after its parent.
func parentsFirst(nodes []Node) []int {
	order := make([]int, 0, len(nodes))
	children := make([][]int, len(nodes))
	for i := range nodes {
		if parent := nodes[i].Parent; parent < 0 {
			order = append(order, i)
		} else {
			children[parent] = append(children[parent], i)
		}
	}
	for next := 0; next < len(order); next++ {
		order = append(order, children[order[next]]...)
	}
	return order
}

func (l *loader) readSkins() {
	l.scene.Skins = make([]Skin, len(l.Skins))
	for i, skin := range l.Skins {
		if len(skin.Joints) == 0 {
			l.Broken(skin.Place, "it has no joints")
		}
		l.Within(skin.Place, len(skin.Joints), MaxJoints, "joints")
		for _, joint := range skin.Joints {
			l.InRange(skin.Place+".joints", "nodes", joint, len(l.Nodes))
		}
		if l.Spend(skin.Place+".inverseBindMatrices", 2*16*len(skin.Joints)) {
			l.scene.Skins[i] = Skin{skin.Joints, l.readInverseBind(skin)}
		}
	}
}

func (l *loader) readInverseBind(skin source.Skin) [][16]float64 {
	matrices := slices.Repeat([][16]float64{identity.matrix()}, len(skin.Joints))
	if skin.InverseBind == nil {
		return matrices
	}
	a := l.open(skin.InverseBind, 16)
	if a.Count < len(matrices) {
		l.Broken(a.Place, "%s needs %d matrices of floats", a.Use, len(matrices))
	}
	values := l.floats(a, skin.Place+".inverseBindMatrices")
	for i := 0; i < len(matrices) && l.Err == nil; i++ {
		if !isAffine(values[16*i:]) {
			l.Broken(a.Place, "the bottom row of matrix %d is not 0, 0, 0, 1, so it may be in row order", i)
		}
		matrices[i] = affineOf(values[16*i:]).matrix()
	}
	return matrices
}
