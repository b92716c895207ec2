package verify

import (
	"fmt"
	"math"

	"github.com/vatbake/vatbake/bake/scene"
)

// checkBorrowed holds the fitting of a clip to the model against the clip's own file, played
// by itself: each bone must point as it does there, and the hips be where they are there.
func checkBorrowed(model *scene.Scene, clip *scene.Clip) error {
	lender := clip.Lender
	if lender == nil {
		return nil
	}
	// Scales that are only approximated bend bones a little.
	const moments, slack, shortest = 7, 10 * math.Pi / 180, 1e-9
	own := skeletonReference(model.Nodes, clip.Channels, lender.Joints, func(j scene.LentJoint) int { return j.Model[0] })
	lent := skeletonReference(lender.Nodes, lender.Channels, lender.Joints, func(j scene.LentJoint) int { return j.File[0] })
	placement := matrixOf(&lender.Placement)
	for moment := range moments {
		time := clip.Start + clip.Duration*float64(moment)/(moments-1)
		got, want := own.At(0, time), lent.At(0, time)
		for _, joint := range lender.Joints {
			bone, played := placement.point(want.worldOf(joint.File[0]).origin), got.worldOf(joint.Model[0]).origin
			off := played.minus(bone).length() > joint.Spread*1.01
			if joint.Model[1] >= 0 {
				bone, played = bone.minus(placement.point(want.worldOf(joint.File[1]).origin)), played.minus(got.worldOf(joint.Model[1]).origin)
				off = min(bone.length(), played.length()) > shortest && math.Atan2(bone.cross(played).length(), bone.dot(played)) > joint.Spread+slack
			}
			if off {
				return fmt.Errorf("at %.4g s of clip %q, joint %q does not stand as it does in the clip's own file; use clips made for this rig, or leave it still with ‹mapJoints› FROM=",
					time, clip.Name, lender.Nodes[joint.File[0]].Name)
			}
		}
	}
	return nil
}

// skeletonReference poses some nodes through one clip.
func skeletonReference(nodes []scene.Node, channels []scene.Channel, joints []scene.LentJoint, node func(scene.LentJoint) int) *Reference {
	s := &scene.Scene{Nodes: nodes, Clips: []scene.Clip{{Channels: channels}}}
	for _, joint := range joints {
		s.Sockets = append(s.Sockets, scene.NamedNode{Node: node(joint)})
	}
	return NewReference(s)
}
