package verify

import (
	"fmt"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// checkReach finds the joints' gains, and checks that no clip's bounds lie farther
// out than its joints could take their vertices.
func (c *rigChecker) checkReach() (wrong error) {
	joints := c.reader.Joints
	radii, pulls := slices.Repeat([]float64{-1}, len(joints)), make([]map[int]float64, len(joints))
	for _, vertex := range c.vertices {
		for _, influence := range vertex.Influences {
			j := influence.Joint
			if radii[j] = max(radii[j], vertex.position.minus(vecOf(joints[j].Pivot)).length()); pulls[j] == nil {
				pulls[j] = map[int]float64{}
			}
			for _, morph := range vertex.Morphs {
				pulls[j][morph.Slot] = max(pulls[j][morph.Slot], vecOf(morph.Position).length())
			}
		}
	}
	c.gains = make([]float64, len(joints))
	for _, clip := range c.Manifest.Clips {
		places, weights, gains := emptyBox(), make([]float64, 8*(c.Manifest.Elements-c.Manifest.Rig.FirstMorph)), make([]float64, len(joints))
		for frame := clip.FirstFrame; frame < clip.FirstFrame+clip.Frames; frame++ {
			pose := c.played(vat.RigCursor{Frame: frame, Next: frame})
			for j := range joints {
				if gains[j] = max(gains[j], pose.joints[j].matrix.stretch()); radii[j] >= 0 {
					places.add(pose.joints[j].point(vecOf(joints[j].Pivot)))
				}
			}
			for slot, weight := range pose.Weights {
				weights[slot] = max(weights[slot], math.Abs(weight))
			}
		}
		reach := 0.0
		for j, radius := range radii {
			for slot, pull := range pulls[j] {
				radius += weights[slot] * pull
			}
			reach, c.gains[j] = max(reach, gains[j]*radius), max(c.gains[j], gains[j])
		}
		// The corner of a box is √3 times as far as its sides, and it may swing out.
		const boxes, errors = 3, 16
		stored := &box{low: vecOf(clip.Bounds.Min), high: vecOf(clip.Bounds.Max)}
		if !(places.beyond(stored) <= boxes*reach+errors*c.Manifest.Rig.MaxError+places.tolerance()) && wrong == nil {
			wrong = fmt.Errorf("the bounds of clip %q are %s, far past all that its joints reach", clip.Name, stored)
		}
	}
	return wrong
}

// skeletonCheck checks what only a crossfade reads, which no played vertex shows:
// hinges, parents, and what part of each transform is its rotation.
type skeletonCheck struct {
	*rigChecker
	nodes []int // of each joint, by their place in the reference, or -1
	// stand has, for each joint, the nodes that its parent may stand for: those above
	// its own, up to the first that clearly moves.
	stand        [][]int
	first        *rigPose
	firstSource  *Pose
	firstFlipped []bool
}

func newSkeletonCheck(c *rigChecker) (*skeletonCheck, error) {
	s := &skeletonCheck{rigChecker: c}
	s.first, s.firstSource = c.played(vat.RigCursor{}), c.reference.At(c.Clips[0], c.timings[0].Start)
	s.firstFlipped = s.flipped(s.firstSource)
	keyed, moving := c.animatedNodes()
	depths := make([]int, len(c.Scene.Nodes))
	for _, node := range c.reference.order {
		if parent := c.Scene.Nodes[node].Parent; parent >= 0 {
			depths[node] = depths[parent] + int(flagValue(keyed[parent]))
		}
	}
	tooDeep := slices.Max(depths) > vat.MaxRigAncestors && !slices.ContainsFunc(c.reader.Joints, func(j vat.RigJoint) bool { return j.Parent >= 0 })
	for j, node := range c.Manifest.Rig.Nodes {
		if node < -1 || node >= len(c.Scene.Nodes) || node >= 0 && c.reference.place[node] < 0 {
			return nil, fmt.Errorf("rig.nodes[%d] is %d, which moves no vertex of the source", j, node)
		}
		var stand []int
		above, place := -1, -1
		if node >= 0 && !tooDeep {
			above = c.Scene.Nodes[node].Parent
		}
		for ; above >= 0 && !moving[above]; above = c.Scene.Nodes[above].Parent {
			if keyed[above] {
				stand = append(stand, c.reference.place[above])
			}
		}
		if above >= 0 {
			stand = append(stand, c.reference.place[above])
		}
		if parent := c.reader.Joints[j].Parent; parent < 0 && above >= 0 || parent >= 0 && (stand == nil || s.nodes[parent] < 0) {
			return nil, fmt.Errorf("joint %d has the parent %d, which is not as in the source", j, parent)
		}
		if node >= 0 {
			place = c.reference.place[node]
		}
		s.nodes, s.stand = append(s.nodes, place), append(s.stand, stand)
	}
	return s, nil
}

// animatedNodes marks the nodes that have keys, and those whose keys clearly leave the rest pose.
func (c *rigChecker) animatedNodes() (keyed, moving []bool) {
	keyed, moving = make([]bool, len(c.Scene.Nodes)), make([]bool, len(c.Scene.Nodes))
	for _, clip := range c.Clips {
		timing := &c.Scene.Clips[clip]
		for _, channel := range c.reference.tracks[clip] {
			if channel.Path == scene.Weights {
				continue
			}
			node := &c.Scene.Nodes[channel.Node]
			rest, value := [][]float64{node.Translation[:], node.Rotation[:], node.Scale[:]}[channel.Path], make([]float64, channel.Width)
			keyed[channel.Node] = true
			for i := 0; i < len(channel.Times) && !moving[channel.Node]; i++ {
				if channel.sample(min(max(float64(channel.Times[i]), timing.Start), timing.Start+timing.Duration), value); channel.Path == scene.Rotation {
					*(*quaternion)(value) = quaternion(value).toward(node.Rotation)
				}
				moving[channel.Node] = !slices.EqualFunc(value, rest, func(v, want float64) bool { return math.Abs(v-want) <= flatness*(1+math.Abs(want)) })
			}
		}
	}
	return keyed, moving
}

func (s *skeletonCheck) check(f *frameCheck) error {
	if err := s.compare(f.rig, f.pose); err != nil {
		at := s.locate(f.index, 0)
		return fmt.Errorf("in frame %d of clip %q, %w", at.Frame, at.Clip, err)
	}
	return nil
}

func (s *skeletonCheck) compare(played *rigPose, truth *Pose) error {
	flipped := s.flipped(truth)
	for j, joint := range s.reader.Joints {
		if s.nodes[j] < 0 {
			continue
		}
		world, stored := &truth.world[s.nodes[j]], &played.joints[j]
		hinge, lever := stored.point(vecOf(joint.Hinge)), vecOf(joint.Hinge).minus(vecOf(joint.Pivot)).length()
		allowed := s.Manifest.Rig.MaxError + s.gains[j]*(rigTurnStep*lever+2*ulp*vecOf(joint.Hinge).taxicab()) + world.originErr
		// Where the way to the mesh's space is flat, the node's origin is not in that space.
		hasOrigin := lever > 0 || isSimilar(&stored.matrix)
		if off := hinge.minus(world.origin).length(); hasOrigin && !(off <= allowed) {
			return fmt.Errorf("the hinge of joint %d is %.4g mm from its node", j, toMillimetres(off))
		}
		if joint.Parent >= 0 && !slices.ContainsFunc(s.stand[j], func(node int) bool { return isAlike(&truth.world[node], &truth.world[s.nodes[joint.Parent]]) }) {
			return fmt.Errorf("joint %d has the parent %d, which does not move as its node's parent does", j, joint.Parent)
		}
		if !flipped[s.nodes[j]] && !s.firstFlipped[s.nodes[j]] && !s.turnsAlike(j, played.Rotations[j], &world.matrix) {
			return fmt.Errorf("joint %d does not turn as its node does", j)
		}
	}
	return nil
}

func isAlike(a, b *transform) bool {
	linear := a.x.minus(b.x).length() + a.y.minus(b.y).length() + a.z.minus(b.z).length()
	return linear <= flatness*a.stretch && a.origin.minus(b.origin).length() <= flatness*(a.stretch+a.origin.length())
}

// isSimilar reports whether a matrix keeps shapes.
func isSimilar(m *matrix) bool {
	stretch := m.stretch()
	return stretch > leastStretch && math.Abs(m.x.dot(m.y.cross(m.z))) > (1-rigTurnStep)*stretch*stretch*stretch
}

// flipped marks the nodes under a scale whose sign is not that at rest. Two such signs
// look like half a turn, and are stored as a stretch.
func (s *skeletonCheck) flipped(pose *Pose) []bool {
	flipped := make([]bool, len(pose.nodes))
	for i, index := range s.reference.order {
		node, now := &s.Scene.Nodes[index], pose.nodes[i].scale.Array()
		flipped[i] = node.Parent >= 0 && flipped[s.reference.place[node.Parent]]
		for axis, rest := range node.Scale {
			flipped[i] = flipped[i] || math.Signbit(rest) != math.Signbit(now[axis])
		}
	}
	return flipped
}

// turnsAlike compares the turns since the first frame, where the node's matrices tell them.
func (s *skeletonCheck) turnsAlike(j int, rotation [4]float64, world *matrix) bool {
	firstWorld := &s.firstSource.world[s.nodes[j]].matrix
	if !isSimilar(world) || !isSimilar(firstWorld) {
		return true
	}
	var first, now matrix
	first.setTRS(Vec{}, &s.first.Rotations[j], Vec{1, 1, 1})
	now.setTRS(Vec{}, &rotation, Vec{1, 1, 1})
	turn := func(from, to *matrix, v Vec) Vec {
		turned := to.vector(Vec{from.x.dot(v), from.y.dot(v), from.z.dot(v)})
		return turned.times(1 / turned.length())
	}
	return !slices.ContainsFunc([]Vec{{X: 1}, {Y: 1}}, func(axis Vec) bool {
		return !(turn(&first, &now, axis).minus(turn(firstWorld, world, axis)).length() <= 4*rigTurnStep)
	})
}
