// Package verify proves a bake against a float64 reference on the CPU.
//
// The reference shares the parsed scene with the GPU path and nothing else, so
// a mistake on one side shows on the other. docs/verification.md derives the
// tolerances. Lengths are in the source's units unless a name says otherwise.
package verify

import (
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
)

// Reference computes a scene's true poses. It is safe for concurrent use.
type Reference struct {
	scene *scene.Scene
	order []int // the nodes that move a part, parents first
}

// NewReference prepares the reference for a scene.
func NewReference(s *scene.Scene) *Reference {
	reference := &Reference{scene: s}
	seen := make([]bool, len(s.Nodes))
	var visit func(node int)
	visit = func(node int) {
		if node >= 0 && !seen[node] {
			seen[node] = true
			visit(s.Nodes[node].Parent)
			reference.order = append(reference.order, node)
		}
	}
	for _, part := range s.Parts {
		visit(part.Node)
		if part.Skin >= 0 {
			for _, joint := range s.Skins[part.Skin].Joints {
				visit(joint)
			}
		}
	}
	return reference
}

// Pose is a scene at one moment.
type Pose struct {
	scene *scene.Scene
	// joints has, for each part, its skin's matrices or its one rigid matrix.
	joints [][]transform
	nodes  []nodeState
}

// nodeState is a node's properties at one moment, with bounds on the error that
// sampling them in float32 may add.
type nodeState struct {
	translation, scale                    Vec
	rotation                              [4]float64
	weights                               []float64
	translationErr, rotationErr, scaleErr float64
	weightErr                             float64
}

// At poses the scene at a source time of one of its clips.
func (r *Reference) At(clip int, time float64) *Pose {
	s := r.scene
	pose := &Pose{scene: s, nodes: make([]nodeState, len(s.Nodes)), joints: make([][]transform, len(s.Parts))}
	for i, node := range s.Nodes {
		pose.nodes[i] = nodeState{
			translation: vecOf(node.Translation), rotation: node.Rotation, scale: vecOf(node.Scale), weights: node.Weights,
		}
	}
	for i := range s.Clips[clip].Channels {
		channel := &s.Clips[clip].Channels[i]
		pose.nodes[channel.Node].animate(channel, time)
	}

	world := make([]transform, len(s.Nodes))
	for _, i := range r.order {
		world[i] = pose.nodes[i].local(s.Nodes[i].Matrix)
		if parent := s.Nodes[i].Parent; parent >= 0 {
			world[i] = world[parent].after(world[i])
		}
	}

	skins := make([][]transform, len(s.Skins))
	for i := range s.Parts {
		part := &s.Parts[i]
		if part.Skin < 0 {
			pose.joints[i] = []transform{world[part.Node].after(exactly(matrixOf(&part.Placement)))}
			continue
		}
		if skin := &s.Skins[part.Skin]; skins[part.Skin] == nil {
			skins[part.Skin] = make([]transform, len(skin.Joints))
			for j, node := range skin.Joints {
				skins[part.Skin][j] = world[node].after(exactly(matrixOf(&skin.InverseBind[j])))
			}
		}
		pose.joints[i] = skins[part.Skin]
	}
	return pose
}

func (n *nodeState) animate(channel *scene.Channel, time float64) {
	if channel.Path == scene.Weights {
		n.weights = slices.Clone(n.weights)
		n.weightErr = samplingError * keys(channel, time, n.weights)
		return
	}
	var v [4]float64
	err := samplingError * keys(channel, time, v[:channel.Width])
	switch channel.Path {
	case scene.Translation:
		n.translation, n.translationErr = Vec{v[0], v[1], v[2]}, err
	case scene.Scale:
		n.scale, n.scaleErr = Vec{v[0], v[1], v[2]}, err
	default:
		length := math.Sqrt(v[0]*v[0] + v[1]*v[1] + v[2]*v[2] + v[3]*v[3])
		if length == 0 {
			// A spline through zero has no direction, so any rotation is right.
			n.rotation, n.rotationErr = [4]float64{3: 1}, 2
			return
		}
		// A rotation turns by twice its quaternion's angle.
		n.rotation, n.rotationErr = [4]float64{v[0] / length, v[1] / length, v[2] / length, v[3] / length}, min(2*err/length, 2)
	}
}

func (n *nodeState) local(fixed *[16]float64) transform {
	if fixed != nil {
		return exactly(matrixOf(fixed))
	}
	local := exactly(matrixFromTRS(n.translation, n.rotation, n.scale))
	local.linearErr += n.rotationErr*local.stretch + n.scaleErr
	local.originErr += n.translationErr
	return local
}

// Joint returns the three rows of the matrix that takes a part's geometry to
// world space through one joint of its skin. A rigid part has only joint 0.
func (p *Pose) Joint(part, joint int) [3][4]float64 {
	m := &p.joints[part][joint].matrix
	return [3][4]float64{
		{m.x.X, m.y.X, m.z.X, m.origin.X}, {m.x.Y, m.y.Y, m.z.Y, m.origin.Y}, {m.x.Z, m.y.Z, m.z.Z, m.origin.Z},
	}
}
