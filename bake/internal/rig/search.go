package rig

import (
	"cmp"
	"context"
	"math"

	"github.com/vatbake/vatbake/bake/internal/draft"
	"github.com/vatbake/vatbake/bake/internal/kernel"
	"github.com/vatbake/vatbake/bake/internal/pose"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
	"github.com/vatbake/vatbake/wgsl"
)

// Search is a rig's kernels, and the moments that were sampled so far.
type Search struct {
	*Rig
	kernels   kernels
	unrounded *gauge
	moments   [][]moment // of each clip
	held      int        // moments in all
	rounding  float64    // about what float32 does to a position
}

// Open compiles the kernels, or takes their Go twins if k is nil, and samples the keys.
// It takes over k, even when it fails. The caller releases the search.
func (r *Rig) Open(ctx context.Context, k *kernel.Set, shape wgsl.Shape, clock *run.Clock) (_ *Search, err error) {
	s, keys := &Search{Rig: r}, 0
	for clip := range r.Clips {
		s.moments = append(s.moments, keyMoments(r.Moving(clip)))
		keys += len(s.moments[clip])
	}
	stop := clock.Stage("upload and compile")
	const windowBytes, fewest, perKey = 48 << 20, 12, 16
	room := max(min(windowBytes/(4*r.floats), max(2*longestSection, perKey*keys)), fewest)
	s.unrounded = s.boxes(0, make([]float64, len(r.joints)))
	if model := standIn(r.skeleton, r.slots); k == nil {
		s.kernels = &onCPU{Rig: r, standIn: pose.NewSkeleton(model), room: room}
	} else {
		s.kernels, err = newOnGPU(k, s, model, room, shape)
	}
	if stop(); err != nil {
		return nil, err
	}
	defer clock.Stage("search")()
	if err = s.reserve(keys); err == nil {
		err = s.sampleKeys(ctx)
	}
	if err != nil {
		s.Release()
		return nil, err
	}
	found := s.survey()
	for j, joint := range r.joints {
		place := max(vecAt(found.low[jointFloats*j+placeAt:], 3, 0).Len(), vecAt(found.high[jointFloats*j+placeAt:], 3, 0).Len())
		s.rounding = max(s.rounding, 0x1p-22*(place+found.gain[j]*joint.half.Len()))
	}
	return s, nil
}

// Release frees the search's GPU memory.
func (r *Search) Release() { r.kernels.release() }

// Finest returns the least error that float32 surely allows. Many models can do better.
func (r *Search) Finest() float64 {
	return max(4*r.rounding, 2*r.misfit(), math.SmallestNonzeroFloat32)
}

// Fit is the frames and steps that keep a rig within some error.
type Fit struct {
	Draft  *vat.Manifest
	Aim    float64   // the error that the search kept to
	Errors []float64 // that the search allows for in each clip

	rig    *Search
	gauge  *gauge
	survey *survey
	frames [][]*moment // of each clip
	cells  [][]int
	snap   snapping
}

// Fit searches for few frames that stay within limit, or as near as the numbers allow.
func (r *Search) Fit(ctx context.Context, limit float64) (f *Fit, err error) {
	// The shares of the limit that unsampled moments may hide, and that one step may add.
	const gapShare, fineShare, coarseShare = 1.0 / 16, 1.0 / 32, 1.0 / 4
	const hopeless = 16 // leaves less than one step of a float32
	if limit < r.Finest()/hopeless {
		limit = r.Finest()
	}
	if g := r.newGauge(r.survey(), limit, limit); !g.exact && limit < g.widestStep {
		limit = 2 * g.widestStep
	}
	if err := r.refine(ctx, gapShare*limit); err != nil {
		return nil, err
	}
	f = &Fit{Aim: limit, rig: r, survey: r.survey()}
	unit := fineShare * limit
	if draft.Compact(vat.Options(r.settings)) {
		unit, f.snap = coarseShare*limit, r.snapping(f.survey, limit)
	}
	f.gauge = r.newGauge(f.survey, limit, unit)
	if f.frames, f.Errors, err = r.thin(ctx, f.gauge, float32(limit-f.snap.err-r.misfit())); err != nil {
		return nil, err
	}
	for clip := range f.Errors {
		f.Errors[clip] += r.misfit()
	}
	if err := f.draft(); err != nil {
		return nil, err
	}
	f.Draft.Rig.MaxError = cmp.Or(r.order.Limit(), limit)
	return f, nil
}

// Excusable returns the error below which a failed check may be the search's near miss.
func (f *Fit) Excusable() float64 { return max(2*f.Draft.Rig.MaxError, 64*f.rig.Finest()) }

// Jumps reports whether the source moves some joint by more than the aim in no time.
func (f *Fit) Jumps() bool {
	for _, moments := range f.rig.moments {
		for i := range len(moments) - 1 {
			if moments[i].time == moments[i+1].time && float64(moments[i].gap) > f.Aim {
				return true
			}
		}
	}
	return false
}

// FitBytes returns the most accurate fit within a size, or within the least if none is.
func (r *Search) FitBytes(ctx context.Context, most int64) (*Fit, error) {
	const stride, closeEnough, finestShare = 4, 1.05, 1e-5
	var best, last *Fit
	finest, coarsest := max(4*r.Finest(), finestShare*r.size), max(r.size, r.rounding/0x1p-24)
	over, within := 0.0, math.Inf(1) // the limits that are known to be too large, and to fit
	for limit := max(r.order.DefaultLimit(), finest); within > closeEnough*over && within > finest && over < coarsest; {
		fit, err := r.Fit(ctx, limit)
		switch {
		case err != nil && (best == nil || fault.KindOf(err) != fault.Input):
			return nil, err
		case err != nil: // past what a rig holds
			over = within
		case fit.Draft.TextureBytes() <= most:
			best, within = fit, limit
		default:
			over = limit
		}
		if last, limit = fit, math.Sqrt(over*within); over == 0 {
			limit = max(within/stride, finest)
		} else if best == nil {
			limit = over * stride
		}
	}
	if best == nil { // then the size is the least, and a far smaller error may give it too
		return r.FitBytes(ctx, last.Draft.TextureBytes())
	}
	return best, nil
}
