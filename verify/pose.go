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
	order []int // the nodes that move a part or a socket, parents first
	place []int // of each of the scene's nodes in order, or -1
	// clips are the scene's, with only the channels of those nodes.
	clips  []scene.Clip
	tracks [][]track // of their channels
	// The palette has the joints of each skin once, and the matrix of each rigid part.
	firstJoint []int // of each part
	binds      []bind
	still      []nodeState // unanimated, by their place
}

// bind takes a part's geometry to the space of a node.
type bind struct {
	transform
	place int // or -1 for a joint that is left out
}

// NewReference prepares the reference for a scene.
func NewReference(s *scene.Scene) *Reference { return newReference(s, nil) }

// newReference leaves out the joints of each skin that are not marked, if any are.
func newReference(s *scene.Scene, used [][]bool) *Reference {
	r := &Reference{scene: s, place: slices.Repeat([]int{-1}, len(s.Nodes)), clips: slices.Clone(s.Clips)}
	var visit func(node int)
	visit = func(node int) {
		if node >= 0 && r.place[node] < 0 {
			visit(s.Nodes[node].Parent)
			r.place[node], r.order = len(r.order), append(r.order, node)
		}
	}
	add := func(node int, matrix *[16]float64) {
		visit(node)
		r.binds = append(r.binds, bind{exactly(matrixOf(matrix)), r.place[node]})
	}
	firsts := map[int]int{} // by skin
	for _, part := range s.Parts {
		visit(part.Node)
		if _, known := firsts[part.Skin]; part.Skin < 0 {
			firsts[part.Skin] = len(r.binds)
			add(part.Node, &part.Placement)
		} else if !known {
			firsts[part.Skin] = len(r.binds)
			for j, node := range s.Skins[part.Skin].Joints {
				if used == nil || used[part.Skin][j] {
					add(node, &s.Skins[part.Skin].InverseBind[j])
				} else {
					r.binds = append(r.binds, bind{place: -1})
				}
			}
		}
		r.firstJoint = append(r.firstJoint, firsts[part.Skin])
	}
	for _, socket := range s.Sockets {
		visit(socket.Node)
	}
	for i, clip := range r.clips {
		r.clips[i].Channels = slices.DeleteFunc(slices.Clone(clip.Channels), func(c scene.Channel) bool { return r.place[c.Node] < 0 })
		r.tracks = append(r.tracks, nil)
		for c := range r.clips[i].Channels {
			r.tracks[i] = append(r.tracks[i], newTrack(&r.clips[i].Channels[c], &clip))
		}
	}
	for _, index := range r.order {
		node := &s.Nodes[index]
		r.still = append(r.still, nodeState{translation: vecOf(node.Translation), rotation: node.Rotation, scale: vecOf(node.Scale), weights: node.Weights})
	}
	return r
}

// usedJoints marks the joints of each skin that move a vertex.
func usedJoints(s *scene.Scene) [][]bool {
	used := make([][]bool, len(s.Skins))
	for i, skin := range s.Skins {
		used[i] = make([]bool, len(skin.Joints))
	}
	for _, part := range s.Parts {
		for i := 0; part.Skin >= 0 && i < len(part.Joints); i++ {
			if part.Weights[i] != 0 {
				used[part.Skin][part.Joints[i]] = true
			}
		}
	}
	return used
}

// Pose is a scene at one moment.
type Pose struct {
	scene      *scene.Scene
	palette    []transform
	firstJoint []int // of each part, in the palette
	place      []int
	nodes      []nodeState  // by their place
	world      []transform  // likewise
	shares     []cacheShare // of a cache, which take the place of the parts' vertices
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
func (r *Reference) At(clip int, time float64) *Pose { return r.poseAt(new(Pose), clip, time, true) }

// poseAt reuses a pose's memory. Without bounds, it leaves out what float32 may do.
func (r *Reference) poseAt(p *Pose, clip int, time float64, bounds bool) *Pose {
	p.nodes = append(p.nodes[:0], r.still...)
	for i := range r.tracks[clip] {
		channel := &r.tracks[clip][i]
		p.nodes[r.place[channel.Node]].animate(channel, time)
	}
	if p.shares = nil; r.scene.Cache != nil {
		p.shares = cacheAt(r.scene.Cache, &r.clips[clip], time)
	}
	return r.pose(p, bounds)
}

// pose walks down from the roots, given the pose's nodes.
func (r *Reference) pose(p *Pose, bounds bool) *Pose {
	p.scene, p.place, p.firstJoint = r.scene, r.place, r.firstJoint
	p.world, p.palette = slices.Grow(p.world[:0], len(r.order))[:len(r.order)], slices.Grow(p.palette[:0], len(r.binds))[:len(r.binds)]
	var local transform
	for i, index := range r.order {
		node := &r.scene.Nodes[index]
		if p.nodes[i].local(&local, node.Matrix, bounds); node.Parent < 0 {
			p.world[i] = local
		} else {
			p.world[i].compose(&p.world[r.place[node.Parent]], &local, bounds)
		}
	}
	for i := range r.binds {
		if bind := &r.binds[i]; bind.place >= 0 {
			p.palette[i].compose(&p.world[bind.place], &bind.transform, bounds)
		}
	}
	return p
}

// joints returns the palette from a part's first joint on. A rigid part has just one.
func (p *Pose) joints(part int) []transform { return p.palette[p.firstJoint[part]:] }

func (p *Pose) worldOf(node int) *transform { return &p.world[p.place[node]] }

func (p *Pose) weights(node int) []float64 { return p.nodes[p.place[node]].weights }

func (n *nodeState) animate(channel *track, time float64) {
	if channel.Path == scene.Weights {
		n.weights = slices.Clone(n.weights)
		n.weightErr = samplingError * channel.sample(time, n.weights)
		return
	}
	var v [4]float64
	err := samplingError * channel.sample(time, v[:channel.Width])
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

func (n *nodeState) local(out *transform, fixed *[16]float64, bounds bool) {
	if fixed != nil {
		*out = exactly(matrixOf(fixed))
		return
	}
	if out.setTRS(n.translation, &n.rotation, n.scale); bounds {
		out.stretch = max(math.Abs(n.scale.X), math.Abs(n.scale.Y), math.Abs(n.scale.Z))
		out.linearErr = (linkError+n.rotationErr)*out.stretch + n.scaleErr
		out.originErr = linkError*n.translation.length() + n.translationErr
	}
}

// Joint returns the three rows of the matrix that takes a part's geometry to
// world space through one joint of its skin. A rigid part has only joint 0.
func (p *Pose) Joint(part, joint int) [3][4]float64 {
	return p.joints(part)[joint].rows()
}
