package verify

import (
	"fmt"

	"github.com/vatbake/vatbake/bake/vat"
)

// boneUse is an element of a bone bake, and a joint that the mesh uses it for.
type boneUse struct{ element, part, joint int }

// boneUses pairs each influence of the mesh with the source's of the same rank.
func (s *Subject) boneUses() (uses []boneUse) {
	seen := map[boneUse]bool{}
	for p, part := range s.Scene.Parts {
		for v := range part.Vertices {
			for k := range min(max(part.Influences, 1), meshInfluences) {
				use := boneUse{part: p}
				element, weight := s.Mesh.influence(part.Offset+v, k)
				if use.element = element; part.Skin >= 0 {
					use.joint = int(part.Joints[v*part.Influences+k])
				}
				if weight != 0 && !seen[use] {
					seen[use], uses = true, append(uses, use)
				}
			}
		}
	}
	return uses
}

// checkBones compares the matrices themselves. Players turn normals by them, and
// the positions of a flat part say nothing of one column.
func (f *frameCheck) checkBones(uses []boneUse) error {
	for _, use := range uses {
		joint, stored := &f.pose.joints(use.part)[use.joint], &f.player.bones[use.element]
		allowed := joint.linearErr + leastStretch
		if f.player.texture.Encoding == vat.F16 {
			allowed += 2*halfStep*joint.stretch + 2*smallestHalf
		}
		for column, want := range [...]Vec{joint.x, joint.y, joint.z} {
			got := [...]Vec{stored.x, stored.y, stored.z}[column]
			if !(got.minus(want).length() <= allowed) {
				at := f.locate(f.index, 0)
				return fmt.Errorf("in frame %d of clip %q, column %d of bone %d is %.6g, and should be %.6g", at.Frame, at.Clip, column, use.element, got.Array(), want.Array())
			}
		}
	}
	return nil
}
