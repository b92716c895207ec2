package scene

import "github.com/vatbake/vatbake/bake/scene/internal/source"

// readParts makes a part for each primitive of each instance of each chosen node.
func (l *loader) readParts() {
	nodes, _ := l.chooseNodes()
	l.checkTotals(nodes)
	for i := 0; i < len(nodes) && l.Err == nil; i++ {
		l.addParts(nodes[i])
	}
	if len(l.scene.Parts) == 0 {
		l.nothingToBake()
	}
}

func (l *loader) primitives(node int) []source.Primitive {
	return l.Meshes[*l.Nodes[node].Mesh].Primitives()
}

// checkTotals applies the limits to the declared counts, before any is decoded.
func (l *loader) checkTotals(nodes []int) {
	var parts, vertices, indices int
	for _, node := range nodes {
		place, copies := l.Nodes[node].Place, l.countInstances(l.Nodes[node].Instances)
		for _, primitive := range l.primitives(node) {
			vertexCount, indexCount := l.declaredCounts(&primitive)
			parts, vertices, indices = parts+copies, vertices+copies*vertexCount, indices+copies*indexCount
			if !l.Within(place, parts, MaxParts, "parts in the scene") ||
				!l.Within(place, vertices, MaxVertices, "vertices in the scene") ||
				!l.Within(place, indices, MaxIndices, "indices in the scene") {
				return
			}
		}
	}
}

func (l *loader) addParts(node int) {
	from, joints := &l.Nodes[node], 0
	if from.Skin != nil && l.InRange(from.Place+".skin", "skins", *from.Skin, len(l.Skins)) {
		joints = len(l.Skins[*from.Skin].Joints)
	}
	for instance, placement := range l.readInstances(from) {
		if from.Instances == nil {
			instance = -1
		}
		for primitive := range l.primitives(node) {
			key := geometryKey{*from.Mesh, primitive, joints}
			if _, done := l.geometries[key]; !done && l.Err == nil {
				l.geometries[key] = l.readGeometry(key, from.Name)
			}
			if geometry := l.geometries[key]; geometry != nil {
				l.addPart(Part{Node: node, Primitive: primitive, Instance: instance, Placement: placement.matrix(), Geometry: geometry})
			}
		}
	}
}

func (l *loader) addPart(part Part) {
	if part.Skin = -1; part.Influences > 0 {
		part.Skin = *l.Nodes[part.Node].Skin
	}
	if len(l.scene.Parts) > 0 {
		part.Offset = l.scene.Vertices()
	}
	l.scene.Parts = append(l.scene.Parts, part)
}

// countInstances returns how many times a node draws its mesh.
func (l *loader) countInstances(instances *source.Attributes) int {
	if instances == nil {
		return 1
	}
	if len(instances.Arrays) == 0 {
		l.Broken(instances.Place, "it has no attributes")
		return 0
	}
	a := l.open(instances.Arrays[source.SortedKeys(instances.Arrays)[0]], 1, 2, 3, 4, 16)
	l.Within(a.Place, a.Count, MaxParts, "instances")
	return a.Count
}

// readInstances returns the transform of each copy that a node draws.
func (l *loader) readInstances(node *source.Node) []affine {
	if node.Instances == nil {
		return []affine{identity}
	}
	set := attributeSet{*node.Instances, l.input, l.countInstances(node.Instances)}
	l.Spend(set.Place, 2*16*set.count)
	if node.Skin != nil {
		l.Warnf("%s: a skin alone places its mesh, so the %d instances coincide", set.Place, set.count)
	}
	translations, rotations, scales := set.floats("TRANSLATION", 3), set.floats("ROTATION", 4), set.floats("SCALE", 3)
	if l.Err != nil {
		return nil
	}
	placements := make([]affine, set.count)
	for i := range placements {
		translation, rotation, scale, ok := vector{}, [4]float64{3: 1}, vector{1, 1, 1}, true
		if translations != nil {
			translation = vectorAt(translations, 3, i)
		}
		if scales != nil {
			scale = vectorAt(scales, 3, i)
		}
		if rotations != nil {
			rotation, ok = unitQuaternion(rotations[4*i:])
		}
		if !ok {
			l.Broken(set.open("ROTATION", 4).Place, "quaternion %d has no length", i)
			return nil
		}
		placements[i] = compose(translation, rotation, scale)
	}
	return placements
}
