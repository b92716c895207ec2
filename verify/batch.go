package verify

import (
	"context"
	"slices"
	"unsafe"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/verify/internal/lanes"
)

// batch is consecutive vertices that the check takes together. All or none of them
// have normals in the source, and likewise tangents.
type batch struct {
	first, count int
	pieces       []batchPiece
	source       *lanes.Skin
	// A vertex bake has runs. The others are skinned as they play, and a rig is morphed too.
	runs      []texelRun
	played    *lanes.Skin
	rigMorphs []slotMorphs
}

// batchPiece is the vertices of one part in a batch.
type batchPiece struct {
	*scene.Part
	part, vertex int // vertex is the first, within the part
	lane, count  int
	targets      []int // the morph targets that change any of them
}

// texelRun is vertices whose elements lie side by side.
type texelRun struct{ lane, count, column, row int }

func (c *Checker) newBatches() (batches []batch) {
	for p := range c.Scene.Parts {
		part := &c.Scene.Parts[p]
		for vertex := 0; vertex < part.Vertices; {
			last := len(batches) - 1
			if last < 0 || batches[last].count == lanes.Size || !batches[last].pieces[0].hasDirectionsOf(part) {
				batches, last = append(batches, batch{first: part.Offset + vertex}), last+1
			}
			b := &batches[last]
			count := min(lanes.Size-b.count, part.Vertices-vertex)
			b.pieces = append(b.pieces, batchPiece{Part: part, part: p, vertex: vertex, lane: b.count, count: count})
			b.count, vertex = b.count+count, vertex+count
		}
	}
	_ = parallel.For(context.Background(), len(batches), func(i int) error { // no batch fails
		c.prepareSource(&batches[i])
		c.preparePlayback(&batches[i])
		return nil
	})
	return batches
}

func (p *batchPiece) hasDirectionsOf(part *scene.Part) bool {
	return p.HasNormals == part.HasNormals && (p.Tangents == nil) == (part.Tangents == nil)
}

// pieceOf returns the piece that has a lane, and the lane's vertex within its part.
func (b *batch) pieceOf(lane int) (piece *batchPiece, vertex int) {
	at, _ := slices.BinarySearchFunc(b.pieces, lane, func(p batchPiece, lane int) int { return p.lane + p.count - 1 - lane })
	return &b.pieces[at], b.pieces[at].vertex + lane - b.pieces[at].lane
}

func (c *Checker) prepareSource(b *batch) {
	var list []lanes.Influence
	b.source = lanes.NewSkin(b.count, func(lane int) []lanes.Influence {
		piece, vertex := b.pieceOf(lane)
		first := c.reference.firstJoint[piece.part]
		if list = list[:0]; piece.Skin < 0 {
			list = append(list, lanes.Influence{Joint: first, Weight: 1})
			return list
		}
		weights, share := influences(piece.Geometry, vertex)
		for k, weight := range weights {
			list = append(list, lanes.Influence{Joint: first + int(piece.Joints[vertex*piece.Influences+k]), Weight: float64(weight) * share})
		}
		return list
	})
	for i := range b.pieces {
		piece := &b.pieces[i]
		changes := func(offsets []float32) bool {
			return offsets != nil && slices.ContainsFunc(offsets[3*piece.vertex:][:3*piece.count], func(v float32) bool { return v != 0 })
		}
		for t, target := range piece.Targets {
			if changes(target.Positions) || changes(target.Normals) || changes(target.Tangents) {
				piece.targets = append(piece.targets, t)
			}
		}
	}
}

