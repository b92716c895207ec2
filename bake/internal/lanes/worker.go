package lanes

import (
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/internal/schema"
)

// Worker is the working memory of one goroutine. Its zero value is ready.
type Worker struct {
	morphed, posed surface
	values         plane
	channels       [3]words
	parts          [4]words // of a number that takes several samples
	bytes          [4*Size + blockSize*4]byte
}

// morph returns a batch's source, or a copy if some target has weight.
func (w *Worker) morph(b *Batch, weights []float32, directions bool) *surface {
	s := &b.source
	for _, t := range b.targets {
		weight := weights[t.weight]
		if weight == 0 {
			continue
		}
		if s == &b.source {
			if s = &w.morphed; directions {
				s.normal, s.tangent = b.source.normal, b.source.tangent
			}
			s.position = b.source.position
		}
		for i := range t.offsets {
			o := &t.offsets[i]
			if s.position.add(o.vertex, weight, &o.position); directions {
				s.normal.add(o.vertex, weight, &o.normal)
				s.tangent.add(o.vertex, weight, &o.tangent)
			}
		}
	}
	return s
}

func (v *Vectors) add(i uint32, weight float32, offset *[3]float32) {
	v[0][i%Size] += float32(weight * offset[0])
	v[1][i%Size] += float32(weight * offset[1])
	v[2][i%Size] += float32(weight * offset[2])
}

// Positions morphs and skins a batch.
func (w *Worker) Positions(out *Vectors, b *Batch, at *Pose) {
	use.skinPositions(out, &w.morph(b, at.Weights, false).position, b.joints, at.Palette[:b.entries])
}

// Box is the least and the greatest of each axis.
type Box struct{ Low, High [3]float32 }

// Widen makes one box hold a batch's positions, and another what a bake stores of them.
func (w *Worker) Widen(positions, values *Box, b *Batch, at *Pose) {
	w.Positions(&w.posed.position, b, at)
	w.widen(positions, values, b)
}

func (w *Worker) widen(positions, values *Box, b *Batch) {
	for axis := range w.posed.position {
		p := &w.posed.position[axis]
		positions.Low[axis], positions.High[axis] = use.widen(p, positions.Low[axis], positions.High[axis])
		use.toRange(p, p, &b.rest[axis], 0, 1)
		values.Low[axis], values.High[axis] = use.widen(p, values.Low[axis], values.High[axis])
	}
}

// Round returns positions as a player gets them back from a vertex bake.
func (w *Worker) Round(out, positions *Vectors, b *Batch, precision schema.Precision, packing *pack.Record) {
	for axis := range out {
		v, bias, scale := &out[axis], packing.Bias[axis], packing.Scale[axis]
		use.toRange(v, &positions[axis], &b.rest[axis], bias, packing.InverseScale[axis])
		switch top := tops[precision]; {
		case top > 0:
			use.toLevels(&w.channels[0], v, top, 0.5, top)
			use.fromLevels(v, &w.channels[0])
			scale /= top
		case precision == schema.Half:
			use.toHalves(&w.channels[0], v)
			use.fromHalves(v, &w.channels[0])
		case precision != schema.Float:
			panic("a precision has no rounding")
		}
		use.fromRange(v, v, &b.rest[axis], bias, scale)
	}
}

// tops has the highest level of the precisions that store whole numbers.
var tops = [schema.HalfBones + 1]float32{schema.Unorm16: 1<<16 - 1, schema.Unorm8: 1<<8 - 1}

// Farthest returns the most that a blend of two sets of positions is from a third. If
// jump has two more, each vertex is excused the distance between those.
func (w *Worker) Farthest(from, to *Vectors, share float32, truth *Vectors, jump *[2]Vectors) float32 {
	use.distances(&w.values, from, to, truth, share)
	if excused := &w.posed.position[0]; jump != nil {
		use.distances(excused, &jump[0], &jump[0], &jump[1], 0)
		use.toRange(&w.values, &w.values, excused, 0, 1)
	}
	_, farthest := use.widen(&w.values, 0, 0)
	return farthest
}
