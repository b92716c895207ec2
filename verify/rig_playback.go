package verify

import (
	"maps"
	"slices"

	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/verify/internal/lanes"
)

// rigPose is a stored pose, in the check's own types.
type rigPose struct {
	*vat.RigPose
	joints []transform // with the error that their steps may have
}

func (c *rigChecker) played(at vat.RigCursor) *rigPose {
	pose := &rigPose{RigPose: c.reader.Pose(at)}
	pose.joints = make([]transform, len(pose.Joints))
	for j := range pose.joints {
		pose.joints[j] = transform{matrix: matrixOfRows(pose.Joints[j]), stretch: c.gains[j], linearErr: rigTurnStep * c.gains[j]}
	}
	return pose
}

func (p *rigPose) position(v *rigVertex) (position Vec) {
	bound := v.position
	for i := range v.Morphs {
		bound = bound.plus(vecOf(v.Morphs[i].Position).times(p.Weights[v.Morphs[i].Slot]))
	}
	for _, influence := range v.Influences {
		joint := &p.joints[influence.Joint]
		position = position.plus(joint.vector(bound).plus(joint.origin).times(influence.Weight))
	}
	return position
}

// slotMorphs is what one morph weight does to the vertices of a batch.
type slotMorphs struct {
	slot    int
	lanes   []int
	offsets []*vat.RigMorph
}

func (c *rigChecker) prepare(b *batch) {
	var list []lanes.Influence
	b.played = lanes.NewSkin(b.count, func(lane int) []lanes.Influence {
		list = list[:0]
		for _, influence := range c.vertices[b.first+lane].Influences {
			list = append(list, lanes.Influence(influence))
		}
		return list
	})
	bySlot := map[int]slotMorphs{}
	for lane, vertex := range c.vertices[b.first:][:b.count] {
		for i, morph := range vertex.Morphs {
			known := bySlot[morph.Slot]
			bySlot[morph.Slot] = slotMorphs{morph.Slot, append(known.lanes, lane), append(known.offsets, &vertex.Morphs[i])}
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(bySlot)) {
		b.rigMorphs = append(b.rigMorphs, bySlot[slot])
	}
}

func (c *rigChecker) loadDirections(mesh *lanes.Surface, b *batch) {
	for lane, v := range c.vertices[b.first:][:b.count] {
		mesh.Normal.X[lane], mesh.Normal.Y[lane], mesh.Normal.Z[lane] = v.normal.X, v.normal.Y, v.normal.Z
		mesh.Tangent.X[lane], mesh.Tangent.Y[lane], mesh.Tangent.Z[lane] = v.tangent.X, v.tangent.Y, v.tangent.Z
	}
}

// morph is batch.morph for the playback mesh.
func (p *rigPose) morph(b *batch, mesh, scratch *lanes.Surface, directions bool) *lanes.Surface {
	out := mesh
	for _, morphs := range b.rigMorphs {
		weight := p.Weights[morphs.slot]
		if weight == 0 {
			continue
		}
		if out == mesh {
			out = scratch
			copySurface(out, mesh, directions)
		}
		add := func(to *lanes.Vectors, lane int, offset *[3]float64) {
			to.X[lane], to.Y[lane], to.Z[lane] = to.X[lane]+weight*offset[0], to.Y[lane]+weight*offset[1], to.Z[lane]+weight*offset[2]
		}
		for i, lane := range morphs.lanes {
			if add(&out.Position, lane, &morphs.offsets[i].Position); directions {
				add(&out.Normal, lane, &morphs.offsets[i].Normal)
				add(&out.Tangent, lane, &morphs.offsets[i].Tangent)
			}
		}
	}
	if out == scratch {
		pad(out, b.count)
	}
	return out
}
