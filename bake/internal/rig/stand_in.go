package rig

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/scene"
)

// standIn returns a model that the usual kernels pose, and whose palette has two
// entries for each joint: its transform about its pivot, and its rotation.
//
// No rotation can be told from a matrix that is flat or hidden. So the model has a
// second copy of the hierarchy, which only turns.
func standIn(s *skeleton, slots []slot) *pose.Model {
	source, still := s.Scene, len(s.Scene.Nodes)
	nodes := append(slices.Clone(source.Nodes), scene.Node{Parent: -1, Translation: s.home, Rotation: [4]float64{3: 1}, Scale: vec{1, 1, 1}})
	copies := map[int]int{-1: -1}
	turns := map[int]mgl64.Mat3{-1: mgl64.Ident3()} // at rest
	var copyOf func(node int) int
	copyOf = func(node int) int {
		if _, known := copies[node]; !known {
			turner := onlyTurning(nodes[node])
			turner.Parent = copyOf(turner.Parent)
			turns[node] = turns[nodes[node].Parent].Mul3(local(&turner, turner.Scale).Mat3())
			copies[node], nodes = len(nodes), append(nodes, turner)
		}
		return copies[node]
	}
	var skin scene.Skin
	for _, joint := range s.joints {
		mover := &s.movers.all[joint.mover]
		node := mover.node
		if node < 0 {
			node = still
		}
		skin.Joints = append(skin.Joints, node, copyOf(node))
		atRest := turns[node].Transpose().Mul3(rotationIn(mover.rest.Mul4(joint.bind).Mat3()))
		skin.InverseBind = append(skin.InverseBind, joint.bind.Mul4(shift(joint.pivot)), atRest.Mat4())
	}
	model := &scene.Scene{Nodes: nodes, Skins: []scene.Skin{skin}, Parts: standInParts(source, still, slots)}
	for baked := range s.Clips {
		clip := s.Moving(baked)
		for _, channel := range slices.Clone(clip.Channels) {
			if turner, copied := copies[channel.Node]; copied && channel.Path == scene.Rotation {
				channel.Node = turner
				clip.Channels = append(clip.Channels, channel)
			}
		}
		model.Clips = append(model.Clips, *clip)
	}
	posed := pose.NewModel(model)
	posed.Rest = s.Rest // by which a far model is brought home
	return posed
}

// onlyTurning keeps of a scale the half turn that is left when its mirroring is
// taken as a negative size.
func onlyTurning(node scene.Node) scene.Node {
	if node.Matrix != nil {
		matrix := affine(*node.Matrix)
		node.Matrix = new([16]float64(shift(matrix.Col(3).Vec3()).Mul4(rotationIn(matrix.Mat3()).Mat4())))
		return node
	}
	sign := func(axis int) float64 { return math.Copysign(1, node.Scale[axis]) }
	node.Scale = vec{sign(1) * sign(2), sign(0) * sign(2), sign(0) * sign(1)}
	return node
}

// standInParts has one vertex for the skin, and one for each node whose morph weights are needed.
func standInParts(source *scene.Scene, still int, slots []slot) []scene.Part {
	var parts []scene.Part
	add := func(node, targets int) {
		parts = append(parts, scene.Part{Node: node, Instance: -1, Offset: len(parts), Geometry: &scene.Geometry{
			Vertices: 1, Positions: make([]float32, 3), Normals: []float32{0, 1, 0},
			Influences: 1, Joints: []uint16{0}, Weights: []float32{1}, Targets: make([]scene.Target, targets),
		}})
	}
	add(still, 0)
	for i, slot := range slots {
		if i == 0 || slot.node != slots[i-1].node {
			add(slot.node, len(source.Nodes[slot.node].Weights))
		}
	}
	return parts
}
