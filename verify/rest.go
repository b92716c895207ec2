package verify

import (
	"cmp"
	"slices"
)

// atRest returns the unanimated pose, with each scale of 0 taken as 1.
func (r *Reference) atRest() *Pose {
	nodes := slices.Clone(r.still)
	for i := range nodes {
		scale := &nodes[i].scale
		*scale = Vec{cmp.Or(scale.X, 1), cmp.Or(scale.Y, 1), cmp.Or(scale.Z, 1)}
	}
	return r.pose(&Pose{nodes: nodes}, true)
}

// unmoved returns the pose with each part in its own space.
func (p *Pose) unmoved() *Pose {
	unmoved := *p
	unmoved.palette = slices.Repeat([]transform{exactly(matrix{x: Vec{X: 1}, y: Vec{Y: 1}, z: Vec{Z: 1}})}, len(p.palette))
	return &unmoved
}

// collapsedParts marks the parts that a fixed matrix with an axis of no length moves.
// The format does not say which way such an axis points in the rest pose.
func (r *Reference) collapsedParts() []bool {
	collapsed := func(columns *[16]float64) bool {
		m := matrixOf(columns)
		return m.x == Vec{} || m.y == Vec{} || m.z == Vec{}
	}
	s := r.scene
	nodes, skins, parts := make([]bool, len(s.Nodes)), make([]bool, len(s.Skins)), make([]bool, len(s.Parts))
	for _, i := range r.order {
		node := &s.Nodes[i]
		nodes[i] = node.Matrix != nil && collapsed(node.Matrix) || node.Parent >= 0 && nodes[node.Parent]
	}
	for i, skin := range s.Skins {
		skins[i] = slices.ContainsFunc(skin.Joints, func(joint int) bool { return nodes[joint] })
	}
	for i, part := range s.Parts {
		if part.Skin >= 0 {
			parts[i] = skins[part.Skin]
		} else {
			parts[i] = nodes[part.Node] || collapsed(&part.Placement)
		}
	}
	return parts
}
