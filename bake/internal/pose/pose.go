package pose

import (
	"sync"

	"github.com/vatbake/vatbake/bake/internal/lanes"
)

// Skeleton poses a model's palette and morph weights on the CPU, from the records that
// the kernels read.
type Skeleton struct {
	*Model
	// Origin is the world point that poses take as zero.
	Origin [3]float64

	tracks       *tracks
	nodes        []nodeRecord
	restNodes    []trs
	entries      []entryRecord
	inverseBinds []transform
	spare        sync.Pool
}

// Posed is one moment of a skeleton.
type Posed struct {
	lanes.Pose
	nodes   []trs
	world   []transform
	sampled []float64 // one channel's weights
}

// transform is an affine in float64. A row is a struct, so that it stays in registers.
type (
	transform [3]row
	row       struct{ x, y, z, w float64 }
)

// NewSkeleton prepares the baked clips of a model.
func NewSkeleton(model *Model) *Skeleton {
	h := model.hierarchy
	s := &Skeleton{Model: model, Origin: h.farOrigin(model.Scene, model.RestBox()), entries: h.entryRecords(model.Palette.Entries)}
	s.tracks, s.nodes = newTracks(model.Scene, h, model.Clips, s.Origin), h.nodeRecords(model.Scene, s.Origin)
	s.restNodes = make([]trs, len(s.nodes))
	for i := range s.nodes {
		for path, r := range widened(&s.nodes[i].Rest) {
			s.restNodes[i][path] = [4]float64{r.x, r.y, r.z, r.w}
		}
	}
	for i := range s.entries {
		s.inverseBinds = append(s.inverseBinds, widened(&s.entries[i].InverseBind))
	}
	s.spare.New = func() any {
		return &Posed{
			lanes.Pose{Palette: make([]affine, len(s.entries)), Weights: make([]float32, len(h.weights))},
			make([]trs, len(s.nodes)), make([]transform, len(s.nodes)), make([]float64, len(h.weights)),
		}
	}
	return s
}

// At poses a moment. It is safe for concurrent use.
func (s *Skeleton) At(moment Moment) *Posed {
	at := s.spare.Get().(*Posed)
	s.keys(at, s.tracks.frameRecord(moment))
	s.pose(at)
	return at
}

// Recycle ends the use of a pose.
func (s *Skeleton) Recycle(at *Posed) { s.spare.Put(at) }

// Translation returns that of an entry, in the world.
func (s *Skeleton) Translation(at *Posed, entry int) [3]float64 {
	m := &at.Palette[entry]
	return [3]float64{float64(m[0][3]) + s.Origin[0], float64(m[1][3]) + s.Origin[1], float64(m[2][3]) + s.Origin[2]}
}

// pose is the Go twin of pose.wgsl. It walks down, so each node is visited once.
func (s *Skeleton) pose(at *Posed) {
	for i, parent := range s.hierarchy.parents {
		var local transform
		if s.nodes[i].IsMatrix != 0 {
			local = widened(&s.nodes[i].Rest)
		} else {
			at.nodes[i].matrix(&local)
		}
		if parent == noParent {
			at.world[i] = local
			continue
		}
		for k := range local {
			at.world[i][k] = at.world[parent][k].after(&local)
		}
	}
	for i := range s.entries {
		world, matrix := &at.world[s.entries[i].Node], &at.Palette[i]
		for k := range world {
			r := world[k].after(&s.inverseBinds[i])
			matrix[k][0], matrix[k][1], matrix[k][2], matrix[k][3] = float32(r.x), float32(r.y), float32(r.z), float32(r.w)
		}
	}
}

// after returns a row of a product, in which inner applies first.
func (r row) after(inner *transform) row {
	x, y, z := &inner[0], &inner[1], &inner[2]
	return row{r.x*x.x + r.y*y.x + r.z*z.x, r.x*x.y + r.y*y.y + r.z*z.y, r.x*x.z + r.y*y.z + r.z*z.z, r.x*x.w + r.y*y.w + r.z*z.w + r.w}
}

func widened(m *affine) (wide transform) {
	for k, r := range m {
		wide[k] = row{float64(r[0]), float64(r[1]), float64(r[2]), float64(r[3])}
	}
	return wide
}