func (c *Checker) preparePlayback(b *batch) {
	switch {
	case c.rig != nil:
		c.rig.prepare(b)
	case c.Manifest.Textures.Bone != nil:
		list := make([]lanes.Influence, meshInfluences)
		b.played = lanes.NewSkin(b.count, func(lane int) []lanes.Influence {
			for k := range list {
				list[k].Joint, list[k].Weight = c.Mesh.influence(b.first+lane, k)
			}
			return slices.DeleteFunc(list, func(i lanes.Influence) bool { return i.Weight == 0 })
		})
	default:
		for lane := range b.count {
			column, row := c.Mesh.cell(b.first + lane)
			if last := len(b.runs) - 1; last < 0 || b.runs[last].row != row || b.runs[last].column+b.runs[last].count != column {
				b.runs = append(b.runs, texelRun{lane, 0, column, row})
			}
			b.runs[len(b.runs)-1].count++
		}
	}
}

// fill sets so many lanes from an array, whose first vertex is the first lane's.
func fill(out *lanes.Vectors, lane, count int, values []float32, stride int) {
	for i := range count {
		v, at := values[stride*i:stride*i+3], (lane+i)&(lanes.Size-1)
		out.X[at], out.Y[at], out.Z[at] = float64(v[0]), float64(v[1]), float64(v[2])
	}
}

// load sets a surface to the source's vertices, and its directions too if asked.
func (b *batch) load(out *lanes.Surface, directions bool) {
	for _, p := range b.pieces {
		fill(&out.Position, p.lane, p.count, p.Positions[3*p.vertex:], 3)
		if directions {
			fill(&out.Normal, p.lane, p.count, p.Normals[3*p.vertex:], 3)
		}
		if directions && p.Tangents != nil {
			fill(&out.Tangent, p.lane, p.count, p.Tangents[4*p.vertex:], 4)
		}
	}
	pad(out, b.count)
}

func pad(s *lanes.Surface, count int) {
	s.Position.Pad(count)
	s.Normal.Pad(count)
	s.Tangent.Pad(count)
}

func copySurface(to, from *lanes.Surface, directions bool) {
	if to.Position = from.Position; directions {
		to.Normal, to.Tangent = from.Normal, from.Tangent
	}
}

// morph returns a loaded surface if no weight of the pose changes it, and otherwise scratch.
func (b *batch) morph(loaded, scratch *lanes.Surface, pose *Pose, directions bool) *lanes.Surface {
	if pose.shares != nil {
		b.loadCached(scratch, pose, directions)
		return scratch
	}
	out := loaded
	for i := range b.pieces {
		p := &b.pieces[i]
		for _, t := range p.targets {
			weight := pose.weights(p.Node)[t]
			if weight == 0 {
				continue
			}
			if out == loaded {
				out = scratch
				copySurface(out, loaded, directions)
			}
			if p.add(&out.Position, p.Targets[t].Positions, weight); directions {
				p.add(&out.Normal, p.Targets[t].Normals, weight)
				p.add(&out.Tangent, p.Targets[t].Tangents, weight)
			}
		}
	}
	if out == scratch {
		pad(out, b.count)
	}
	return out
}

func (p *batchPiece) add(out *lanes.Vectors, offsets []float32, weight float64) {
	for i := 0; i < p.count && offsets != nil; i++ {
		v, at := offsets[3*(p.vertex+i):][:3], (p.lane+i)&(lanes.Size-1)
		out.X[at], out.Y[at], out.Z[at] = out.X[at]+weight*float64(v[0]), out.Y[at]+weight*float64(v[1]), out.Z[at]+weight*float64(v[2])
	}
}

// A transform is laid out as a lanes.Joint.
var _ [unsafe.Sizeof(lanes.Joint{})]byte = [unsafe.Sizeof(transform{})]byte{}

func jointsOf(transforms []transform) []lanes.Joint {
	return unsafe.Slice((*lanes.Joint)(unsafe.Pointer(unsafe.SliceData(transforms))), len(transforms))
}

func laneVec(v *lanes.Vectors, lane int) Vec { return Vec{v.X[lane], v.Y[lane], v.Z[lane]} }

func extentOf(count int, points, base *lanes.Vectors) box {
	var corners [6]float64
	lanes.Extent(count, &corners, points, base)
	return box{low: Vec{corners[0], corners[1], corners[2]}, high: Vec{corners[3], corners[4], corners[5]}}
}
