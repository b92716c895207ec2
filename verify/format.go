package verify

import (
	"cmp"
	"math"
	"sort"

	"github.com/vatbake/vatbake/bake/scene"
	"github.com/vatbake/vatbake/bake/vat"
)

// These are the formulas of docs/format.md. Package vat has them too, and the
// baker goes by those, so a mistake in either shows.

// frameCount returns how many frames a clip has at a rate.
func frameCount(clip *scene.Clip, fps vat.FrameRate) int {
	const rateWithoutKeys, highestRate = 30, 10_000
	rate := float64(fps)
	if fps == vat.SourceRate {
		rate = min(cmp.Or(clip.KeyRate, rateWithoutKeys), highestRate)
	}
	if clip.Duration == 0 {
		return 1
	}
	return int(max(math.Floor(clip.Duration*rate+0.5)+1, 2))
}

// frameTime returns the source time of one of a clip's frames.
func frameTime(clip *vat.Clip, frame int) float64 {
	return clip.Start + clip.Duration*float64(frame)/float64(max(clip.Frames-1, 1))
}

// clipAt returns the index of the clip that holds an overall frame.
func clipAt(clips []vat.Clip, frame int) int {
	return sort.Search(len(clips), func(i int) bool { return frame < clips[i].FirstFrame+clips[i].Frames })
}

// cellOf returns an element's column, and its row within a frame.
func cellOf(layout vat.Layout, element int) (column, row int) {
	row = element / layout.Width
	return element - row*layout.Width, row
}

// flowOptions hides the methods by which the baker counts a simulation's steps.
type flowOptions struct{ vat.ParticleOptions }

func (o *flowOptions) Period() int { return int(flagValue(o.Loop)) * (o.Frames - 1) * o.Substeps }

func (o *flowOptions) StepsBefore(frame int) int {
	return frame*o.Substeps + max(o.Period(), o.Warmup*o.Substeps)
}

func (o *flowOptions) MaxAgeSteps() float64 {
	oldest := float64(cmp.Or(o.Period(), o.StepsBefore(o.Frames-1)))
	if o.Shape == vat.ShapeCone && o.Drift > 0 {
		oldest = min(oldest, math.Ceil(2*(o.Length/o.Drift)))
	}
	return max(oldest, 1)
}
