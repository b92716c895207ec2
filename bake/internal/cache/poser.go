package cache

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/lanes"
	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/internal/parallel"
	"github.com/vatbake/vatbake/internal/schema"
)

// Poser is the pose.Poser of a deforming cache.
type Poser struct {
	*pose.Model
	kernels *kernel.Set // nil on the CPU
	rest    []float32   // what is taken off each position
	batches []*lanes.Batch
	workers sync.Pool
}

// NewPoser packs with k, which it takes over, or on the CPU if that is nil.
func NewPoser(k *kernel.Set, model *pose.Model, absolute bool) *Poser {
	p := &Poser{Model: model, kernels: k, rest: model.StoredRest.Positions, workers: sync.Pool{New: func() any { return new(worker) }}}
	if absolute {
		p.rest = make([]float32, len(p.rest))
	}
	spares, vertices := p.spares(), make([]lanes.Vertex, lanes.Size)
	for first := 0; first < len(spares); first += lanes.Size {
		vertices = vertices[:min(lanes.Size, len(spares)-first)]
		for i := range vertices {
			vertices[i] = lanes.Vertex{Rest: [3]float32(p.rest[3*(first+i):]), Spare: spares[first+i], Influences: []lanes.Influence{{Weight: 1}}}
		}
		p.batches = append(p.batches, lanes.NewBatch(first, vertices))
	}
	return p
}

func (p *Poser) spares() []float32 {
	spares := make([]float32, p.Scene.Vertices())
	for _, part := range p.Scene.Parts {
		copy(spares[part.Offset:], part.Spare)
	}
	return spares
}

// worker is the memory of one goroutine.
type worker struct {
	lanes.Worker
	truth, played [2]lanes.Vectors
	between       lanes.Vectors
}

func (p *Poser) forEach(ctx context.Context, count int, work func(w *worker, i int)) error {
	return parallel.For(ctx, count, func(i int) error {
		w := p.workers.Get().(*worker)
		defer p.workers.Put(w)
		work(w, i)
		return p.Scene.Cache.Err()
	})
}

func (p *Poser) at(clip int, time float64) *Moment { return At(p.Scene, &p.Scene.Clips[clip], time) }

// Release implements pose.Poser.
func (p *Poser) Release() {
	if p.kernels != nil {
		p.kernels.Release()
	}
}

// Range implements pose.Poser.
func (p *Poser) Range(ctx context.Context, m *vat.Manifest, progress func(int)) (*pose.Extent, error) {
	entries, done := len(p.Palette.Entries), 0
	found := &pose.Extent{Clips: slices.Repeat([]vat.Bounds{pack.EmptyBox()}, len(m.Clips)), Upright: make([]bool, entries), Mirrored: make([]bool, entries)}
	found.Values = pack.EmptyBox()
	var mu sync.Mutex
	return found, p.forEach(ctx, m.Frames(), func(w *worker, frame int) {
		moment, clip := p.Moment(m, frame)
		const far = math.MaxFloat32
		positions, bounds := p.at(moment.Clip, moment.Time).Positions(), lanes.Box{Low: [3]float32{far, far, far}, High: [3]float32{-far, -far, -far}}
		values := bounds
		for _, batch := range p.batches {
			w.WidenBy(&bounds, &values, batch, positions)
		}
		mu.Lock()
		defer mu.Unlock()
		found.Clips[clip] = pack.Union(found.Clips[clip], pack.BoxOf(append(bounds.Low[:], bounds.High[:]...)))
		found.Values, done = pack.Union(found.Values, pack.BoxOf(append(values.Low[:], values.High[:]...))), done+1
		progress(done)
	})
}

// BlendError implements pose.Poser. A cache has no jumps.
func (p *Poser) BlendError(ctx context.Context, blends []pose.Blend, groups int, stored *pack.Rounding) ([]pose.Error, error) {
	// In order of time, neighbours find their frames still there.
	blends = slices.SortedFunc(slices.Values(blends), func(a, b pose.Blend) int { return cmp.Compare(a.Truth, b.Truth) })
	results, packing := make([]pose.Error, groups), stored.Record([3]float64{})
	var mu sync.Mutex
	return results, p.forEach(ctx, len(blends), func(w *worker, i int) {
		var found pose.Error
		b := &blends[i]
		ends, truth := [...][]float32{p.at(b.Clip, b.Earlier).Positions(), p.at(b.Clip, b.Later).Positions()}, p.at(b.Clip, b.Truth).Positions()
		for _, batch := range p.batches {
			batch.Load(&w.between, truth)
			for end := range ends {
				batch.Load(&w.truth[end], ends[end])
				if w.played[end] = w.truth[end]; stored.Precision != schema.Exact {
					w.Round(&w.played[end], &w.truth[end], batch, stored.Precision, &packing)
					found.OnFrames = max(found.OnFrames, w.Farthest(&w.played[end], &w.played[end], 0, &w.truth[end], nil))
				}
			}
			found.Worst = max(found.Worst, found.OnFrames, w.Farthest(&w.played[0], &w.played[1], float32(b.Share), &w.between, nil))
		}
		mu.Lock()
		defer mu.Unlock()
		results[b.Group] = results[b.Group].Join(found)
	})
}
