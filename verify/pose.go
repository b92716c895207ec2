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
	place []int // of each of the scene's nodes in order, or -1
	// clips are the scene's, with only the channels of those nodes.
	clips []scene.Clip
}

// NewReference prepares the reference for a scene.
func NewReference(s *scene.Scene) *Reference {
	r := &Reference{scene: s, place: slices.Repeat([]int{-1}, len(s.Nodes)), clips: slices.Clone(s.Clips)}
	var visit func(node int)
	visit = func(node int) {
		if node >= 0 && r.place[node] < 0 {
			visit(s.Nodes[node].Parent)
			r.place[node], r.order = len(r.order), append(r.order, node)
		}
	}
	visited := make([]bool, len(s.Skins))
	for _, part := range s.Parts {
		if visit(part.Node); part.Skin >= 0 && !visited[part.Skin] {
			visited[part.Skin] = true
			for _, joint := range s.Skins[part.Skin].Joints {
				visit(joint)
			}
		}
	}
	for i, clip := range r.clips {
		r.clips[i].Channels = slices.DeleteFunc(slices.Clone(clip.Channels), func(c scene.Channel) bool { return r.place[c.Node] < 0 })
	}
	return r
}

// Pose is a scene at one moment.
type Pose struct {
	scene *scene.Scene
	// joints has, for each part, its skin's matrices or its one rigid matrix.
	joints [][]transform
	// palette has each of those lists once.
	palette [][]transform
	place   []int
	nodes   []nodeState // by their place
	world   []transform // likewise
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
	nodes := r.unanimated()
	for i := range r.clips[clip].Channels {
		channel := &r.clips[clip].Channels[i]
		nodes[r.place[channel.Node]].animate(channel, time)
	}
	return r.pose(nodes)
}

func (r *Reference) unanimated() []nodeState {
	nodes := make([]nodeState, len(r.order))
	for i, index := range r.order {
		node := &r.scene.Nodes[index]
		nodes[i] = nodeState{translation: vecOf(node.Translation), rotation: node.Rotation, scale: vecOf(node.Scale), weights: node.Weights}
	}
	return nodes
}

// pose is the Go twin of pose.wgsl.
func (r *Reference) pose(nodes []nodeState) *Pose {
	s, world := r.scene, make([]transform, len(nodes))
	for i, index := range r.order {
		world[i] = nodes[i].local(s.Nodes[index].Matrix)
		if parent := s.Nodes[index].Parent; parent >= 0 {
			world[i] = world[r.place[parent]].after(world[i])
		}
	}

	pose := &Pose{scene: s, place: r.place, nodes: nodes, world: world, joints: make([][]transform, len(s.Parts))}
	skins := map[int][]transform{}
	for i := range s.Parts {
		part := &s.Parts[i]
		if pose.joints[i] = skins[part.Skin]; pose.joints[i] != nil {
			continue
		}
		if part.Skin < 0 {
			pose.joints[i] = []transform{world[r.place[part.Node]].after(exactly(matrixOf(&part.Placement)))}
		} else {
			skin := &s.Skins[part.Skin]
			pose.joints[i] = make([]transform, len(skin.Joints))
			for j, node := range skin.Joints {
				pose.joints[i][j] = world[r.place[node]].after(exactly(matrixOf(&skin.InverseBind[j])))
			}
			skins[part.Skin] = pose.joints[i]
		}
		pose.palette = append(pose.palette, pose.joints[i])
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

// Weights returns the morph weights of a node that draws a part.
func (p *Pose) Weights(node int) []float64 { return p.nodes[p.place[node]].weights }

// Joint returns the three rows of the matrix that takes a part's geometry to
// world space through one joint of its skin. A rigid part has only joint 0.
func (p *Pose) Joint(part, joint int) [3][4]float64 {
	m := &p.joints[part][joint].matrix
	return [3][4]float64{
		{m.x.X, m.y.X, m.z.X, m.origin.X}, {m.x.Y, m.y.Y, m.z.Y, m.origin.Y}, {m.x.Z, m.y.Z, m.z.Z, m.origin.Z},
	}
}
