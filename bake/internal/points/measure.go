package points

import (
	"context"
	"math"
	"slices"

	"github.com/vatbake/vatbake/bake/internal/pack"
	"github.com/vatbake/vatbake/bake/internal/run"
	"github.com/vatbake/vatbake/bake/vat"
	"github.com/vatbake/vatbake/fault"
)

// loopShare is how close, as a share of a clip's diagonal, its ends must be for it to loop.
const loopShare = 1e-4

// Motion is what the first pass finds.
type Motion struct {
	run.Extent
	oldest float32
	// strays has how far each clip's blends of exact frames are from the source's frames
	// between them. It is measured only for a budget.
	strays []float64
}

// Measure makes the first pass over a draft's frames. Progress may be nil.
func (o *Order) Measure(ctx context.Context, m *vat.Manifest, progress func(frames int)) (*Motion, error) {
	found := &Motion{Extent: run.Extent{Values: pack.EmptyBox(), Clips: slices.Clone(m.Clips)}, strays: make([]float64, len(m.Clips))}
	t := &table{walk: walk{source: &o.source}, manifest: m}
	before, slots := make([]slotRecord, m.Elements), make([]slotRecord, m.Elements)
	for c := range found.Clips {
		clip, box := &found.Clips[c], pack.EmptyBox()
		var first []slotRecord
		for i := range clip.Frames {
			bookmark := t.walk
			before, slots = slots, before
			err := t.fill(ctx, clip.FirstFrame+i, slots)
			if i == 0 {
				first = slices.Clone(slots)
			} else if err == nil && o.HasBudget() {
				err = bookmark.stray(ctx, &found.strays[c], clip.Time(i-1), clip.Time(i), before, slots)
			}
			if err != nil {
				return nil, err
			}
			for _, life := range t.lives {
				pack.Widen(&box, slots[life.slot].position())
				found.oldest = max(found.oldest, slots[life.slot].Age)
			}
			if progress != nil {
				progress(clip.FirstFrame + i + 1)
			}
		}
		if box != pack.EmptyBox() {
			clip.Bounds, found.Values = box, pack.Union(found.Values, box)
		}
		clip.Loop = slices.EqualFunc(first, slots, func(a, b slotRecord) bool {
			return a.Flags&empty == b.Flags&empty && distance(a.position(), b.position()) <= loopShare*clip.Bounds.Diagonal()
		})
	}
	if !pack.IsFinite(found.Values) {
		return nil, fault.Input.Errorf("its points go too far for 32-bit floats, as when a simulation blows up; cut those frames off with ‹clips›")
	}
	for c := range found.Clips { // one without points still needs a place in the range
		if clip := &found.Clips[c]; o.mostPoints(clip) == 0 {
			clip.Bounds = vat.Bounds{Min: found.Values.Min, Max: found.Values.Min}
		}
	}
	return found, nil
}

// stray raises worst to the error of a player's blend from the stored frame that the walk
// is at to the next one.
func (w *walk) stray(ctx context.Context, worst *float64, from, to float64, before, after []slotRecord) error {
	last, share := w.locate(to)
	// On the later frame itself, the blend is exact.
	for w.frame < last-1 || w.frame < last && share > 0 {
		if err := w.reach(ctx, w.frame+1); err != nil {
			return err
		}
		blend := (float64(w.times[w.frame]) - from) / (to - from)
		for i, life := range w.lives {
			if life.slot == none {
				continue
			}
			played, end, truth := before[life.slot].position(), &after[life.slot], w.now.Positions[3*i:]
			for axis := 0; axis < 3 && end.Flags == 0; axis++ {
				played[axis] += blend * (end.position()[axis] - played[axis])
			}
			*worst = max(*worst, distance(played, [3]float64{float64(truth[0]), float64(truth[1]), float64(truth[2])}))
		}
	}
	return nil
}

func distance(a, b [3]float64) float64 {
	x, y, z := a[0]-b[0], a[1]-b[1], a[2]-b[2]
	return math.Sqrt(x*x + y*y + z*z)
}
